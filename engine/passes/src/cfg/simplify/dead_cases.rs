//! Removes the cases of a switch that the known bits of its value rule out, and a default that no value is left for.

use backedge_ir::{Block, Int, Value};
use backedge_rewrite::{Derived, Editor, PassCx, reasons};
use backedge_simplify::Query;

use super::equality::{Dispatch, Way, is_dead_end};

reasons! {
    impossible_cases(block: Block, value: Value) = "Drop impossible cases in {block}", "What is known of the bits of {value} rules them out.";
    covered(block: Block, value: Value) = "Make the default in {block} unreachable", "The cases cover all that {value} can be.";
    one_left(block: Block, value: Value, last: Value) = "Make the default in {block} a case", "Of all that {value} can be, only {last} has no case.";
}

pub(super) fn remove(cx: &mut PassCx<'_>, block: Block) -> bool {
    let (context, body, dominators) = cx.parts();
    let (switch, mut query) = (body.terminator(block), Query { context, body, dominators });
    let value = body.operand(switch, 0);
    let ([zeros, ones], sign_bits) = (query.known_bits(value, switch), query.sign_bits(value, switch));
    let mut dispatch = Dispatch::of(cx, block);
    let count = dispatch.cases.len();
    let is_possible = |case: &Int| {
        let same_at_top = if case.is_negative() { case.not() } else { case.clone() }.leading_zeros();
        case.and(&zeros).is_zero() && ones.is_subset_of(case) && same_at_top >= sign_bits
    };
    dispatch.cases.retain(|case| cx.context().as_int(case.0).is_some_and(is_possible));
    if dispatch.cases.len() < count {
        cx.apply(block, impossible_cases(block, value), |edit| dispatch.rewrite(edit, block));
        return true;
    }
    let free_bits = zeros.or(&ones).not().count_ones();
    if free_bits >= 32 || is_dead_end(cx, dispatch.default.target) {
        return false;
    }
    let reason = match (1u64 << free_bits).checked_sub(count as u64) {
        Some(0) => covered(block, value),
        Some(1) if free_bits > 1 => {
            // Over all the possible values, each bit is set an even number of times.
            let cases = dispatch.cases.iter().filter_map(|case| cx.context().as_int(case.0));
            let last = cases.fold(Int::new(ones.width(), 0), |sum, case| sum.xor(case));
            let last = cx.context_mut().int(last);
            dispatch.cases.push((last, dispatch.default));
            one_left(block, value, last.into())
        }
        _ => return false,
    };
    cx.apply(block, reason, |edit| {
        dispatch.default = Way { target: new_dead_end(edit, block), weight: 0 };
        dispatch.rewrite(edit, block);
    });
    true
}

/// A block that holds only `unreachable`, for the switch in `block` to go to.
pub(super) fn new_dead_end(edit: &mut Editor<'_, '_>, block: Block) -> Block {
    edit.add_block(Derived::from(block, ".unreachabledefault"), block, edit.body().next_block(block))
}
