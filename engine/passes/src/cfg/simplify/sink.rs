//! Sinks what the predecessors of a block all end with. An operand in which they differ becomes a phi.
//!
//! `{…; f(a), …; f(b)} → join` becomes `{…, …} → join: f(phi(a, b))`.

use backedge_analysis::is_speculatable;
use backedge_ir::{Block, Body, ConstKind, Edge, Inst, Opcode, Position, Traits, TypeData, Use, Value, all_the_same};
use backedge_rewrite::{Derived, Editor, PassCx, View, reasons};
use rustc_hash::FxHashMap;

use super::{
    alike::{is_mergeable, same_operation},
    hoist::unify,
};

reasons! {
    ends_alike(inst: Inst, join: Block) = "Sink {inst} into {join}", "Every block that jumps there ends by doing the same, and at most one operand needs a phi.";
    room_to_sink(join: Block, count: usize) = "Gather {count} jumps to {join}", "Their blocks end alike, but another edge leads there too, so the common code needs a block of its own.";
    many_new_phis(inst: Inst, join: Block, count: usize) = "Do not sink {inst}", "Every block that jumps to {join} ends alike, but {count} operands would need a phi, and the limit is 1.";
}

/// How many instructions from the end are compared at a time.
const MOST_ROWS: usize = 32;

/// One instruction from each predecessor.
type Row = Vec<Inst>;

pub(super) fn common_code(cx: &mut PassCx<'_>, mut join: Block) -> bool {
    let body = cx.body();
    if body.predecessors(join).len() < 2 {
        return false;
    }
    let jumps: Vec<Edge> =
        body.edges_into(join).filter(|edge| body.opcode(body.terminator(edge.from)) == Opcode::Br).collect();
    let sources: Vec<_> = jumps.iter().map(|edge| edge.from).collect();
    if sources.len() < 2 || sources.contains(&join) {
        return false;
    }
    let mut rows = matching_rows(cx, join, &sources);
    // A row that stays makes the operands that it gives to the rows below it need phis too.
    while let Some(costly) = rows.iter().position(|row| new_phis(body, row, &rows) > 1) {
        let (inst, count) = (rows[costly][0], new_phis(body, &rows[costly], &rows));
        rows.truncate(costly);
        if rows.is_empty() {
            cx.decline(inst, many_new_phis(inst, join, count));
            return false;
        }
    }
    // Code that is sunk out of some of a header's predecessors would move between iterations, or into the loop.
    if rows.is_empty() || all_the_same(sources.iter().map(|&from| cx.dominators().is_back_edge(from, join))).is_none() {
        return false;
    }
    if sources.len() < body.predecessors(join).len() {
        if rows.iter().all(|row| is_speculatable(cx.context(), body, row[0])) {
            return false;
        }
        let name = Derived::from(join, ".sink.split");
        join = cx.apply(join, room_to_sink(join, jumps.len()), |edit| edit.interpose(&jumps, name, Some(join), ".ph"));
    }
    for row in rows {
        cx.apply(row[0], ends_alike(row[0], join), |edit| sink(edit, &row, join));
    }
    true
}

/// The rows that can be sunk, from the last instruction upwards.
fn matching_rows(view: &View<'_>, join: Block, sources: &[Block]) -> Vec<Row> {
    let body = view.body();
    let mut walks: Vec<_> = sources.iter().map(|&from| body.insts_before(body.terminator(from))).collect();
    let mut rows: Vec<Row> = Vec::new();
    while let Some(row) =
        walks.iter_mut().map(Iterator::next).collect::<Option<Row>>().filter(|_| rows.len() < MOST_ROWS)
    {
        let is_alike = |&inst: &Inst| {
            is_mergeable(view, inst)
                && same_operation(view, row[0], inst)
                && body.uses(inst).len() == body.uses(row[0]).len()
        };
        let can_sink = body.opcode(row[0]) != Opcode::Alloca
            && row.iter().all(is_alike)
            && body.uses(row[0]).all(|operand| is_used_alike(body, &row, operand, join, &rows))
            && differing_operands(body, &row)
                .all(|index| row.iter().all(|&user| can_be_phi(view, Use { user, index })));
        if !can_sink {
            break;
        }
        rows.push(row);
    }
    rows
}

/// Whether each of `row` is used where the first is: by the same phi, or as the same operand of a row that sinks.
fn is_used_alike(body: &Body, row: &Row, Use { user, index }: Use, join: Block, sinking: &[Row]) -> bool {
    if body.opcode(user) == Opcode::Phi {
        let feeds_it = |&inst: &Inst| {
            body.uses(inst).any(|operand| operand.user == user && body.block_of_use(operand) == body.block_of(inst))
        };
        return body.block_of(user) == join && row.iter().all(feeds_it);
    }
    sinking.iter().any(|users| users[0] == user && is_column(body, users, index, row))
}

fn is_column(body: &Body, users: &Row, index: usize, row: &Row) -> bool {
    users.iter().zip(row).all(|(&user, &inst)| body.operand(user, index) == inst.into())
}

fn differing_operands<'a>(body: &'a Body, row: &'a Row) -> impl Iterator<Item = usize> + 'a {
    (0..body.operands(row[0]).len())
        .filter(|&index| all_the_same(row.iter().map(|&inst| body.operand(inst, index))).is_none())
}

fn new_phis(body: &Body, row: &Row, sinking: &[Row]) -> usize {
    differing_operands(body, row)
        .filter(|&index| !sinking.iter().any(|source| is_column(body, row, index, source)))
        .count()
}

/// Whether the operand may be a phi, and is no worse for it.
fn can_be_phi(view: &View<'_>, Use { user, index }: Use) -> bool {
    let (context, body) = (view.context(), view.body());
    let value = body.operand(user, index);
    let is_constant = value.as_const().is_some();
    let is_slot = body.defined_by(value, Opcode::Alloca).is_some();
    !matches!(context[view.type_of(value)], TypeData::Token | TypeData::Metadata | TypeData::Target { .. })
        && match body.opcode(user) {
            Opcode::ShuffleVector => index < 2,
            Opcode::GetElementPtr => !is_constant || index == 0,
            Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem => !is_constant || index == 0,
            // A phi of stack slots would keep them in memory.
            Opcode::Load => !is_slot,
            Opcode::Store => !is_slot || index == 0,
            opcode if opcode.is(Traits::CALL) => {
                let callee = body.operand(user, 0).as_const().map(|callee| &context[callee].kind);
                let is_special = matches!(callee, Some(ConstKind::InlineAsm(_)))
                    || body
                        .callee(context, user)
                        .is_some_and(|callee| context.global_text(callee).starts_with("@llvm."));
                // Some intrinsics have to name their alloca or callbr itself.
                let is_named_directly = is_slot || body.defined_by(value, Opcode::CallBr).is_some();
                let is_plain_argument = (1..=body.call_arguments(context, user).len()).contains(&index);
                !is_constant && (index == 0 || is_plain_argument) && !(is_special && is_named_directly)
                    || is_plain_argument && !is_special
            }
            _ => true,
        }
}

fn sink(edit: &mut Editor<'_, '_>, row: &Row, join: Block) {
    let by_block: FxHashMap<_, _> = row.iter().map(|&inst| (edit.body().block_of(inst), inst)).collect();
    for index in differing_operands(edit.body(), row).collect::<Vec<_>>() {
        let inputs: FxHashMap<_, Value> =
            by_block.iter().map(|(&from, &inst)| (from, edit.body().operand(inst, index))).collect();
        let first = edit.body().operand(row[0], index);
        let phi = edit.add_phi(join, edit.type_of(first), Derived::from(first, ".sink"), |from| inputs[&from]);
        edit.set_operand(Use { user: row[0], index }, phi);
    }
    let mut merging: Vec<_> = edit.body().uses(row[0]).map(|operand| operand.user).collect();
    merging.dedup();
    let last_phi = edit.body().phis(join).last();
    edit.move_inst(row[0], last_phi.map_or(Position::Start(join), Position::After));
    merging.into_iter().for_each(|phi| edit.replace(phi, row[0]));
    unify(edit, row);
}
