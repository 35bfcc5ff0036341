//! The bytes that an instruction accesses.

use backedge_ir::{AtomicOrdering, Attachments, Detail, Flags, Inst, Intrinsic, Opcode, Type, Value};

use crate::{Address, Memory};

/// Some bytes of memory.
#[derive(Clone, Debug)]
pub struct Location {
    pub address: Address,
    pub extent: Extent,
    /// The `!tbaa`, `!alias.scope` and `!noalias` of the access.
    pub tags: Attachments,
}

/// How far a [`Location`] reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Bytes(u64),
    /// Any number of bytes from the address on.
    Onwards,
    /// Any part of the object that the address points into.
    Anywhere,
}

impl Extent {
    /// The size, if it is known.
    pub fn bytes(self) -> Option<u64> {
        if let Self::Bytes(bytes) = self { Some(bytes) } else { None }
    }
}

impl Location {
    /// How far into `self` the whole of `part` lies, if it surely does.
    pub fn offset_of(&self, part: &Location) -> Option<u64> {
        let offset = u64::try_from(part.address.distance_from(&self.address)?).ok()?;
        (offset.checked_add(part.extent.bytes()?)? <= self.extent.bytes()?).then_some(offset)
    }
}

/// A `memset`, `memcpy` or `memmove`.
#[derive(Clone, Copy, Debug)]
pub struct Transfer {
    pub intrinsic: Intrinsic,
    pub destination: Value,
    /// A pointer, or the byte of a `memset`.
    pub source: Value,
    pub length: Value,
    pub is_volatile: bool,
}

impl Transfer {
    /// Whether it is a `memset`.
    pub fn is_fill(&self) -> bool {
        matches!(self.intrinsic, Intrinsic::Memset | Intrinsic::MemsetInline)
    }
}

impl Memory<'_> {
    /// The bytes of `extent` at `pointer`, of no particular type or scope.
    pub fn location(&self, pointer: Value, extent: Extent) -> Location {
        Location { address: self.address(pointer), extent, tags: Attachments::NONE }
    }

    /// The pointer and the type of a `load`, `store`, `cmpxchg` or `atomicrmw`.
    #[inline]
    pub fn access(&self, inst: Inst) -> Option<(Value, Type)> {
        match (self.body.opcode(inst), self.body.operands(inst)) {
            (Opcode::Load, &[pointer]) => Some((pointer, self.body[inst].ty)),
            (Opcode::Store, &[value, pointer]) | (Opcode::CmpXchg | Opcode::AtomicRmw, &[pointer, value, ..]) => {
                Some((pointer, self.body.type_of(self.context, value)))
            }
            _ => None,
        }
    }

    /// What a `load`, `store`, `cmpxchg` or `atomicrmw` accesses.
    pub fn accessed(&self, inst: Inst) -> Option<Location> {
        let (pointer, ty) = self.access(inst)?;
        let extent = self.context.store_size(ty).map_or(Extent::Onwards, Extent::Bytes);
        Some(Location { address: self.address(pointer), extent, tags: self.body[inst].attachments })
    }

    /// The ordering of an atomic access or a fence.
    pub fn ordering(&self, inst: Inst) -> Option<AtomicOrdering> {
        if let Detail::Access(access) = self.body[inst].detail { access.ordering } else { None }
    }

    /// Whether a load or store is neither volatile nor ordered. It may still be atomic.
    pub fn is_unordered(&self, inst: Inst) -> bool {
        !self.body[inst].flags.contains(Flags::VOLATILE) && self.ordering(inst) <= Some(AtomicOrdering::Unordered)
    }

    /// Whether a load or store is neither volatile nor atomic.
    pub fn is_plain(&self, inst: Inst) -> bool {
        !self.body[inst].flags.contains(Flags::VOLATILE) && self.ordering(inst).is_none()
    }

    /// `inst`, if it is a `memset`, `memcpy` or `memmove`.
    pub fn transfer(&self, inst: Inst) -> Option<Transfer> {
        use Intrinsic::*;
        let intrinsic = self.body.intrinsic(self.context, inst)?;
        let (Memcpy | MemcpyInline | Memmove | Memset | MemsetInline, &[_, destination, source, length, volatile]) =
            (intrinsic, self.body.operands(inst))
        else {
            return None;
        };
        Some(Transfer { intrinsic, destination, source, length, is_volatile: self.widened(volatile, false) != Some(0) })
    }

    /// The extent of `length` bytes.
    pub fn extent(&self, length: Value) -> Extent {
        self.widened(length, false).and_then(|bytes| u64::try_from(bytes).ok()).map_or(Extent::Onwards, Extent::Bytes)
    }

    /// What a store, `memset`, `memcpy` or `memmove` writes.
    pub fn written(&self, inst: Inst) -> Option<Location> {
        if self.body.opcode(inst) == Opcode::Store {
            return self.accessed(inst);
        }
        let Transfer { destination, length, .. } = self.transfer(inst)?;
        Some(Location { tags: self.body[inst].attachments, ..self.location(destination, self.extent(length)) })
    }

    /// The object whose life `inst` starts or ends, if it is that `marker`.
    pub fn marked_object(&self, inst: Inst, marker: Intrinsic) -> Option<Value> {
        (self.body.intrinsic(self.context, inst) == Some(marker))
            .then(|| self.body.call_arguments(self.context, inst).last().copied())?
    }
}
