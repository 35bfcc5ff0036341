//! Copies the users of a phi into its predecessors, so that a constant input becomes an immediate (D95789).
//!
//! `join: %fee = phi [25, a], [4, b]; %total = add %x, %fee` becomes
//! `a: %total.0 = add %x, 25`, `b: %total.1 = add %x, 4`, `join: %total.phi = phi [%total.0, a], [%total.1, b]`.

use backedge_analysis::{is_speculatable, reverse_postorder};
use backedge_ir::{Block, Inst, InstData, Int, Opcode, Position, Traits, Type, Use, Value, sym};
use backedge_rewrite::{Derived, Editor, PassCx, Reason, Site, View, reasons};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use strum::{EnumString, VariantNames};

use super::dce::erase_if_dead;
use crate::{Parameter, Settings};

reasons! {
    profitable(user: Inst, phi: Inst, count: usize, cost: u32, saving: u32) = "Copy {user} into {count} predecessors",
        "There each constant of {phi} is an immediate. The extra copies cost {cost}, within the saving of {saving}.";
    critical(from: Block, to: Block, user: Inst) = "Split the critical edge {from} → {to}",
        "{user} needs a place that runs only on this edge, but {from} has other successors and {to} has other predecessors.";
    critical_back_edge(from: Block, to: Block, user: Inst) = "Split the back edge {from} → {to}",
        "{user} needs a place that runs only on this edge, but {from} has other successors and {to} has other predecessors.";
    no_constant(phi: Inst) = "Keep {phi}", "No integer constant comes in.";
    free_constants(phi: Inst) = "Keep {phi}", "Its constants cost nothing to put in a register.";
    odd_predecessor(phi: Inst, from: Block, opcode: &'static str) = "Keep {phi}", "The {opcode} that ends {from} leaves no place for a copy.";
    used_elsewhere(phi: Inst, user: Inst) = "Keep {phi}", "{user} uses it outside its block or on an edge.";
    cannot_move(phi: Inst, inst: Inst) = "Keep {phi}", "{inst} would have to move up with it, but may trap, touch memory or have an effect.";
    no_immediate(phi: Inst, constant: Value, folded: u32, loaded: u32) = "Keep {phi}",
        "{constant} costs {folded} as an operand of its users, and only {loaded} in a register.";
    too_costly(phi: Inst, cost: u32, saving: u32) = "Keep {phi}", "The extra copies of its users would cost {cost}, over the saving of {saving}.";
    too_many(phi: Inst, limit: usize) = "Keep {phi}", "Over {limit} instructions would have to move up with it.";
    back_edge(phi: Inst, latch: Block) = "Keep {phi}",
        "The back edge from {latch} would have to be split, and the new latch would not exit: the loop would no longer be rotated.";
    target_objects(phi: Inst, latch: Block) = "Keep {phi}",
        "The back edge from {latch} would have to be split, and a target with hardware loops needs the latch to exit.";
}

/// Whether a critical back edge may be split.
#[derive(Clone, Copy, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
enum BackEdges {
    Skip,
    /// Unless the target has hardware loops.
    ByTarget,
    Split,
}

const BACK_EDGES: Parameter = Parameter::choice::<BackEdges>(
    "back-edges",
    "Whether to split a critical back edge, which gives the loop a latch that does not exit (D95789)",
)
.own();

pub(crate) const PARAMETERS: &[Parameter] = &[BACK_EDGES];

/// How many instructions may move for one phi.
const MOST_MOVED: usize = 64;

/// What is to be copied, in the order of the block.
struct Plan {
    moved: Vec<Inst>,
    reason: Reason,
}

pub(crate) fn run(cx: &mut PassCx<'_>, settings: &Settings) {
    let back_edges = settings.choice(&BACK_EDGES);
    for block in reverse_postorder(cx.body()) {
        if cx.body().unique_predecessor(block).is_some() {
            continue;
        }
        for phi in cx.phis(block) {
            if !cx.body().has_inst(phi) || !cx.body().is_used(phi) {
                continue;
            }
            match judge(cx, phi, back_edges) {
                Ok(Plan { moved, reason }) => {
                    split_critical_edges(cx, phi, moved[moved.len() - 1]);
                    cx.apply(phi, reason, |edit| speculate(edit, phi, &moved));
                }
                Err(reason) => cx.decline(phi, reason),
            }
        }
    }
}

/// The inputs of `phi`, one for each predecessor.
fn inputs(view: &View<'_>, phi: Inst) -> Vec<(Value, Block)> {
    let mut seen = FxHashSet::default();
    view.body().incoming(phi).filter(|&(_, from)| seen.insert(from)).collect()
}

fn judge(view: &View<'_>, phi: Inst, back_edges: BackEdges) -> Result<Plan, Reason> {
    let (context, body, target) = (view.context(), view.body(), view.target());
    let (block, inputs) = (body.block_of(phi), inputs(view, phi));
    let constants: Vec<_> =
        inputs.iter().filter_map(|&(input, _)| Some((input, context.as_int(input.as_const()?)?))).collect();
    if constants.iter().all(|(_, number)| target.immediate_cost(number) == 0) {
        return Err(if constants.is_empty() { no_constant(phi) } else { free_constants(phi) });
    }
    for &(_, from) in &inputs {
        let opcode = body.opcode(body.terminator(from));
        if !matches!(opcode, Opcode::Br | Opcode::CondBr | Opcode::Switch) {
            return Err(odd_predecessor(phi, from, opcode.name()));
        }
    }
    let moved = users_and_their_operands(view, phi)?;
    let mut saving = 0;
    for (constant, number) in constants {
        let folded = body.uses(phi).map(|operand| cost_as_operand(view, operand, number)).sum();
        let loaded = target.immediate_cost(number);
        saving += loaded.checked_sub(folded).ok_or_else(|| no_immediate(phi, constant, folded, loaded))?;
    }
    let each: u32 = moved.iter().map(|&inst| target.size_and_latency(context, body, inst)).sum();
    let cost = each.saturating_mul(inputs.len() as u32 - 1);
    if cost > saving {
        return Err(too_costly(phi, cost, saving));
    }
    let is_critical_latch =
        |&from: &Block| body.unique_successor(from).is_none() && view.dominators().is_back_edge(from, block);
    match (body.predecessors(block).find(is_critical_latch), back_edges) {
        (Some(latch), BackEdges::Skip) => Err(back_edge(phi, latch)),
        (Some(latch), BackEdges::ByTarget) if target.has_hardware_loops() => Err(target_objects(phi, latch)),
        _ => Ok(Plan { reason: profitable(moved[moved.len() - 1], phi, inputs.len(), cost, saving), moved }),
    }
}

fn users_and_their_operands(view: &View<'_>, phi: Inst) -> Result<Vec<Inst>, Reason> {
    let (context, body) = (view.context(), view.body());
    let is_computed_here = |inst: Inst| body.block_of(inst) == body.block_of(phi) && body.opcode(inst) != Opcode::Phi;
    let mut worklist: Vec<_> = body.uses(phi).map(|operand| operand.user).collect();
    if let Some(&user) = worklist.iter().find(|&&user| !is_computed_here(user)) {
        return Err(used_elsewhere(phi, user));
    }
    let mut moved = Vec::new();
    while let Some(inst) = worklist.pop() {
        if moved.contains(&inst) {
            continue;
        }
        let is_pinned = [sym::CONVERGENT, sym::NODUPLICATE].iter().any(|&key| body.call_has(context, inst, key));
        let is_pure = is_speculatable(context, body, inst) && body.memory_effects(context, inst).is_empty();
        if is_pinned || !is_pure || body[inst].ty == Type::TOKEN {
            return Err(cannot_move(phi, inst));
        }
        if moved.len() == MOST_MOVED {
            return Err(too_many(phi, MOST_MOVED));
        }
        moved.push(inst);
        worklist.extend(
            body.operands(inst).iter().filter_map(|operand| operand.as_inst()).filter(|&it| is_computed_here(it)),
        );
    }
    tiny_sort::stable::sort_by(&mut moved, |&one, &other| {
        body.comes_before(other, one).cmp(&body.comes_before(one, other))
    });
    Ok(moved)
}

/// Where the order is free, a constant ends up on the right.
fn cost_as_operand(view: &View<'_>, Use { user, index }: Use, number: &Int) -> u32 {
    let opcode = view.body().opcode(user);
    view.target().operand_cost(opcode, if opcode.is(Traits::COMMUTATIVE) { 1 } else { index }, number)
}

fn split_critical_edges(cx: &mut PassCx<'_>, phi: Inst, user: Inst) {
    let to = cx.body().block_of(phi);
    for (_, from) in inputs(cx, phi) {
        let body = cx.body();
        if body.unique_successor(from).is_none() {
            let edges: SmallVec<[_; 2]> =
                body.edges_from(from).filter(|&(_, target)| target == to).map(|(edge, _)| edge).collect();
            let reason = if cx.dominators().is_back_edge(from, to) { critical_back_edge } else { critical };
            let (name, next) = (Derived::CriticalEdge(from.into(), to.into()), body.next_block(from));
            cx.apply(Site::Edge(from, to), reason(from, to, user), |edit| edit.interpose(&edges, name, next, ".split"));
        }
    }
}

fn speculate(edit: &mut Editor<'_, '_>, phi: Inst, moved: &[Inst]) {
    let (body, block) = (edit.body(), edit.body().block_of(phi));
    let operands = moved.iter().flat_map(|&inst| body.operands(inst));
    let phis: Vec<_> =
        operands.filter_map(|&it| body.defined_by(it, Opcode::Phi)).filter(|&it| body.block_of(it) == block).collect();
    let mut versions = FxHashMap::<(Value, Block), Value>::default();
    versions
        .extend(phis.iter().flat_map(|&phi| body.incoming(phi).map(move |(input, from)| ((phi.into(), from), input))));
    for (number, (_, from)) in inputs(edit, phi).into_iter().enumerate() {
        let end = Position::Before(edit.body().terminator(from));
        for &inst in moved {
            let version = |&operand: &Value| versions.get(&(operand, from)).copied().unwrap_or(operand);
            let operands: SmallVec<[_; 4]> = edit.body().operands(inst).iter().map(version).collect();
            let copy = edit.insert(edit.body()[inst], Derived::Version(inst.into(), number), &operands, end);
            edit.drop_guarded_promises(copy);
            versions.insert((inst.into(), from), copy.into());
        }
    }
    let sources: Vec<_> = edit.body().incoming(phi).map(|(_, from)| from).collect();
    for &inst in moved.iter().rev() {
        if edit.body().is_used(inst) {
            let inputs: Vec<_> =
                sources.iter().flat_map(|&from| [versions[&(inst.into(), from)], from.into()]).collect();
            let data = InstData::new(Opcode::Phi, edit.body()[inst].ty);
            let merged = edit.insert(data, Derived::from(inst, ".phi"), &inputs, Position::Start(block));
            edit.replace_uses(inst, merged);
        }
        edit.erase(inst);
    }
    phis.into_iter().for_each(|phi| erase_if_dead(edit, phi.into()));
}
