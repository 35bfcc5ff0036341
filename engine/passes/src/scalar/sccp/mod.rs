//! Sparse conditional constant propagation: solves once, then uses each finding in a step of its own.

mod guards;
mod solver;

use backedge_analysis::{branch_weights, reverse_postorder};
use backedge_ir::{Block, Edge, Flags, Inst, InstData, Opcode, Use, Value};
use backedge_rewrite::{Derived, Editor, PassCx, View, reasons};
use backedge_simplify::{Fact, Query, Range};

use self::solver::Solution;
use super::dce;
use crate::{
    Settings,
    cfg::simplify::{duplicate_phis, unreachable},
};

reasons! {
    constant(inst: Inst, value: Value) = "Replace {inst} with {value}", "It has that value on every path that can be taken.";
    guarded(value: Value, user: Inst, known: Value) = "Use {known} for {value} in {user}", "A test or an assumption before it leaves no other value.";
    idle_mask(inst: Inst, value: Value) = "Replace {inst} with {value}", "Its mask keeps every bit that the value can have.";
    never_negative(inst: Inst, opcode: &'static str) = "Make {inst} a {opcode}", "Its operands are never negative, so the sign does not matter.";
    never_wraps(inst: Inst, flags: &'static str) = "Mark {inst} {flags}", "The ranges of its operands leave no room to wrap.";
    one_way(block: Block, target: Block) = "Fold the branch in {block}", "The values that reach it always lead to {target}.";
    no_way(block: Block) = "End {block} in unreachable", "No value that reaches its branch leads anywhere.";
    idle_edges(block: Block) = "Drop impossible cases in {block}", "The value that the switch tests never has them.";
}

pub(crate) fn run(cx: &mut PassCx<'_>, _: &Settings) {
    let (context, body, dominators) = cx.parts();
    let mut blocks = reverse_postorder(body);
    let solution = Solution::new(Query { context, body, dominators }, &blocks);
    blocks.retain(|&block| solution.reached.contains(block));
    let insts: Vec<_> = blocks.iter().flat_map(|&block| cx.body().insts(block)).collect();
    insts.iter().for_each(|&inst| replace_by_constant(cx, &solution, inst));
    // Users first, since an instruction that is made anew has no range.
    for inst in insts.into_iter().rev() {
        if cx.body().has_inst(inst) {
            use_guarded_constants(cx, &solution, inst);
            add_wrap_flags(cx, &solution, inst);
            if !drop_mask(cx, &solution, inst) {
                drop_sign(cx, &solution, inst);
            }
        }
    }
    let is_bereft = |&block: &Block| cx.body().predecessors(block).any(|from| !solution.taken.contains(&(from, block)));
    let bereft: Vec<_> = blocks.iter().copied().filter(is_bereft).collect();
    blocks.into_iter().for_each(|block| prune_edges(cx, &solution, block));
    unreachable::remove_all(cx);
    bereft.into_iter().for_each(|block| duplicate_phis::remove(cx, block));
}

fn replace_by_constant(cx: &mut PassCx<'_>, solution: &Solution, inst: Inst) {
    let InstData { ty, flags, .. } = cx.body()[inst];
    let value = match solution.fact(cx.context(), inst.into()) {
        Fact::Undef => Some(cx.context_mut().undef(ty)),
        fact => fact.constant(cx.context_mut(), ty),
    };
    // A musttail call's own result has to be returned.
    let has_point = !flags.contains(Flags::MUSTTAIL) && (cx.body().is_used(inst) || dce::is_dead(cx, inst));
    if let Some(value) = value.filter(|_| has_point) {
        cx.apply(inst, constant(inst, value.into()), |edit| {
            edit.replace_uses(inst, value);
            if dce::is_dead(edit, inst) {
                edit.erase(inst);
            }
        });
    }
}

fn operand_fact(view: &View<'_>, solution: &Solution, operand: Use) -> Fact {
    solution.fact_at(view.context(), view.body(), view.dominators(), operand)
}

fn operand_range(view: &View<'_>, solution: &Solution, user: Inst, index: usize) -> Option<Range> {
    let width = view.context().int_width(view.type_of(view.body().operand(user, index)))?;
    Some(operand_fact(view, solution, Use { user, index }).range(width))
}

fn use_guarded_constants(cx: &mut PassCx<'_>, solution: &Solution, user: Inst) {
    for index in 0..cx.body().operands(user).len() {
        let (operand, value) = (Use { user, index }, cx.body().operand(user, index));
        // A stack slot may have to be named as such, and a musttail call's own result has to be returned.
        let is_free = match value {
            Value::Inst(inst) => {
                cx.body().opcode(inst) != Opcode::Alloca && !cx.body()[inst].flags.contains(Flags::MUSTTAIL)
            }
            _ => value.as_arg().is_some(),
        };
        if !is_free || !solution.guards.covers(value) {
            continue;
        }
        let ty = cx.type_of(value);
        if let Some(known) = operand_fact(cx, solution, operand).constant(cx.context_mut(), ty) {
            cx.apply(user, guarded(value, user, known.into()), |edit| match edit.body().opcode(user) {
                Opcode::Phi => edit.set_incoming(user, edit.body().block_of_use(operand), known),
                _ => edit.set_operand(operand, known),
            });
        }
    }
}

fn drop_mask(cx: &mut PassCx<'_>, solution: &Solution, inst: Inst) -> bool {
    let (Opcode::And, &[value, Value::Const(mask)]) = (cx.body().opcode(inst), cx.body().operands(inst)) else {
        return false;
    };
    let low_bits = cx.context().as_int(mask).filter(|mask| mask.and(&mask.offset(1)).is_zero());
    let largest = operand_range(cx, solution, inst, 0).map(|range| range.bounds(false).1);
    let is_idle = low_bits.zip(largest).is_some_and(|(mask, largest)| largest.is_subset_of(mask));
    if is_idle {
        cx.apply(inst, idle_mask(inst, value), |edit| edit.replace(inst, value));
    }
    is_idle
}

fn add_wrap_flags(cx: &mut PassCx<'_>, solution: &Solution, inst: Inst) {
    let InstData { opcode, flags, .. } = cx.body()[inst];
    if !matches!(opcode, Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Shl) {
        return;
    }
    let [Some(left), Some(right)] = [0, 1].map(|index| operand_range(cx, solution, inst, index)) else { return };
    let gains = |flag, signed| !flags.contains(flag) && !left.is_full() && left.never_overflows(opcode, &right, signed);
    let (added, words) = match (gains(Flags::NUW, false), gains(Flags::NSW, true)) {
        (true, true) => (Flags::NUW | Flags::NSW, "nuw nsw"),
        (true, false) => (Flags::NUW, "nuw"),
        (false, true) => (Flags::NSW, "nsw"),
        (false, false) => return,
    };
    cx.apply(inst, never_wraps(inst, words), |edit| edit.amend(inst, |data| data.flags |= added));
}

fn drop_sign(cx: &mut PassCx<'_>, solution: &Solution, inst: Inst) {
    let data = cx.body()[inst];
    let (opcode, signed_operands, added) = match data.opcode {
        Opcode::SExt => (Opcode::ZExt, 1, Flags::NNEG),
        Opcode::SiToFp => (Opcode::UiToFp, 1, Flags::NNEG),
        Opcode::AShr => (Opcode::LShr, 1, Flags::empty()),
        Opcode::SDiv => (Opcode::UDiv, 2, Flags::empty()),
        Opcode::SRem => (Opcode::URem, 2, Flags::empty()),
        _ => return,
    };
    if (0..signed_operands)
        .all(|index| operand_range(cx, solution, inst, index).is_some_and(|range| range.sign() == Some(false)))
    {
        cx.apply(inst, never_negative(inst, opcode.name()), |edit| {
            let operands = edit.body().operands(inst).to_vec();
            let unsigned = edit.emit(InstData { opcode, flags: data.flags | added, ..data }, &operands, "", inst);
            edit.supersede(inst, unsigned);
        });
    }
}

fn prune_edges(cx: &mut PassCx<'_>, solution: &Solution, block: Block) {
    let (taken, idle): (Vec<_>, Vec<_>) =
        cx.body().edges_from(block).partition(|&(_, to)| solution.taken.contains(&(block, to)));
    match taken[..] {
        _ if idle.is_empty() => {}
        [] => cx.apply(block, no_way(block), |edit| edit.cut_off(block)),
        [(edge, target), ..] if taken.iter().all(|way| way.1 == target) => {
            cx.apply(block, one_way(block, target), |edit| edit.keep_only_edge(edge))
        }
        _ => cx.apply(block, idle_edges(block), |edit| keep_cases(edit, block, &taken)),
    }
}

fn keep_cases(edit: &mut Editor<'_, '_>, block: Block, taken: &[(Edge, Block)]) {
    let old = edit.body().operands(edit.body().terminator(block)).to_vec();
    let cases = taken.iter().map(|way| way.0.index as usize).filter(|&index| index > 0);
    let has_default = taken[0].0.index == 0;
    let weights: Option<Vec<_>> = branch_weights(edit.context(), edit.body(), block).map(|all| {
        [if has_default { all[0] } else { 0 }]
            .into_iter()
            .chain(cases.clone().map(|index| all[index]))
            .map(u64::from)
            .collect()
    });
    let default = if has_default {
        taken[0].1
    } else {
        edit.add_block(Derived::Plain("default.unreachable"), block, edit.body().next_block(block))
    };
    let operands: Vec<_> = [old[0], default.into()]
        .into_iter()
        .chain(cases.flat_map(|index| [old[2 * index], old[2 * index + 1]]))
        .collect();
    edit.set_terminator(block, Opcode::Switch, &operands, |_, _| unreachable!("no block with phis is a new target"));
    weights.into_iter().for_each(|weights| edit.set_weights(block, &weights));
}
