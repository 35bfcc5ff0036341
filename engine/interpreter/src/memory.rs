//! Objects and their bytes. A pointer's provenance is the index of its object.

use std::{
    collections::{BTreeMap, VecDeque},
    rc::Rc,
};

use backedge_ir::Int;
use backedge_semantics::{Datum, Environment, Pointer, Provenance};

use crate::{
    Doubts, Ending,
    outcome::{Run, undefined},
};

/// Of an address that was made from an integer and lies in no object. It may yet be moved into one.
pub(crate) const WILD: Provenance = Provenance(1);

/// The first real object. The numbers below mark bytes that are no part of a pointer.
pub(crate) const FIRST_OBJECT: u32 = 3;

/// So many freed objects are remembered, so that a use of one can be named for what it is.
const QUARANTINE: usize = 1 << 16;

/// What an object counts against the limit besides its bytes. It also keeps object numbers within a [`Byte`].
const OVERHEAD: u64 = 32;

/// Eight bits of memory, and what else is known of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Byte(u32);

impl Byte {
    pub const UNDEF: Self = Self(1 << 8);
    pub const POISON: Self = Self(2 << 8);

    #[inline]
    pub(crate) fn plain(value: u8) -> Self {
        Self(value.into())
    }

    #[inline]
    pub(crate) fn of_pointer(value: u8, provenance: Provenance) -> Self {
        Self(u32::from(value) | if provenance.0 < FIRST_OBJECT { 0 } else { provenance.0 << 8 })
    }

    /// Zero for `undef` and poison.
    #[inline]
    pub fn value(self) -> u8 {
        self.0 as u8
    }

    #[inline]
    pub(crate) fn is_plain(self) -> bool {
        self.0 >> 8 == 0
    }

    /// Whether the two differ in their values at most.
    #[inline]
    pub(crate) fn is_like(self, other: Self) -> bool {
        (self.0 ^ other.0) >> 8 == 0
    }

    /// The object of the pointer that it is a part of.
    #[inline]
    pub fn provenance(self) -> Option<Provenance> {
        (self.0 >> 8 >= FIRST_OBJECT).then_some(Provenance(self.0 >> 8))
    }
}

/// What an object is. The first two mean the same in every run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Region {
    /// A buffer of the surroundings.
    Buffer(u32),
    /// A variable or function, such as `@table`.
    Global(Rc<str>),
    Stack,
    Heap,
    Nowhere,
}

impl Region {
    /// Whether the run itself made the object, at an address of its own choosing.
    pub fn is_local(&self) -> bool {
        matches!(self, Self::Stack | Self::Heap)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum State {
    Live,
    Constant,
    /// A stack slot outside its lifetime markers.
    Dormant,
    Freed,
}

#[derive(Clone)]
pub(crate) struct Object {
    pub region: Region,
    pub base: u64,
    /// The address that offsets are shown from.
    pub origin: u64,
    pub size: u64,
    pub state: State,
    /// A buffer or global has none until it is touched.
    pub bytes: Option<Rc<[Byte]>>,
    pub initial: Option<Rc<[Byte]>>,
}

impl Object {
    pub fn new(region: Region, base: u64, size: u64, state: State) -> Self {
        Self { region, base, origin: base, size, state, bytes: None, initial: None }
    }

    #[inline]
    pub fn holds(&self, address: u64, size: u64) -> bool {
        self.size.checked_sub(size).is_some_and(|last| address.wrapping_sub(self.base) <= last)
    }
}

pub(crate) struct Memory {
    pub objects: Vec<Object>,
    /// The globals come first among the objects, in the order of their addresses, and end here.
    globals_end: usize,
    /// The other objects that `inttoptr` can find, by address.
    exposed: BTreeMap<u64, Provenance>,
    freed: VecDeque<Provenance>,
    /// Addresses are never used twice, so a stale pointer stays out of bounds even when its number is.
    addresses: std::ops::Range<u64>,
    room: u64,
    pub pick: Option<i64>,
    pub doubts: Doubts,
}

impl Memory {
    pub fn new(globals: Vec<Object>, addresses: std::ops::Range<u64>, room: u64) -> Self {
        Self {
            globals_end: globals.len(),
            objects: globals,
            exposed: BTreeMap::new(),
            freed: VecDeque::new(),
            addresses,
            room: room.min(OVERHEAD << 23),
            pick: None,
            doubts: Doubts::empty(),
        }
    }

    #[inline]
    pub fn object(&self, provenance: Provenance) -> &Object {
        &self.objects[provenance.0 as usize]
    }

    #[inline]
    pub fn object_mut(&mut self, provenance: Provenance) -> &mut Object {
        &mut self.objects[provenance.0 as usize]
    }

    /// Counts `bytes` against the limit.
    pub fn charge(&mut self, bytes: u64) -> Run<()> {
        self.room = self.room.checked_sub(bytes).ok_or(Ending::OutOfMemory)?;
        Ok(())
    }

    pub fn refund(&mut self, bytes: u64) {
        self.room += bytes;
    }

    pub fn add_buffer(&mut self, object: Object) {
        self.exposed.insert(object.base, Provenance(self.objects.len() as u32));
        self.objects.push(object);
    }

    /// Keeps `inttoptr` from finding a buffer until its address is looked at.
    pub fn hide(&mut self, buffer: Provenance) {
        self.exposed.remove(&self.objects[buffer.0 as usize].base);
    }

    pub fn allocate(&mut self, region: Region, size: u64, align: u64, fill: Byte) -> Run<Pointer> {
        self.charge(size.saturating_add(OVERHEAD))?;
        let base = self.addresses.start.next_multiple_of(align);
        // The gap keeps the end of one object apart from the start of the next.
        self.addresses.start = base + size + 1;
        if self.addresses.is_empty() {
            return Err(Ending::OutOfMemory.into());
        }
        let bytes = Some(std::iter::repeat_n(fill, size as usize).collect());
        let object = Object { bytes, ..Object::new(region, base, size, State::Live) };
        let provenance = match (self.freed.len() > QUARANTINE).then(|| self.freed.pop_front()).flatten() {
            Some(reused) => {
                *self.object_mut(reused) = object;
                reused
            }
            None => {
                self.objects.push(object);
                Provenance(self.objects.len() as u32 - 1)
            }
        };
        Ok(Pointer { address: base, provenance })
    }

    pub fn release(&mut self, provenance: Provenance) {
        let object = self.object_mut(provenance);
        (object.state, object.bytes) = (State::Freed, None);
        let (base, size) = (object.base, object.size);
        self.exposed.remove(&base);
        self.refund(size + OVERHEAD);
        self.freed.push_back(provenance);
    }

    /// `pointer`, with an object if it had none and now lies in one.
    #[inline]
    pub fn resolve(&self, pointer: Pointer) -> Pointer {
        if pointer.provenance == WILD { self.find(pointer.address) } else { pointer }
    }

    /// `value`, with each pointer in it [resolved](Self::resolve). A constant address then acts as a computed one.
    pub fn resolved(&self, value: &Datum) -> Datum {
        match value {
            &Datum::Pointer(pointer) => Datum::Pointer(self.resolve(pointer)),
            Datum::Elements(elements) => elements.iter().map(|element| self.resolved(element)).collect(),
            _ => value.clone(),
        }
    }

    fn find(&self, address: u64) -> Pointer {
        let global = self.objects[..self.globals_end].partition_point(|object| object.base <= address) as u32 - 1;
        let exposed = self.exposed.range(..=address).next_back().map(|(_, &object)| object);
        let holder =
            exposed.into_iter().chain([Provenance(global)]).find(|&object| self.object(object).holds(address, 0));
        let provenance = if address == 0 { Provenance::NONE } else { holder.unwrap_or(WILD) };
        Pointer { address, provenance }
    }

    /// Why `size` bytes at `pointer` cannot be read or written.
    #[cold]
    pub fn refuse<T>(&self, pointer: Pointer, size: u64, verb: &str) -> Run<T> {
        let object = self.object(pointer.provenance);
        let what = match &object.region {
            Region::Nowhere if pointer.provenance == Provenance::NONE => {
                return Err(undefined(format!("{verb} through a null pointer")));
            }
            Region::Nowhere => {
                return Err(undefined(format!("{verb} at address {:#x}, where there is no object", pointer.address)));
            }
            Region::Global(name) => name,
            Region::Buffer(_) => "a buffer",
            Region::Stack => "a stack slot",
            Region::Heap => "a heap block",
        };
        let offset = pointer.address.wrapping_sub(object.base) as i64;
        Err(undefined(match object.state {
            State::Freed if object.region == Region::Heap => format!("{verb} {what} that has been freed"),
            State::Freed | State::Dormant => format!("{verb} {what} outside its lifetime"),
            State::Constant if object.holds(pointer.address, size) => format!("{verb} {what}, which is constant"),
            _ => format!("{verb} {size} bytes at offset {offset} of {what}, which has {} bytes", object.size),
        }))
    }
}

impl Environment for Memory {
    fn choose(&mut self, preferred: Int) -> Int {
        self.note_freedom();
        self.pick.map_or(preferred.clone(), |pick| Int::signed(preferred.width(), pick))
    }

    fn note_freedom(&mut self) {
        self.doubts |= Doubts::FREE_CHOICE;
    }

    fn observe_address(&mut self, pointer: Pointer) {
        let object = &self.objects[pointer.provenance.0 as usize];
        match object.region {
            Region::Global(_) => self.doubts |= Doubts::GLOBAL_ADDRESS,
            Region::Stack | Region::Heap => {
                self.doubts |= Doubts::LOCAL_ADDRESS;
                if object.state != State::Freed {
                    self.exposed.insert(object.base, pointer.provenance);
                }
            }
            Region::Buffer(_) => drop(self.exposed.insert(object.base, pointer.provenance)),
            Region::Nowhere => {}
        }
    }

    fn pointer_at(&mut self, address: u64) -> Pointer {
        self.find(address)
    }

    #[inline]
    fn is_in_bounds(&self, pointer: Pointer) -> bool {
        self.object(self.resolve(pointer).provenance).holds(pointer.address, 0)
    }
}
