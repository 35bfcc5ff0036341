//! A function decoded for running: a flat list of operations on numbered registers.

mod decode;
mod promises;

use std::rc::Rc;

use backedge_ir::{Block, Edge, Global, Inst, Int, Intrinsic, MemoryEffects, RmwOperation, Type};
use backedge_semantics::{Datum, Fault, Operation};
pub(crate) use promises::Promises;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Doubts, aliasing::Claims, encoding::Encoding, library::Routine};

pub(crate) struct Code {
    pub function: Global,
    pub entry: Block,
    pub ops: Vec<Op>,
    pub jumps: Vec<Jump>,
    pub constants: Vec<Datum>,
    /// The parameters come first.
    pub registers: u32,
    pub contract: Contract,
    /// Whether it is `mustprogress` or `willreturn`.
    pub promises_progress: bool,
}

/// Where an operand is found.
#[derive(Clone, Copy)]
pub(crate) enum Slot {
    Register(u32),
    Constant(u32),
}

pub(crate) struct Op {
    pub action: Action,
    pub inst: Inst,
    /// Instructions with no result share a spare register.
    pub result: u32,
    /// Blocks are left out.
    pub operands: SmallVec<[Slot; 3]>,
    /// A terminator's jumps start here, in the order of its successors.
    pub first_jump: u32,
    /// The fuel that it takes.
    pub cost: u32,
}

pub(crate) enum Action {
    Pure(Operation),
    Alloca {
        size: u64,
        align: u64,
        starts_dormant: bool,
    },
    Load(Box<Access>),
    Store(Box<Access>),
    Update(Box<Access>, RmwOperation),
    CompareExchange(Box<Access>),
    VaArg(Type),
    Call(Box<Call>),
    Jump,
    Branch,
    /// The successor of each case.
    Switch(FxHashMap<Int, u32>),
    IndirectJump,
    Return,
    Unreachable,
    LandingPad,
    /// Leaves the function with an exception.
    Resume,
    /// A funclet's entry or exit, which goes on to its first successor if it has one.
    Funclet {
        is_terminator: bool,
    },
    Nothing,
    Fail(Fault),
}

pub(crate) struct Access {
    pub ty: Type,
    pub encoding: Encoding,
    pub align: u64,
    pub is_volatile: bool,
    pub promises: Option<Promises>,
    pub alias_claims: Option<Claims>,
}

/// What the attributes of a function or of a call promise.
#[derive(Clone)]
pub(crate) struct Contract {
    pub ty: Type,
    pub parameters: Box<[Option<Promises>]>,
    pub result: Option<Promises>,
    pub never_returns: bool,
    pub never_unwinds: bool,
    pub doubts: Doubts,
}

#[derive(Clone)]
pub(crate) struct Call {
    pub callee: Callee,
    /// The callee, if it is only declared. Its attributes count as the call's own.
    pub declaration: Option<Global>,
    pub contract: Contract,
    pub result_type: Type,
    pub argument_types: Box<[Type]>,
    /// The jump for a normal return is the op's first, and that for an exception its second.
    pub is_terminator: bool,
    pub catches: bool,
    pub has_bundles: bool,
    pub effects: MemoryEffects,
    pub may_not_return: bool,
}

#[derive(Clone)]
pub(crate) enum Callee {
    Defined(Global),
    /// A pure intrinsic whose call makes promises.
    Pure(Operation),
    Intrinsic(Intrinsic),
    Library(Routine),
    Unknown(Rc<str>),
    /// Whatever the first operand points to.
    Indirect,
}

/// One edge, with the phis at its end.
pub(crate) struct Jump {
    pub edge: Edge,
    pub to: Block,
    pub target: u32,
    pub moves: Rc<[Move]>,
    /// Whether its branch carries `llvm.loop.mustprogress`.
    pub promises_progress: bool,
}

pub(crate) struct Move {
    pub phi: Inst,
    pub to: u32,
    pub from: Slot,
    /// For a phi with fast-math flags: a `select` with the same flags, to pass the value through.
    pub filter: Option<Box<Operation>>,
}
