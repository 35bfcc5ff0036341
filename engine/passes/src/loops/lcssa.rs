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
    let (body, loops) = (cx.body(), cx.loops());
    let in_loops = body.blocks().filter_map(|block| Some((block, loops.innermost(block)?)));
    let mut worklist: Vec<_> = in_loops
        .flat_map(|(block, around)| {
            body.insts(block).filter(move |&inst| loops.escaping_uses(body, around, inst).next().is_some())
        })
        .collect();
    worklist.reverse();
    let mut only_exits = FxHashMap::default();
    while let Some(value) = worklist.pop() {
        let (body, loops) = (cx.body(), cx.loops());
        let Some(around) = loops.innermost(body.block_of(value)) else { continue };
        let only_exit =
            *only_exits.entry(around).or_insert_with(|| all_the_same(loops.exit_edges(body, around).map(|(_, to)| to)));
        // Unreachable code may use anything. Where it feeds a reachable phi, closing it is harmless, and LLVM does.
        let reaches_exit = only_exit.is_some_and(|exit| cx.dominators().dominates_block(body, value, exit));
        let counts = |operand: &Use| {
            cx.dominators().is_reachable(if reaches_exit {
                body.block_of(operand.user)
            } else {
                body.block_of_use(*operand)
            })
        };
        let uses: Vec<_> = loops.escaping_uses(body, around, value).filter(counts).collect();
        if uses.is_empty() {
            continue;
        }
        // The new phis may lie in other loops, and escape from those.
        worklist.extend(cx.apply(value, escapes(value, around), |edit| close(edit, value, around, only_exit, &uses)));
    }
}

fn close(edit: &mut Editor<'_, '_>, value: Inst, around: Loop, only_exit: Option<Block>, uses: &[Use]) -> Vec<Inst> {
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
