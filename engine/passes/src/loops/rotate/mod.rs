//! Moves a loop's exit test from the header to the latch, so that `while` becomes `if` and `do … while`.
//!
//! ```text
//! entry → header → exit          entry (guard) ──────────────→ exit
//!          ↓   ↑                   ↓                            ↑
//!          body                  body.lr.ph → body+header ↺ → crit_edge
//! ```

mod header_cost;
mod latch;

use backedge_analysis::{Loop, LoopHint, Property, decode_hints, hint_on, loop_hint};
use backedge_ir::{Block, Const, Edge, Inst, Opcode, Value, sym};
use backedge_rewrite::{Derived, PassCx, Reason, Rotation, Site, View, reasons};
use backedge_simplify::Query;

use crate::{Parameter, Settings, cfg::simplify::can_merge_into_predecessor};

reasons! {
    cheap(of: Loop, size: u32, budget: u32, preheader: Block, next: Block) = "Rotate the loop at {of}",
        "The header has size {size}, within the budget of {budget}. A copy of it in {preheader} guards the loop, which now starts at {next} and tests at its end.";
    too_big(of: Loop, size: u32, budget: u32) = "Cannot rotate {of}", "The header has size {size}, over the budget of {budget}.";
    copying_forbidden(of: Loop, by: &'static str) = "Cannot rotate {of}", "Rotation copies the header, which {by} forbids.";
    pub(crate) already_rotated(of: Loop, latch: Block) = "{of} is already rotated", "Its latch {latch} is an exiting block.";
    no_test(of: Loop) = "Cannot rotate {of}", "The header does not end in a two-way branch that leaves the loop, so it has no exit test to move.";
    lacks_form(of: Loop, what: &'static str) = "Cannot rotate {of}", "The loop has no {what}.";
    always_entered(guard: Block, of: Loop) = "Fold the guard in {guard}", "On the first trip the test is constant: the loop at {of} is always entered.";
    new_preheader(guard: Block, of: Loop) = "Split the edge {guard} → {of}", "The guard can skip the loop, so it is no preheader. A block on its edge into the loop is.";
    new_exit(from: Block, exit: Block) = "Split the edge {from} → {exit}", "The guard also branches to {exit}, so a block on this edge gives the loop a dedicated exit again.";
    old_header(header: Block, latch: Block) = "Merge {header} into {latch}", "Only the old latch reaches the old header now, so the two are one block.";
}

const HEADER_DUPLICATION: Parameter = Parameter::flag(
    "header-duplication",
    true,
    "Copy the header; without this, only loops with vectorize.enable are rotated",
);
const HEADER_BUDGET: Parameter = Parameter::number("max-header-size", 16, "The size of the largest header to copy")
    .by_option("rotation-max-header-size");

const PREPARE_FOR_LTO: Parameter =
    Parameter::flag("prepare-for-lto", false, "Do not copy a header with a call that may yet be inlined");

pub(crate) const PARAMETERS: &[Parameter] = &[HEADER_DUPLICATION, PREPARE_FOR_LTO, HEADER_BUDGET];

pub(crate) fn run(cx: &mut PassCx<'_>, of: Loop, settings: &Settings) -> Loop {
    let has_folded_latch = latch::fold(cx, of);
    match judge(cx, of, settings, has_folded_latch) {
        Ok((rotation, reason)) => rotate(cx, rotation, reason),
        Err(reason) => {
            cx.decline(of, reason);
            of
        }
    }
}

fn judge(view: &View<'_>, of: Loop, settings: &Settings, has_folded_latch: bool) -> Result<(Rotation, Reason), Reason> {
    let (body, loops, header) = (view.body(), view.loops(), of.header);
    let latch = loops.single_latch(body, of).ok_or_else(|| lacks(of, Property::SingleLatch))?;
    let test = exit_test(view, of).filter(|_| latch != header);
    let is_worth_another_turn = |(_, exit)| has_folded_latch || has_phi_only_for_exit(view, header, exit);
    if loops.is_exiting(body, of, latch) && !test.is_some_and(is_worth_another_turn) {
        return Err(already_rotated(of, latch));
    }
    let (new_header, exit) = test.ok_or_else(|| no_test(of))?;
    let (size, budget) = (header_cost::size(view, of)?, settings.number(&HEADER_BUDGET));
    if let Some(by) = forbidden_by(view, of, settings) {
        return Err(copying_forbidden(of, by));
    }
    let is_real_call =
        |inst: Inst| body.callee(view.context(), inst).is_some() && body.intrinsic(view.context(), inst).is_none();
    if settings.flag(&PREPARE_FOR_LTO) && body.insts(header).any(is_real_call) {
        return Err(copying_forbidden(of, "prepare-for-lto, given the call in it,"));
    }
    if size > budget {
        return Err(too_big(of, size, budget));
    }
    let preheader =
        loops.preheader(body, of).filter(|&block| body.opcode(body.terminator(block)) != Opcode::IndirectBr);
    let preheader = preheader.ok_or_else(|| lacks(of, Property::Preheader))?;
    if !loops.exits(body, of).into_iter().all(|exit| loops.is_dedicated_exit(body, of, exit)) {
        return Err(lacks(of, Property::DedicatedExits));
    }
    if body.predecessors(new_header).len() > 1 {
        return Err(lacks_form(of, "block after the header that only the header reaches"));
    }
    Ok((Rotation { preheader, header, latch, new_header, exit }, cheap(of, size, budget, preheader, new_header)))
}

pub(crate) fn lacks(of: Loop, property: Property) -> Reason {
    lacks_form(of, property.noun()).for_want_of(property, of)
}

/// Where the header goes to stay in the loop, and to leave it.
fn exit_test(view: &View<'_>, of: Loop) -> Option<(Block, Block)> {
    let body = view.body();
    let branch = body.terminator(of.header);
    let (Opcode::CondBr, &[_, Value::Block(one), Value::Block(other)]) = (body.opcode(branch), body.operands(branch))
    else {
        return None;
    };
    [(one, other), (other, one)].into_iter().find(|&(_, exit)| !view.loops().contains(of, exit))
}

/// Such a phi disappears when the loop is rotated once more.
fn has_phi_only_for_exit(view: &View<'_>, header: Block, exit: Block) -> bool {
    let body = view.body();
    body.phis(header).any(|phi| body.uses(phi).all(|operand| body.block_of(operand.user) == exit))
}

/// The vectorizer needs a rotated loop, so asking for it overrides both bans.
fn forbidden_by(view: &View<'_>, of: Loop, settings: &Settings) -> Option<&'static str> {
    let by = if view.function_has(sym::MINSIZE) {
        "the function's minsize attribute"
    } else if !settings.flag(&HEADER_DUPLICATION) {
        "no-header-duplication"
    } else {
        return None;
    };
    let LoopHint::Whole(node) = loop_hint(view.context(), view.body(), view.loops(), of) else { return Some(by) };
    let mut hints = decode_hints(view.context(), node);
    (!hints.any(|hint| hint.name == "vectorize.enable" && hint.value != Some(0))).then_some(by)
}

fn rotate(cx: &mut PassCx<'_>, rotation: Rotation, reason: Reason) -> Loop {
    let Rotation { preheader: guard, header, latch, new_header, exit } = rotation;
    let bare_header = hint_on(cx.context(), cx.body(), header).is_none().then_some(header);
    cx.apply(header, reason, |edit| {
        edit.rotate(rotation, |edit, inst, operands| {
            let (context, body, dominators) = edit.parts();
            Query { context, body, dominators }.simplify_with(inst, operands).map(|simplified| simplified.value)
        });
    });
    let of = Loop { header: new_header };
    let entering = cx.loops().entering_edges(cx.body(), of).next().expect("the guard enters the loop");
    let entering_test = if entering.index == 0 { Const::TRUE } else { Const::FALSE };
    if cx.body().operand(cx.body().terminator(guard), 0) == entering_test.into() {
        cx.apply(guard, always_entered(guard, of), |edit| edit.keep_only_edge(entering));
    } else {
        cx.apply(Site::Edge(guard, new_header), new_preheader(guard, of), |edit| {
            edit.split_edge(entering, Derived::from(new_header, ".lr.ph"))
        });
        split_exit_edges(cx, exit, bare_header);
    }
    if can_merge_into_predecessor(cx.body(), header) {
        cx.apply(header, old_header(header, latch), |edit| edit.merge_into_predecessor(header));
    }
    of
}

/// The guard's own edge is among these if it leaves a loop further out. `bare_header` had no hint before.
fn split_exit_edges(cx: &mut PassCx<'_>, exit: Block, bare_header: Option<Block>) {
    let (body, loops) = (cx.body(), cx.loops());
    let leaves_a_loop = |edge: &Edge| loops.innermost(edge.from).is_some_and(|around| !loops.contains(around, exit));
    let can_split = |edge: &Edge| body.opcode(body.terminator(edge.from)) != Opcode::IndirectBr;
    for edge in body.edges_into(exit).filter(leaves_a_loop).filter(can_split).collect::<Vec<_>>() {
        let name = Derived::CriticalEdge(edge.from.into(), exit.into());
        cx.apply(Site::Edge(edge.from, exit), new_exit(edge.from, exit), |edit| {
            // LLVM moves the hint to the new latch only later, so its splitter finds none to copy there.
            if bare_header == Some(edge.from) {
                edit.interpose_keeping_hints(&[edge], name, Some(exit), ".split")
            } else {
                edit.interpose(&[edge], name, Some(exit), ".split")
            }
        });
    }
}
