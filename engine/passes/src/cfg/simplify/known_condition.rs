//! Leads the edges on which a small block's condition is known straight to where it will go, with a copy of its work.
//!
//! `{a, b} → test → {yes, no}` becomes `a → copy → yes, b → test → {yes, no}`.

use backedge_ir::{Block, Body, Const, Edge, Inst, Opcode, Position, Type, Value, sym};
use backedge_rewrite::{Derived, Editor, PassCx, View, reasons};
use backedge_simplify::Query;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{
    Verdict, conclude,
    one_block::real_work,
    shortcut::{input_from, is_self_loop, spares_loops},
};
use crate::scalar::dce;

reasons! {
    known(block: Block, from: Block, condition: Value, value: Value, target: Block) = "Thread {from} past {block}",
        "Coming from there, {condition} is {value}, so the branch goes to {target}.";
    large_block(block: Block, limit: usize) = "Do not thread past {block}", "Some edges decide its branch, but it has more than {limit} instructions to copy.";
    not_copyable(block: Block, inst: Inst) = "Do not thread past {block}", "Some edges decide its branch, but {inst} may not be copied.";
    value_lives_on(block: Block, inst: Inst) = "Do not thread past {block}", "Some edges decide its branch, but {inst} may be needed further on, which is a job for jump-threading.";
}

const MOST_INSTS: usize = 10;
/// How many blocks are searched to show that a value is not needed beyond the target.
const SEARCH_LIMIT: usize = 24;

pub(super) fn thread(cx: &mut PassCx<'_>, block: Block) -> bool {
    let body = cx.body();
    let is_computed_here = |inst| body.block_of(inst) == block && body.opcode(inst) != Opcode::Phi;
    if body.predecessors(block).len() < 2
        || body.operand(body.terminator(block), 0).as_inst().is_some_and(is_computed_here)
        || is_self_loop(body, block)
        || body.pad(block).is_some()
    {
        return false;
    }
    [Const::TRUE, Const::FALSE].into_iter().zip(0..).any(|(value, index)| {
        let body = cx.body();
        let edges: SmallVec<[_; 4]> =
            body.edges_into(block).filter(|&edge| condition_on(body, edge, block) == Some(value)).collect();
        let Some(first) = edges.first() else { return false };
        let target = body.target(Edge { from: block, index });
        conclude(cx, block, judge(cx, block, first.from, value, target), |edit| copy_onto(edit, block, &edges, target))
    })
}

/// What the condition of `block` is when it is entered by `edge`.
fn condition_on(body: &Body, edge: Edge, block: Block) -> Option<Const> {
    let (condition, earlier) = (body.operand(body.terminator(block), 0), body.terminator(edge.from));
    if matches!(body.opcode(earlier), Opcode::IndirectBr | Opcode::CallBr) {
        return None;
    }
    match condition.as_inst().filter(|&inst| body.block_of(inst) == block) {
        Some(phi) if body.opcode(phi) == Opcode::Phi && body.uses(phi).len() == 1 => {
            input_from(body, phi, edge.from).as_const()
        }
        Some(_) => None,
        None => {
            let tests_it = body.opcode(earlier) == Opcode::CondBr && body.operand(earlier, 0) == condition;
            (tests_it && body.unique_successor(edge.from).is_none())
                .then_some([Const::TRUE, Const::FALSE][edge.index as usize % 2])
        }
    }
}

fn judge(view: &View<'_>, block: Block, from: Block, value: Const, target: Block) -> Verdict {
    let (context, body) = (view.context(), view.body());
    if real_work(view, block).filter(|&inst| body.opcode(inst) != Opcode::Phi).nth(MOST_INSTS).is_some() {
        return Err(large_block(block, MOST_INSTS));
    }
    let is_unique = |&inst: &Inst| {
        [sym::NODUPLICATE, sym::CONVERGENT].iter().any(|&key| body.call_has(context, inst, key))
            || body[inst].ty == Type::TOKEN
    };
    if let Some(inst) = body.insts(block).find(is_unique) {
        return Err(not_copyable(block, inst));
    }
    if let Some(inst) = body.insts(block).find(|&inst| may_be_needed_from(body, inst, target)) {
        return Err(value_lives_on(block, inst));
    }
    spares_loops(view, block)?;
    Ok(known(block, from, body.operand(body.terminator(block), 0), value.into(), target))
}

/// Whether a path from `start` may reach a use of `inst` without passing its definition.
fn may_be_needed_from(body: &Body, inst: Inst, start: Block) -> bool {
    let home = body.block_of(inst);
    if body.uses(inst).any(|operand| body.opcode(operand.user) == Opcode::Phi && body.block_of(operand.user) == home) {
        return true;
    }
    let mut worklist: Vec<_> =
        body.uses(inst).map(|operand| body.block_of(operand.user)).filter(|&block| block != home).collect();
    let mut seen = FxHashSet::default();
    while let Some(block) = worklist.pop() {
        if block == start || seen.len() > SEARCH_LIMIT {
            return true;
        } else if block != home && seen.insert(block) {
            worklist.extend(body.predecessors(block));
        }
    }
    false
}

fn copy_onto(edit: &mut Editor<'_, '_>, block: Block, edges: &[Edge], target: Block) {
    let copy = edit.interpose(edges, Derived::from(target, ".critedge"), Some(target), ".ph");
    let (jump, branch) = (edit.body().terminator(copy), edit.body().terminator(block));
    let outcome = if edit.body().operand(branch, 1) == target.into() { Const::TRUE } else { Const::FALSE };
    let mut values = FxHashMap::from_iter([(edit.body().operand(branch, 0), Value::from(outcome))]);
    let mut made = Vec::new();
    for inst in edit.body().insts(block).filter(|&inst| inst != branch).collect::<Vec<_>>() {
        if edit.body().opcode(inst) == Opcode::Phi {
            values.insert(inst.into(), input_from(edit.body(), inst, copy));
            continue;
        }
        let operands: SmallVec<[_; 4]> =
            edit.body().operands(inst).iter().map(|old| *values.get(old).unwrap_or(old)).collect();
        let twin = edit.insert(edit.body()[inst], Derived::from(inst, ".c"), &operands, Position::Before(jump));
        let (context, body, dominators) = edit.parts();
        let has_value = body[twin].ty != Type::VOID && dominators.is_reachable(copy);
        let simplified = has_value.then(|| Query { context, body, dominators }.simplify(twin)).flatten();
        values.insert(inst.into(), simplified.map_or(twin.into(), |simplified| simplified.value));
        made.push(twin);
    }
    edit.redirect(Edge { from: copy, index: 0 }, target, |view, phi| input_from(view.body(), phi, block));
    made.into_iter().rev().for_each(|twin| dce::erase_if_dead(edit, twin.into()));
    if super::can_merge_into_predecessor(edit.body(), copy) {
        edit.merge_into_predecessor(copy);
    }
}
