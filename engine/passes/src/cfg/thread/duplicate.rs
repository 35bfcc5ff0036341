//! Copying a block together with its branch, so that the copy tests something simpler or something that is known.

use backedge_ir::{Block, Const, Inst, Opcode, Use, Value};
use backedge_rewrite::{Reason, reasons};
use backedge_semantics::fold;
use backedge_simplify::Query;
use smallvec::SmallVec;

use super::{
    Threader,
    fold::{Way, way_for},
};

reasons! {
    tests_phi(block: Block, from: Block, phi: Inst, cost: u32, budget: u32) = "Copy {block} into {from}",
        "It branches on the phi {phi}, so the copy can test the value from {from} directly. The copy costs {cost}, within the budget of {budget}.";
    tests_xor(block: Block, from: Block, side: Value, cost: u32, budget: u32) = "Copy {block} for {from}",
        "It branches on an xor, of which {side} is known on this path, so the copy tests only the other side. The copy costs {cost}, within the budget of {budget}.";
    constant_side(xor: Inst, side: Value, value: Value) = "Simplify {xor}", "{side} is {value} on every way into the block.";
    two_blocks(middle: Block, from: Block, block: Block, cost: u32, budget: u32) = "Copy {middle} for {from}",
        "Coming from {from} through {middle}, the branch in {block} is known, and this path has to be apart before it can be threaded. Both copies cost {cost}, within the budget of {budget}.";
}

impl Threader<'_, '_> {
    pub(super) fn duplicate_test(&mut self, block: Block) -> bool {
        let body = self.cx.body();
        let test = self.tested_unfrozen(block).as_inst().filter(|&test| body.block_of(test) == block);
        let is_plain_branch = body.opcode(body.terminator(block)) == Opcode::CondBr && body.pad(block).is_none();
        let Some(test) = test.filter(|_| is_plain_branch && body.successors(block).all(|to| to != block)) else {
            return false;
        };
        match body.opcode(test) {
            Opcode::Phi => self.duplicate_phi_test(block, test),
            Opcode::Xor if self.tested(block) == test.into() => self.duplicate_xor_test(block, test),
            _ => false,
        }
    }

    fn duplicate_phi_test(&mut self, block: Block, phi: Inst) -> bool {
        let body = self.cx.body();
        let jumps =
            |&from: &Block| body.opcode(body.terminator(from)) == Opcode::Br && self.cx.dominators().is_reachable(from);
        let from = body.incoming(phi).map(|(_, from)| from).find(jumps);
        let Some(from) = from.filter(|_| body.predecessors(block).len() > 1) else { return false };
        self.duplicate(&[from], block, |cost, budget| tests_phi(block, from, phi, cost, budget))
    }

    fn duplicate_xor_test(&mut self, block: Block, xor: Inst) -> bool {
        let sides = [0, 1].map(|index| self.cx.body().operand(xor, index));
        if sides.iter().any(|side| side.as_const().is_some()) || self.cx.body().phis(block).next().is_none() {
            return false;
        }
        for (index, side) in sides.into_iter().enumerate() {
            let known = self.known_on_entry(side, block);
            let count = |wanted| known.iter().filter(|&&(_, value)| value == Some(wanted)).count();
            let value = if count(Const::TRUE) > count(Const::FALSE) { Const::TRUE } else { Const::FALSE };
            let agrees = |known: Const| known == value || self.cx.context().is_undef_or_poison(known);
            let sources: Vec<_> =
                known.iter().filter(|(_, known)| known.is_some_and(agrees)).map(|&(from, _)| from).collect();
            let body = self.cx.body();
            if sources.is_empty() {
                continue;
            } else if sources.len() == known.len() {
                self.cx.apply(xor, constant_side(xor, side, value.into()), |edit| match value {
                    Const::FALSE => edit.replace(xor, sides[1 - index]),
                    _ => edit.set_operand(Use { user: xor, index }, value),
                });
                return true;
            }
            return sources.iter().all(|&from| body.opcode(body.terminator(from)) != Opcode::IndirectBr)
                && self.duplicate(&sources, block, |cost, budget| tests_xor(block, sources[0], side, cost, budget));
        }
        false
    }

    fn duplicate(&mut self, sources: &[Block], block: Block, reason: impl FnOnce(u32, u32) -> Reason) -> bool {
        if self.headers.protects(block) {
            return false;
        }
        let judged = self.judge_copy(&[block]).map(|cost| reason(cost, self.budget));
        judged
            .map(|reason| self.copy_for(sources, block, None, reason))
            .map_err(|reason| self.cx.decline(block, reason))
            .is_ok()
    }

    /// `from → middle → block`, where only `middle` joins paths and `block` is known on one of them.
    pub(super) fn thread_through_two(&mut self, block: Block) -> bool {
        let body = self.cx.body();
        let branches = |block: Block| body.opcode(body.terminator(block)) == Opcode::CondBr;
        let is_join = |&middle: &Block| {
            body.predecessors(middle).len() > 1
                && body.pad(middle).is_none()
                && body.successors(middle).all(|to| to != middle)
        };
        let middle = body.predecessors(block).next().filter(|_| body.predecessors(block).len() == 1 && branches(block));
        let Some(middle) = middle.filter(|&middle| branches(middle) && !self.headers.protects(middle)).filter(is_join)
        else {
            return false;
        };
        let can_leave = |&from: &Block| {
            body.opcode(body.terminator(from)) != Opcode::IndirectBr && self.cx.dominators().is_reachable(from)
        };
        let sources: SmallVec<[_; 4]> = body.predecessors(middle).filter(can_leave).collect();
        let tested = self.tested(block);
        let outcomes: SmallVec<[_; 4]> =
            sources.iter().map(|&from| self.value_along([from, middle, block], tested, 2)).collect();
        // With several, the next visit would copy the same two blocks again.
        let alone = |wanted: Const| {
            let mut matching = sources.iter().zip(&outcomes).filter(|&(_, &outcome)| outcome == Some(wanted));
            matching
                .next()
                .filter(|_| matching.next().is_none())
                .map(|(&from, _)| (from, way_for(self.cx, block, wanted)))
        };
        let Some((from, Some(Way::Edge(edge)))) = alone(Const::FALSE).or_else(|| alone(Const::TRUE)) else {
            return false;
        };
        match self.judge_thread(&[from], edge).and_then(|_| self.judge_copy(&[block, middle])) {
            Ok(cost) => {
                let copy = self.copy_for(&[from], middle, None, two_blocks(middle, from, block, cost, self.budget));
                if let Ok(reason) = self.judge_thread(&[copy], edge) {
                    self.copy_for(&[copy], block, Some(edge), reason);
                }
                true
            }
            Err(reason) => {
                self.cx.decline(block, reason);
                false
            }
        }
    }

    fn value_along(&mut self, path: [Block; 3], value: Value, depth: u32) -> Option<Const> {
        let [from, middle, block] = path;
        let (context, body, dominators) = self.cx.parts();
        let Some(inst) = value.as_inst().filter(|&inst| [middle, block].contains(&body.block_of(inst))) else {
            let ty = body.type_of(context, value);
            let fact = self.ranges.on_edge(&mut Query { context, body, dominators }, value, from, middle);
            return value.as_const().or_else(|| fact.constant(context, ty));
        };
        match body.opcode(inst) {
            Opcode::Phi => body.incoming_from(inst, from)?.as_const(),
            Opcode::ICmp | Opcode::FCmp if body.block_of(inst) == block => {
                let ([left, right], depth) = ([0, 1].map(|index| body.operand(inst, index)), depth.checked_sub(1)?);
                let right = self.value_along(path, right, depth)?;
                let left = self.value_along(path, left, depth)?;
                let (context, body, _) = self.cx.parts();
                fold(context, body, inst, &[left.into(), right.into()])
            }
            _ => None,
        }
    }
}
