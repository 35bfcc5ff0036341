//! Removes a load whose value is known on all edges into its block but one, by loading on that edge instead.

use backedge_ir::{Block, Edge, Inst, Opcode, Position, Traits, Value};
use backedge_memory::SCAN_BUDGET;
use backedge_rewrite::{Derived, Editor, Reason, View, reasons};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::{
    Gvn, SPLIT_BACKEDGE,
    loads::{Origins, replace_by_origins},
    translation::Translation,
};
use crate::memory::{forwarding::Supply, may_stop};

reasons! {
    load_on_edge(load: Inst, from: Block, join: Block) = "Move {load} up into {from}",
        "Its value is known on the other edges into {join}. With a copy in {from} it is known on all, and a phi replaces the load.";
    reload_after_write(load: Inst, block: Block) = "Take {load} off the loop's main path",
        "Within the loop only {block} may change its value, so it is loaded before the loop and again there.";
    room_for_load(from: Block, to: Block, load: Inst) = "Split the critical edge {from} → {to}",
        "The value of {load} is known on the other edges into {to}. A copy of the load must run on this edge alone, and so needs a block.";
    many_edges_lack(load: Inst, count: usize, join: Block) = "Keep {load}",
        "Its value is known on some paths, but {count} edges into {join} lack it. More than one copy would grow the code.";
    back_edge_lacks(load: Inst, from: Block, to: Block) = "Keep {load}",
        "Only the back edge {from} → {to} lacks its value. That edge is critical, and splitting it would leave the loop unrotated; split-backedge-load-pre allows it.";
    no_room_for_load(load: Inst, from: Block, to: Block) = "Keep {load}", "The edge {from} → {to} lacks its value, and cannot take a copy.";
    conditional_load(load: Inst, branch: Block) = "Keep {load}",
        "Its value is known on some paths, but a copy above the branch in {branch} would also run where the load does not.";
    guarded_load(load: Inst, guard: Inst) = "Keep {load}",
        "Its value is known on some paths, but {guard} may never return, and a copy above it could trap.";
    lost_address(load: Inst, from: Block) = "Keep {load}", "Its value is known on some paths, but its address cannot be computed in {from}.";
}

/// An edge that needs a copy of the load.
struct Gap {
    edge: Edge,
    address: Translation,
    /// The same load on the source's other edge, which the copy can serve too.
    twin: Option<Inst>,
}

struct Plan {
    join: Block,
    gaps: SmallVec<[Gap; 1]>,
    is_speculative: bool,
}

impl Gvn<'_, '_> {
    pub(super) fn complete_load(&mut self, load: Inst, mut origins: Origins) {
        if let Some(blocks @ [_, writer]) = reload_points(self.cx, load, &origins) {
            return self.cx.apply(load, reload_after_write(load, writer), |edit| {
                let pointer = edit.body().operand(load, 0);
                let copies = blocks.map(|block| (block, copy_load(edit, load, pointer, block)));
                // The loop may be left between this copy and the header.
                edit.drop_guarded_promises(copies[1].1);
                origins.known.extend(copies.map(|(block, copy)| (block, Supply::Ready(copy.into()))));
                replace_by_origins(edit, load, &origins.known);
            });
        }
        let Plan { join, mut gaps, is_speculative } = match self.plan(load, &origins) {
            Ok(plan) if plan.gaps.is_empty() => return,
            Ok(plan) => plan,
            Err(reason) => return self.cx.decline(load, reason),
        };
        for Gap { edge, twin, .. } in &mut gaps {
            if twin.is_none() && self.cx.body().successors(edge.from).len() > 1 {
                *edge = Edge { from: self.split(*edge, room_for_load(edge.from, join, load)), index: 0 };
            }
        }
        self.cx.apply(load, load_on_edge(load, gaps[0].edge.from, join), |edit| {
            let mut twins = SmallVec::<[_; 1]>::new();
            for Gap { edge, address, twin } in gaps {
                let pointer = address.build(edit, edge.from);
                let copy = copy_load(edit, load, pointer, edge.from);
                if is_speculative {
                    edit.drop_guarded_promises(copy);
                }
                origins.known.push((edge.from, Supply::Ready(copy.into())));
                twins.extend(twin.map(|twin| (copy, twin)));
            }
            replace_by_origins(edit, load, &origins.known);
            for (copy, twin) in twins {
                edit.merge_moved_promises(copy, twin);
                edit.replace(twin, copy);
            }
        });
    }

    fn plan(&self, load: Inst, origins: &Origins) -> Result<Plan, Reason> {
        let (view, body): (&View<'_>, _) = (self.cx, self.cx.body());
        let mut chain: SmallVec<[_; 2]> = smallvec![body.block_of(load)];
        let mut guard = body.insts_before(load).find(|&inst| may_stop(view, inst));
        let mut join = chain[0];
        while body.predecessors(join).len() == 1 {
            join = body.unique_predecessor(join).expect("the block has one predecessor");
            if body.successors(join).len() > 1 {
                return Err(conditional_load(load, join));
            }
            guard = guard.or_else(|| body.insts(join).find(|&inst| may_stop(view, inst)));
            chain.push(join);
        }
        let mut verdicts: FxHashMap<_, _> = origins.known.iter().map(|&(block, _)| (block, true)).collect();
        verdicts.extend(origins.unknown.iter().map(|&block| (block, false)));
        let lacking = body.edges_into(join).filter(|edge| !is_known_after(view, &verdicts, edge.from));
        let lacking: SmallVec<[_; 2]> = lacking.map(|edge| (edge, twin_of(view, load, edge))).collect();
        let copies = lacking.iter().filter(|(_, twin)| twin.is_none()).count();
        if copies > 1 {
            return Err(many_edges_lack(load, copies, join));
        }
        let mut gaps = SmallVec::new();
        for (edge, twin) in lacking {
            let (from, end) = (edge.from, body.terminator(edge.from));
            let is_critical = body.successors(from).len() > 1;
            if if is_critical {
                !self.can_split(edge)
            } else {
                body.opcode(end).is(Traits::CALL | Traits::PAD | Traits::WRITES)
            } {
                return Err(no_room_for_load(load, from, join));
            }
            if is_critical && view.dominators().is_back_edge(from, join) && !self.settings.flag(&SPLIT_BACKEDGE) {
                return Err(back_edge_lacks(load, from, join));
            }
            if let Some(guard) = guard.filter(|_| !view.memory().can_speculate(load, end)) {
                return Err(guarded_load(load, guard));
            }
            let address =
                Translation::new(view, body.operand(load, 0), &chain, from).ok_or_else(|| lost_address(load, from))?;
            // The twin reads the address as it is in the predecessor, which may be an earlier one.
            gaps.push(Gap { edge, twin: twin.filter(|_| address.is(body.operand(load, 0))), address });
        }
        Ok(Plan { join, gaps, is_speculative: guard.is_some() })
    }
}

/// Whether every path to the end of `block` has the value.
fn is_known_after(view: &View<'_>, verdicts: &FxHashMap<Block, bool>, block: Block) -> bool {
    let (mut seen, mut pending) = (FxHashSet::default(), vec![block]);
    while let Some(block) = pending.pop() {
        match verdicts.get(&block) {
            Some(false) => return false,
            None if view.dominators().is_reachable(block) && seen.insert(block) => {
                pending.extend(view.body().predecessors(block));
            }
            _ => {}
        }
    }
    true
}

/// A load like `load` that runs whenever the branch does not take `edge`, and could as well run before the branch.
fn twin_of(view: &View<'_>, load: Inst, edge: Edge) -> Option<Inst> {
    let body = view.body();
    if body.opcode(body.terminator(edge.from)) != Opcode::CondBr {
        return None;
    }
    let other = body.target(Edge { index: 1 - edge.index, ..edge });
    let form =
        |inst: Inst| (body.opcode(inst), body[inst].ty, body[inst].flags, body[inst].detail, body.operands(inst));
    let mut certain = body.insts(other).take(SCAN_BUDGET).take_while(|&inst| !may_stop(view, inst));
    let twin = certain.find(|&inst| inst != load && form(inst) == form(load))?;
    (body.predecessors(other).len() == 1 && view.memory().local_dependence(twin).is_none()).then_some(twin)
}

/// For a load in a loop's header: the preheader, and the one block off the main path that may overwrite the value.
fn reload_points(view: &View<'_>, load: Inst, origins: &Origins) -> Option<[Block; 2]> {
    let (body, dominators) = (view.body(), view.dominators());
    let header = body.block_of(load);
    body.predecessors(header).find(|&from| dominators.is_back_edge(from, header))?;
    let (loops, pointer) = (view.loops(), body.operand(load, 0));
    let around = loops.headed_by(header)?;
    let (preheader, latch) = (loops.preheader(body, around)?, loops.single_latch(body, around)?);
    let mut inside = origins.unknown.iter().copied().filter(|&block| loops.contains(around, block));
    let writer = inside.next().filter(|_| inside.next().is_none())?;
    let is_worthwhile = loops.innermost(writer) == Some(around) && !dominators.dominates(writer, latch);
    let is_safe = pointer.as_inst().is_none_or(|inst| !loops.contains(around, body.block_of(inst)))
        && !body.insts_before(load).any(|inst| may_stop(view, inst))
        && matches!(body.opcode(body.terminator(writer)), Opcode::Br | Opcode::CondBr | Opcode::Switch)
        && !view.memory().may_be_freed(pointer);
    (is_worthwhile && is_safe).then_some([preheader, writer])
}

fn copy_load(edit: &mut Editor<'_, '_>, load: Inst, pointer: Value, block: Block) -> Inst {
    let (data, end) = (edit.body()[load], edit.body().terminator(block));
    edit.insert(data, Derived::from(load, ".pre"), &[pointer], Position::Before(end))
}
