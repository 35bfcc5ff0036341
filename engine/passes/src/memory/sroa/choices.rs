//! Turns a load through a `select` or phi of addresses into a choice between loads, as `std::max` needs.

use backedge_ir::{Block, Detail, Inst, InstData, Opcode, Value};
use backedge_rewrite::{Derived, Editor, PassCx, View, reasons};
use rustc_hash::FxHashMap;

reasons! {
    load_each(load: Inst, choice: Inst, slot: Inst) = "Load each candidate of {load}",
        "{choice} may pick an address in {slot}. Every candidate is safe to read, so it can pick between the values instead.";
}

/// How far below a phi its load may stand.
const REACH: usize = 32;

/// Does so for each choice that `slot` takes part in, if nothing but loads needs that choice.
pub(super) fn load_candidates(cx: &mut PassCx<'_>, slot: Inst) {
    for choice in choices(cx, slot) {
        let body = cx.body();
        let loads: Vec<_> = body.uses(choice).map(|operand| operand.user).collect();
        if !body.has_inst(choice) || !loads.iter().all(|&load| can_load_each(cx, choice, load)) {
            continue;
        }
        for load in loads {
            cx.apply(load, load_each(load, choice, slot), |edit| {
                let value = if edit.body().opcode(choice) == Opcode::Phi { phi } else { select }(edit, choice, load);
                edit.supersede(load, value);
                if !edit.body().is_used(choice) {
                    edit.erase(choice);
                }
            });
        }
    }
}

fn choices(view: &View<'_>, slot: Inst) -> Vec<Inst> {
    let (body, mut pointers, mut found) = (view.body(), vec![slot], Vec::new());
    while let Some(pointer) = pointers.pop() {
        for user in body.uses(pointer).map(|operand| operand.user) {
            match body.opcode(user) {
                Opcode::GetElementPtr => pointers.push(user),
                Opcode::Select | Opcode::Phi if view.dominators().is_reachable(body.block_of(user)) => found.push(user),
                _ => {}
            }
        }
    }
    tiny_sort::unstable::sort(&mut found);
    found.dedup();
    found
}

fn can_load_each(view: &View<'_>, choice: Inst, load: Inst) -> bool {
    let (context, body, memory) = (view.context(), view.body(), view.memory());
    let (Opcode::Load, Detail::Access(access)) = (body.opcode(load), body[load].detail) else { return false };
    let is_safe = |pointer, place| crate::memory::is_safe_to_load(&memory, pointer, body[load].ty, access.align, place);
    if !memory.is_plain(load) {
        return false;
    }
    if body.opcode(choice) == Opcode::Select {
        return body.operands(choice)[1..].iter().all(|&pointer| is_safe(pointer, load));
    }
    let is_quiet =
        |(count, inst)| count < REACH && !body.may_write(context, inst) && !body.may_not_return(context, inst);
    let mut before = body.insts_before(load).take_while(|&inst| body.opcode(inst) != Opcode::Phi).enumerate();
    body.block_of(load) == body.block_of(choice)
        && before.all(is_quiet)
        && body.incoming(choice).all(|(pointer, from)| match body.opcode(body.terminator(from)) {
            _ if pointer == choice.into() => false,
            Opcode::Br => true,
            Opcode::CondBr | Opcode::Switch => is_safe(pointer, body.terminator(from)),
            _ => false,
        })
}

fn load_from(edit: &mut Editor<'_, '_>, load: Inst, pointer: Value, place: Inst) -> Value {
    let InstData { ty, detail, .. } = edit.body()[load];
    edit.emit(InstData { detail, ..InstData::new(Opcode::Load, ty) }, &[pointer], "", place).into()
}

fn select(edit: &mut Editor<'_, '_>, choice: Inst, load: Inst) -> Inst {
    let [condition, yes, no] = [0, 1, 2].map(|index| edit.body().operand(choice, index));
    let [yes, no] = [yes, no].map(|pointer| load_from(edit, load, pointer, load));
    edit.emit(InstData { ty: edit.body()[load].ty, ..edit.body()[choice] }, &[condition, yes, no], "", load)
}

fn phi(edit: &mut Editor<'_, '_>, choice: Inst, load: Inst) -> Inst {
    let mut values = FxHashMap::<Block, Value>::default();
    for (pointer, from) in edit.body().incoming(choice).collect::<Vec<_>>() {
        let end = edit.body().terminator(from);
        values.entry(from).or_insert_with(|| load_from(edit, load, pointer, end));
    }
    edit.add_phi(edit.body().block_of(choice), edit.body()[load].ty, Derived::Plain(""), |from| values[&from])
}
