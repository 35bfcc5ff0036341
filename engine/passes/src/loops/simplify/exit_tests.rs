//! Leaves a loop with fewer and plainer exit tests, which makes its trips easier to count.

use backedge_analysis::{Loop, is_speculatable};
use backedge_ir::{Attachments, Block, Const, Edge, Inst, Opcode, Position, Use};
use backedge_rewrite::{PassCx, View, reasons};
use rustc_hash::FxHashSet;

use crate::cfg::common_destination::TwoTests;

reasons! {
    undefined_test(block: Block, of: Loop) = "Let the undefined test in {block} exit", "A branch on undef may go either way, and leaving the loop at {of} is the simpler one.";
    same_exit(first: Block, second: Block, exit: Block) = "Join the exit tests of {first} and {second}",
        "The loop has only the exit {exit}, and all that {second} needs for its test can be computed before the loop.";
}

pub(super) fn resolve_undefined(cx: &mut PassCx<'_>, of: Loop) {
    let (body, loops) = (cx.body(), cx.loops());
    let is_undefined = |&block: &Block| {
        let branch = body.terminator(block);
        body.opcode(branch) == Opcode::CondBr
            && body.operand(branch, 0).as_const().is_some_and(|test| cx.context().is_undef_or_poison(test))
    };
    for block in
        loops.own_blocks(of).filter(is_undefined).filter(|&block| loops.is_exiting(body, of, block)).collect::<Vec<_>>()
    {
        let stays_if_true = cx.loops().contains(of, cx.body().target(Edge { from: block, index: 0 }));
        let test = Use { user: cx.body().terminator(block), index: 0 };
        cx.apply(block, undefined_test(block, of), |edit| {
            edit.set_operand(test, if stays_if_true { Const::FALSE } else { Const::TRUE })
        });
    }
}

/// Folds each exiting block that holds little but its test into the test before it.
pub(super) fn join(cx: &mut PassCx<'_>, of: Loop, exit: Block) {
    let exiting: Vec<_> = cx.body().predecessors(exit).filter(|&from| cx.loops().contains(of, from)).collect();
    for second in exiting {
        let Some((tests, compare)) = cx.body().has_block(second).then(|| TwoTests::ending_in(cx, second)).flatten()
        else {
            continue;
        };
        let Some(hoisted) = invariant_work(cx, of, second, compare) else { continue };
        let preheader = cx.loops().preheader(cx.body(), of);
        let mixes_hints = cx.hint_clash_on_bypass(second, cx.body().target(tests.apart)).is_some();
        if mixes_hints || preheader.is_none() && !hoisted.is_empty() {
            continue;
        }
        cx.apply(second, same_exit(tests.onward.from, second, exit), |edit| {
            for (inst, preheader) in hoisted.into_iter().zip(preheader.into_iter().cycle()) {
                let end = Position::Before(edit.body().terminator(preheader));
                edit.move_inst(inst, end);
                edit.drop_guarded_promises(inst);
                edit.amend(inst, |data| data.attachments = Attachments::NONE);
            }
            tests.join(edit);
        });
    }
}

/// All of `block` but its test, with what that needs from the loop, operands first; if it can all be hoisted.
fn invariant_work(view: &View<'_>, of: Loop, block: Block, compare: Inst) -> Option<Vec<Inst>> {
    let (context, body) = (view.context(), view.body());
    let work = body.insts_before(body.terminator(block)).filter(|&inst| inst != compare);
    let mut stack: Vec<_> = work.map(|inst| (inst, false)).collect();
    let (mut seen, mut order) = (FxHashSet::default(), Vec::new());
    while let Some((inst, has_operands)) = stack.pop() {
        if has_operands {
            order.push(inst);
        } else if view.is_in_loop(of, inst) && seen.insert(inst) {
            if !is_speculatable(context, body, inst) || body.may_read(context, inst) {
                return None;
            }
            stack.push((inst, true));
            stack.extend(body.operands(inst).iter().filter_map(|operand| Some((operand.as_inst()?, false))));
        }
    }
    Some(order)
}
