//! Passes each value that leaves a loop through a phi in an exit block, so that a loop pass need look no further.
//!
//! `loop: %x = …; exit: use %x` becomes `loop: %x = …; exit: %x.lcssa = phi [%x, %loop]; use %x.lcssa`.

use backedge_analysis::Loop;
use backedge_ir::{Block, Inst, Type, Use, Value, all_the_same};
use backedge_rewrite::{Derived, Editor, PassCx, Variable, View, reasons};
use rustc_hash::FxHashMap;

use crate::Settings;

reasons! {
    escapes(value: Inst, around: Loop) = "Close {value} at the loop's exits",
        "It is defined in the loop at {around} and used after it, so those uses now go through a phi where the loop is left.";
}

pub(crate) fn run(cx: &mut PassCx<'_>, _: &Settings) {
    let open = OpenValues::in_blocks(cx, cx.body().blocks());
    close_in_steps(cx, open);
}

/// Closes only the values of `blocks`.
pub(crate) fn close_blocks(cx: &mut PassCx<'_>, blocks: Vec<Block>) {
    let open = OpenValues::in_blocks(cx, blocks.into_iter());
    close_in_steps(cx, open);
}

fn close_in_steps(cx: &mut PassCx<'_>, mut open: OpenValues) {
    while let Some(escape) = open.next(cx) {
        open.worklist.extend(cx.apply(escape.value, escapes(escape.value, escape.around), |edit| close(edit, &escape)));
    }
}

/// The blocks whose loops can change when edges of `of` are taken away. An irreducible cycle anywhere can become one.
pub(crate) fn surroundings(view: &View<'_>, of: Loop) -> Vec<Block> {
    if view.dominators().maybe_irreducible() {
        return view.body().blocks().collect();
    }
    outermost_blocks(view, of)
}

/// As [`surroundings`], when only the back edge of `of` goes, which changes no dominator. Nothing moves if its latch
/// can go on to the loop around.
pub(crate) fn surroundings_of_back_edge(view: &View<'_>, of: Loop) -> Vec<Block> {
    let (body, loops) = (view.body(), view.loops());
    let goes_on = |to: Block| !loops.contains(of, to) && loops.parent(of).is_none_or(|it| loops.contains(it, to));
    let is_harmless = loops.single_latch(body, of).is_some_and(|latch| body.successors(latch).any(goes_on));
    if is_harmless { Vec::new() } else { outermost_blocks(view, of) }
}

fn outermost_blocks(view: &View<'_>, of: Loop) -> Vec<Block> {
    view.loops().around(of.header).last().into_iter().flat_map(|outermost| view.loops().blocks(outermost)).collect()
}

/// Closes the values of `blocks` again, in a step of a loop pass that has changed which loops they are in.
pub(crate) fn restore(edit: &mut Editor<'_, '_>, blocks: &[Block]) {
    let mut open = OpenValues::in_blocks(edit, blocks.iter().copied());
    while let Some(escape) = open.next(edit) {
        open.worklist.extend(close(edit, &escape));
    }
}

/// The values that may still be used outside their loops. New phis join them, since they may lie in other loops.
struct OpenValues {
    worklist: Vec<Inst>,
    exits: FxHashMap<Loop, Vec<Block>>,
}

struct Escape {
    value: Inst,
    around: Loop,
    /// The one exit that the value reaches, where that is known.
    only_exit: Option<Block>,
    uses: Vec<Use>,
}

impl OpenValues {
    fn in_blocks(view: &View<'_>, blocks: impl Iterator<Item = Block>) -> Self {
        let body = view.body();
        let in_loops = blocks.filter_map(|block| Some((block, view.loops().innermost(block)?)));
        let escapes = |around: Loop, inst: Inst| view.loops().escaping_uses(body, around, inst).next().is_some();
        let mut worklist: Vec<_> =
            in_loops.flat_map(|(block, around)| body.insts(block).filter(move |&inst| escapes(around, inst))).collect();
        worklist.reverse();
        Self { worklist, exits: FxHashMap::default() }
    }

    fn next(&mut self, view: &View<'_>) -> Option<Escape> {
        std::iter::from_fn(|| self.worklist.pop()).find_map(|value| {
            let (body, loops, dominators) = (view.body(), view.loops(), view.dominators());
            let around = loops.innermost(body.block_of(value))?;
            let mut uses: Vec<_> = loops.escaping_uses(body, around, value).collect();
            let is_live = |&operand: &Use| dominators.is_reachable(body.block_of_use(operand));
            let exits = self.exits.entry(around).or_insert_with(|| loops.exits(body, around));
            let reached = exits.iter().copied().filter(|&exit| dominators.dominates_block(body, value, exit));
            let only_exit = if exits.len() == 1 || !uses.iter().all(is_live) { all_the_same(reached) } else { None };
            // Unreachable code may use anything. Where it feeds a reachable phi, closing it is harmless, and LLVM does.
            uses.retain(|operand| {
                is_live(operand) || only_exit.is_some() && dominators.is_reachable(body.block_of(operand.user))
            });
            (!uses.is_empty()).then_some(Escape { value, around, only_exit, uses })
        })
    }
}

fn close(edit: &mut Editor<'_, '_>, &Escape { value, around, only_exit, ref uses }: &Escape) -> Vec<Inst> {
    let closed = Closed { value, around, ty: edit.type_of(value), poison: edit.poison_like(value) };
    // Every path to a use passes the only exit, so there is no need to search back from the use.
    let blocks: Vec<_> =
        uses.iter().map(|&operand| only_exit.unwrap_or_else(|| edit.body().block_of_use(operand))).collect();
    let (values, phis) = edit.values_on_entry(&closed, &blocks);
    for (&operand, value) in uses.iter().zip(values) {
        edit.set_operand(operand, value);
    }
    phis
}

/// A value of a loop, as the code after the loop sees it.
struct Closed {
    value: Inst,
    around: Loop,
    ty: Type,
    poison: Value,
}

impl Variable for Closed {
    fn ty(&self) -> Type {
        self.ty
    }

    fn defined_in(&self, view: &View<'_>, block: Block) -> Option<Value> {
        view.loops().contains(self.around, block).then_some(self.value.into())
    }

    fn initial(&self) -> Value {
        self.poison
    }

    fn phi_name(&self, _: usize) -> Derived<'_> {
        Derived::from(self.value, ".lcssa")
    }

    fn insists_on_phi(&self, view: &View<'_>, block: Block) -> bool {
        view.body().predecessors(block).any(|from| view.loops().contains(self.around, from))
    }
}
