//! Branches that go the same way on every path.

use backedge_ir::{Block, Const, Edge, Intrinsic, Opcode, Value, all_the_same};
use backedge_rewrite::{Editor, Reason, View, reasons};
use backedge_semantics::fold;
use backedge_simplify::Query;
use smallvec::SmallVec;

use super::{
    Threader,
    known::{comparison_with_constant, truth},
    tidy::fold_trivial_phis,
};
use crate::cfg::simplify::constant_branch::{always_take, edge_for};

reasons! {
    constant(block: Block, value: Value, target: Block) = "Fold the branch in {block}", "What it tests is {value}, so it can always go to {target}.";
    by_range(block: Block, test: Value, value: Value, target: Block) = "Fold the branch in {block}",
        "What is known of {value} here settles {test}, so it always goes to {target}.";
    implied(block: Block, test: Value, earlier: Block, target: Block) = "Fold the branch in {block}",
        "The branch in {earlier} has already settled {test}, so it always goes to {target}.";
}

/// How many branches back a condition that implies another is looked for.
const IMPLICATION_REACH: usize = 3;

/// Where a branch goes for a constant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    Edge(Edge),
    /// Branching on `undef` is undefined behaviour.
    Any,
}

pub(super) fn way_for(view: &View<'_>, block: Block, value: Const) -> Option<Way> {
    if view.context().is_undef_or_poison(value) { Some(Way::Any) } else { edge_for(view, block, value).map(Way::Edge) }
}

impl Way {
    /// Given the choice, the edge to the block with the fewest ways in, which is the likeliest to merge.
    pub fn edge(self, view: &View<'_>, block: Block) -> Edge {
        let Self::Edge(edge) = self else {
            let edges = view.body().edges_from(block);
            return edges.min_by_key(|&(_, to)| view.body().predecessors(to).len()).expect("a branch has an edge").0;
        };
        edge
    }
}

impl Threader<'_, '_> {
    pub(super) fn fold_constant(&mut self, block: Block) -> bool {
        let tested = self.tested_unfrozen(block);
        let (context, body, _) = self.cx.parts();
        let folded = tested.as_const().or_else(|| {
            let inst = tested.as_inst().filter(|&inst| body.opcode(inst) != Opcode::Freeze)?;
            match body.opcode(inst) {
                Opcode::Phi => all_the_same(body.incoming(inst).map(|(input, _)| input))?.as_const(),
                // What `llvm.expect` says of the branch is for a later pass to read.
                _ if body.intrinsic(context, inst) == Some(Intrinsic::Expect) => None,
                _ => fold(context, body, inst, body.operands(inst)),
            }
        });
        let Some((value, way)) = folded.and_then(|value| Some((value, way_for(self.cx, block, value)?))) else {
            return false;
        };
        let edge = way.edge(self.cx, block);
        let reason = constant(block, value.into(), self.cx.body().target(edge));
        self.fold_branch(edge, Some(value).filter(|_| way != Way::Any), reason);
        true
    }

    pub(super) fn fold_by_range(&mut self, block: Block) -> bool {
        let test = self.tested_unfrozen(block);
        let (context, body, dominators) = self.cx.parts();
        let Some((value, predicate, bound)) = comparison_with_constant(body, test) else { return false };
        let fact = self.ranges.before(&mut Query { context, body, dominators }, value, body.terminator(block));
        let Some(outcome) = fact.decides(context, predicate, bound) else { return false };
        self.fold_to(block, outcome, |target| by_range(block, test, value, target))
    }

    pub(super) fn fold_implied(&mut self, block: Block) -> bool {
        let test = self.tested_unfrozen(block);
        let (context, body, dominators) = self.cx.parts();
        let (mut query, branch, mut later) = (Query { context, body, dominators }, body.terminator(block), block);
        if body.opcode(branch) != Opcode::CondBr {
            return false;
        }
        for _ in 0..IMPLICATION_REACH {
            let Some(edge) = body.edges_into(later).next().filter(|_| body.predecessors(later).len() == 1) else {
                break;
            };
            let Some(earlier) = body.defined_by(body.terminator(edge.from).into(), Opcode::CondBr) else { break };
            let known = body.operand(earlier, 0);
            // Two freezes of one value agree, unless it is poison, and then ours is free to agree.
            let is_twin = test != body.operand(branch, 0)
                && body.defined_by(known, Opcode::Freeze).is_some_and(|freeze| body.operand(freeze, 0) == test);
            if let Some(outcome) = query.implies((if is_twin { test } else { known }, edge.index == 0), test, branch) {
                return self.fold_to(block, outcome, |target| implied(block, test, edge.from, target));
            }
            later = edge.from;
        }
        false
    }

    fn fold_to(&mut self, block: Block, outcome: bool, reason: impl FnOnce(Block) -> Reason) -> bool {
        let Some(Way::Edge(edge)) = way_for(self.cx, block, truth(outcome)) else { return false };
        self.fold_branch(edge, Some(truth(outcome)), reason(self.cx.body().target(edge)));
        true
    }

    /// Keeps only `edge`, which is taken because the branch tests `value`.
    pub(super) fn fold_branch(&mut self, edge: Edge, value: Option<Const>, reason: Reason) {
        let (block, tested) = (edge.from, self.tested(edge.from));
        let kept = self.cx.body().target(edge);
        let dropped: SmallVec<[_; 4]> = self.cx.body().successors(block).filter(|&to| to != kept).collect();
        self.cx.apply(block, reason, |edit| {
            if let Some(value) = value {
                replace_where_settled(edit, block, tested, value);
            }
            always_take(edit, edge);
            dropped.iter().for_each(|&to| fold_trivial_phis(edit, to));
        });
        self.profile.branches_anew(self.cx, block, self.profile.of_block(block));
        dropped.into_iter().for_each(|to| self.ranges.forget_from(self.cx.body(), to));
    }
}

/// With the branch goes what it said of `tested`, so the uses that are sure to be near it get the constant now.
fn replace_where_settled(edit: &mut Editor<'_, '_>, block: Block, tested: Value, value: Const) {
    let (context, body) = (edit.context(), edit.body());
    let Some(test) = tested.as_inst().filter(|&test| body.block_of(test) == block) else { return };
    let last_stop = body.insts_after(test).filter(|&inst| body.may_not_return(context, inst)).last();
    let is_settled = |user| {
        // An assumption of the test may be the very reason that it is known.
        body.intrinsic(context, user).is_none()
            && (body.block_of(user) != block || last_stop.is_none_or(|stop| body.comes_before(stop, user)))
    };
    for operand in body.uses(test).filter(|operand| is_settled(operand.user)).collect::<SmallVec<[_; 4]>>() {
        edit.set_operand(operand, value);
    }
}
