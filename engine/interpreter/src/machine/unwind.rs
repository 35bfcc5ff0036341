//! Exceptions. The stack is unwound in one pass, running cleanups whether or not anything will catch.

use backedge_ir::{Flags, Int, Type, TypeData};
use backedge_semantics::{Datum, Pointer, Scalar};

use super::Machine;
use crate::{
    Doubts, Ending,
    code::Op,
    input::{mix, mix_text},
    outcome::{Run, undefined},
};

/// An exception in flight.
#[derive(Clone, Copy)]
pub(crate) struct Exception {
    pub object: Pointer,
    /// Its C++ type; `None` if an unknown function threw it.
    pub type_info: Option<Pointer>,
}

impl Exception {
    pub const FOREIGN: Self = Self { object: Pointer::NULL, type_info: None };
}

/// How many base classes are tried.
const ANCESTORS: usize = 64;

impl Machine<'_> {
    /// Unwinds from the running call to the nearest `invoke`.
    pub(super) fn throw(&mut self, exception: Exception) -> Run<()> {
        self.exception = exception;
        self.note_change();
        loop {
            let (op, call) = self.running_call();
            if call.contract.never_unwinds {
                return Err(undefined("unwinds although it is nounwind"));
            }
            if call.catches {
                return self.jump(op.first_jump + 1);
            }
            self.leave_by_unwinding()?;
        }
    }

    fn leave_by_unwinding(&mut self) -> Run<()> {
        if self.frame.code.contract.never_unwinds {
            return Err(undefined("unwinds out of a nounwind function"));
        }
        self.pop_frame().map(|_| ()).ok_or_else(|| Ending::Unwound.into())
    }

    pub(super) fn resume(&mut self, op: &Op) -> Run<()> {
        // A cleanup may have thrown and caught another exception in the meantime.
        let resumed = match op.operands.first().map(|&slot| self.operand(slot)) {
            Some(Datum::Elements(parts)) if let Some(&Datum::Pointer(object)) = parts.first() => {
                self.library.exception_at(object)
            }
            _ => None,
        };
        self.leave_by_unwinding()?;
        self.throw(resumed.unwrap_or(self.exception))
    }

    pub(super) fn land(&mut self, op: &Op) -> Run<()> {
        let (context, body) = (self.program.context, self.body());
        let mut selector = body[op.inst].flags.contains(Flags::CLEANUP).then_some(0);
        for (&slot, &clause) in op.operands.iter().zip(body.operands(op.inst)).rev() {
            let (types, ty) = (self.operand(slot).clone(), body.type_of(context, clause));
            if let TypeData::Array { len, .. } = context[ty] {
                Datum::elements_in(context, ty)?;
                self.spend(len)?;
                let is_allowed = (0..len as usize).any(|index| self.is_caught_by(types.element(index)));
                selector = if is_allowed { selector } else { Some(-1) };
            } else if self.is_caught_by(&types) {
                selector = Some(self.type_id(&types));
            }
        }
        let Some(selector) = selector else {
            // Inlining can bring any exception to a pad, whose code has to be ready for that.
            self.memory.doubts |= Doubts::UNCHECKED_PROMISE;
            self.leave_by_unwinding()?;
            return self.throw(self.exception);
        };
        let value = Datum::build(context, body[op.inst].ty, &mut |ty| match Scalar::of(context, ty) {
            Scalar::Pointer(_) => Ok(Datum::Pointer(self.exception.object)),
            scalar => Ok(scalar.datum(Int::signed(scalar.width(), selector)).unwrap_or(Datum::Undef)),
        })?;
        self.give(op, value);
        Ok(())
    }

    /// The number that `llvm.eh.typeid.for` gives a type. It depends on its name alone.
    pub(super) fn type_id(&self, type_info: &Datum) -> i64 {
        let global =
            if let Datum::Pointer(pointer) = type_info { self.program.global_at(pointer.provenance) } else { None };
        (global.map_or(0, |global| mix_text(0, self.program.name(global)) >> 34) + 1) as i64
    }

    fn is_caught_by(&mut self, clause: &Datum) -> bool {
        let &Datum::Pointer(wanted) = clause else { return false };
        match self.exception.type_info {
            _ if wanted.address == 0 => true,
            None => mix(self.surroundings.seed, self.type_id(clause) as u64) & 1 == 0,
            thrown => std::iter::successors(thrown, |&class| self.base_class(class))
                .take(ANCESTORS)
                .any(|class| class == wanted),
        }
    }

    /// In the Itanium ABI, a class with one base is described by three pointers, the last to that base.
    fn base_class(&mut self, class: Pointer) -> Option<Pointer> {
        let step =
            self.size_of(Type::PTR).ok().filter(|&step| self.memory.object(class.provenance).size == 3 * step)?;
        if let Ok(Datum::Pointer(base)) = self.read(class.plus(2 * step), Type::PTR) { Some(base) } else { None }
    }
}
