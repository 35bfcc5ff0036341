//! What a run did.

use std::rc::Rc;

use backedge_ir::{Block, Edge, Global, Inst, Type};
use backedge_semantics::{Datum, Fault, Pointer, Provenance};

use crate::{
    Byte, Region, Source,
    memory::{Object, State},
};

/// How a run ended.
#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    /// A function with no result returns `undef`.
    Returned(Datum),
    /// It called `exit`.
    Exited(i32),
    /// It called `abort` or `llvm.trap`, or failed an assertion.
    Aborted,
    /// An exception left the function.
    Unwound,
    /// Its last event is a call that did not come back.
    LeftInCall,
    /// It came back to a state that it had been in. That is undefined behaviour if it had promised to make progress.
    Endless {
        promised_progress: bool,
    },
    /// The cause is a clause such as "divides by zero".
    Undefined(String),
    /// The cause is a noun phrase.
    Unsupported(String),
    OutOfFuel,
    OutOfMemory,
}

/// Boxed, so that results stay small.
pub(crate) struct Stop(pub Box<Ending>);

pub(crate) type Run<T> = Result<T, Stop>;

impl From<Ending> for Stop {
    #[cold]
    fn from(ending: Ending) -> Self {
        Self(Box::new(ending))
    }
}

impl From<Fault> for Stop {
    #[cold]
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Undefined(cause) => undefined(cause),
            Fault::Unsupported(cause) => unsupported(cause),
        }
    }
}

#[cold]
pub(crate) fn undefined(cause: impl Into<String>) -> Stop {
    Ending::Undefined(cause.into()).into()
}

#[cold]
pub(crate) fn unsupported(cause: impl Into<String>) -> Stop {
    Ending::Unsupported(cause.into()).into()
}

bitflags::bitflags! {
    /// Why the function may be allowed to do something else on the same input.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Doubts: u8 {
        /// It used `undef`, froze poison, made a NaN or had fast-math flags.
        const FREE_CHOICE = 1;
        /// It looked at the address of a stack slot or a heap block.
        const LOCAL_ADDRESS = 1 << 1;
        /// It looked at the address of a global.
        const GLOBAL_ADDRESS = 1 << 2;
        /// It may have broken a promise that we do not check, such as type-based aliasing.
        const UNCHECKED_PROMISE = 1 << 3;
        /// It called an intrinsic that we do not know.
        const UNKNOWN_INTRINSIC = 1 << 4;
        /// It called a function of the C library that we do not model, but that a pass may know.
        const UNKNOWN_LIBRARY = 1 << 5;
    }
}

/// All that can be seen of a run.
pub struct Outcome {
    pub ending: Ending,
    /// The last instruction that ran.
    pub place: Option<(Global, Inst)>,
    pub output: Vec<u8>,
    pub error_output: Vec<u8>,
    pub events: Vec<Event>,
    /// The undefined behaviour that a lenient run went on past, once for each instruction.
    pub lapses: Vec<Lapse>,
    /// The memory that the caller could see at the end. Empty unless [`Limits::calls`](crate::Limits) is set.
    pub memory: Vec<Contents>,
    /// The first few values that came from outside. Likewise.
    pub reads: Vec<Read>,
    pub doubts: Doubts,
    pub counts: Counts,
    pub fuel_used: u64,
    /// For each function that ran, in the order of their first calls.
    pub profiles: Vec<Profile>,
    pub(crate) objects: Vec<Object>,
}

/// Undefined behaviour that did not end the run.
pub struct Lapse {
    pub place: (Global, Inst),
    pub cause: String,
}

/// A call of an unknown function, or a volatile access.
pub struct Event {
    /// Such as `@puts` or `volatile store`.
    pub name: Rc<str>,
    pub arguments: Vec<(Type, Datum)>,
    /// The memory that the callee could see.
    pub memory: Vec<Contents>,
    /// How much had been printed before it.
    pub output_len: usize,
    /// Whether it may never come back. If so, nothing that goes wrong later excuses leaving it out.
    pub may_not_return: bool,
    /// Whether it reads no memory, so that to repeat it may change nothing.
    pub is_write_only: bool,
}

/// The bytes of one object at one moment.
#[derive(Clone)]
pub struct Contents {
    pub object: Provenance,
    pub bytes: Rc<[Byte]>,
    /// What a buffer or global held at the start.
    pub initial: Option<Rc<[Byte]>>,
}

/// A value that came from outside.
#[derive(Clone, Debug)]
pub struct Read {
    pub source: Source,
    pub ty: Type,
    pub value: Datum,
}

/// How much ran, in all functions together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Phis are not counted.
    pub instructions: u64,
    /// `br`, `switch` and `indirectbr`.
    pub branches: u64,
    pub conditional_branches: u64,
    pub loads: u64,
    pub stores: u64,
}

/// How often the parts of one function ran. Those that never did are left out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Profile {
    pub function: Global,
    pub blocks: Vec<(Block, u64)>,
    pub edges: Vec<(Edge, u64)>,
}

impl Outcome {
    /// The counts of `function`, if it ran.
    pub fn profile(&self, function: Global) -> Option<&Profile> {
        self.profiles.iter().find(|profile| profile.function == function)
    }

    /// The object that `pointer` may reach, and how far it points from that object's address.
    pub fn locate(&self, pointer: Pointer) -> (&Region, i64) {
        let object = &self.objects[pointer.provenance.0 as usize];
        (&object.region, pointer.address.wrapping_sub(object.origin) as i64)
    }

    /// How many bytes an object has.
    pub fn size_of(&self, object: Provenance) -> u64 {
        self.objects[object.0 as usize].size
    }

    /// Whether the run ended with such a buffer or global, and could have written it.
    pub fn is_writable(&self, region: &Region) -> bool {
        self.objects.iter().any(|object| object.region == *region && object.state == State::Live)
    }

    /// A pointer to the first byte of an object.
    pub fn start_of(&self, object: Provenance) -> Pointer {
        Pointer { address: self.objects[object.0 as usize].base, provenance: object }
    }
}
