//! The intrinsics that are not pure.

use backedge_ir::{InstData, Int, Intrinsic, Opcode};
use backedge_semantics::{Datum, Environment, Operation, Pointer, Scalar};

use super::{Machine, Reply, access::pointer};
use crate::{
    Byte, Doubts, Ending, Region,
    code::{Call, Op},
    memory::State,
    outcome::{Run, undefined, unsupported},
};

impl Machine<'_> {
    pub(super) fn intrinsic(&mut self, op: &Op, call: &Call, intrinsic: Intrinsic, arguments: &[Datum]) -> Run<Reply> {
        use Intrinsic::*;
        let (context, ty) = (self.program.context, call.result_type);
        let number = |value: i64| Scalar::of(context, ty).datum(Int::signed(64, value));
        let mut result = Datum::Undef;
        match (intrinsic, arguments) {
            (LifetimeStart | LifetimeEnd, [.., slot]) => self.mark_lifetime(slot, intrinsic == LifetimeStart),
            (Memcpy | MemcpyInline | Memmove | Memset | MemsetInline, [to, source, size, ..]) => {
                self.transfer(intrinsic, to, source, size)?;
            }
            (Assume, [condition]) if *condition != true.into() => {
                return Err(undefined("assumes something that is not true"));
            }
            (Assume, _) if self.body().operands(op.inst).len() == 2 => {}
            // What an assumption's bundles or an invariant promise is not checked.
            (Assume | InvariantStart, _) => self.memory.doubts |= Doubts::UNCHECKED_PROMISE,
            (Trap | Ubsantrap, _) => return Err(Ending::Aborted.into()),
            (VaStart, [list]) => self.start_list(pointer(list, "writes")?)?,
            (VaCopy, [to, from]) => self.copy_list(pointer(to, "writes")?, pointer(from, "reads")?)?,
            (StackSave, _) => result = Datum::Pointer(self.new_slot(0, 1)?),
            (StackRestore, [mark]) => self.restore_stack(pointer(mark, "restores the stack")?)?,
            (ThreadLocalAddress | StartLoopIterations, [value]) => result = value.clone(),
            (SetLoopIterations, [count]) => self.frame.loop_counter = count.as_bits().map(|it| it.low_u64()),
            (LoopDecrement, [step]) => result = self.count_down(step)?,
            (LoopDecrementReg, [count, step]) => {
                result = self.apply(Operation::new(context, &InstData::new(Opcode::Sub, ty), ty), &[count, step])?;
            }
            (EhTypeidFor, [type_info]) => result = number(self.type_id(type_info))?,
            (Vscale, _) => return Err(unsupported("a scalable vector")),
            (IsConstant | ObjectSize | WidenableCondition | Guard, _) => {
                // These may answer as the optimiser likes; this is the answer of one that knows nothing.
                self.memory.note_freedom();
                match (intrinsic, arguments) {
                    (Guard, [condition, ..]) if *condition != true.into() => return Err(Ending::Aborted.into()),
                    (Guard, _) => {}
                    (ObjectSize, [_, wants_minimum, ..]) if *wants_minimum == true.into() => result = number(0)?,
                    _ => result = number(if intrinsic == IsConstant { 0 } else { -1 })?,
                }
            }
            (DoNothing | SideEffect | NoAliasScopeDecl | PseudoProbe | Prefetch | InvariantEnd | VaEnd, _)
            | (DbgValue | DbgDeclare | DbgAssign | DbgLabel, _) => {}
            _ => {
                let callee = self.body().callee(context, op.inst).expect("an intrinsic is called directly");
                return self.call_unknown(op, call, self.program.name(callee), arguments);
            }
        }
        Ok(Reply::Value(result))
    }

    fn mark_lifetime(&mut self, slot: &Datum, starts: bool) {
        let Datum::Pointer(slot) = slot else { return };
        let object = self.memory.object_mut(slot.provenance);
        if let (Region::Stack, Some(bytes)) = (&object.region, &mut object.bytes) {
            object.state = if starts { State::Live } else { State::Dormant };
            std::rc::Rc::make_mut(bytes).fill(if starts { Byte::UNDEF } else { Byte::POISON });
            self.fuel = self.fuel.saturating_sub(object.size / 64);
            self.note_change();
        } else {
            // Older IR may mark any memory, which passes then take to be undefined.
            self.memory.doubts |= Doubts::UNCHECKED_PROMISE;
        }
    }

    fn transfer(&mut self, intrinsic: Intrinsic, to: &Datum, source: &Datum, size: &Datum) -> Run<()> {
        let size = size
            .as_bits()
            .ok_or_else(|| undefined("has a length that is undef or poison"))?
            .to_u64()
            .unwrap_or(u64::MAX);
        if size == 0 {
            return Ok(());
        }
        let to = pointer(to, "writes")?;
        match source {
            _ if !matches!(intrinsic, Intrinsic::Memset | Intrinsic::MemsetInline) => {
                self.copy(to, pointer(source, "reads")?, size, intrinsic == Intrinsic::Memmove)
            }
            Datum::Bits(value) => self.fill(to, Byte::plain(value.low_u64() as u8), size),
            Datum::Undef => self.fill(to, Byte::UNDEF, size),
            _ => self.fill(to, Byte::POISON, size),
        }
    }

    fn restore_stack(&mut self, mark: Pointer) -> Run<()> {
        let position = self.slots[self.frame.slots..].iter().rposition(|&slot| slot == mark.provenance);
        let position =
            position.ok_or_else(|| undefined("restores a state of the stack that was not saved or is gone"))?;
        self.release_slots(self.frame.slots + position + 1);
        Ok(())
    }

    /// Whether a hardware loop goes round again.
    fn count_down(&mut self, step: &Datum) -> Run<Datum> {
        let (Some(count), Datum::Bits(step)) = (&mut self.frame.loop_counter, step) else {
            return Err(undefined("counts down a hardware loop that has no count"));
        };
        *count = step.neg().offset(*count as i64).low_u64();
        let goes_on = *count != 0;
        self.note_change();
        Ok(goes_on.into())
    }
}
