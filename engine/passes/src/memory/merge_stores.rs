//! `mldst-motion`: where both arms of a diamond store to one address, one store below them does instead.
//!
//! `{a: store %x, %p | b: store %y, %p} → c` becomes `c: store phi(%x, %y), %p`.

use backedge_ir::{Block, Body, Inst, Opcode, Position, Value};
use backedge_memory::Touch;
use backedge_rewrite::{Derived, Editor, PassCx, Reason, View, reasons};
use smallvec::SmallVec;

use super::may_stop;
use crate::{Parameter, Settings};

reasons! {
    both_arms(pointer: Value, left: Block, right: Block, join: Block) = "Sink the stores to {pointer} into {join}",
        "{left} and {right} both store there, and nothing after that in either touches the same memory.";
    own_footer(left: Block, right: Block, join: Block) = "Join {left} and {right} before {join}",
        "Other blocks lead to {join} too, so a store for these two alone needs a block of its own.";
    shared_footer(pointer: Value, join: Block) = "Keep the stores to {pointer} apart",
        "Other blocks lead to {join} too, and split-footer-bb is not set.";
    barrier(pointer: Value, inst: Inst) = "Keep the stores to {pointer} apart", "One of them would have to pass {inst}, which may touch the same memory or never return.";
}

const SPLIT_FOOTER: Parameter =
    Parameter::flag("split-footer-bb", false, "Add a block for the store if other blocks lead to the join too");

pub(crate) const PARAMETERS: &[Parameter] = &[SPLIT_FOOTER];

/// How many instructions at the end of each arm are searched.
const BUDGET: usize = 64;

pub(crate) fn run(cx: &mut PassCx<'_>, settings: &Settings) {
    for head in cx.body().blocks().collect::<Vec<_>>() {
        let Some((arms @ [left, right], mut join)) =
            diamond(cx.body(), head).filter(|_| cx.dominators().is_reachable(head))
        else {
            continue;
        };
        for store in last_stores(cx.body(), left).collect::<SmallVec<[_; 8]>>() {
            let Some(twin) = last_stores(cx.body(), right).find(|&twin| are_twins(cx, [store, twin])) else { continue };
            let pointer = cx.body().operand(store, 1);
            if let Err(reason) = judge(cx, [store, twin], pointer) {
                cx.decline(store, reason);
                continue;
            }
            if cx.body().predecessors(join).len() > 2 {
                if !settings.flag(&SPLIT_FOOTER) {
                    cx.decline(store, shared_footer(pointer, join));
                    continue;
                }
                let edges = arms.map(|from| backedge_ir::Edge { from, index: 0 });
                let name = Derived::from(join, ".sink.split");
                join = cx
                    .apply(join, own_footer(left, right, join), |edit| edit.interpose(&edges, name, Some(join), ".ph"));
            }
            cx.apply(store, both_arms(pointer, left, right, join), |edit| sink(edit, [store, twin], join));
        }
    }
}

fn diamond(body: &Body, head: Block) -> Option<([Block; 2], Block)> {
    let branch = body.terminator(head);
    let (Opcode::CondBr, &[_, Value::Block(left), Value::Block(right)]) = (body.opcode(branch), body.operands(branch))
    else {
        return None;
    };
    let end = |arm| {
        body.unique_successor(arm)
            .filter(|_| body.predecessors(arm).len() == 1 && body.opcode(body.terminator(arm)) == Opcode::Br)
    };
    Some(([left, right], end(left).filter(|&join| end(right) == Some(join))?))
}

fn last_stores(body: &Body, arm: Block) -> impl Iterator<Item = Inst> {
    body.insts_before(body.terminator(arm)).take(BUDGET).filter(|&inst| body.opcode(inst) == Opcode::Store)
}

/// Whether two stores write alike through one pointer, or through two that are computed alike for them alone.
fn are_twins(view: &View<'_>, stores @ [one, other]: [Inst; 2]) -> bool {
    let (body, memory) = (view.body(), view.memory());
    let own_address = |store: Inst| {
        let address = body.defined_by(body.operand(store, 1), Opcode::GetElementPtr)?;
        (body.uses(address).len() == 1 && body.block_of(address) == body.block_of(store))
            .then(|| (body[address].detail, body.operands(address)))
    };
    stores.iter().all(|&store| memory.is_plain(store))
        && view.type_of(body.operand(one, 0)) == view.type_of(body.operand(other, 0))
        && (body.operand(one, 1) == body.operand(other, 1)
            || own_address(one).is_some_and(|own| Some(own) == own_address(other)))
}

fn judge(view: &View<'_>, stores: [Inst; 2], pointer: Value) -> Result<(), Reason> {
    let memory = view.memory();
    let obstacle = stores.into_iter().find_map(|store| {
        let location = memory.accessed(store)?;
        view.body()
            .insts_after(store)
            .find(|&inst| may_stop(view, inst) || memory.touch(inst, &location) != Touch::NONE)
    });
    obstacle.map_or(Ok(()), |inst| Err(barrier(pointer, inst)))
}

fn sink(edit: &mut Editor<'_, '_>, [store, twin]: [Inst; 2], join: Block) {
    let body = edit.body();
    let (left, start) = (body.block_of(store), Position::Before(body.first_non_phi(join)));
    let [values, pointers] = [0, 1].map(|index| [store, twin].map(|inst| body.operand(inst, index)));
    if values[0] != values[1] {
        let ty = edit.type_of(values[0]);
        let phi = edit.add_phi(join, ty, Derived::from(values[1], ".sink"), |from| values[usize::from(from != left)]);
        edit.set_operand(backedge_ir::Use { user: store, index: 0 }, phi);
    }
    edit.move_inst(store, start);
    edit.merge_moved_promises(store, twin);
    edit.erase(twin);
    if let [Value::Inst(address), Value::Inst(other)] = pointers
        && address != other
    {
        edit.move_inst(address, Position::Before(store));
        edit.merge_moved_promises(address, other);
        edit.erase(other);
    }
}
