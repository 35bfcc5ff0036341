//! What the loop does to memory, and whether that pins an instruction inside it.

use std::cell::OnceCell;

use backedge_ir::{Flags, Inst, Intrinsic, MemoryEffects, Opcode, Traits, Type, sym};
use backedge_memory::{Location, Touch};
use backedge_rewrite::{Reason, reasons};

use super::Licm;

reasons! {
    overwritten(inst: Inst, writer: Inst) = "Keep {inst} in the loop", "In the loop, {writer} may write the memory that it reads.";
    observed(inst: Inst, other: Inst) = "Keep {inst} in the loop", "In the loop, {other} may read or write the same memory.";
    ordered(inst: Inst) = "Keep {inst} in the loop", "It is volatile or ordered, so each run of it counts.";
    too_many_accesses(inst: Inst, count: usize, budget: usize) = "Keep {inst} in the loop",
        "The loop has {count} accesses to compare it with, over the budget of {budget}.";
}

/// How many accesses an instruction is compared with.
const BUDGET: usize = 1000;

/// The instructions of the loop that touch memory, listed when first needed. Some may since have left.
#[derive(Default)]
pub(super) struct Accesses(OnceCell<[Vec<Inst>; 2]>);

/// Where an instruction is to go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Up,
    Down,
}

impl Licm<'_, '_> {
    /// Those that only read, and those that may write.
    fn listed(&self) -> &[Vec<Inst>; 2] {
        self.accesses.0.get_or_init(|| {
            let (body, mut lists) = (self.cx.body(), [Vec::new(), Vec::new()]);
            for inst in self.cx.loops().blocks(self.of).flat_map(|block| body.insts(block)) {
                if body.opcode(inst).is(Traits::READS | Traits::WRITES) && !self.cx.memory().is_marker(inst) {
                    let effects = body.memory_effects(self.cx.context(), inst);
                    lists[usize::from(effects.intersects(MemoryEffects::WRITES))]
                        .extend((!effects.is_empty()).then_some(inst));
                }
            }
            lists
        })
    }

    fn remaining(&self, writes: bool) -> impl Iterator<Item = Inst> {
        let body = self.cx.body();
        let is_inside = |&inst: &Inst| body.has_inst(inst) && self.contains(body.block_of(inst));
        self.listed()[usize::from(writes)].iter().copied().filter(is_inside)
    }

    /// Everything in the loop that may read or write memory.
    pub(super) fn all_accesses(&self) -> impl Iterator<Item = Inst> {
        self.remaining(true).chain(self.remaining(false))
    }

    /// Whether memory and effects let `inst` leave the loop. The error is empty for what never leaves a loop.
    pub(super) fn judge_motion(&self, inst: Inst, direction: Direction) -> Result<(), Option<Reason>> {
        let (context, body, memory) = (self.cx.context(), self.cx.body(), self.cx.memory());
        let only_if = |is_fine: bool| if is_fine { Ok(()) } else { Err(None) };
        match body.opcode(inst) {
            Opcode::Load | Opcode::Store if !memory.is_unordered(inst) => Err(Some(ordered(inst))),
            Opcode::Load => {
                let location = memory.accessed(inst).expect("a load accesses memory");
                if memory.is_immutable(&location)
                    || context.attached(body[inst].attachments, sym::INVARIANT_LOAD).is_some()
                {
                    return Ok(());
                }
                self.judge_read(inst, direction, |writer| memory.may_write(writer, &location))
            }
            Opcode::Store => self.judge_write(inst, &memory.accessed(inst).expect("a store accesses memory")),
            Opcode::Fence => only_if(self.all_accesses().all(|other| other == inst)),
            Opcode::Call => {
                let is_pinned = !body.call_has(context, inst, sym::NOUNWIND)
                    || body.call_has(context, inst, sym::CONVERGENT)
                    || body[inst].ty == Type::TOKEN
                    || self.cx.function_has(sym::PRESPLITCOROUTINE);
                let effects = body.memory_effects(context, inst);
                match memory.transfer(inst) {
                    _ if is_pinned => Err(None),
                    _ if effects.is_empty() || body.intrinsic(context, inst) == Some(Intrinsic::Assume) => Ok(()),
                    Some(fill) if fill.is_fill() && !fill.is_volatile => {
                        self.judge_write(inst, &memory.written(inst).expect("a memset writes memory"))
                    }
                    _ if effects.intersects(MemoryEffects::WRITES) => Err(None),
                    _ => self.judge_read(inst, direction, |writer| memory.may_disturb_call(writer, inst)),
                }
            }
            Opcode::Phi | Opcode::Alloca => Err(None),
            opcode => only_if(!opcode.is(Traits::TERMINATOR | Traits::PAD | Traits::READS | Traits::WRITES)),
        }
    }

    fn judge_read(
        &self,
        inst: Inst,
        direction: Direction,
        disturbs: impl Fn(Inst) -> bool,
    ) -> Result<(), Option<Reason>> {
        let (body, count) = (self.cx.body(), self.listed()[1].len());
        if count > BUDGET {
            return Err(Some(too_many_accesses(inst, count, BUDGET)));
        }
        let found = self.remaining(true).find(|&writer| match direction {
            Direction::Up => disturbs(writer),
            // The address changes from trip to trip, so a writer on a later trip cannot be told apart from it.
            Direction::Down => body.block_of(writer) != body.block_of(inst) || body.comes_before(inst, writer),
        });
        found.map_or(Ok(()), |writer| Err(Some(overwritten(inst, writer))))
    }

    /// A write of the same bytes on every trip can run once before them, unless something could tell.
    fn judge_write(&self, inst: Inst, location: &Location) -> Result<(), Option<Reason>> {
        let (body, memory) = (self.cx.body(), self.cx.memory());
        let count = self.listed().iter().map(Vec::len).sum();
        if count > BUDGET {
            return Err(Some(too_many_accesses(inst, count, BUDGET)));
        }
        let is_volatile =
            |other: Inst| body[other].flags.contains(Flags::VOLATILE) && body.opcode(other) == Opcode::Load;
        let found = self
            .all_accesses()
            .filter(|&other| other != inst)
            .find(|&other| memory.touch(other, location) != Touch::NONE || is_volatile(other));
        found.map_or(Ok(()), |other| Err(Some(observed(inst, other))))
    }
}
