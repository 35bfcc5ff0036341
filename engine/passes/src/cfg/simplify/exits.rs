//! Gives a function one `ret` and one `resume`, so that the branches before them become forks with a join.

use backedge_ir::{Block, Flags, Inst, Intrinsic, Opcode, Type, Value};
use backedge_rewrite::{Derived, Editor, PassCx, View, reasons};
use rustc_hash::FxHashMap;

reasons! {
    many_exits(count: usize, kind: &'static str) = "Join {count} blocks that end in {kind}", "With one way out, the branches before it can become selects.";
}

pub(super) fn unify(cx: &mut PassCx<'_>) {
    for (opcode, name) in [(Opcode::Ret, "common.ret"), (Opcode::Resume, "common.resume")] {
        let body = cx.body();
        let is_exit =
            |&block: &Block| body.opcode(body.terminator(block)) == opcode && is_movable(cx, body.terminator(block));
        let exits: Vec<_> = body.blocks().filter(is_exit).collect();
        if exits.len() > 1 {
            cx.apply(exits[0], many_exits(exits.len(), opcode.name()), |edit| join(edit, &exits, opcode, name));
        }
    }
}

/// A `musttail` call or a deoptimisation has to be followed by its own `ret`.
fn is_movable(view: &View<'_>, exit: Inst) -> bool {
    let (context, body) = (view.context(), view.body());
    let pins_it = |inst: Inst| {
        body[inst].flags.contains(Flags::MUSTTAIL) || body.intrinsic(context, inst) == Some(Intrinsic::Deoptimize)
    };
    !body.insts_before(exit).take(2).any(pins_it)
        && body.operands(exit).iter().all(|&value| view.type_of(value) != Type::TOKEN)
}

fn join(edit: &mut Editor<'_, '_>, exits: &[Block], opcode: Opcode, name: &str) {
    let body = edit.body();
    let values: FxHashMap<_, _> =
        exits.iter().filter_map(|&exit| Some((exit, *body.operands(body.terminator(exit)).first()?))).collect();
    let common = edit.add_block(Derived::Plain(name), exits[0], edit.body().next_block(exits[0]));
    for &exit in exits {
        edit.set_terminator(exit, Opcode::Br, &[common.into()], |_, _| unreachable!("the block has no phi yet"));
    }
    let ty = values.get(&exits[0]).map(|&value| edit.type_of(value));
    let result = ty.map(|ty| Value::from(edit.add_phi(common, ty, Derived::from(common, ".op"), |from| values[&from])));
    edit.set_terminator(common, opcode, result.as_slice(), |_, _| unreachable!("an exit has no successors"));
}
