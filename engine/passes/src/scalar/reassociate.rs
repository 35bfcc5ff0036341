//! Reorders a tree of one associative operation so that the operands which are known earliest are combined first.
//!
//! `(i + a) + b` becomes `(a + b) + i`, and `a + b` can then leave the loop that `i` counts. On the way, constants are
//! gathered and operands that cancel are dropped.

use backedge_analysis::{is_speculatable, reverse_postorder};
use backedge_ir::{Body, Inst, InstData, Int, Opcode, Value};
use backedge_rewrite::{Editor, PassCx, View, reasons};
use backedge_semantics::fold_operation;
use cranelift_entity::{EntityRef, SecondaryMap};

use super::dce::erase_if_dead;
use crate::Settings;

reasons! {
    regrouped(root: Inst, count: usize) = "Regroup the operands of {root}", "Of its {count} operands, those that are known earliest are now combined first.";
    shortened(root: Inst, before: usize, after: usize) = "Shorten {root}", "Once constants are gathered and repeats cancel, its {before} operands come down to {after}.";
}

/// An operand of the whole tree. Only a sum subtracts.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Term {
    value: Value,
    is_subtracted: bool,
}

/// When each instruction's value is known: later blocks rank higher, and an operation just above its operands.
struct Ranks(SecondaryMap<Inst, u64>);

pub(crate) fn run(cx: &mut PassCx<'_>, _: &Settings) {
    let (context, body) = (cx.context(), cx.body());
    let (mut ranks, mut roots) = (Ranks(SecondaryMap::new()), Vec::new());
    for (block, number) in reverse_postorder(body).into_iter().zip(1u64..) {
        for (inst, position) in body.insts(block).zip(0..) {
            let movable = is_speculatable(context, body, inst)
                .then(|| body.operands(inst).iter().map(|&operand| ranks.of(operand)).max());
            ranks.0[inst] = movable.flatten().map_or((number << 32) + position, |latest| latest + 1);
            roots.extend(
                (family(body, inst).is_some() && context.int_width(body[inst].ty).is_some() && !is_inner(body, inst))
                    .then_some(inst),
            );
        }
    }
    for root in roots {
        if cx.body().has_inst(root) && cx.body().is_used(root) && !is_inner(cx.body(), root) {
            regroup(cx, &mut ranks, root);
        }
    }
}

impl Ranks {
    fn of(&self, value: Value) -> u64 {
        match value {
            Value::Inst(inst) => self.0[inst],
            Value::Arg(arg) => 1 + arg.index() as u64,
            _ => 0,
        }
    }
}

/// The associative operation that `inst` is part of.
fn family(body: &Body, inst: Inst) -> Option<Opcode> {
    match body.opcode(inst) {
        Opcode::Sub => Some(Opcode::Add),
        opcode => {
            matches!(opcode, Opcode::Add | Opcode::Mul | Opcode::And | Opcode::Or | Opcode::Xor).then_some(opcode)
        }
    }
}

/// Whether `inst` only feeds a larger tree. One from another block stays where it is, which may be outside a loop.
fn is_inner(body: &Body, inst: Inst) -> bool {
    let feeds_its_like =
        |user: Inst| family(body, user) == family(body, inst) && body.block_of(user) == body.block_of(inst);
    family(body, inst).is_some()
        && body.uses(inst).len() == 1
        && body.uses(inst).all(|operand| feeds_its_like(operand.user))
}

fn regroup(cx: &mut PassCx<'_>, ranks: &mut Ranks, root: Inst) {
    let Some(opcode) = family(cx.body(), root) else { return };
    let (old, is_chain) = terms(cx.body(), root);
    if old.len() < 3 {
        return;
    }
    let mut new = old.clone();
    tiny_sort::stable::sort_by_key(&mut new, |term| (ranks.of(term.value), term.value, term.is_subtracted));
    let new = normalise(cx, root, opcode, new);
    // The first two can be swapped for nothing.
    let is_same = is_chain && new.len() == old.len() && new[2..] == old[2..];
    if !is_same {
        let reason =
            if new.len() < old.len() { shortened(root, old.len(), new.len()) } else { regrouped(root, new.len()) };
        cx.apply(root, reason, |edit| rebuild(edit, ranks, root, opcode, &new));
    }
}

/// The operands from left to right, and whether the tree is a chain that leans left.
fn terms(body: &Body, root: Inst) -> (Vec<Term>, bool) {
    let (mut terms, mut is_chain) = (Vec::new(), true);
    let mut stack = vec![Term { value: root.into(), is_subtracted: false }];
    while let Some(term) = stack.pop() {
        let Some(inst) = term.value.as_inst().filter(|&inst| inst == root || is_inner(body, inst)) else {
            terms.push(term);
            continue;
        };
        is_chain &= terms.is_empty();
        let is_subtracted = term.is_subtracted != (body.opcode(inst) == Opcode::Sub);
        stack.extend([
            Term { value: body.operand(inst, 1), is_subtracted },
            Term { value: body.operand(inst, 0), ..term },
        ]);
    }
    (terms, is_chain)
}

/// Gathers the constants of the sorted `terms` and drops what cancels. The first term of the result is not subtracted.
fn normalise(view: &mut View<'_>, root: Inst, opcode: Opcode, terms: Vec<Term>) -> Vec<Term> {
    let ty = view.body()[root].ty;
    let context = view.context_mut();
    let width = context.int_width(ty).expect("only integers are regrouped");
    let [zero, one, ones] = [0, 1, -1].map(|number| context.int(Int::signed(width, number)));
    let (identity, absorbing) = match opcode {
        Opcode::Mul => (one, Some(zero)),
        Opcode::And => (ones, Some(zero)),
        Opcode::Or => (zero, Some(ones)),
        _ => (zero, None),
    };
    let (mut constant, mut kept) = (identity, Vec::<Term>::new());
    for term in terms {
        let data = InstData::new(if term.is_subtracted { Opcode::Sub } else { opcode }, ty);
        let number = term.value.as_const().filter(|&number| context.as_int(number).is_some());
        let repeats = kept.last().filter(|last| last.value == term.value);
        match (number.and_then(|number| fold_operation(context, &data, &[constant, number])), repeats, opcode) {
            (Some(folded), ..) => constant = folded,
            (_, Some(_), Opcode::And | Opcode::Or) => {}
            (_, Some(last), _) if opcode == Opcode::Xor || last.is_subtracted != term.is_subtracted => drop(kept.pop()),
            _ => kept.push(term),
        }
    }
    if Some(constant) == absorbing {
        kept.clear();
    }
    let first_added = kept.iter().position(|term| !term.is_subtracted);
    match first_added.filter(|_| constant == identity) {
        Some(first) if first <= 1 => kept.swap(0, first),
        _ => kept.insert(0, Term { value: constant.into(), is_subtracted: false }),
    }
    kept
}

fn rebuild(edit: &mut Editor<'_, '_>, ranks: &mut Ranks, root: Inst, opcode: Opcode, terms: &[Term]) {
    let old = edit.body().operands(root).to_vec();
    let mut sum = terms[0].value;
    for term in &terms[1..] {
        let operands =
            if sum.as_const().is_some() && !term.is_subtracted { [term.value, sum] } else { [sum, term.value] };
        let next = edit.binary(if term.is_subtracted { Opcode::Sub } else { opcode }, operands, "reass", root);
        ranks.0[next] = ranks.of(sum).max(ranks.of(term.value)) + 1;
        sum = next.into();
    }
    match sum.as_inst().filter(|_| terms.len() > 1) {
        Some(last) => edit.supersede(root, last),
        None => edit.replace(root, sum),
    }
    old.into_iter().for_each(|operand| erase_if_dead(edit, operand));
}
