//! The part of a condition that is the same on every trip.

use backedge_analysis::Loop;
use backedge_ir::{Block, Const, Inst, Opcode, Use, Value};
use backedge_rewrite::{Editor, View};
use backedge_simplify::Query;
use smallvec::SmallVec;

use crate::scalar::freeze::frozen;

/// How many instructions of one condition are looked at.
const LARGEST: usize = 64;

/// Some terms of an `and` or an `or`. The condition is `settles_to` as soon as one of them is.
pub(super) struct Terms {
    pub values: SmallVec<[Value; 2]>,
    pub settles_to: bool,
}

/// What a branch, switch or select tests, behind any `select %c, true, false`.
pub(super) fn condition_of(view: &View<'_>, inst: Inst) -> Value {
    let body = view.body();
    let inner = |&value: &Value| match *body.operands(body.defined_by(value, Opcode::Select)?) {
        [inner, Value::Const(Const::TRUE), Value::Const(Const::FALSE)] => Some(inner),
        _ => None,
    };
    let tested = body.operand(inst, 0);
    std::iter::successors(Some(tested), inner).take(LARGEST).last().unwrap_or(tested)
}

impl Terms {
    /// The invariant terms of `condition`, if it has any.
    pub fn of(view: &mut View<'_>, of: Loop, condition: Value) -> Option<Self> {
        let sides = |view: &mut View<'_>, inst: Inst, is_and: bool| {
            let (context, body, dominators) = view.parts();
            Query { context, body, dominators }.logical(inst, is_and)
        };
        let root = condition.as_inst()?;
        let is_and = [true, false].into_iter().find(|&is_and| sides(view, root, is_and).is_some())?;
        let (mut values, mut seen, mut done) = (SmallVec::new(), vec![root], 0);
        while let Some(&inst) = seen.get(done).filter(|_| done < LARGEST) {
            for side in sides(view, inst, is_and).into_iter().flatten().filter(|side| side.as_const().is_none()) {
                if view.is_in_loop(of, side) {
                    seen.extend(side.as_inst().filter(|inst| !seen.contains(inst)));
                } else if !values.contains(&side) {
                    values.push(side);
                }
            }
            done += 1;
        }
        (!values.is_empty()).then_some(Self { values, settles_to: !is_and })
    }

    /// Their `and` or `or`, at the end of `guard`. The loop may not have branched on a term, so each is frozen.
    pub fn combine(&self, edit: &mut Editor<'_, '_>, guard: Block) -> Value {
        let (end, opcode) = (edit.body().terminator(guard), if self.settles_to { Opcode::Or } else { Opcode::And });
        let terms: Vec<_> = self.values.iter().map(|&value| frozen(edit, value, end)).collect();
        terms[1..].iter().fold(terms[0], |all, &term| edit.binary(opcode, [all, term], "", end).into())
    }
}

/// Makes the blocks that `is_inside` picks use `truth` in place of `value`.
pub(super) fn assume_in(
    edit: &mut Editor<'_, '_>,
    value: Value,
    truth: bool,
    is_inside: impl Fn(&View<'_>, Block) -> bool,
) {
    let inside = |operand: &Use| is_inside(edit, edit.body().block_of(operand.user));
    for operand in edit.body().uses(value).filter(inside).collect::<Vec<_>>() {
        edit.set_operand(operand, if truth { Const::TRUE } else { Const::FALSE });
    }
}
