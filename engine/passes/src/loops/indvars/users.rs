//! Simplifies the instructions that use a counter, with what is known of its range.

use backedge_evolution::{Expr, Interval};
use backedge_ir::{
    Const, Detail, Flags, Inst, InstData, IntPredicate, Intrinsic, Opcode, Symbol, Type, Value, all_the_same,
};
use backedge_rewrite::{Reason, reasons};
use backedge_simplify::{checked_operation, saturating_operation};
use rustc_hash::FxHashSet;

use crate::{
    loops::induction::{CHEAP, SimpleLoop},
    scalar::dce::{delete_in_steps, erase_if_dead, is_dead},
};

reasons! {
    decided(compare: Inst, outcome: Value, counter: Inst, recurrence: Symbol) = "Fold {compare} to {outcome}",
        "{counter} is {recurrence}, so the comparison comes out the same on every trip that reaches it.";
    same(inst: Inst, value: Value, why: &'static str) = "Replace {inst} by {value}", "{why}.";
    invariant(inst: Inst, formula: Symbol) = "Compute {inst} before the loop", "It uses a counter, but is {formula} on every trip.";
    unsigned(inst: Inst) = "Make {inst} unsigned", "Neither operand is ever negative.";
    no_overflow(inst: Inst) = "Drop the overflow check of {inst}", "Within the counter's range it never overflows.";
    flagged(inst: Inst, flags: &'static str) = "Mark {inst} as {flags}", "Within the counter's range it never wraps that way.";
}

/// A counter with more users is left as it is.
const MOST_USERS: usize = 1000;

/// The widest type to which a counter's users extend it.
#[derive(Clone, Copy)]
pub(super) struct Extension {
    pub ty: Type,
    pub width: u32,
    pub signed: bool,
}

impl SimpleLoop<'_, '_> {
    /// Visits the users of `phi`, and those of each user that is a recurrence too.
    pub(super) fn simplify_users(&mut self, phi: Inst) -> Option<Extension> {
        let of = self.of;
        self.cx.body().has_inst(phi).then(|| self.evolution().expr(phi))??;
        let (mut seen, mut worklist, mut widest) = (FxHashSet::default(), Vec::new(), None);
        self.push_users(phi, &mut seen, &mut worklist);
        while let Some((user, counter)) = worklist.pop().filter(|_| seen.len() <= MOST_USERS) {
            if !self.cx.body().has_inst(user) || !self.cx.body().has_inst(counter) {
                continue;
            }
            if is_dead(self.cx, user) {
                delete_in_steps(self.cx, user);
            } else if self.is_plain_subscript(user, counter) {
                continue;
            } else if self.simplify_user(user, counter).is_some() {
                // What was poison may be defined now, and a count may have relied on that.
                self.store.forget_values();
                if self.cx.body().has_inst(counter) {
                    self.push_users(counter, &mut seen, &mut worklist);
                }
            } else if matches!(self.cx.body().opcode(user), Opcode::SExt | Opcode::ZExt) {
                widest = self.wider(widest, user, phi);
            } else {
                self.strengthen(user);
                let mut evolution = self.evolution();
                if evolution.expr(user).and_then(|it| evolution.as_recurrence(it)).is_some_and(|it| it.of == of) {
                    self.push_users(user, &mut seen, &mut worklist);
                }
            }
        }
        widest
    }

    /// Whether `user` only picks the element that is loaded or stored, from an array that stays where it is.
    fn is_plain_subscript(&self, user: Inst, counter: Inst) -> bool {
        let body = self.cx.body();
        let is_access = |inst| matches!(body.opcode(inst), Opcode::Load | Opcode::Store) && !is_dead(self.cx, inst);
        let is_fixed =
            |value: &&Value| value.as_inst().is_none_or(|inst| !self.holds(inst) || body.opcode(inst) == Opcode::Load);
        body.opcode(user) == Opcode::GetElementPtr
            && body.operand(user, 0) != counter.into()
            && body.operands(user).iter().filter(|operand| !is_fixed(operand)).count() == 1
            && body.uses(user).all(|operand| is_access(operand.user))
    }

    fn push_users(&self, counter: Inst, seen: &mut FxHashSet<Inst>, worklist: &mut Vec<(Inst, Inst)>) {
        let users = self.cx.body().uses(counter).map(|operand| operand.user);
        worklist.extend(users.filter(|&it| it != counter && self.holds(it) && seen.insert(it)).map(|it| (it, counter)));
    }

    fn wider(&self, widest: Option<Extension>, cast: Inst, phi: Inst) -> Option<Extension> {
        let (context, body) = (self.cx.context(), self.cx.body());
        let (ty, signed) = (body[cast].ty, body.opcode(cast) == Opcode::SExt);
        let is_worth_it = |&width: &u32| {
            context.layout.native_int_widths.contains(&width)
                && context.int_width(body[phi].ty).is_some_and(|own| own < width)
        };
        match (context.int_width(ty).filter(is_worth_it), widest) {
            (Some(width), Some(old)) if width <= old.width => Some(Extension { signed: old.signed || signed, ..old }),
            (Some(width), _) => Some(Extension { ty, width, signed }),
            (None, _) => widest,
        }
    }

    /// `None` if `user` is still there.
    fn simplify_user(&mut self, user: Inst, counter: Inst) -> Option<()> {
        match self.cx.body().opcode(user) {
            Opcode::ICmp => self.simplify_compare(user, counter),
            _ if self.hoist_invariant(user).is_some() => Some(()),
            Opcode::URem | Opcode::SRem | Opcode::SDiv => self.simplify_division(user),
            Opcode::Call => self.simplify_intrinsic(user),
            _ => {
                let mut evolution = self.evolution();
                let is_same = evolution.body[user].ty == evolution.body[counter].ty
                    && evolution.expr(user)? == evolution.expr(counter)?;
                let (body, is_phi) = (evolution.body, evolution.body.opcode(user) == Opcode::Phi);
                // The counter may be poison only where its user would have been.
                let inherits = |(index, &operand): (usize, &Value)| {
                    operand == counter.into() && evolution.passes_poison_on(user, index)
                };
                let is_safe = if is_phi {
                    body.incoming(user).all(|(value, _)| value == counter.into())
                } else {
                    body.operands(user).iter().enumerate().any(inherits)
                };
                (is_same && is_safe && !self.cx.would_escape(counter.into(), self.cx.body().block_of(user))).then(
                    || {
                        self.replace(
                            user,
                            counter.into(),
                            same(user, counter.into(), "The two are equal on every trip"),
                        )
                    },
                )
            }
        }
    }

    fn replace(&mut self, inst: Inst, value: Value, reason: Reason) {
        self.cx.apply(inst, reason, |edit| {
            edit.replace_uses(inst, value);
            erase_if_dead(edit, inst.into());
        });
    }

    fn hoist_invariant(&mut self, user: Inst) -> Option<()> {
        let (of, entrance, mut evolution) = (self.of, self.entrance(), self.evolution());
        let expr = evolution.expr(user).filter(|&expr| evolution.is_invariant(expr, of))?;
        self.cost(&[expr]).filter(|&cost| cost <= CHEAP)?;
        let reason = invariant(user, self.formula(expr));
        self.apply(user, reason, |edit| {
            let value = edit.expand(expr, entrance);
            edit.replace_uses(user, value);
            erase_if_dead(edit, user.into());
        });
        Some(())
    }

    fn sides(&mut self, inst: Inst) -> Option<[Expr; 2]> {
        let mut evolution = self.evolution();
        let (body, is_call) = (evolution.body, evolution.body.opcode(inst) == Opcode::Call);
        evolution.exprs_in(&body.operands(inst)[usize::from(is_call)..], body.block_of(inst))
    }

    fn knows(&mut self, predicate: IntPredicate, [left, right]: [Expr; 2], place: Inst) -> bool {
        let block = self.cx.body().block_of(place);
        self.evolution().holds(predicate, left, right, block)
    }

    fn are_non_negative(&mut self, sides: [Expr; 2], place: Inst) -> bool {
        let zero = self.evolution().constant_like(sides[0], 0);
        sides.into_iter().all(|side| self.knows(IntPredicate::Sge, [side, zero], place))
    }

    fn simplify_compare(&mut self, compare: Inst, counter: Inst) -> Option<()> {
        let (sides, body) = (self.sides(compare)?, self.cx.body());
        let Detail::ICmp(predicate) = body[compare].detail else { return None };
        // What matters is the outcome where it is used.
        let users = body.uses(compare).map(|operand| body.block_of_use(operand));
        let place =
            users.filter(|&it| self.cx.dominators().is_reachable(it)).reduce(|a, b| self.cx.dominators().common(a, b));
        let place =
            place.filter(|&it| self.cx.loops().innermost(it) == self.cx.loops().innermost(body.block_of(compare)));
        let place = place.unwrap_or(body.block_of(compare));
        if !self.is_counted_exit_test(compare)
            && let Some(outcome) = self.evolution().decide(predicate, sides[0], sides[1], place)
        {
            let (outcome, recurrence) =
                (if outcome { Const::TRUE } else { Const::FALSE }.into(), self.evolution().expr(counter)?);
            let reason = decided(compare, outcome, counter, self.formula(recurrence));
            self.replace(compare, outcome, reason);
            return Some(());
        }
        if predicate.is_signed() && self.are_non_negative(sides, compare) {
            self.cx.apply(compare, unsigned(compare), |edit| {
                edit.amend(compare, |data| {
                    (data.detail, data.flags) =
                        (Detail::ICmp(predicate.with_sign(false)), data.flags | Flags::SAMESIGN);
                });
            });
        }
        None
    }

    /// Whether `compare` only ends a loop that may go round and has to end, so that it has both outcomes.
    fn is_counted_exit_test(&mut self, compare: Inst) -> bool {
        let (of, body) = (self.of, self.cx.body());
        let Some(branch) = all_the_same(body.uses(compare).map(|operand| operand.user)) else { return false };
        let block = body.block_of(branch);
        body.opcode(branch) == Opcode::CondBr && block == self.latch && {
            let counts = self.evolution().counts(of);
            matches!(counts.exits[..], [(only, count)] if only == block && count.exact.is_ok() && count.max != Some(0))
        }
    }

    fn simplify_division(&mut self, inst: Inst) -> Option<()> {
        let (sides, body) = (self.sides(inst)?, self.cx.body());
        let (opcode, operands) = (body.opcode(inst), [body.operand(inst, 0), body.operand(inst, 1)]);
        let is_unsigned = opcode == Opcode::URem || self.are_non_negative(sides, inst);
        if is_unsigned && opcode != Opcode::SDiv && self.knows(IntPredicate::Ult, sides, inst) {
            self.replace(inst, operands[0], same(inst, operands[0], "The counter stays below the divisor"));
            return Some(());
        }
        (is_unsigned && opcode != Opcode::URem).then(|| {
            self.cx.apply(inst, unsigned(inst), |edit| {
                let opcode = if opcode == Opcode::SDiv { Opcode::UDiv } else { Opcode::URem };
                let new = edit.emit(InstData { opcode, ..edit.body()[inst] }, &operands, "", inst);
                edit.supersede(inst, new);
            });
        })
    }

    fn simplify_intrinsic(&mut self, call: Inst) -> Option<()> {
        use {IntPredicate::*, Intrinsic::*};
        let (intrinsic, sides) = (self.cx.body().intrinsic(self.cx.context(), call)?, self.sides(call)?);
        let operands = [1, 2].map(|index| self.cx.body().operand(call, index));
        let (opcode, signed) = match intrinsic {
            Smin | Smax | Umin | Umax => {
                let keeps_first = if matches!(intrinsic, Smin | Umin) { Ule } else { Uge }
                    .with_sign(matches!(intrinsic, Smin | Smax));
                let index =
                    [keeps_first, keeps_first.swapped()].into_iter().position(|it| self.knows(it, sides, call))?;
                self.replace(call, operands[index], same(call, operands[index], "The same operand wins on every trip"));
                return Some(());
            }
            _ => saturating_operation(intrinsic).or(checked_operation(intrinsic))?,
        };
        let (body, is_pair) = (self.cx.body(), self.cx.type_of(call) != self.cx.type_of(operands[0]));
        let parts: Vec<_> = body.uses(call).map(|operand| operand.user).filter(|_| is_pair).collect();
        let are_parts_taken = parts.iter().all(|&part| body.opcode(part) == Opcode::ExtractValue);
        (are_parts_taken && self.fits(opcode, sides, signed, call)).then_some(())?;
        self.cx.apply(call, no_overflow(call), |edit| {
            let plain = edit.binary(opcode, operands, "", call);
            edit.amend(plain, |data| data.flags = if signed { Flags::NSW } else { Flags::NUW });
            for part in parts {
                let is_flag = matches!(edit.body()[part].detail, Detail::Indices(path) if edit.context()[path] == [1]);
                edit.replace(part, if is_flag { Const::FALSE.into() } else { Value::Inst(plain) });
            }
            if is_pair {
                edit.erase(call)
            } else {
                edit.supersede(call, plain)
            }
            erase_if_dead(edit, plain.into());
        });
        Some(())
    }

    /// Whether `opcode` never wraps on these operands, where `place` stands.
    pub(super) fn fits(&mut self, opcode: Opcode, sides: [Expr; 2], signed: bool, place: Inst) -> bool {
        let mut evolution = self.evolution();
        let block = evolution.body.block_of(place);
        let [left, right] = sides.map(|side| evolution.bounds(side, Some(block)).read(signed));
        let result = match opcode {
            Opcode::Add => Some(left.plus(right)),
            Opcode::Sub => Some(left.plus(right.negated())),
            Opcode::Mul => left.times(right),
            Opcode::Shl if (0..64).contains(&right.low) && right.low == right.high => {
                left.times(Interval::point(1 << right.low))
            }
            _ => None,
        };
        result.is_some_and(|result| Interval::full(evolution.width(sides[0]), signed).covers(result))
    }

    fn strengthen(&mut self, inst: Inst) -> Option<()> {
        let InstData { opcode, flags: old, .. } = self.cx.body()[inst];
        let sides =
            matches!(opcode, Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Shl).then(|| self.sides(inst))??;
        let [nuw, nsw] = [(Flags::NUW, false), (Flags::NSW, true)]
            .map(|(flag, signed)| !old.contains(flag) && self.fits(opcode, sides, signed, inst));
        let (flags, words) = match (nuw, nsw) {
            (true, true) => (Flags::NUW | Flags::NSW, "nuw nsw"),
            (true, false) => (Flags::NUW, "nuw"),
            (false, true) => (Flags::NSW, "nsw"),
            (false, false) => return None,
        };
        self.cx.apply(inst, flagged(inst, words), |edit| edit.amend(inst, |data| data.flags |= flags));
        Some(())
    }
}
