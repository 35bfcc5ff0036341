//! Scalar evolution: how integers and pointers change from trip to trip, and how many trips a loop makes.
//!
//! A value is described by an interned [`Expr`], such as the recurrence `{0,+,4}<%loop>`. The description holds unless
//! the value is poison. Wrap flags are part of a recurrence's identity and mean what they mean on an instruction, so
//! one value's `nsw` says nothing of another's.
//!
//! Nothing is computed until it is asked for, and each question looks a bounded distance, so a pass can start from an
//! empty [`Store`] for each loop and never meets a stale fact.

mod algebra;
mod count;
mod expr;
mod hardware;
mod proof;
mod text;
mod translate;

use std::rc::Rc;

use backedge_analysis::{Dominators, Loop, LoopForest};
use backedge_ir::{Block, Body, Context, Inst, Value};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

pub use self::{
    count::{Count, Counts, Uncountable},
    expr::{Expr, Kind, Node, Recurrence, Wrap},
    hardware::{HardwareLoop, Obstacle},
    proof::{Bounds, Interval},
    text::{TripCount, extremum_name},
};
use self::{expr::Measures, hardware::Inspection, proof::Fact};

/// How deep one question may nest others.
const DEPTH: u32 = 128;

/// How many others one question may ask.
const FUEL: u32 = 1000;

/// The expressions of one function, and what has been found out about them. It outlives edits that replace values by
/// equal ones; after a change to the control flow, start a new one.
#[derive(Default)]
pub struct Store {
    nodes: IndexMap<Node, Measures, FxBuildHasher>,
    /// A short cut to the constants among `nodes`, which most questions are for.
    constants: FxHashMap<(u32, u64), Expr>,
    values: FxHashMap<Inst, Expr>,
    /// The keys of `values`, oldest first.
    translated: Vec<Inst>,
    /// The instructions that were found to compute an expression, whatever its wrap flags.
    computed_by: FxHashMap<Expr, SmallVec<[Inst; 2]>>,
    /// The wrap flags that hold outright, since the program would be undefined otherwise.
    certain_wrap: FxHashMap<Expr, Wrap>,
    /// `None` while they are being worked out.
    counts: FxHashMap<Loop, Option<Rc<Counts>>>,
    /// The keys of `counts`, oldest first.
    counted: Vec<Loop>,
    bounds: FxHashMap<(Expr, Option<Block>), Bounds>,
    facts: FxHashMap<Block, Rc<[Fact]>>,
    back_edge_facts: FxHashMap<Loop, Rc<[Fact]>>,
    induction_facts: FxHashMap<Loop, Rc<[Fact]>>,
    hardware: FxHashMap<Loop, Inspection>,
    depth: u32,
    fuel: u32,
}

impl Store {
    /// Opens the store for questions about a function.
    pub fn on<'a>(
        &'a mut self,
        context: &'a Context,
        body: &'a Body,
        dominators: &'a Dominators,
        loops: &'a LoopForest,
    ) -> Evolution<'a> {
        Evolution { context, body, dominators, loops, store: self }
    }

    /// The instructions that have been found to compute `expr`. Some may have been erased since.
    pub fn computed_by(&self, expr: Expr) -> &[Inst] {
        self.computed_by.get(&self.without_wrap(expr)).map_or(&[], |insts| insts)
    }

    /// Notes that `inst` computes `expr`.
    pub fn note_computed(&mut self, expr: Expr, inst: Inst) {
        let plain = self.without_wrap(expr);
        self.computed_by.entry(plain).or_default().push(inst);
    }

    /// Forgets all but the expressions themselves, as is needed after an instruction has lost a flag or an exit has
    /// changed.
    pub fn forget_values(&mut self) {
        let Self {
            nodes: _,
            constants: _,
            depth: _,
            fuel: _,
            values,
            translated,
            computed_by,
            certain_wrap,
            counts,
            counted,
            bounds,
            facts,
            back_edge_facts,
            induction_facts,
            hardware,
        } = self;
        macro_rules! clear {
            ($($table:ident)*) => { $($table.clear();)* };
        }
        clear!(values translated computed_by certain_wrap counts counted bounds facts back_edge_facts induction_facts hardware);
    }

    /// Forgets everything, but keeps the memory.
    pub fn clear(&mut self) {
        self.forget_values();
        self.nodes.clear();
        self.constants.clear();
    }

    /// The value that `expr` stands for, if nothing more is known of it.
    pub fn as_opaque(&self, expr: Expr) -> Option<Value> {
        if let Kind::Opaque(value) = self[expr].kind { Some(value) } else { None }
    }
}

/// A function to ask about. Only reachable code may be asked about.
pub struct Evolution<'a> {
    pub context: &'a Context,
    pub body: &'a Body,
    pub dominators: &'a Dominators,
    pub loops: &'a LoopForest,
    store: &'a mut Store,
}

impl Evolution<'_> {
    /// The store, to open it again in a function that is called.
    pub fn store(&mut self) -> &mut Store {
        self.store
    }

    /// Asks a question that may lead to others, unless they have gone too deep or on too long.
    fn nested<T>(&mut self, weight: u32, question: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.store.depth == 0 {
            self.store.fuel = FUEL;
        }
        if self.store.depth >= DEPTH {
            return None;
        }
        self.store.fuel = self.store.fuel.checked_sub(1)?;
        self.store.depth += weight;
        let answer = question(self);
        self.store.depth -= weight;
        Some(answer)
    }
}

impl std::ops::Deref for Evolution<'_> {
    type Target = Store;

    fn deref(&self) -> &Store {
        self.store
    }
}
