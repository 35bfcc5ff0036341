//! Reading and writing memory.

use std::{ops::Range, rc::Rc};

use backedge_ir::Type;
use backedge_semantics::{Datum, Pointer, Provenance};
use smallvec::SmallVec;

use super::Machine;
use crate::{
    Byte, Doubts, Ending, Region,
    code::{Access, Op},
    encoding::Encoding,
    memory::State,
    outcome::{Run, Stop, undefined, unsupported},
};

/// The pointer through which something `verb`.
#[inline]
pub(crate) fn pointer(value: &Datum, verb: &str) -> Run<Pointer> {
    match value {
        &Datum::Pointer(pointer) => Ok(pointer),
        Datum::Poison => Err(undefined(format!("{verb} through a poison pointer"))),
        Datum::Undef => Err(undefined(format!("{verb} through an undef pointer"))),
        _ => Err(unsupported("an address that cannot be evaluated")),
    }
}

impl Machine<'_> {
    /// The object that holds `size` bytes at `pointer`, and where in it they lie.
    #[inline]
    fn reach(&mut self, pointer: Pointer, size: u64, writes: bool) -> Run<(Provenance, Range<usize>)> {
        let pointer = self.memory.resolve(pointer);
        let object = self.memory.object(pointer.provenance);
        let is_allowed = object.state == State::Live || !writes && object.state != State::Freed;
        if !(is_allowed && object.holds(pointer.address, size)) {
            return self.memory.refuse(pointer, size, if writes { "writes" } else { "reads" });
        }
        let start = (pointer.address - object.base) as usize;
        if object.bytes.is_none() {
            self.materialize(pointer.provenance)?;
        }
        Ok((pointer.provenance, start..start + size as usize))
    }

    /// The `size` bytes at `pointer`.
    pub fn bytes(&mut self, pointer: Pointer, size: u64) -> Run<&[Byte]> {
        if size == 0 {
            return Ok(&[]);
        }
        let (object, range) = self.reach(pointer, size, false)?;
        self.spend(size / 64)?;
        Ok(&self.memory.object(object).bytes.as_ref().expect("a reached object has bytes")[range])
    }

    /// Writes `bytes` at `pointer`.
    #[inline]
    pub fn put(&mut self, pointer: Pointer, bytes: &[Byte]) -> Run<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        let (object, range) = self.reach(pointer, bytes.len() as u64, true)?;
        let contents = self.memory.object_mut(object).bytes.as_mut().expect("a reached object has bytes");
        if contents[range.clone()] != *bytes {
            self.changes += 1;
            Rc::make_mut(contents)[range].copy_from_slice(bytes);
        }
        Ok(())
    }

    /// Writes `byte` `size` times.
    pub fn fill(&mut self, pointer: Pointer, byte: Byte, size: u64) -> Run<()> {
        if size > 0 {
            self.reach(pointer, size, true)?;
            self.spend(size / 64)?;
        }
        self.put(pointer, &SmallVec::<[_; 32]>::from_elem(byte, size as usize))
    }

    /// Copies bytes with all that is known of them.
    pub fn copy(&mut self, to: Pointer, from: Pointer, size: u64, may_overlap: bool) -> Run<()> {
        let bytes = SmallVec::<[_; 32]>::from_slice(self.bytes(from, size)?);
        if !may_overlap && (1..size).contains(&to.address.abs_diff(from.address)) {
            return Err(undefined("copies between ranges that overlap"));
        }
        self.put(to, &bytes)
    }

    pub fn size_of(&self, ty: Type) -> Run<u64> {
        self.program.context.alloc_size(ty).ok_or_else(|| unsupported("a value of no fixed size"))
    }

    /// The value of type `ty` at `pointer`, however it is aligned.
    pub fn read(&mut self, pointer: Pointer, ty: Type) -> Run<Datum> {
        self.decode(pointer, &Encoding::of(self.program.context, ty)?)
    }

    pub fn write(&mut self, pointer: Pointer, ty: Type, value: &Datum) -> Run<()> {
        self.encode(pointer, &Encoding::of(self.program.context, ty)?, value)
    }

    pub(super) fn decode(&mut self, pointer: Pointer, encoding: &Encoding) -> Run<Datum> {
        let (object, range) = self.reach(pointer, encoding.size as u64, false)?;
        // The bytes are lent out, because decoding may consult the rest of memory.
        let bytes = self.memory.object_mut(object).bytes.take().expect("a reached object has bytes");
        let value = encoding.decode(&bytes[range], &mut self.memory);
        self.memory.object_mut(object).bytes = Some(bytes);
        Ok(value)
    }

    #[inline]
    pub(super) fn encode(&mut self, pointer: Pointer, encoding: &Encoding, value: &Datum) -> Run<()> {
        let (mut few, mut many) = ([Byte::UNDEF; 8], Vec::new());
        let bytes = few.get_mut(..encoding.size).unwrap_or_else(|| {
            many.resize(encoding.size, Byte::UNDEF);
            &mut many
        });
        encoding.encode(value, bytes, &mut self.memory)?;
        self.put(pointer, bytes)
    }

    /// The pointer of an access that an instruction makes.
    #[inline]
    pub(super) fn target(&mut self, op: &Op, operand: usize, access: &Access, writes: bool) -> Run<Pointer> {
        let verb = if writes { "writes" } else { "reads" };
        let pointer = self.memory.resolve(pointer(self.operand(op.operands[operand]), verb)?);
        if access.is_volatile && self.memory.object(pointer.provenance).region == Region::Nowhere {
            return Err(unsupported("a volatile access outside every object"));
        }
        if pointer.address & (access.align - 1) != 0 {
            self.reach(pointer, 1, writes)?;
            self.tolerate(undefined(format!("{verb} at an address that is not a multiple of {}", access.align)))?;
        }
        if let (Some(claims), Some(_)) = (access.alias_claims, self.limits.calls)
            && self.aliasing.may_be_false(pointer.address, claims, writes)
        {
            self.memory.doubts |= Doubts::UNCHECKED_PROMISE;
        }
        Ok(pointer)
    }

    /// The object and offset of an access that is aligned, within a live object and of no interest to the record.
    #[inline(always)]
    fn simple_target(
        &self,
        op: &Op,
        operand: usize,
        access: &Access,
        writes: bool,
    ) -> Option<(Provenance, Range<usize>)> {
        let &Datum::Pointer(pointer) = self.operand(op.operands[operand]) else { return None };
        let object = self.memory.object(pointer.provenance);
        let start = pointer.address.wrapping_sub(object.base) as usize;
        let is_noted =
            self.limits.calls.is_some() && (access.alias_claims.is_some() || !writes && object.initial.is_some());
        let is_plain = !is_noted && !access.is_volatile && pointer.address & (access.align - 1) == 0;
        let is_open = object.state == State::Live || !writes && object.state == State::Constant;
        (is_plain && is_open && object.holds(pointer.address, access.encoding.size as u64))
            .then(|| (pointer.provenance, start..start + access.encoding.size))
    }

    #[inline(always)]
    pub(super) fn load(&mut self, op: &Op, access: &Access) -> Run<()> {
        self.counts.loads += 1;
        let target = self.simple_target(op, 0, access, false).filter(|_| access.promises.is_none());
        match target.and_then(|(object, range)| {
            access.encoding.decode_simply(&self.memory.object(object).bytes.as_ref()?[range])
        }) {
            Some(value) => self.give_simple(op, value),
            None => self.load_anything(op, access)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn load_anything(&mut self, op: &Op, access: &Access) -> Run<()> {
        let pointer = self.target(op, 0, access, false)?;
        let mut value = self.load_with_care(pointer, &access.encoding)?;
        if self.limits.calls.is_some() {
            self.note_read(pointer, access, &value);
        }
        if access.is_volatile {
            self.note_volatile(pointer, None)?;
        }
        if let Some(promises) = &access.promises {
            promises.enforce(&mut value, &self.memory, "loads")?;
        }
        self.give(op, value);
        Ok(())
    }

    fn load_with_care(&mut self, pointer: Pointer, encoding: &Encoding) -> Run<Datum> {
        let object = self.memory.object(pointer.provenance);
        let (is_dormant, room) =
            (object.state == State::Dormant, (object.base + object.size).wrapping_sub(pointer.address));
        let overhangs = object.holds(pointer.address, 1) && room < encoding.size as u64;
        match self.decode(pointer, encoding) {
            Ok(_) if is_dormant => Ok(Datum::Poison),
            Err(stop) if overhangs && !is_dormant => {
                self.tolerate(stop)?;
                let mut bytes = self.bytes(pointer, room)?.to_vec();
                bytes.resize(encoding.size, Byte::plain(0));
                Ok(encoding.decode(&bytes, &mut self.memory))
            }
            result => result,
        }
    }

    /// Goes on past undefined behaviour that hardware does not notice, if the run is lenient.
    #[cold]
    fn tolerate(&mut self, stop: Stop) -> Run<()> {
        let place = (self.frame.code.function, self.frame.code.ops[self.frame.position].inst);
        match *stop.0 {
            Ending::Undefined(cause) if self.limits.is_lenient => {
                self.lapses.entry(place).or_insert(cause);
                Ok(())
            }
            ending => Err(ending.into()),
        }
    }

    #[inline]
    pub(super) fn store(&mut self, op: &Op, access: &Access) -> Run<()> {
        self.counts.stores += 1;
        if let Some((object, range)) = self.simple_target(op, 1, access, true)
            && let Some(bytes) = self.memory.object_mut(object).bytes.as_mut().and_then(Rc::get_mut)
            && let Some(changed) =
                access.encoding.encode_simply(self.frame.operand(&self.registers, op.operands[0]), &mut bytes[range])
        {
            self.changes += u64::from(changed);
            self.frame.position += 1;
            return Ok(());
        }
        let pointer = self.target(op, 1, access, true)?;
        let value = self.memory.resolved(self.operand(op.operands[0]));
        self.encode(pointer, &access.encoding, &value)?;
        if access.is_volatile {
            self.note_volatile(pointer, Some((access.ty, value)))?;
        }
        self.frame.position += 1;
        Ok(())
    }
}
