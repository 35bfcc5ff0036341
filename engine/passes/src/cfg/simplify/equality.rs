//! A switch, or a branch on `value == constant`, seen as a table from constants to blocks.

use backedge_analysis::branch_weights;
use backedge_ir::{Block, Const, ConstKind, Detail, Inst, IntPredicate, Opcode, Value};
use backedge_rewrite::{Editor, View};

use crate::scalar::dce::erase_if_dead;

/// Where control goes, and how often.
#[derive(Clone, Copy)]
pub(super) struct Way {
    pub target: Block,
    pub weight: u64,
}

#[derive(Clone)]
pub(super) struct Dispatch {
    pub value: Value,
    pub default: Way,
    pub cases: Vec<(Const, Way)>,
    /// If not, every weight is 1.
    pub has_weights: bool,
}

/// The value that `block` dispatches on.
pub(super) fn tested_value(view: &View<'_>, block: Block) -> Option<Value> {
    let (body, branch) = (view.body(), view.body().terminator(block));
    match body.opcode(branch) {
        Opcode::Switch => Some(body.operand(branch, 0)),
        Opcode::CondBr => {
            let test = body.operand(branch, 0).as_inst().filter(|&test| body.uses(test).len() == 1)?;
            as_equality(view, test).map(|(value, ..)| value)
        }
        _ => None,
    }
}

/// For `value == constant` or its opposite: those two, and whether it is true when they are equal.
pub(super) fn as_equality(view: &View<'_>, test: Inst) -> Option<(Value, Const, bool)> {
    let (context, body) = (view.context(), view.body());
    let (Detail::ICmp(predicate), &[value, Value::Const(constant)]) = (body[test].detail, body.operands(test)) else {
        return None;
    };
    let is_null = context[constant].kind == ConstKind::Zero && context.address_space(context[constant].ty).is_some();
    (predicate.is_equality() && (is_null || context.as_int(constant).is_some())).then_some((
        value,
        constant,
        predicate == IntPredicate::Eq,
    ))
}

impl Dispatch {
    /// `block` must have a [`tested_value`].
    pub fn of(view: &View<'_>, block: Block) -> Self {
        let (body, branch) = (view.body(), view.body().terminator(block));
        let weights = branch_weights(view.context(), body, block);
        let weight = |index: usize| weights.as_ref().map_or(1, |weights| weights[index].into());
        let ways: Vec<_> =
            body.successors(block).enumerate().map(|(index, target)| Way { target, weight: weight(index) }).collect();
        let (tested, has_weights) = (body.operand(branch, 0), weights.is_some());
        if body.opcode(branch) == Opcode::Switch {
            let cases = body.cases(branch).map(|(case, _)| case).zip(ways[1..].iter().copied()).collect();
            return Self { value: tested, default: ways[0], cases, has_weights };
        }
        let equality = tested.as_inst().and_then(|test| as_equality(view, test));
        let (value, constant, is_equal) = equality.expect("the branch tests for a constant");
        Self {
            value,
            default: ways[usize::from(is_equal)],
            cases: vec![(constant, ways[usize::from(!is_equal)])],
            has_weights,
        }
    }

    pub fn ways(&self) -> impl Iterator<Item = Way> + Clone {
        [self.default].into_iter().chain(self.cases.iter().map(|case| case.1))
    }

    /// Ends `block` in this dispatch: a jump, a conditional branch or a switch. `input` is for the phis of new targets.
    pub fn write(&self, edit: &mut Editor<'_, '_>, block: Block, input: impl FnMut(&View<'_>, Inst) -> Value) {
        let branch = edit.body().terminator(block);
        let tested = edit.body().operand(branch, 0);
        let mut weights: Vec<_> = self.ways().map(|way| way.weight).collect();
        match self.cases[..] {
            [] => edit.set_terminator(block, Opcode::Br, &[self.default.target.into()], input),
            [(case, way)] => {
                let test = edit.compare(IntPredicate::Eq, [self.value, case.into()], "cond", branch);
                edit.set_terminator(
                    block,
                    Opcode::CondBr,
                    &[test.into(), way.target.into(), self.default.target.into()],
                    input,
                );
                weights.reverse();
            }
            _ => {
                let cases = self.cases.iter().flat_map(|&(case, way)| [case.into(), way.target.into()]);
                let operands: Vec<_> = [self.value, self.default.target.into()].into_iter().chain(cases).collect();
                edit.set_terminator(block, Opcode::Switch, &operands, input);
            }
        }
        if self.has_weights && weights.len() > 1 {
            edit.set_weights(block, &weights);
        }
        erase_if_dead(edit, tested);
    }

    /// As [`write`](Self::write), when each target is already a successor or has no phis.
    pub fn rewrite(&self, edit: &mut Editor<'_, '_>, block: Block) {
        self.write(edit, block, |_, _| unreachable!("no target with phis is new"));
    }
}

/// Whether `block` holds nothing but `unreachable`.
pub(super) fn is_dead_end(view: &View<'_>, block: Block) -> bool {
    view.body().opcode(view.body().first_non_phi(block)) == Opcode::Unreachable
}
