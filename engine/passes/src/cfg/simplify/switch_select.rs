//! Turns a switch that chooses among two or three constants for one phi into selects.

use backedge_ir::{Block, Const, Inst, Int, IntPredicate, Opcode, Value};
use backedge_rewrite::{Editor, PassCx, View, reasons};

use super::{
    switch_range::distance,
    switch_results::{Fallback, Results},
};

reasons! {
    few_results(block: Block, phi: Inst) = "Turn the switch in {block} into selects", "All it does is choose a constant for {phi}, and one or two tests can tell which.";
}

/// How to tell that the value is among some cases.
enum Test {
    Equals(Const),
    Either(Const, Const),
    /// `(value - start) & mask == 0`
    Masked {
        start: Int,
        mask: Int,
    },
}

pub(super) fn fold(cx: &mut PassCx<'_>, block: Block) -> bool {
    let Some(results) = Results::of(cx, block).filter(|results| results.phis.len() == 1) else { return false };
    let Some((choices, otherwise)) = plan(cx, &results) else { return false };
    cx.apply(block, few_results(block, results.phis[0]), |edit| {
        let switch = edit.body().terminator(block);
        let chosen = choices.iter().rev().fold(otherwise.into(), |rest: Value, (test, result)| {
            let condition = test.emit(edit, switch);
            edit.select([condition.into(), (*result).into(), rest], "switch.select", switch).into()
        });
        results.jump(edit, block, &[chosen]);
    });
    true
}

/// The tests with their results, and the result if none holds.
fn plan(view: &View<'_>, results: &Results) -> Option<(Vec<(Test, Const)>, Const)> {
    let default = match &results.default {
        Fallback::Constants(row) => Some(row[0]),
        Fallback::Impossible => None,
        Fallback::Other => return None,
    };
    let cases: Vec<_> = results.cases.iter().map(|(case, row)| (*case, row[0])).collect();
    match (&cases[..], default) {
        (&[(a, x), (b, y)], Some(default)) if x != y => {
            Some((vec![(Test::Equals(a), x), (Test::Equals(b), y)], default))
        }
        (&[(a, x), (_, y)], None) if x != y => Some((vec![(Test::Equals(a), x)], y)),
        (&[(a, x), (b, _), ..], Some(default)) if cases.iter().all(|case| case.1 == x) => {
            let values: Vec<_> = cases.iter().filter_map(|case| view.context().as_int(case.0)).collect();
            let test = mask_for(&values).or((cases.len() == 2).then_some(Test::Either(a, b)))?;
            Some((vec![(test, x)], default))
        }
        _ => None,
    }
}

/// A test for `values`, if they are a start plus every combination of some bits.
fn mask_for(values: &[&Int]) -> Option<Test> {
    [true, false].into_iter().find_map(|signed| {
        let start = (*values.iter().min_by(|one, other| one.compare(other, signed))?).clone();
        let bits = values.iter().fold(Int::new(start.width(), 0), |bits, value| bits.or(&value.sub(&start)));
        (1usize.checked_shl(bits.count_ones()) == Some(values.len())).then(|| Test::Masked { start, mask: bits.not() })
    })
}

impl Test {
    fn emit(&self, edit: &mut Editor<'_, '_>, switch: Inst) -> Inst {
        let value = edit.body().operand(switch, 0);
        let equals = |edit: &mut Editor<'_, '_>, value, case: Const| {
            edit.compare(IntPredicate::Eq, [value, case.into()], "switch.selectcmp", switch)
        };
        match self {
            &Self::Equals(case) => equals(edit, value, case),
            &Self::Either(one, other) => {
                let sides = [one, other].map(|case| equals(edit, value, case).into());
                edit.binary(Opcode::Or, sides, "switch.selectcmp", switch)
            }
            Self::Masked { start, mask } => {
                let offset = distance(edit, value, start, "", switch);
                let [mask, zero] =
                    [mask.clone(), Int::new(mask.width(), 0)].map(|constant| edit.context_mut().int(constant));
                let rest = edit.binary(Opcode::And, [offset, mask.into()], "switch.and", switch);
                equals(edit, rest.into(), zero)
            }
        }
    }
}
