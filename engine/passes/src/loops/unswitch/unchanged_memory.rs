//! A header that tests memory which one of its sides never writes: once the loop takes that side, it always will.

use backedge_analysis::Loop;
use backedge_ir::{Block, Edge, Inst, Opcode, Position, Value};
use backedge_rewrite::{Derived, Editor, View};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many instructions the test may have, and how many writes are asked about.
const LARGEST_TEST: usize = 32;
const MOST_WRITES: usize = 100;

pub(super) struct Reloaded {
    /// The instructions of the header that compute the test, in order.
    insts: Vec<Inst>,
    pub outcome: bool,
}

pub(super) fn find(view: &View<'_>, of: Loop) -> Option<Reloaded> {
    let (context, body, memory) = (view.context(), view.body(), view.memory());
    let branch = body.defined_by(body.terminator(of.header).into(), Opcode::CondBr)?;
    let test = body.operand(branch, 0).as_inst().filter(|&test| body.block_of(test) == of.header)?;
    if !matches!(body.opcode(test), Opcode::ICmp | Opcode::FCmp | Opcode::Trunc)
        || body.unique_successor(of.header).is_some()
    {
        return None;
    }
    let (mut needed, mut done) = (vec![test], 0);
    while let Some(&inst) = needed.get(done) {
        for operand in
            body.operands(inst).iter().filter(|&&operand| view.is_in_loop(of, operand)).filter_map(|it| it.as_inst())
        {
            let is_plain_load = body.opcode(operand) == Opcode::Load && memory.is_plain(operand);
            if !is_plain_load && body.opcode(operand) != Opcode::GetElementPtr || needed.len() == LARGEST_TEST {
                return None;
            }
            needed.extend(Some(operand).filter(|operand| !needed.contains(operand)));
        }
        done += 1;
    }
    // The test is to run before the loop, which must be sure to have run it.
    if body.insts(of.header).any(|inst| body.may_not_return(context, inst)) {
        return None;
    }
    let read: Vec<_> = needed.iter().filter_map(|&inst| memory.accessed(inst)).collect();
    let outcome = [true, false].into_iter().find(|&outcome| {
        let path = trip_through(view, of, body.target(Edge { from: of.header, index: (!outcome).into() }));
        let writes = path.iter().flat_map(|&block| body.insts(block)).filter(|&inst| body.may_write(context, inst));
        let is_harmless =
            |(count, write)| count < MOST_WRITES && read.iter().all(|location| !memory.may_write(write, location));
        path.len() > 1 && writes.enumerate().all(is_harmless)
    })?;
    Some(Reloaded { insts: body.insts(of.header).filter(|inst| needed.contains(inst)).collect(), outcome })
}

/// The header, and the blocks that a trip which goes on to `first` can reach.
fn trip_through(view: &View<'_>, of: Loop, first: Block) -> Vec<Block> {
    let (mut blocks, mut worklist) = (vec![of.header], vec![first]);
    let mut seen = FxHashSet::from_iter([of.header]);
    while let Some(block) = worklist.pop() {
        if view.loops().contains(of, block) && seen.insert(block) {
            blocks.push(block);
            worklist.extend(view.body().successors(block));
        }
    }
    blocks
}

impl Reloaded {
    pub fn test(&self) -> Inst {
        self.insts[self.insts.len() - 1]
    }

    /// Computes the test at the end of `guard`.
    pub fn compute(&self, edit: &mut Editor<'_, '_>, guard: Block) -> Value {
        let (mut copies, end) = (FxHashMap::<Value, Value>::default(), Position::Before(edit.body().terminator(guard)));
        for &inst in &self.insts {
            let operands: Vec<_> =
                edit.body().operands(inst).iter().map(|operand| *copies.get(operand).unwrap_or(operand)).collect();
            copies.insert(inst.into(), edit.insert(edit.body()[inst], Derived::from(inst, ""), &operands, end).into());
        }
        copies[&self.test().into()]
    }
}
