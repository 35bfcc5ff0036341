//! Folds a block that only compares the value of the switch before it with one more constant.
//!
//! This is what is left of `x == 1 || x == 2 || x == 3` when its last term feeds a phi.

use backedge_ir::{Block, Const, Inst, Opcode, Value};
use backedge_rewrite::{Derived, PassCx, reasons};

use super::{
    equality::{Dispatch, Way, as_equality},
    shortcut::input_from,
};

reasons! {
    settled_by_switch(test: Inst, outcome: Value, before: Block) = "Replace {test} with {outcome}", "The switch in {before} has already compared the two.";
    one_more_case(test: Inst, before: Block, constant: Value) = "Add a case for {constant} in {before}", "The default only computes {test}, which is then known on both edges.";
}

pub(super) fn fold(cx: &mut PassCx<'_>, block: Block) -> bool {
    let body = cx.body();
    let Some(entry) = body.edges_into(block).next().filter(|_| body.predecessors(block).len() == 1) else {
        return false;
    };
    let (switch, before) = (body.terminator(entry.from), entry.from);
    let work = || body.insts_before(body.terminator(block));
    let Some(test) = work().next().filter(|_| body.opcode(switch) == Opcode::Switch && work().nth(1).is_none()) else {
        return false;
    };
    let Some((_, constant, is_equal)) = as_equality(cx, test).filter(|&(value, ..)| value == body.operand(switch, 0))
    else {
        return false;
    };
    let outcome = |are_equal: bool| Value::from(if are_equal == is_equal { Const::TRUE } else { Const::FALSE });
    let case = body.cases(switch).position(|(case, _)| case == constant);
    if entry.index > 0 || case.is_some() {
        let known = outcome(case.map(|case| case as u32 + 1) == Some(entry.index));
        cx.apply(block, settled_by_switch(test, known, before), |edit| edit.replace(test, known));
        return true;
    }
    let next = body.unique_successor(block).expect("the block ends in a jump");
    let is_only_phi = |phi: Inst| {
        body.phis(next).eq([phi]) && body.uses(test).len() == 1 && input_from(body, phi, block) == test.into()
    };
    if !body.uses(test).next().is_some_and(|operand| is_only_phi(operand.user))
        || cx.hint_clash_on_bypass(block, next).is_some()
    {
        return false;
    }
    cx.apply(block, one_more_case(test, before, constant.into()), |edit| {
        edit.replace(test, outcome(false));
        let mut dispatch = Dispatch::of(edit, before);
        dispatch.default.weight = dispatch.default.weight.div_ceil(2);
        dispatch.cases.push((constant, Way { target: block, ..dispatch.default }));
        dispatch.rewrite(edit, before);
        let index = if dispatch.cases.len() == 1 { 0 } else { dispatch.cases.len() as u32 };
        let edge = edit.split_edge(backedge_ir::Edge { from: before, index }, Derived::Plain("switch.edge"));
        edit.redirect(backedge_ir::Edge { from: edge, index: 0 }, next, |_, _| outcome(true));
    });
    true
}
