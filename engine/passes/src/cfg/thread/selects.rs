//! Turning a select back into a branch, when one of its arms is a path that can be threaded.

use backedge_ir::{Block, Edge, Inst, Opcode, Type, Use, Value, sym};
use backedge_rewrite::{Editor, View, reasons};
use backedge_simplify::Query;
use smallvec::SmallVec;

use super::{Threader, known::comparison_with_constant};
use crate::{
    cfg::unfold::{branch_like, select_to_branch},
    scalar::dce::erase_if_dead,
};

reasons! {
    feeds_test(select: Inst, block: Block) = "Turn {select} into a branch",
        "It feeds the test in {block}, which may be known for one of its arms, and only an edge can be threaded.";
    follows_phi(select: Inst, phi: Inst) = "Turn {select} into a branch",
        "Its condition is known on the paths that bring {phi} a constant, and only a branch can be threaded.";
    feeds_header(select: Inst, header: Block) = "Keep the select {select}",
        "It feeds the test in {header}, but as a branch it would add an edge to that loop header, which is not threaded across.";
}

impl Threader<'_, '_> {
    /// A select in a predecessor, whose result a phi brings to the test.
    pub(super) fn unfold_incoming_select(&mut self, block: Block) -> bool {
        let (body, tested) = (self.cx.body(), self.tested_unfrozen(block));
        let comparison = comparison_with_constant(body, tested);
        let is_switch = body.opcode(body.terminator(block)) == Opcode::Switch;
        let phi = if is_switch { Some(tested) } else { comparison.map(|(value, ..)| value) };
        let Some(phi) =
            phi.and_then(|phi| body.defined_by(phi, Opcode::Phi)).filter(|&phi| body.block_of(phi) == block)
        else {
            return false;
        };
        let candidates = body.incoming(phi).filter_map(|(input, from)| {
            let select = body.defined_by(input, Opcode::Select)?;
            let is_last_word = body.block_of(select) == from && body.uses(select).len() == 1;
            (is_last_word
                && body.opcode(body.terminator(from)) == Opcode::Br
                && self.cx.dominators().is_reachable(from))
            .then(|| (select, from, [1, 2].map(|index| body.operand(select, index))))
        });
        for (select, from, arms) in candidates.collect::<SmallVec<[_; 2]>>() {
            if let Some((_, predicate, bound)) = comparison.filter(|_| !is_switch) {
                let [yes, no] = arms.map(|arm| self.decide_on_edge((arm, predicate, bound), from, block));
                if yes == no {
                    continue;
                }
            }
            if self.headers.protects(block) {
                self.cx.decline(select, feeds_header(select, block));
                continue;
            }
            let through = self.cx.apply(select, feeds_test(select, block), |edit| {
                let through = branch_like(edit, select, from);
                let arm_for =
                    |edit: &Editor<'_, '_>, operand: Use| arms[usize::from(edit.body().block_of_use(operand) == from)];
                for operand in edit.body().uses(select).collect::<SmallVec<[_; 2]>>() {
                    edit.set_operand(operand, arm_for(edit, operand));
                }
                erase_if_dead(edit, select.into());
                through
            });
            return self.unfolded(from, through);
        }
        false
    }

    /// A select of `block` whose condition is one of its phis, or compares one with a constant.
    pub(super) fn unfold_select_on_phi(&mut self, block: Block) -> bool {
        let found = if self.headers.protects(block) { None } else { select_on_phi(self.cx, block) };
        // The sanitizer would report a branch on what a select may pass over.
        let Some((phi, select)) = found.filter(|_| !self.cx.function_has(sym::SANITIZE_MEMORY)) else { return false };
        let frequency = self.profile.of_block(block);
        let (through, tail) = self.cx.apply(select, follows_phi(select, phi), |edit| select_to_branch(edit, select));
        self.profile.branches_anew(self.cx, tail, frequency);
        self.unfolded(block, through)
    }

    fn unfolded(&mut self, from: Block, through: Block) -> bool {
        self.profile.branches_anew(self.cx, from, self.profile.of_block(from));
        self.profile.branches_anew(self.cx, through, self.profile.of_edges(&[Edge { from, index: 0 }]));
        self.ranges.forget_block(from);
        self.copies += 1;
        true
    }
}

/// The phi and the select. One that spells `and` or `or` is threaded as it is.
fn select_on_phi(view: &mut View<'_>, block: Block) -> Option<(Inst, Inst)> {
    let (context, body, dominators) = view.parts();
    let is_number = |value: Value| value.as_const().is_some_and(|constant| context.as_int(constant).is_some());
    let chooser = |Use { user, index }: Use| {
        (body.opcode(user) == Opcode::Select && index == 0 && body.block_of(user) == block).then_some(user)
    };
    let through_test = |Use { user, index }: Use| {
        let is_test = body.opcode(user) == Opcode::ICmp && body.block_of(user) == block && body.uses(user).len() == 1;
        chooser(body.uses(user).next().filter(|_| is_test && is_number(body.operand(user, 1 - index)))?)
    };
    let phis = body.phis(block).filter(|&phi| body.incoming(phi).any(|(input, _)| is_number(input)));
    let pairs = phis.flat_map(|phi| {
        body.uses(phi).filter_map(|it| chooser(it).or_else(|| through_test(it))).map(move |select| (phi, select))
    });
    let pairs: SmallVec<[_; 2]> = pairs.collect();
    let mut query = Query { context, body, dominators };
    let mut is_logical = |select: Inst| {
        body[select].ty == Type::I1 && [true, false].iter().any(|&is_and| query.logical(select, is_and).is_some())
    };
    pairs.into_iter().find(|&(_, select)| !is_logical(select))
}
