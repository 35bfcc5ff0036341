//! What a location holds from block to block, as a variable to build SSA form for.

use backedge_ir::{Block, Type, Value};
use backedge_rewrite::{Derived, Variable, View};
use rustc_hash::FxHashMap;

pub(super) struct Contents {
    pub ty: Type,
    pub poison: Value,
    /// The value at the end of each block that decides it.
    pub leaving: FxHashMap<Block, Value>,
    pub phi_name: Derived<'static>,
}

impl Variable for Contents {
    fn ty(&self) -> Type {
        self.ty
    }

    fn defined_in(&self, _: &View<'_>, block: Block) -> Option<Value> {
        self.leaving.get(&block).copied()
    }

    fn initial(&self) -> Value {
        self.poison
    }

    fn phi_name(&self, _: usize) -> Derived<'_> {
        self.phi_name
    }
}
