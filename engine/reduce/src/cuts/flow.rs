//! Cuts of edges and blocks.

use std::collections::VecDeque;

use backedge_analysis::{Dominators, LoopForest};
use backedge_ir::{Block, Body, Edge, Module, Opcode, Type, Value};
use backedge_rewrite::Editor;
use cranelift_entity::SecondaryMap;

use super::{Anchor, Cutting, edit, signature::function_type};

/// How many edges lie between each block and the nearest of `goals`; `u32::MAX` if there is no path.
pub(crate) fn distances(body: &Body, goals: impl Iterator<Item = Block>) -> SecondaryMap<Block, u32> {
    let mut distances = SecondaryMap::with_default(u32::MAX);
    let mut queue: VecDeque<_> = goals.map(|goal| (goal, 0)).collect();
    while let Some((block, distance)) = queue.pop_front() {
        if distances[block] == u32::MAX {
            distances[block] = distance;
            queue.extend(body.predecessors(block).map(|from| (from, distance + 1)));
        }
    }
    distances
}

/// For each block that has a choice, the edge of the shortest way to the anchor, around its loop, and to a return.
/// Taking all of them at once leaves one path, which still passes the anchor.
fn shortest_ways(body: &Body, anchor: Anchor) -> Vec<Edge> {
    let anchor = anchor.block(body);
    let returns = body.blocks().filter(|&block| body.opcode(body.terminator(block)) == Opcode::Ret);
    let (to_anchor, to_return) = (distances(body, anchor.into_iter()), distances(body, returns));
    let dominators = Dominators::new(body);
    let forest = LoopForest::new(body, &dominators);
    let is_past = |block| {
        anchor.is_some_and(|anchor| {
            dominators.dominates(anchor, block)
                && !forest.innermost(anchor).is_some_and(|of| forest.contains(of, block))
        })
    };
    let has_choice = |&block: &Block| {
        let opcode = body.opcode(body.terminator(block));
        matches!(opcode, Opcode::CondBr | Opcode::Switch | Opcode::IndirectBr | Opcode::Invoke)
    };
    let way = |block| {
        let is_invoke = body.opcode(body.terminator(block)) == Opcode::Invoke;
        let edges = body.edges_from(block).take(if is_invoke { 1 } else { usize::MAX });
        Some(edges.min_by_key(|&(_, to)| (if is_past(block) { 0 } else { to_anchor[to] }, to_return[to]))?.0)
    };
    body.blocks().filter(has_choice).filter_map(way).collect()
}

/// A block takes the shortest way, always.
pub(super) fn branches(module: &mut Module, cutting: &mut Cutting<'_>) {
    cutting.each_body(module, |cutting, context, body, anchor| {
        let picked = cutting.pick(shortest_ways(body, anchor));
        if !picked.is_empty() {
            edit(context, body, |edit| picked.into_iter().for_each(|edge| keep_edges(edit, &[edge])));
        }
    });
}

/// A branch loses an edge. If all of them are picked it keeps one, and not the one that [`branches`] has tried.
pub(super) fn edges(module: &mut Module, cutting: &mut Cutting<'_>) {
    cutting.each_body(module, |cutting, context, body, anchor| {
        let mut changes = Vec::new();
        for tried in shortest_ways(body, anchor) {
            let all = body.edges_from(tried.from).map(|(edge, _)| edge);
            let mut kept: Vec<_> = match body.opcode(body.terminator(tried.from)) {
                Opcode::Invoke => continue,
                Opcode::CondBr => all.clone().filter(|&edge| edge != tried || !cutting.picks()).collect(),
                _ => all.clone().filter(|_| !cutting.picks()).collect(),
            };
            if kept.len() < all.len() {
                kept.extend(all.clone().find(|&edge| edge != tried).or(Some(tried)).filter(|_| kept.is_empty()));
                changes.push(kept);
            }
        }
        if !changes.is_empty() {
            edit(context, body, |edit| changes.iter().for_each(|kept| keep_edges(edit, kept)));
        }
    });
}

/// `kept` are some edges of one block, in order. In a switch the first becomes the default.
fn keep_edges(edit: &mut Editor<'_, '_>, kept: &[Edge]) {
    let (body, block) = (edit.body(), kept[0].from);
    let terminator = body.terminator(block);
    let opcode = body.opcode(terminator);
    match kept {
        _ if opcode == Opcode::Invoke => _ = edit.invoke_to_call(block),
        &[only] => edit.keep_only_edge(only),
        _ => {
            let mut operands = vec![body.operand(terminator, 0)];
            for (position, &edge) in kept.iter().enumerate() {
                let target = body.edge_operand(edge).index;
                let has_case = opcode == Opcode::Switch && position > 0;
                operands.extend(&body.operands(terminator)[target - usize::from(has_case)..=target]);
            }
            edit.set_terminator(block, opcode, &operands, |_, _| unreachable!("no edge is new"));
        }
    }
}

/// A block joins its only predecessor.
pub(super) fn merges(module: &mut Module, cutting: &mut Cutting<'_>) {
    let can_merge =
        |body: &Body, block| body.unique_predecessor(block).is_some_and(|from| from != block && is_jump(body, from));
    dissolve(module, cutting, can_merge, |edit, block| edit.merge_into_predecessor(block));
}

/// The edges into a block that only jumps go straight to its successor.
pub(super) fn empty_blocks(module: &mut Module, cutting: &mut Cutting<'_>) {
    let can_skip = |body: &Body, block| {
        let is_empty = is_jump(body, block) && body.insts(block).nth(1).is_none();
        is_empty && body.predecessors(block).len() > 0 && body.unique_successor(block) != Some(block)
    };
    dissolve(module, cutting, can_skip, |edit, block| edit.bypass(block));
}

fn dissolve(
    module: &mut Module,
    cutting: &mut Cutting<'_>,
    applies: fn(&Body, Block) -> bool,
    change: fn(&mut Editor<'_, '_>, Block),
) {
    cutting.each_body(module, |cutting, context, body, anchor| {
        let dominators = Dominators::new(body);
        let may_go = |block| dominators.is_reachable(block) && !anchor.is(block) && !body.is_address_taken(block);
        let picked = cutting.pick(body.blocks().filter(|&block| may_go(block) && applies(body, block)));
        if picked.is_empty() {
            return;
        }
        edit(context, body, |edit| {
            for block in picked {
                if applies(edit.body(), block) {
                    change(edit, block);
                }
            }
        });
    });
}

fn is_jump(body: &Body, block: Block) -> bool {
    body.opcode(body.terminator(block)) == Opcode::Br
}

/// `unreachable` and `resume` become `ret`, and blocks that nothing leads to go.
pub(super) fn dead_ends(module: &mut Module, cutting: &mut Cutting<'_>) {
    cutting.each_body(module, |cutting, context, body, _| {
        let (result, dominators) = (function_type(context, body).result, Dominators::new(body));
        let has_zero = result == Type::VOID || context.int_width(result).is_some();
        let is_end = |block| matches!(body.opcode(body.terminator(block)), Opcode::Unreachable | Opcode::Resume);
        let picked = cutting.pick(body.blocks().filter(|&block| has_zero && is_end(block)));
        let has_unreachable = body.blocks().any(|block| !dominators.is_reachable(block));
        if has_unreachable && cutting.picks() || !picked.is_empty() {
            let zero = (has_zero && result != Type::VOID).then(|| Value::from(context.zero(result)));
            edit(context, body, |edit| {
                for block in picked {
                    edit.set_terminator(block, Opcode::Ret, zero.as_slice(), |_, _| unreachable!("no edge is new"));
                }
            });
        }
    });
}

/// Erases the blocks that cannot be reached.
pub(super) fn erase_unreachable(edit: &mut Editor<'_, '_>) {
    let dominators = Dominators::new(edit.body());
    let lost: Vec<_> = edit.body().blocks().filter(|&block| !dominators.is_reachable(block)).collect();
    edit.erase_unreachable(&lost);
}
