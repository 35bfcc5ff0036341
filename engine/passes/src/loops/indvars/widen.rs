//! Replaces a narrow counter by one of the width that its users extend it to.
//!
//! Each narrow value that is derived from the counter gets a wide twin, which equals its extension unless it is poison.
//! An extension is then the twin itself, and a user that cannot be widened gets a `trunc` of it.

use backedge_analysis::Loop;
use backedge_evolution::{Expr, Wrap};
use backedge_ir::{Detail, Flags, Inst, InstData, Opcode, Position, Use, Value};
use backedge_rewrite::{Derived, reasons};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::users::Extension;
use crate::{
    loops::induction::{Expander, SimpleLoop, erase_if_idle},
    scalar::dce::erase_if_dead,
};

reasons! {
    widened(phi: Inst, width: u32, how: &'static str) = "Widen {phi} to {width} bits",
        "It never wraps, so a counter of {width} bits has the same values, and its users need no {how}.";
    may_wrap(phi: Inst, width: u32) = "Cannot widen {phi} to {width} bits", "It may wrap, and a wider counter would not.";
}

#[derive(Clone, Copy)]
struct Twin {
    narrow: Inst,
    wide: Inst,
    signed: bool,
}

struct Widener<'w, 'e, 'step, 'a> {
    edit: &'w mut Expander<'e, 'step, 'a>,
    of: Loop,
    to: Extension,
    /// The wide counter's increment, and what it is.
    increment: (Inst, Expr),
}

impl SimpleLoop<'_, '_> {
    /// Gives the wide phi.
    pub(super) fn widen(&mut self, phi: Inst, to: Extension) -> Option<Inst> {
        let (of, latch, mut evolution) = (self.of, self.latch, self.evolution());
        let narrow = evolution.body.has_inst(phi).then(|| evolution.expr(phi))??;
        evolution.as_affine(narrow, of)?;
        let wide = evolution.resize(narrow, to.width, to.signed);
        let Some(recurrence) = evolution.as_affine(wide, of) else {
            self.cx.decline(phi, may_wrap(phi, to.width));
            return None;
        };
        let next_expr = evolution.add(wide, recurrence.step);
        let grows = [recurrence.start, recurrence.step].iter().all(|&it| evolution.bounds(it, None).signed.low >= 0);
        let has_room = 2 + evolution.width(narrow) <= to.width && recurrence.wrap.contains(Wrap::NSW);
        let flags = if !has_room {
            Flags::empty()
        } else if grows {
            Flags::NUW | Flags::NSW
        } else {
            Flags::NSW
        };
        self.cost(&[recurrence.start, recurrence.step])?;
        let old_next = self.cx.body().incoming_from(phi, latch).and_then(Value::as_inst);
        let old_next = old_next.filter(|&inst| {
            self.cx.body().opcode(inst) != Opcode::Phi
                && self.cx.loops().innermost(self.cx.body().block_of(inst)) == Some(of)
        });
        let reason = widened(phi, to.width, if to.signed { "sext" } else { "zext" });
        Some(self.apply(phi, reason, |edit| {
            let (wide, next) = edit.counter(recurrence, Derived::Plain("indvars.iv"));
            edit.amend(next, |data| data.flags = flags);
            old_next.into_iter().for_each(|old| edit.move_inst(next, Position::Before(old)));
            Widener { edit, of, to, increment: (next, next_expr) }.run(Twin { narrow: phi, wide, signed: to.signed });
            wide
        }))
    }
}

impl Widener<'_, '_, '_, '_> {
    fn run(&mut self, counter: Twin) {
        let (mut twins, mut done) = (vec![counter], 0);
        let mut replaced = FxHashSet::from_iter([counter.narrow]);
        while let Some(&twin) = twins.get(done) {
            done += 1;
            let uses: SmallVec<[_; 8]> = self.edit.body().uses(twin.narrow).collect();
            for operand in uses {
                let body = self.edit.body();
                let is_current = body.operands(operand.user).get(operand.index) == Some(&twin.narrow.into());
                if is_current
                    && !replaced.contains(&operand.user)
                    && let Some(derived) = self.widen_use(twin, operand, &twins)
                {
                    replaced.insert(derived.narrow);
                    twins.push(derived);
                }
            }
        }
        for twin in twins.iter().rev() {
            if self.edit.body().has_inst(twin.narrow) {
                erase_if_idle(self.edit, twin.narrow);
            }
        }
        twins.iter().rev().for_each(|twin| erase_if_dead(self.edit, twin.wide.into()));
    }

    /// Gives the twin of the user, if it has one now.
    fn widen_use(&mut self, twin: Twin, operand: Use, twins: &[Twin]) -> Option<Twin> {
        let (user, body) = (operand.user, self.edit.body());
        let (data, block) = (body[user], body.block_of(user));
        let is_reachable = self.edit.dominators().is_reachable(block);
        let mut evolution = self.edit.evolution();
        let (expr, place) = (evolution.expr(twin.narrow)?, is_reachable.then_some(block));
        let is_non_negative = evolution.bounds(expr, place).signed.low >= 0;
        let suits = |signed: bool| signed == twin.signed || is_non_negative;
        match (data.opcode, data.detail) {
            (Opcode::SExt | Opcode::ZExt, _)
                if suits(data.opcode == Opcode::SExt) || data.flags.contains(Flags::NNEG) =>
            {
                let value = self.edit.resized(twin.wide.into(), data.ty, data.opcode == Opcode::SExt, "", user);
                self.edit.replace(user, value);
                return None;
            }
            (_, Detail::ICmp(predicate)) if suits(predicate.is_signed()) || data.flags.contains(Flags::SAMESIGN) => {
                let signed = if suits(predicate.is_signed()) { predicate.is_signed() } else { twin.signed };
                let other = self.extended(self.edit.body().operand(user, 1 - operand.index), signed, user, twins);
                self.edit.set_operand(Use { user, index: 1 - operand.index }, other);
                self.edit.set_operand(operand, twin.wide);
                return None;
            }
            (Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Shl | Opcode::Or, _) if is_reachable => {
                if let Some(derived) = self.widen_arithmetic(twin, operand, is_non_negative, twins) {
                    return Some(derived);
                }
            }
            _ => {}
        }
        self.truncate(twin, operand);
        None
    }

    fn widen_arithmetic(
        &mut self,
        twin: Twin,
        Use { user, index }: Use,
        is_non_negative: bool,
        twins: &[Twin],
    ) -> Option<Twin> {
        let (of, width, (increment, increment_expr)) = (self.of, self.to.width, self.increment);
        let mut evolution = self.edit.evolution();
        let body = evolution.body;
        let (data, block, other) = (body[user], body.block_of(user), body.operand(user, 1 - index));
        let opcode = if data.flags.contains(Flags::DISJOINT) { Opcode::Add } else { data.opcode };
        let [own, wide, other_expr] = evolution.exprs_in(&[user.into(), twin.wide.into(), other], block)?;
        // What the wide instruction computes, if its other operand is extended one way or the other.
        let mut results = [None; 2];
        for signed in [false, true] {
            let other = evolution.resize(other_expr, width, signed);
            let (left, right) = if index == 0 { (wide, other) } else { (other, wide) };
            results[usize::from(signed)] = match opcode {
                Opcode::Add => Some(evolution.add(left, right)),
                Opcode::Sub => Some(evolution.sub(left, right)),
                Opcode::Mul => Some(evolution.mul(left, right)),
                Opcode::Shl => evolution.shift_amount(user).map(|amount| evolution.scale(left, 1 << amount)),
                _ => None,
            };
        }
        let is_exact =
            |signed: bool| data.flags.intersects(Flags::DISJOINT | if signed { Flags::NSW } else { Flags::NUW });
        let by_flag =
            [twin.signed, !twin.signed].into_iter().find(|&it| is_exact(it) && (it == twin.signed || is_non_negative));
        let (signed, other_signed) = by_flag.map(|signed| (signed, signed)).or_else(|| {
            let wanted = evolution.resize(own, width, twin.signed);
            let is_wanted =
                |&it: &bool| results[usize::from(it)].is_some_and(|result| evolution.are_equal(result, wanted));
            Some((twin.signed, [true, false].into_iter().find(is_wanted)?))
        })?;
        let result = results[usize::from(other_signed)]?;
        let is_extended = |operand: Use| {
            let cast = &body[operand.user];
            cast.ty == self.to.ty && cast.opcode == if signed { Opcode::SExt } else { Opcode::ZExt }
        };
        // Arithmetic with something that varies is only worth widening if nothing needs it narrow.
        let is_worth_it =
            evolution.as_affine(result, of).is_some() || by_flag.is_some() && body.uses(user).all(is_extended);
        (is_worth_it && evolution.loops.contains(of, block)).then_some(())?;
        if evolution.are_equal(result, increment_expr)
            && evolution.dominators.dominates_inst(body, increment.into(), user)
        {
            return Some(Twin { narrow: user, wide: increment, signed });
        }
        let mut operands = [twin.wide.into(), self.extended(other, other_signed, user, twins)];
        operands.rotate_left(index);
        let flags = by_flag.map_or(Flags::empty(), |signed| if signed { Flags::NSW } else { Flags::NUW });
        let wide = self.edit.emit(InstData { flags, ..InstData::new(opcode, self.to.ty) }, &operands, "", user);
        Some(Twin { narrow: user, wide, signed })
    }

    /// The extension of an operand of `user`, as far outside loops as it can stand.
    fn extended(&mut self, value: Value, signed: bool, user: Inst, twins: &[Twin]) -> Value {
        if let Some(twin) =
            twins.iter().rev().take(16).find(|twin| value == twin.narrow.into() && twin.signed == signed)
        {
            return twin.wide.into();
        }
        let place = self.edit.hoisted(&[value], user);
        self.edit.resized(value, self.to.ty, signed, "", place)
    }

    fn truncate(&mut self, twin: Twin, operand: Use) {
        let (body, loops, user) = (self.edit.body(), self.edit.loops(), operand.user);
        let (ty, block) = (body[twin.narrow].ty, body.block_of(user));
        let is_lone_exit_phi = body.opcode(user) == Opcode::Phi
            && body.incoming(user).len() == 1
            && !loops.contains(self.of, block)
            && body.pad(block).is_none();
        if is_lone_exit_phi {
            let place = body.first_non_phi(block);
            let wide = self.edit.add_phi(block, self.to.ty, Derived::from(user, ".wide"), |_| twin.wide.into());
            let narrow = self.edit.resized(wide.into(), ty, false, "", place);
            return self.edit.replace(user, narrow);
        }
        if body.opcode(user) != Opcode::Phi {
            let narrow = self.edit.resized(twin.wide.into(), ty, false, "", user);
            return self.edit.set_operand(operand, narrow);
        }
        // One `trunc` serves all of the phi's edges, from a block of the same loop as the value.
        let (dominators, home) = (self.edit.dominators(), body.block_of(twin.narrow));
        let uses: SmallVec<[_; 4]> = body.uses(twin.narrow).filter(|other| other.user == user).collect();
        let sources = uses.iter().map(|&it| body.block_of_use(it)).filter(|&from| dominators.is_reachable(from));
        let shared = sources.reduce(|a, b| dominators.common(a, b)).unwrap_or(home);
        let is_fit = |&block: &_| {
            loops.innermost(block) == loops.innermost(home) && body.pad(block) != Some(body.terminator(block))
        };
        let block = std::iter::successors(Some(shared), |&block| dominators.parent(block)).find(is_fit).unwrap_or(home);
        let place = body.terminator(block);
        let narrow = self.edit.resized(twin.wide.into(), ty, false, "", place);
        uses.into_iter().for_each(|operand| self.edit.set_operand(operand, narrow));
    }
}
