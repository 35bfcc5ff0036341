//! Joins two tests that share a destination into one branch.
//!
//! `first → {shared, second}, second → {shared, other}` becomes `first → {shared, other}`.

use backedge_analysis::branch_weights;
use backedge_ir::{Block, Body, Const, Edge, Inst, Opcode, Position, Value};
use backedge_rewrite::{Derived, Editor, View};
use smallvec::SmallVec;

use super::simplify::input_from;
use crate::instructions::inverse_predicate;

/// Two conditional branches, the first of which leads to the second.
#[derive(Clone, Copy)]
pub(crate) struct TwoTests {
    /// From the first test to the second.
    pub onward: Edge,
    /// From the second test to the destination that is not shared.
    pub apart: Edge,
}

impl TwoTests {
    /// The shape in which `onward` leads from the first test to the second.
    pub fn along(body: &Body, onward: Edge) -> Option<Self> {
        let second = body.target(onward);
        let is_test = |block: Block| body.opcode(body.terminator(block)) == Opcode::CondBr;
        if !is_test(onward.from) || !is_test(second) || onward.from == second {
            return None;
        }
        let shared = body.target(other_edge(onward));
        let apart = other_edge(body.edges_from(second).find(|&(_, to)| to == shared)?.0);
        (shared != second && ![shared, second].contains(&body.target(apart))).then_some(Self { onward, apart })
    }

    /// The shape in which only the first test leads to `second`, with the compare that only the second branch uses.
    pub fn ending_in(view: &View<'_>, second: Block) -> Option<(Self, Inst)> {
        let body = view.body();
        let onward = body.edges_into(second).next().filter(|_| body.predecessors(second).len() == 1)?;
        let tests = Self::along(body, onward).filter(|tests| tests.differing_phis(body).next().is_none())?;
        let compare = own_compare(body, second).filter(|&compare| body.block_of(compare) == second)?;
        Some((tests, compare))
    }

    /// From the first test to the shared destination.
    pub fn leaving(self) -> Edge {
        other_edge(self.onward)
    }

    /// The phis of the shared destination that can tell the two tests apart.
    pub fn differing_phis(self, body: &Body) -> impl Iterator<Item = Inst> {
        let differs =
            move |&phi: &Inst| body.incoming_from(phi, self.onward.from) != body.incoming_from(phi, self.apart.from);
        body.phis(body.target(self.leaving())).filter(differs)
    }

    /// All that the second block holds must be safe to run early, and be used only there and by its successors' phis.
    /// It is moved to the first block, or copied if other edges lead to the second.
    pub fn join(mut self, edit: &mut Editor<'_, '_>) {
        let (first, second) = (self.onward.from, self.apart.from);
        let branch = edit.body().terminator(first);
        if self.onward.index != self.apart.index {
            invert_branch(edit, first);
            self.onward = self.leaving();
        }
        let is_last_way_in = edit.body().predecessors(second).len() == 1;
        let copies = self.bring_work_up(edit, is_last_way_in);
        let early =
            |value: Value| copies.iter().find(|copy| value == copy.0.into()).map_or(value, |copy| copy.1.into());
        let [one, other] = [first, second].map(|block| edit.body().operand(edit.body().terminator(block), 0));
        for phi in self.differing_phis(edit.body()).collect::<SmallVec<[_; 4]>>() {
            let mut sides = [early(input_from(edit.body(), phi, second)), input_from(edit.body(), phi, first)];
            sides.swap(0, self.onward.index as usize);
            let select = edit.select([one, sides[0], sides[1]], "mux", branch);
            edit.set_incoming(phi, first, select);
        }
        // A select, unlike `and` or `or`, hides the poison of a test that was not reached before.
        let operands = if self.onward.index == 0 {
            [one, early(other), Const::FALSE.into()]
        } else {
            [one, Const::TRUE.into(), early(other)]
        };
        let both = edit.select(operands, "or.cond", branch);
        edit.set_operand(backedge_ir::Use { user: branch, index: 0 }, both);
        self.join_weights(edit);
        let target = edit.body().target(self.apart);
        edit.redirect(self.onward, target, |view, phi| early(input_from(view.body(), phi, second)));
        if is_last_way_in {
            edit.erase_unreachable(&[second]);
        }
    }

    /// Gives each instruction that was copied, with its copy.
    fn bring_work_up(self, edit: &mut Editor<'_, '_>, may_move: bool) -> Vec<(Inst, Inst)> {
        let body = edit.body();
        let (place, end) = (body.terminator(self.onward.from), body.terminator(self.apart.from));
        let mut copies: Vec<(Inst, Inst)> = Vec::new();
        for mut inst in body.insts(self.apart.from).filter(|&inst| inst != end).collect::<Vec<_>>() {
            if may_move {
                edit.move_inst(inst, Position::Before(place));
            } else {
                let early = |&value: &Value| {
                    copies.iter().find(|copy| value == copy.0.into()).map_or(value, |copy| copy.1.into())
                };
                let operands: SmallVec<[_; 4]> = edit.body().operands(inst).iter().map(early).collect();
                let copy = edit.insert(edit.body()[inst], Derived::from(inst, ""), &operands, Position::Before(place));
                copies.push((std::mem::replace(&mut inst, copy), copy));
            }
            edit.drop_guarded_promises(inst);
        }
        copies
    }

    fn join_weights(self, edit: &mut Editor<'_, '_>) {
        let odds = |edge: Edge| {
            let weights = branch_weights(edit.context(), edit.body(), edge.from)?;
            Some([edge, other_edge(edge)].map(|edge| u128::from(weights[edge.index as usize])))
        };
        let (first, second) = (odds(self.onward), odds(self.apart));
        if first.is_none() && second.is_none() {
            return;
        }
        let ([goes_on, leaves], [parts, rejoins]) = (first.unwrap_or([1, 1]), second.unwrap_or([1, 1]));
        let joined = [goes_on * parts, leaves * (parts + rejoins) + goes_on * rejoins];
        let excess = if joined[1] > u128::from(u64::MAX) { 2 } else { 0 };
        let mut weights = joined.map(|weight| (weight >> excess) as u64);
        weights.swap(0, self.onward.index as usize);
        edit.set_weights(self.onward.from, &weights);
    }
}

fn other_edge(edge: Edge) -> Edge {
    Edge { index: 1 - edge.index, ..edge }
}

/// The compare that only the branch in `block` uses.
fn own_compare(body: &Body, block: Block) -> Option<Inst> {
    let test = body.operand(body.terminator(block), 0).as_inst()?;
    (matches!(body.opcode(test), Opcode::ICmp | Opcode::FCmp) && body.uses(test).len() == 1).then_some(test)
}

fn invert_branch(edit: &mut Editor<'_, '_>, block: Block) {
    let branch = edit.body().terminator(block);
    let opposite = match own_compare(edit.body(), block) {
        Some(compare) => {
            edit.amend(compare, |data| data.detail = inverse_predicate(data.detail).expect("it is a compare"));
            // A debugger must not show the opposite under the old name.
            let unknown = edit.poison_like(compare);
            edit.body()
                .debug_uses(compare)
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|operand| edit.set_operand(operand, unknown));
            compare
        }
        None => edit.not(edit.body().operand(branch, 0), "not", branch),
    };
    edit.swap_branch(block, opposite);
}
