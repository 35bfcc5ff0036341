//! Takes everything for dead until an effect needs it, so that dead cycles of phis and dead branches go too.
//!
//! A branch is needed if it decides whether something needed runs. Loops are kept, since one may never end.

use backedge_analysis::{PostDominators, retreating_edges, reverse_postorder};
use backedge_ir::{Block, Body, Edge, Inst, Opcode, Traits};
use backedge_rewrite::{Editor, PassCx, View, reasons};
use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::SmallVec;

use crate::{Settings, cfg::simplify::unreachable};

reasons! {
    unneeded(inst: Inst) = "Delete {inst}", "Nothing with an effect depends on it.";
    unneeded_cycle(inst: Inst, others: usize) = "Delete {inst} and {others} more", "They only feed each other, and nothing with an effect depends on them.";
    idle_branch(block: Block, target: Block) = "Fold the branch in {block}", "Nothing with an effect depends on which way it goes, so it may as well go to {target}.";
}

pub(crate) fn run(cx: &mut PassCx<'_>, _: &Settings) {
    unreachable::remove_all(cx);
    let order = reverse_postorder(cx.body());
    let live = Liveness::of(cx, &order);
    let body = cx.body();
    let is_dead = |&inst: &Inst| !live.contains(inst) && body.opcode(inst) != Opcode::Br;
    let dead: Vec<_> = order.iter().flat_map(|&block| body.insts(block)).filter(is_dead).collect();
    // Last first, so that what a branch guards is gone before the branch is.
    for (index, &inst) in dead.iter().enumerate().rev() {
        let body = cx.body();
        if !body.has_inst(inst) || body.opcode(inst) == Opcode::Br {
            continue;
        }
        let mut doomed = with_users(body, inst);
        if doomed[1..].iter().any(|&user| body.opcode(user).is(Traits::TERMINATOR)) {
            doomed = dead[..=index].iter().rev().copied().filter(|&inst| body.has_inst(inst)).collect();
        }
        let reason = match doomed.len() {
            1 if body.opcode(inst).is(Traits::TERMINATOR) => {
                idle_branch(body.block_of(inst), body.target(way_on(body, inst)))
            }
            1 => unneeded(inst),
            count => unneeded_cycle(inst, count - 1),
        };
        cx.apply(inst, reason, |edit| doomed.into_iter().for_each(|inst| delete(edit, inst)));
    }
    unreachable::remove_all(cx);
}

/// `inst`, and all that still uses it, which only a phi on a back edge can bring about.
fn with_users(body: &Body, inst: Inst) -> SmallVec<[Inst; 4]> {
    let (mut all, mut done) = (SmallVec::from_slice(&[inst]), 0);
    let mut seen = rustc_hash::FxHashSet::default();
    while let Some(&next) = all.get(done) {
        all.extend(body.uses(next).map(|operand| operand.user).filter(|&user| user != inst && seen.insert(user)));
        done += 1;
    }
    all
}

/// Every cycle has a needed branch, so no choice here makes one endless.
fn way_on(body: &Body, branch: Inst) -> Edge {
    let block = body.block_of(branch);
    body.edges_from(block).max_by_key(|&(_, to)| body.predecessors(to).len()).expect("a branch has an edge").0
}

fn delete(edit: &mut Editor<'_, '_>, inst: Inst) {
    match edit.body().has_inst(inst).then(|| edit.body().opcode(inst)) {
        Some(Opcode::CondBr | Opcode::Switch) => edit.keep_only_edge(way_on(edit.body(), inst)),
        Some(Opcode::Br) | None => {}
        Some(_) => edit.erase(inst),
    }
}

/// Whether all paths from `block` end in the same `ret`. As in LLVM, the branches of other code are left alone.
fn always_returns(
    body: &Body,
    tree: &PostDominators,
    block: Block,
    known: &mut SecondaryMap<Block, Option<bool>>,
) -> bool {
    let path: Vec<_> =
        std::iter::successors(Some(block), |&block| tree.parent(block).filter(|_| known[block].is_none())).collect();
    let last = path[path.len() - 1];
    let answer = known[last].unwrap_or(body.opcode(body.terminator(last)) == Opcode::Ret);
    path.into_iter().for_each(|block| known[block] = Some(answer));
    answer
}

struct Liveness<'a> {
    body: &'a Body,
    live: EntitySet<Inst>,
    worklist: Vec<Inst>,
    /// For each block, those whose branch decides whether it runs. Emptied once they are marked.
    deciders: SecondaryMap<Block, SmallVec<[Block; 2]>>,
}

impl<'a> Liveness<'a> {
    fn of(view: &'a View<'_>, order: &[Block]) -> EntitySet<Inst> {
        let (context, body) = (view.context(), view.body());
        let mut liveness = Self { body, live: EntitySet::new(), worklist: Vec::new(), deciders: SecondaryMap::new() };
        liveness.find_deciders(order);
        let is_root = |&inst: &Inst| {
            body.has_side_effects(context, inst)
                && !matches!(body.opcode(inst), Opcode::Br | Opcode::CondBr | Opcode::Switch)
        };
        order.iter().flat_map(|&block| body.insts(block)).filter(is_root).for_each(|inst| liveness.mark(inst));
        retreating_edges(body).into_iter().for_each(|(latch, _)| liveness.mark(body.terminator(latch)));
        while let Some(inst) = liveness.worklist.pop() {
            body.operands(inst)
                .iter()
                .filter_map(|operand| operand.as_inst())
                .for_each(|operand| liveness.mark(operand));
            liveness.mark_deciders(body.block_of(inst));
            if body.opcode(inst) == Opcode::Phi {
                body.incoming(inst).for_each(|(_, from)| liveness.mark(body.terminator(from)));
            }
        }
        liveness.live
    }

    fn find_deciders(&mut self, order: &[Block]) {
        let body = self.body;
        let mut forks = order.iter().copied().filter(|&block| body.successors(block).len() > 1).peekable();
        let Some(tree) = forks.peek().map(|_| PostDominators::new(body)) else { return };
        let mut returns = SecondaryMap::new();
        for fork in forks {
            let meeting = tree.parent(fork);
            if meeting.is_none() || !always_returns(body, &tree, fork, &mut returns) {
                self.mark(body.terminator(fork));
                continue;
            }
            for start in body.successors(fork) {
                for block in std::iter::successors(Some(start), |&block| tree.parent(block))
                    .take_while(|&block| Some(block) != meeting)
                {
                    if self.deciders[block].last() == Some(&fork) {
                        break;
                    }
                    self.deciders[block].push(fork);
                }
            }
        }
    }

    fn mark(&mut self, inst: Inst) {
        if self.live.insert(inst) {
            self.worklist.push(inst);
        }
    }

    fn mark_deciders(&mut self, block: Block) {
        std::mem::take(&mut self.deciders[block]).into_iter().for_each(|fork| self.mark(self.body.terminator(fork)));
    }
}
