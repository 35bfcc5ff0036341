//! What a pass may read.

use std::cell::OnceCell;

use backedge_analysis::{Dominators, Loop, LoopForest, LoopHint, decode_hints, loop_hint};
use backedge_ir::{Block, Body, Context, Symbol, Type, Value, sym};
use backedge_memory::{Escapes, Memory};
use backedge_targets::Target;

use crate::Options;

/// A function with its analyses. Each is computed when first asked for, and kept up to date from then on.
pub struct View<'a> {
    pub(crate) context: &'a mut Context,
    pub(crate) body: &'a mut Body,
    pub(crate) dominators: OnceCell<Dominators>,
    pub(crate) loops: OnceCell<LoopForest>,
    pub(crate) target: OnceCell<Target>,
    pub(crate) escapes: Escapes,
    pub(crate) has_hints: OnceCell<bool>,
    pub(crate) options: Options,
    pub(crate) keeps_lcssa: bool,
}

impl View<'_> {
    /// The module's tables.
    #[inline]
    pub fn context(&self) -> &Context {
        self.context
    }

    /// The module's tables, in order to make a constant or a type.
    pub fn context_mut(&mut self) -> &mut Context {
        self.context
    }

    /// The function as it is now.
    #[inline]
    pub fn body(&self) -> &Body {
        self.body
    }

    /// The dominator tree.
    #[inline]
    pub fn dominators(&self) -> &Dominators {
        self.dominators.get_or_init(|| Dominators::new(self.body))
    }

    /// The loop forest.
    #[inline]
    pub fn loops(&self) -> &LoopForest {
        self.loops.get_or_init(|| LoopForest::new(self.body, self.dominators()))
    }

    /// Alias analysis, memory dependence and dereferenceability. Ask between steps: it remembers until a step ends.
    #[inline]
    pub fn memory(&self) -> Memory<'_> {
        Memory { context: self.context, body: self.body, dominators: self.dominators(), escapes: &self.escapes }
    }

    /// The analyses that have been computed, without computing any.
    pub fn kept_analyses(&self) -> (Option<&Dominators>, Option<&LoopForest>) {
        (self.dominators.get(), self.loops.get())
    }

    /// For analyses that make constants as they read.
    pub fn parts(&mut self) -> (&mut Context, &Body, &Dominators) {
        (self.context, self.body, self.dominators.get_or_init(|| Dominators::new(self.body)))
    }

    /// The options of the whole pipeline.
    pub fn options(&self) -> Options {
        self.options
    }

    /// What the function is optimised for.
    pub fn target(&self) -> Target {
        *self.target.get_or_init(|| Target::of(self.context, self.body.function()).with_costs(self.options.costs))
    }

    /// Whether the function has the keyword attribute `key`.
    pub fn function_has(&self, key: Symbol) -> bool {
        self.context.function_has(self.body.function(), key)
    }

    /// Whether the function is `optsize` or `minsize`.
    pub fn is_for_size(&self) -> bool {
        self.function_has(sym::OPTSIZE) || self.function_has(sym::MINSIZE)
    }

    /// Whether `value` is computed inside `of`.
    #[inline]
    pub fn is_in_loop(&self, of: Loop, value: impl Into<Value>) -> bool {
        value.into().as_inst().is_some_and(|inst| self.loops().contains(of, self.body.block_of(inst)))
    }

    /// Whether all latches of `of` carry a hint with the entry `name`.
    pub fn has_hint(&self, of: Loop, name: &str) -> bool {
        let LoopHint::Whole(node) = loop_hint(self.context, self.body, self.loops(), of) else { return false };
        decode_hints(self.context, node).any(|hint| hint.name == name)
    }

    /// Whether using `value` in `block` would break the LCSSA form that the current pass was given.
    pub fn would_escape(&self, value: Value, block: Block) -> bool {
        let home = |inst| self.loops().innermost(self.body.block_of(inst));
        self.keeps_lcssa && value.as_inst().and_then(home).is_some_and(|home| !self.loops().contains(home, block))
    }

    /// The type of any operand.
    pub fn type_of(&self, value: impl Into<Value>) -> Type {
        self.body.type_of(self.context, value.into())
    }

    /// Poison of the same type as `value`.
    pub fn poison_like(&mut self, value: impl Into<Value>) -> Value {
        let ty = self.type_of(value);
        self.context.poison(ty).into()
    }
}
