//! Turns a switch with two targets into a range check, if the cases of one are a run of values.

use backedge_ir::{Block, Const, Inst, Int, IntPredicate, Opcode, Value};
use backedge_rewrite::{Editor, PassCx, View, reasons};
use backedge_simplify::Range;

use super::equality::{Dispatch, is_dead_end};

reasons! {
    one_run(block: Block, target: Block) = "Turn the switch in {block} into a range check", "It has two targets, and the values that lead to {target} come in a row.";
}

pub(super) fn to_compare(cx: &mut PassCx<'_>, block: Block) -> bool {
    let dispatch = Dispatch::of(cx, block);
    let has_default = !is_dead_end(cx, dispatch.default.target);
    let mut targets = dispatch.ways().skip(usize::from(!has_default)).map(|way| way.target);
    let Some(one) = targets.next() else { return false };
    let Some(other) = targets.find(|&target| target != one) else { return false };
    if targets.any(|target| target != one && target != other) {
        return false;
    }
    let mut candidates = [(one, other), (other, one)].into_iter().skip(usize::from(has_default));
    let Some((run, inside, outside)) = candidates.find_map(|(to, rest)| Some((run_to(cx, &dispatch, to)?, to, rest)))
    else {
        return false;
    };
    cx.apply(block, one_run(block, inside), |edit| {
        let test = range_check(edit, dispatch.value, &run, edit.body().terminator(block));
        edit.narrow_terminator(block, Opcode::CondBr, &[test, inside.into(), outside.into()]);
        if dispatch.has_weights {
            let weight = |is_inside| {
                dispatch.ways().filter(|way| (way.target == inside) == is_inside).map(|way| way.weight).sum()
            };
            edit.set_weights(block, &[weight(true), weight(false)]);
        }
    });
    true
}

/// The cases that lead to `target`, if they have no gap. They may wrap round.
fn run_to(view: &View<'_>, dispatch: &Dispatch, target: Block) -> Option<Range> {
    let cases = dispatch.cases.iter().filter(|case| case.1.target == target);
    let mut values: Vec<_> = cases.filter_map(|case| view.context().as_int(case.0)).collect();
    tiny_sort::stable::sort_by(&mut values, |one, other| one.compare(other, false));
    let neighbours = values.iter().zip(values.iter().cycle().skip(1));
    let mut gaps = neighbours.filter(|&(&last, &first)| last.offset(1) != *first);
    let Some((&last, &first)) = gaps.next() else { return Some(Range::full(values.first()?.width())) };
    gaps.next().is_none().then(|| Range::new(first.clone(), last.clone()))
}

/// Whether `value` is in `range`.
pub(super) fn range_check(edit: &mut Editor<'_, '_>, value: Value, range: &Range, place: Inst) -> Value {
    if range.is_full() {
        return Const::TRUE.into();
    }
    let (offset, count) = (distance(edit, value, &range.first, "off", place), range.span().offset(1));
    let count = edit.context_mut().int(count);
    edit.compare(IntPredicate::Ult, [offset, count.into()], "switch", place).into()
}

/// `value - start`
pub(super) fn distance(edit: &mut Editor<'_, '_>, value: Value, start: &Int, name: &str, place: Inst) -> Value {
    if start.is_zero() {
        return value;
    }
    let amount = edit.context_mut().int(start.neg());
    edit.binary(Opcode::Add, [value, amount.into()], name, place).into()
}
