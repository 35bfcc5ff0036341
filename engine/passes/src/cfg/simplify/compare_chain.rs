//! Turns a branch on `x == 1 || x == 5 || …`, or on its opposite, into a switch.

use backedge_ir::{Block, Detail, Inst, Int, IntPredicate, Opcode, Type, Value};
use backedge_rewrite::{Derived, Editor, PassCx, View, reasons};
use backedge_simplify::{Query, Range};
use rustc_hash::FxHashSet;

use super::{
    equality::{Dispatch, Way},
    shortcut::{input_from, is_self_loop},
    switch_range::range_check,
};
use crate::scalar::dce::erase_if_dead;

reasons! {
    chain(block: Block, value: Value, count: usize) = "Turn the tests in {block} into a switch", "Together they compare {value} with {count} constants.";
    run_of_values(block: Block, value: Value, count: usize) = "Turn the tests in {block} into a range check", "Together they compare {value} with {count} constants in a row.";
}

/// The most values that one comparison may stand for.
const WIDEST_RANGE: u64 = 8;
const MOST_TERMS: usize = 256;

struct Chain {
    value: Value,
    /// Sorted, and each once.
    constants: Vec<Int>,
    /// The one term that is about something else.
    extra: Option<Value>,
    /// What the whole condition is when the value is one of the constants.
    on_match: bool,
}

pub(super) fn to_switch(cx: &mut PassCx<'_>, block: Block) -> bool {
    let Some(chain) = Chain::of(cx, block) else { return false };
    let reason = if chain.run().is_some() { run_of_values } else { self::chain };
    cx.apply(block, reason(block, chain.value, chain.constants.len()), |edit| chain.write(edit, block));
    true
}

impl Chain {
    fn of(view: &mut View<'_>, block: Block) -> Option<Self> {
        let body = view.body();
        let root = body.operand(body.terminator(block), 0).as_inst()?;
        if !matches!(body.opcode(root), Opcode::Select | Opcode::And | Opcode::Or) || is_self_loop(body, block) {
            return None;
        }
        let (context, body, dominators) = view.parts();
        let mut query = Query { context, body, dominators };
        let on_match = query.logical(root, false).is_some();
        let (mut worklist, mut seen, mut terms) = (vec![Value::from(root)], FxHashSet::default(), Vec::new());
        while let Some(term) = worklist.pop().filter(|_| seen.len() < MOST_TERMS) {
            match term.as_inst().and_then(|inst| query.logical(inst, !on_match)) {
                Some(sides) => worklist.extend(sides.into_iter().rev().filter(|&side| seen.insert(side))),
                None => terms.push(term),
            }
        }
        let read: Vec<_> = terms.iter().map(|term| matching_values(view, term.as_inst()?, on_match)).collect();
        // At most one term is about something else, so one of the first two names the value.
        read.iter().take(2).flatten().filter(|_| seen.len() < MOST_TERMS).find_map(|&(value, _)| {
            let about_it = |term: &&Option<(Value, Vec<Int>)>| term.as_ref().is_some_and(|term| term.0 == value);
            let mut others = terms.iter().zip(&read).filter(|(_, term)| !about_it(term));
            let extra = others.next().map(|(&term, _)| term);
            let mut constants: Vec<_> =
                read.iter().filter(about_it).flatten().flat_map(|term| term.1.iter().cloned()).collect();
            tiny_sort::stable::sort_by(&mut constants, |one, other| one.compare(other, false));
            constants.dedup();
            let is_worth_it = read.iter().filter(about_it).count() > 1 && (extra.is_none() || constants.len() > 1);
            (others.next().is_none() && is_worth_it).then_some(Self { value, constants, extra, on_match })
        })
    }

    fn run(&self) -> Option<Range> {
        let (first, last) = (self.constants.first()?, self.constants.last()?);
        (last.sub(first).to_u64() == Some(self.constants.len() as u64 - 1))
            .then(|| Range::new(first.clone(), last.clone()))
    }

    fn write(&self, edit: &mut Editor<'_, '_>, mut block: Block) {
        let branch = edit.body().terminator(block);
        let Dispatch { default: missed, cases, has_weights, .. } = self.dispatch(edit, block);
        let matched = cases[0].1;
        if let Some(extra) = self.extra {
            let rest = edit.split_block(branch, Derived::Plain("switch.early.test"));
            test_early(edit, block, extra, matched.target, self.on_match);
            block = rest;
        }
        let Some(run) = self.run() else {
            return Dispatch { value: self.value, default: missed, cases, has_weights }.rewrite(edit, block);
        };
        let (old, test) = (edit.body().operand(branch, 0), range_check(edit, self.value, &run, branch));
        if self.on_match {
            edit.set_operand(backedge_ir::Use { user: branch, index: 0 }, test);
        } else {
            edit.swap_branch(block, test);
        }
        erase_if_dead(edit, old);
    }

    fn dispatch(&self, view: &mut View<'_>, block: Block) -> Dispatch {
        let weights = backedge_analysis::branch_weights(view.context(), view.body(), block);
        let [missed, matched] = [self.on_match, !self.on_match].map(|is_second| Way {
            target: view.body().target(backedge_ir::Edge { from: block, index: is_second.into() }),
            weight: weights.as_ref().map_or(1, |weights| weights[usize::from(is_second)].into()),
        });
        let each = Way { weight: matched.weight / self.constants.len() as u64, ..matched };
        let cases = self.constants.iter().map(|constant| (view.context_mut().int(constant.clone()), each)).collect();
        Dispatch { value: self.value, default: missed, cases, has_weights: weights.is_some() }
    }
}

/// Makes `block`, which jumps to the rest of the chain, go to `matched` at once if `extra` decides that.
fn test_early(edit: &mut Editor<'_, '_>, block: Block, mut extra: Value, matched: Block, on_match: bool) {
    let jump = edit.body().terminator(block);
    let rest = edit.body().unique_successor(block).expect("the block was just split");
    let (context, body, dominators) = edit.parts();
    // The other terms may have hidden its poison.
    if !(Query { context, body, dominators }).is_defined(extra, jump) {
        extra = edit.emit(backedge_ir::InstData::new(Opcode::Freeze, Type::I1), &[extra], "", jump).into();
    }
    let [yes, no] = if on_match { [matched, rest] } else { [rest, matched] };
    edit.set_terminator(block, Opcode::CondBr, &[extra, yes.into(), no.into()], |view, phi| {
        input_from(view.body(), phi, rest)
    });
}

/// The value that `term` compares, and the few constants for which the term is `truth`.
fn matching_values(view: &View<'_>, term: Inst, truth: bool) -> Option<(Value, Vec<Int>)> {
    let (context, body) = (view.context(), view.body());
    let (Detail::ICmp(predicate), &[value, Value::Const(bound)]) = (body[term].detail, body.operands(term)) else {
        return None;
    };
    let (predicate, bound) = (if truth { predicate } else { predicate.inverse() }, context.as_int(bound)?);
    let with_constant = |opcode| match *body.operands(body.defined_by(value, opcode)?) {
        [inner, Value::Const(constant)] => Some((inner, context.as_int(constant)?)),
        _ => None::<(Value, &Int)>,
    };
    if predicate == IntPredicate::Eq {
        // A mask that hides one bit lets two values through.
        let cleared = with_constant(Opcode::And)
            .map(|(inner, mask)| (inner, mask.not()))
            .filter(|(_, bit)| bit.and(bound).is_zero());
        let set = with_constant(Opcode::Or)
            .map(|(inner, bit)| (inner, bit.clone()))
            .filter(|(_, bit)| bit.is_subset_of(bound));
        return Some(match cleared.or(set).filter(|(_, bit)| bit.count_ones() == 1) {
            Some((inner, bit)) => (inner, vec![bound.clone(), bound.xor(&bit)]),
            None => (value, vec![bound.clone()]),
        });
    }
    let range = Range::satisfying(predicate, bound)?;
    let (value, range) = with_constant(Opcode::Add)
        .map_or((value, range.clone()), |(inner, offset)| (inner, range.shifted(&offset.neg())));
    let span = range.span().to_u64().filter(|&span| span < WIDEST_RANGE)?;
    Some((value, (0..=span).map(|step| range.first.offset(step as i64)).collect()))
}
