//! Joins two tests that share a destination into one branch.
//!
//! `first → {shared, second}, second → {shared, other}` becomes `first → {shared, other}`.

use backedge_analysis::branch_weights;
use backedge_ir::{Block, Const, Detail, Edge, Inst, InstData, Opcode, Position, Type, Use, Value};
use backedge_rewrite::{Derived, Editor, View};

/// Two conditional branches, the second reached only from the first.
#[derive(Clone, Copy)]
pub(crate) struct TwoTests {
    /// From the first test to the second.
    pub onward: Edge,
    /// From the second test to the destination that is not shared.
    pub apart: Edge,
    /// The second test's compare, which only its branch uses.
    pub compare: Inst,
}

impl TwoTests {
    /// The shape in which `second` is the second test, if the shared block's phis cannot tell the two apart.
    pub fn ending_in(view: &View<'_>, second: Block) -> Option<Self> {
        let body = view.body();
        let onward = body.edges_into(second).next().filter(|_| body.predecessors(second).len() == 1)?;
        let is_test = |block: Block| body.opcode(body.terminator(block)) == Opcode::CondBr;
        if !is_test(onward.from) || !is_test(second) || onward.from == second {
            return None;
        }
        let shared = body.target(other_edge(onward));
        let apart = other_edge(body.edges_from(second).find(|&(_, to)| to == shared)?.0);
        let compare = body.operand(body.terminator(second), 0).as_inst()?;
        let is_own_compare = matches!(body.opcode(compare), Opcode::ICmp | Opcode::FCmp)
            && body.block_of(compare) == second
            && body.uses(compare).len() == 1;
        let agrees = |phi: Inst| body.incoming_from(phi, onward.from) == body.incoming_from(phi, second);
        (is_own_compare && body.target(apart) != shared && body.phis(shared).all(agrees)).then_some(Self {
            onward,
            apart,
            compare,
        })
    }

    /// The second block must hold only its compare and its branch.
    pub fn join(self, edit: &mut Editor<'_, '_>) {
        let Self { onward, apart, compare } = self;
        let branch = edit.body().terminator(onward.from);
        edit.move_inst(compare, Position::Before(branch));
        if onward.index != apart.index {
            edit.amend(compare, invert);
        }
        // A select, unlike `and` or `or`, hides the poison of a test that was not reached before.
        let first = edit.body().operand(branch, 0);
        let operands: [Value; 3] = if onward.index == 0 {
            [first, compare.into(), Const::FALSE.into()]
        } else {
            [first, Const::TRUE.into(), compare.into()]
        };
        let data = InstData { location: edit.body()[branch].location, ..InstData::new(Opcode::Select, Type::I1) };
        let both = edit.insert(data, Derived::Plain("or.cond"), &operands, Position::Before(branch));
        edit.set_operand(Use { user: branch, index: 0 }, both);
        self.join_weights(edit);
        edit.keep_only_edge(apart);
        edit.bypass(apart.from);
    }

    fn join_weights(self, edit: &mut Editor<'_, '_>) {
        let odds = |edge: Edge| {
            let weights = branch_weights(edit.context(), edit.body(), edge.from)?;
            Some([edge, other_edge(edge)].map(|edge| u128::from(weights[edge.index as usize])))
        };
        let (first, second) = (odds(self.onward), odds(self.apart));
        if first.is_none() && second.is_none() {
            return;
        }
        let ([goes_on, leaves], [parts, rejoins]) = (first.unwrap_or([1, 1]), second.unwrap_or([1, 1]));
        let joined = [goes_on * parts, leaves * (parts + rejoins) + goes_on * rejoins];
        let excess = if joined[1] > u128::from(u64::MAX) { 2 } else { 0 };
        let mut weights = joined.map(|weight| (weight >> excess) as u64);
        weights.swap(0, self.onward.index as usize);
        edit.set_weights(self.onward.from, &weights);
    }
}

fn other_edge(edge: Edge) -> Edge {
    Edge { index: 1 - edge.index, ..edge }
}

fn invert(compare: &mut InstData) {
    compare.detail = match compare.detail {
        Detail::ICmp(predicate) => Detail::ICmp(predicate.inverse()),
        Detail::FCmp(predicate) => Detail::FCmp(predicate.inverse()),
        _ => unreachable!("the instruction is a compare"),
    };
}
