//! Where the module meets its surroundings: outside memory, unknown functions, and the record of what they could see.

use std::rc::Rc;

use backedge_ir::{AttrSet, GlobalKind, Int, MemoryEffects, Type};
use backedge_semantics::{Datum, Environment, Fault, Folder, Pointer, Provenance, Scalar};
use rustc_hash::FxHashSet;

use super::{Exception, Machine, Reply};
use crate::{
    Byte, Contents, Doubts, Ending, Event, Read, Region, Source,
    code::{Access, Call, Op},
    encoding::Encoding,
    input::{mix, mix_text},
    memory::State,
    outcome::{Run, undefined, unsupported},
};

/// How many events are kept. A run that is being recorded stops there.
const MAX_EVENTS: usize = 4096;

/// How many values from outside are noted.
const MAX_READS: usize = 48;

/// The size of the block behind a `noalias` result.
const FRESH_SIZE: u64 = 256;

impl Machine<'_> {
    fn spacing(&self) -> u64 {
        self.program.buffer_address(0)
    }

    /// Gives a buffer or global its first contents.
    #[cold]
    pub(super) fn materialize(&mut self, provenance: Provenance) -> Run<()> {
        if !self.program.has_room_in_pointers() {
            return Err(unsupported("memory with pointers of fewer than 32 bits"));
        }
        let size = self.memory.object(provenance).size;
        self.memory.charge(size)?;
        self.spend(size / 64)?;
        let (context, surroundings) = (self.program.context, self.surroundings);
        let bytes = match self.program.global_at(provenance).map(|global| (global, &context[global])) {
            None => self.generated_bytes(provenance, None),
            Some((global, data)) => {
                let GlobalKind::Variable(variable) = &data.kind else {
                    return Err(unsupported("a read of a function's code"));
                };
                let is_internal = data.linkage.is_local();
                let varies =
                    if is_internal { surroundings.varies_internal_globals } else { surroundings.varies_globals };
                match variable.initializer.filter(|_| variable.is_constant || !varies) {
                    Some(initializer) => self.program.initial_bytes(global, initializer, size)?,
                    None => self.generated_bytes(provenance, Some(data.value_type)),
                }
            }
        };
        let object = self.memory.object_mut(provenance);
        object.initial = self.limits.calls.map(|_| bytes.clone());
        object.bytes = Some(bytes);
        self.touched.push(provenance);
        Ok(())
    }

    fn generated_bytes(&self, provenance: Provenance, ty: Option<Type>) -> Rc<[Byte]> {
        let (context, object) = (self.program.context, self.memory.object(provenance));
        let key = region_key(&object.region);
        let mut bytes = self.words(key, object.size);
        if let Some(ty) = ty.filter(|_| object.size <= 256) {
            let value = match &object.region {
                // Each standard stream is known by pointing to the variable that names it.
                Region::Global(name) if ty == Type::PTR && matches!(&**name, "@stdout" | "@stderr") => {
                    Ok(Datum::Pointer(Pointer { address: object.base, provenance }))
                }
                _ => self.generated_value(ty, key),
            };
            if let (Ok(value), Ok(encoding)) = (value, Encoding::of(context, ty)) {
                encoding.encode(&value, &mut bytes[..encoding.size], &mut Folder).expect("a generated value has bytes");
            }
        }
        for patch in &self.surroundings.patches {
            if let Source::Memory { region, offset } = &patch.source
                && *region == object.region
            {
                let mut values = patch.bits.to_le_bytes();
                if context.layout.big_endian {
                    values.reverse();
                }
                let start = offset.wrapping_add(object.origin - object.base).min(object.size) as usize;
                bytes[start..].iter_mut().zip(values).for_each(|(byte, value)| *byte = Byte::plain(value));
            }
        }
        bytes.into()
    }

    fn words(&self, key: u64, size: u64) -> Vec<Byte> {
        let (big_endian, spacing) = (self.program.context.layout.big_endian, self.spacing());
        let mut bytes = vec![Byte::UNDEF; size as usize];
        for (index, chunk) in (0..).zip(bytes.chunks_mut(8)) {
            let word = self.surroundings.word(key.wrapping_add(index), spacing);
            let values = if big_endian { word.to_be_bytes() } else { word.to_le_bytes() };
            chunk.iter_mut().zip(values).for_each(|(byte, value)| *byte = Byte::plain(value));
        }
        bytes
    }

    fn generated_value(&self, ty: Type, mut key: u64) -> Result<Datum, Fault> {
        Datum::build(self.program.context, ty, &mut |ty| {
            let scalar = Scalar::of(self.program.context, ty);
            key = mix(key, 1);
            scalar.datum(self.surroundings.scalar(scalar, key, self.spacing()))
        })
    }

    /// Notes a load that found what the surroundings put there.
    pub(super) fn note_read(&mut self, pointer: Pointer, access: &Access, value: &Datum) {
        let object = self.memory.object(pointer.provenance);
        let (Some(initial), Some(bytes)) = (&object.initial, &object.bytes) else { return };
        let start = (pointer.address - object.base) as usize;
        let range = start..bytes.len().min(start + access.encoding.size);
        let is_fixed = self.program.global_at(pointer.provenance).is_some_and(|global| {
            matches!(&self.program.context[global].kind, GlobalKind::Variable(variable) if variable.is_constant && variable.initializer.is_some())
        });
        if self.reads.len() < MAX_READS && !is_fixed && initial[range.clone()] == bytes[range] {
            let source =
                Source::Memory { region: object.region.clone(), offset: pointer.address.wrapping_sub(object.origin) };
            self.note_source(source, access.ty, value);
        }
    }

    fn note_source(&mut self, source: Source, ty: Type, value: &Datum) {
        if self.reads.len() < MAX_READS && self.reads.iter().all(|read| read.source != source) {
            self.reads.push(Read { source, ty, value: value.clone() });
        }
    }

    pub(super) fn note_volatile(&mut self, pointer: Pointer, stored: Option<(Type, Datum)>) -> Run<()> {
        self.note_change();
        if self.limits.calls.is_none() {
            return Ok(());
        }
        let (name, may_not_return) = if stored.is_some() { ("volatile store", true) } else { ("volatile load", false) };
        // A pass may split or move a stack slot, even one that is accessed so.
        let place =
            (!self.memory.object(pointer.provenance).region.is_local()).then_some((Type::PTR, Datum::Pointer(pointer)));
        self.record(Event {
            name: name.into(),
            arguments: stored.into_iter().chain(place).collect(),
            memory: Vec::new(),
            output_len: self.library.output.len(),
            may_not_return,
            is_write_only: false,
        })
    }

    fn record(&mut self, event: Event) -> Run<()> {
        self.note_change();
        if self.events.len() < MAX_EVENTS {
            self.events.push(event);
        } else if self.limits.calls.is_some() {
            return Err(Ending::OutOfFuel.into());
        }
        Ok(())
    }

    /// The objects that `roots` point to. If `sees_all`, also the changed buffers and globals, and whatever can be
    /// reached from them.
    pub(super) fn visible_memory(&self, roots: &[Datum], sees_all: bool, is_callee: bool) -> Vec<Contents> {
        if self.limits.calls.is_none() {
            return Vec::new();
        }
        let shared =
            self.touched.iter().copied().filter(|object| sees_all && !(is_callee && self.private.contains(object)));
        let mut pending: Vec<Provenance> = shared.collect();
        roots.iter().for_each(|root| collect_objects(root, &mut pending));
        let (mut seen, mut visible) = (FxHashSet::default(), Vec::new());
        while let Some(provenance) = pending.pop() {
            let object = self.memory.object(provenance);
            let Some(bytes) = object.bytes.as_ref().filter(|_| object.state == State::Live && seen.insert(provenance))
            else {
                continue;
            };
            if object.initial.as_ref().is_some_and(|initial| Rc::ptr_eq(initial, bytes)) {
                continue;
            }
            pending.extend(bytes.iter().filter_map(|byte| byte.provenance()).filter(|_| sees_all));
            visible.push(Contents { object: provenance, bytes: bytes.clone(), initial: object.initial.clone() });
        }
        visible
    }

    /// The attributes that the call, and its callee's declaration, give an argument or else the result.
    fn attribute_sets(&self, op: &Op, call: &Call, argument: Option<usize>) -> impl Iterator<Item = AttrSet> {
        let context = self.program.context;
        let declared = call.declaration.and_then(|callee| context.function(callee));
        let signatures = [self.body().call_signature(context, op.inst), declared.map(|it| &context[it.signature])];
        signatures.into_iter().flatten().filter_map(move |signature| {
            argument.map_or(Some(signature.result_attrs), |index| signature.param_attrs.get(index).copied())
        })
    }

    fn has_attribute(&self, op: &Op, call: &Call, argument: Option<usize>, keys: &[&str]) -> bool {
        let context = self.program.context;
        let mut attributes = self.attribute_sets(op, call, argument).flat_map(|set| &context[set]);
        attributes.any(|attribute| keys.contains(&&context[attribute.key]))
    }

    /// One that writes nothing is a function of its arguments, since passes may move, merge or drop its calls. Any
    /// other is an event.
    pub(super) fn call_unknown(&mut self, op: &Op, call: &Call, name: &Rc<str>, arguments: &[Datum]) -> Run<Reply> {
        if name.starts_with("@llvm.") {
            self.memory.doubts |= Doubts::UNKNOWN_INTRINSIC;
        }
        let arguments = &arguments.iter().map(|argument| self.memory.resolved(argument)).collect::<Vec<_>>()[..];
        let is_pure = !call.effects.intersects(MemoryEffects::WRITES) && !call.contract.never_returns;
        let key = if is_pure {
            self.memory.doubts.set(
                Doubts::FREE_CHOICE,
                self.memory.doubts.contains(Doubts::FREE_CHOICE) || !arguments.iter().all(Datum::is_defined),
            );
            arguments.iter().fold(0, |key, argument| self.mix_value(key, argument))
        } else {
            self.unknown_calls.into()
        };
        if !is_pure || self.limits.calls.is_none() {
            self.record_call(op, call, name, arguments)?;
        }
        if !is_pure {
            if self.surroundings.unwinding_call == Some(self.unknown_calls - 1) && !call.contract.never_unwinds {
                let object = self.memory.pointer_at(self.spacing() * self.surroundings.buffers.len() as u64);
                return Ok(Reply::Throw(Exception { object, type_info: None }));
            }
            if call.contract.never_returns
                || call.may_not_return && self.limits.calls.is_some_and(|most| self.unknown_calls > most)
            {
                return Err(Ending::LeftInCall.into());
            }
            self.scribble(op, call, arguments)?;
        }
        self.unknown_result(op, call, Source::Call { callee: name.clone(), key }, mix_text(key, name), arguments)
            .map(Reply::Value)
    }

    fn record_call(&mut self, op: &Op, call: &Call, name: &Rc<str>, arguments: &[Datum]) -> Run<()> {
        let reads = |location: MemoryEffects| call.effects.intersects(location & MemoryEffects::READS);
        let is_read = |index| {
            reads(MemoryEffects::ARGUMENT) && !self.has_attribute(op, call, Some(index), &["readnone", "writeonly"])
        };
        let roots: Vec<Datum> =
            (0..arguments.len()).filter(|&index| is_read(index)).map(|index| arguments[index].clone()).collect();
        let memory = self.visible_memory(&roots, reads(MemoryEffects::OTHER), true);
        self.spend(memory.iter().map(|contents| contents.bytes.len() as u64 / 256).sum())?;
        // A tail call promises that its callee leaves the caller's slots alone, even those that have escaped.
        let is_own = |contents: &Contents| self.slots[self.frame.slots..].contains(&contents.object);
        if self.body()[op.inst].flags.contains(backedge_ir::Flags::TAIL) && memory.iter().any(is_own) {
            self.memory.doubts |= Doubts::UNCHECKED_PROMISE;
        }
        self.unknown_calls = self.unknown_calls.saturating_add(1);
        self.record(Event {
            name: name.clone(),
            arguments: call.argument_types.iter().copied().zip(arguments.iter().cloned()).collect(),
            memory,
            output_len: self.library.output.len(),
            may_not_return: call.may_not_return,
            is_write_only: !reads(MemoryEffects::all()),
        })
    }

    /// Writes a little through each pointer argument that the callee may write through.
    fn scribble(&mut self, op: &Op, call: &Call, arguments: &[Datum]) -> Run<()> {
        if !self.surroundings.calls_write || !call.effects.intersects(MemoryEffects::ARGUMENT & MemoryEffects::WRITES) {
            return Ok(());
        }
        for (index, argument) in arguments.iter().enumerate() {
            if self.program.context.address_space(call.argument_types[index]).is_none()
                || self.has_attribute(op, call, Some(index), &["readnone", "readonly", "byval"])
            {
                continue;
            }
            let pointer = match *argument {
                Datum::Pointer(pointer) => pointer,
                // A pass may put any pointer in its place, and this callee would write through that one.
                Datum::Poison | Datum::Undef => {
                    return Err(undefined("passes an undefined pointer to a function that writes through it"));
                }
                _ => continue,
            };
            let object = self.memory.object(pointer.provenance);
            if object.state == State::Live && object.holds(pointer.address, 1) {
                let size =
                    (object.base + object.size - pointer.address).min(if object.region.is_local() { 64 } else { 8 });
                self.put(pointer, &self.words(mix(self.unknown_calls.into(), index as u64), size))?;
            }
        }
        Ok(())
    }

    fn unknown_result(&mut self, op: &Op, call: &Call, source: Source, key: u64, arguments: &[Datum]) -> Run<Datum> {
        let ty = call.result_type;
        if ty == Type::VOID || ty == Type::TOKEN {
            return Ok(Datum::Undef);
        }
        if let Some(index) = (0..arguments.len())
            .find(|&index| self.has_attribute(op, call, Some(index), &["returned"]) && call.argument_types[index] == ty)
        {
            return Ok(arguments[index].clone());
        }
        if ty == Type::PTR && self.limits.calls.is_some() && self.has_attribute(op, call, None, &["noalias"]) {
            let block = self.memory.allocate(Region::Heap, FRESH_SIZE, 64, Byte::UNDEF)?;
            self.put(block, &self.words(key, FRESH_SIZE))?;
            return Ok(Datum::Pointer(block));
        }
        let patched = self
            .surroundings
            .patch(&source)
            .and_then(|bits: &Int| Scalar::of(self.program.context, ty).datum(bits.clone()).ok());
        let value = self.adopt(&patched.map_or_else(|| self.generated_value(ty, key), Ok)?);
        if self.limits.calls.is_some() {
            self.note_source(source, ty, &value);
        }
        Ok(value)
    }

    fn mix_value(&self, key: u64, value: &Datum) -> u64 {
        match value {
            Datum::Bits(bits) => mix(key, bits.low_u64()),
            Datum::Pointer(pointer) => {
                let object = self.memory.object(pointer.provenance);
                mix(
                    key ^ region_key(&object.region),
                    if object.region.is_local() { 0 } else { pointer.address.wrapping_sub(object.origin) },
                )
            }
            Datum::Elements(elements) => elements.iter().fold(key, |key, element| self.mix_value(key, element)),
            _ => key,
        }
    }
}

fn region_key(region: &Region) -> u64 {
    match region {
        &Region::Buffer(index) => mix(1, index.into()),
        Region::Global(name) => mix_text(2, name),
        _ => 0,
    }
}

fn collect_objects(value: &Datum, objects: &mut Vec<Provenance>) {
    match value {
        Datum::Pointer(pointer) => objects.push(pointer.provenance),
        Datum::Elements(elements) => elements.iter().for_each(|element| collect_objects(element, objects)),
        _ => {}
    }
}
