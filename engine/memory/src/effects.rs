//! What an instruction may do to a location.

use std::ops::{BitAnd, BitOr};

use backedge_ir::{AtomicOrdering, Flags, Inst, Intrinsic, MemoryEffects, Opcode, Traits, Value, sym};

use crate::{Extent, Location, Memory, tags};

/// The size of `errno`, at most.
const ERRNO_BYTES: u64 = 4;

/// Whether something may be read, and whether it may be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Touch {
    pub reads: bool,
    pub writes: bool,
}

impl Touch {
    pub const NONE: Self = Self { reads: false, writes: false };
    pub const READ: Self = Self { reads: true, writes: false };
    pub const WRITE: Self = Self { reads: false, writes: true };
    pub const BOTH: Self = Self { reads: true, writes: true };

    fn of(effects: MemoryEffects) -> Self {
        Self { reads: effects.intersects(MemoryEffects::READS), writes: effects.intersects(MemoryEffects::WRITES) }
    }
}

impl BitOr for Touch {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { reads: self.reads || other.reads, writes: self.writes || other.writes }
    }
}

impl BitAnd for Touch {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self { reads: self.reads && other.reads, writes: self.writes && other.writes }
    }
}

impl Memory<'_> {
    /// What `inst` may do to `location`. An access that synchronises with other threads may do anything to whatever
    /// they can see.
    pub fn touch(&self, inst: Inst, location: &Location) -> Touch {
        let opcode = self.body.opcode(inst);
        if !opcode.is(Traits::READS | Traits::WRITES) {
            return Touch::NONE;
        }
        let touch = if opcode.is(Traits::CALL) {
            self.touch_by_call(inst, location)
        } else {
            match self.accessed(inst) {
                Some(_)
                    if self.ordering(inst) > Some(AtomicOrdering::Monotonic) && !self.is_unshared(location, inst) =>
                {
                    Touch::BOTH
                }
                Some(own) if !self.may_alias(&own, location) => Touch::NONE,
                Some(_) if self.ordering(inst) > Some(AtomicOrdering::Unordered) => Touch::BOTH,
                Some(_) => Touch { reads: opcode.is(Traits::READS), writes: opcode.is(Traits::WRITES) },
                None if opcode == Opcode::Fence && self.is_unshared(location, inst) => Touch::NONE,
                None => Touch::BOTH,
            }
        };
        Touch { writes: touch.writes && !self.is_immutable(location), ..touch }
    }

    /// Whether `inst` may write to `location`.
    #[inline]
    pub fn may_write(&self, inst: Inst, location: &Location) -> bool {
        self.touch(inst, location).writes
    }

    /// Whether nothing writes to `location` while the function runs.
    pub fn is_immutable(&self, location: &Location) -> bool {
        self.is_read_only(location.address.base) || tags::is_immutable(self.context, location.tags)
    }

    /// Whether only this function can reach `location` when `inst` runs.
    fn is_private(&self, location: &Location, inst: Inst) -> bool {
        self.object(location.address.base)
            .is_some_and(|object| object != inst.into() && self.is_local(object) && !self.escapes_by(object, inst))
    }

    /// Whether no other thread can reach `location` when `inst` runs. What a parameter points to, one may.
    fn is_unshared(&self, location: &Location, inst: Inst) -> bool {
        self.is_private(location, inst) && self.object(location.address.base).and_then(Value::as_arg).is_none()
    }

    fn touch_by_call(&self, call: Inst, location: &Location) -> Touch {
        let effects = self.visible_effects(call);
        if effects.is_empty() || tags::are_apart(self.context, self.body[call].attachments, location.tags) {
            return Touch::NONE;
        }
        let arguments = self.body.call_arguments(self.context, call);
        if self.body.intrinsic(self.context, call) == Some(Intrinsic::StackRestore)
            && let Some(slot) =
                self.object(location.address.base).and_then(|it| self.body.defined_by(it, Opcode::Alloca))
        {
            return if self.outlives_restore(slot, arguments[0]) { Touch::NONE } else { Touch::WRITE };
        }
        let slot = self.body.defined_by(location.address.base, Opcode::Alloca);
        if slot.is_some() {
            // The marker promises that the callee leaves the caller's stack alone.
            let is_copied = |index| self.body.argument_has(self.context, call, index, sym::BYVAL);
            if self.body[call].flags.intersects(Flags::TAIL | Flags::MUSTTAIL) && !(0..arguments.len()).any(is_copied) {
                return Touch::NONE;
            }
        }
        let may_be_errno = slot.is_none() && location.extent.bytes().is_none_or(|size| size <= ERRNO_BYTES);
        let elsewhere = if may_be_errno { MemoryEffects::OTHER | MemoryEffects::ERRNO } else { MemoryEffects::OTHER };
        let mut touch = Touch::of(effects & elsewhere);
        if touch != Touch::NONE
            && self.is_private(location, call)
            && !self.body.call_has(self.context, call, sym::RETURNS_TWICE)
        {
            touch = Touch::NONE;
        }
        for index in 0..arguments.len() {
            if touch == Touch::BOTH {
                break;
            }
            if let Some((through, own)) = self.through_argument(call, index, effects)
                && touch | through != touch
                && self.may_alias(&own, location)
            {
                touch = touch | through;
            }
        }
        touch
    }

    /// Whether `slot` is still there once the stack has been restored to the state `saved`.
    fn outlives_restore(&self, slot: Inst, saved: Value) -> bool {
        let body = self.body;
        let is_in_entry = |inst| body.block_of(inst) == body.entry();
        let is_fixed = self.object_size(slot.into()).is_some() && !body[slot].flags.contains(Flags::INALLOCA);
        let is_newer = || saved.as_inst().is_some_and(|save| is_in_entry(save) && body.comes_before(save, slot));
        is_in_entry(slot) && is_fixed && !is_newer()
    }

    /// The effects of a call on memory that the module can name.
    fn visible_effects(&self, call: Inst) -> MemoryEffects {
        let effects = match self.body.intrinsic(self.context, call) {
            Some(Intrinsic::Assume) => MemoryEffects::empty(),
            Some(Intrinsic::Guard | Intrinsic::InvariantStart) => {
                self.body.memory_effects(self.context, call) & MemoryEffects::READS
            }
            _ => self.body.memory_effects(self.context, call),
        };
        effects & (MemoryEffects::ARGUMENT | MemoryEffects::ERRNO | MemoryEffects::OTHER)
    }

    /// What `call` may do through an argument, and where.
    fn through_argument(&self, call: Inst, index: usize, effects: MemoryEffects) -> Option<(Touch, Location)> {
        let pointer = self.body.operand(call, index + 1);
        if !self.context.is_pointer_or_pointer_vector(self.body.type_of(self.context, pointer)) {
            return None;
        }
        if let Some(transfer) = self.transfer(call) {
            let touch = if index == 0 { Touch::WRITE } else { Touch::READ };
            return Some((touch, self.location(pointer, self.extent(transfer.length))));
        }
        let has = |key| self.body.argument_has(self.context, call, index, key);
        let allowed = Touch { reads: !has(sym::WRITEONLY), writes: !has(sym::READONLY) };
        let touch = if has(sym::BYVAL) { Touch::READ } else { Touch::of(effects & MemoryEffects::ARGUMENT) & allowed };
        (touch != Touch::NONE && !has(sym::READNONE)).then(|| (touch, self.location(pointer, Extent::Anywhere)))
    }

    /// Whether `inst` may write anything that `call` reads.
    pub fn may_disturb_call(&self, inst: Inst, call: Inst) -> bool {
        if !self.body.may_write(self.context, inst) {
            return false;
        }
        if !self.body.opcode(inst).is(Traits::CALL) {
            let own = self.accessed(inst).filter(|_| self.ordering(inst) <= Some(AtomicOrdering::Unordered));
            return own.is_none_or(|own| self.touch(call, &own).reads);
        }
        let (writer, reader) =
            (self.body.memory_effects(self.context, inst), self.body.memory_effects(self.context, call));
        if self.is_marker(inst)
            || tags::are_apart(self.context, self.body[inst].attachments, self.body[call].attachments)
        {
            return false;
        }
        let through = |call: Inst, effects| {
            let count = self.body.call_arguments(self.context, call).len();
            (0..count).filter_map(move |index| self.through_argument(call, index, effects))
        };
        if MemoryEffects::ARGUMENT.contains(reader) {
            through(call, reader).any(|(touch, read)| touch.reads && self.may_write(inst, &read))
        } else if MemoryEffects::ARGUMENT.contains(writer & MemoryEffects::WRITES) {
            through(inst, writer).any(|(touch, written)| touch.writes && self.touch(call, &written).reads)
        } else {
            self.visible_effects(inst).intersects(MemoryEffects::WRITES) || reader != self.visible_effects(call)
        }
    }

    /// Whether `inst` claims to write memory only so that it stays where it is.
    pub fn is_marker(&self, inst: Inst) -> bool {
        use Intrinsic::*;
        matches!(self.body.intrinsic(self.context, inst), Some(Assume | SideEffect | NoAliasScopeDecl | PseudoProbe))
    }

    /// Whether the caller cannot look at `object` after the function has unwound.
    pub fn is_lost_on_unwind(&self, object: Value) -> bool {
        match object {
            Value::Arg(_) => self.has(object, sym::BYVAL) || self.has(object, sym::DEAD_ON_UNWIND),
            _ if self.body.defined_by(object, Opcode::Alloca).is_some() => true,
            _ => self.is_local(object) && !self.escapes(object),
        }
    }
}
