//! What a loop may be assumed to do because the program would be undefined otherwise.

use backedge_analysis::{Loop, LoopHint, decode_hints, irreducible_cycles, loop_hint};
use backedge_ir::{Block, Detail, Flags, Inst, Opcode, sym};

use super::exit::Exit;
use crate::Evolution;

/// How many instructions of a loop are searched for effects.
const MOST_INSTRUCTIONS: usize = 2000;

impl Evolution<'_> {
    /// Whether `of` has to end or else do something that can be observed.
    pub fn must_progress(&self, of: Loop) -> bool {
        [sym::MUSTPROGRESS, sym::WILLRETURN].into_iter().any(|key| self.context.function_has(self.body.function(), key))
            || matches!(loop_hint(self.context, self.body, self.loops, of), LoopHint::Whole(node)
                if decode_hints(self.context, node).any(|hint| hint.name == "mustprogress"))
    }

    /// A cycle inside `of`, or if `counts_itself` the loop too, that may go on for ever without doing anything.
    pub fn endless_cycle(&mut self, of: Loop, counts_itself: bool) -> Option<Block> {
        let (body, loops) = (self.body, self.loops);
        if self.must_progress(of) {
            return None;
        }
        let mut open = if counts_itself { vec![of] } else { loops.children(of).collect() };
        while let Some(inner) = open.pop() {
            if !self.must_progress(inner) {
                if self.counts(inner).whole.max.is_none() {
                    return Some(inner.header);
                }
                open.extend(loops.children(inner));
            }
        }
        let cycles = self.dominators.maybe_irreducible().then(|| irreducible_cycles(body, self.dominators, loops))?;
        cycles.into_iter().map(|cycle| cycle.entries[0]).find(|&entry| loops.contains(of, entry))
    }

    /// Whether the program goes on testing `exit` until it is taken.
    pub(super) fn is_only_way_out(&self, exit: Exit) -> bool {
        let inner = self.loops.blocks(exit.of).skip(1).filter_map(|block| self.loops.headed_by(block));
        exit.is_only && self.all_instructions(exit.of, |inst| !self.body.may_not_return(self.context, inst)) && {
            inner
        }
        .all(|inner| self.must_progress(inner))
    }

    /// Whether `exit` is taken sooner or later.
    pub(super) fn must_take(&self, exit: Exit) -> bool {
        let is_silent = |inst: Inst| match (self.body.opcode(inst), self.body[inst].detail) {
            (Opcode::Store, Detail::Access(access)) => {
                access.ordering.is_none() && !self.body[inst].flags.contains(Flags::VOLATILE)
            }
            _ => !self.body.may_write(self.context, inst),
        };
        self.must_progress(exit.of)
            && self.is_only_way_out(exit)
            && (self.context.function_has(self.body.function(), sym::WILLRETURN)
                || self.all_instructions(exit.of, is_silent))
    }

    fn all_instructions(&self, of: Loop, test: impl Fn(Inst) -> bool) -> bool {
        let insts = self.loops.blocks(of).flat_map(|block| self.body.insts(block));
        insts.enumerate().all(|(index, inst)| index < MOST_INSTRUCTIONS && test(inst))
    }
}
