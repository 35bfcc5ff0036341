//! A loop that shifts a value by one until it is zero makes as many trips as the value has significant bits.

use backedge_ir::{Const, Detail, Flags, Inst, IntPredicate, Opcode, Use, Value};
use backedge_rewrite::{Derived, reasons};

use crate::{
    loops::induction::{ExitTest, SimpleLoop},
    scalar::dce::erase_if_dead,
};

reasons! {
    counted(counter: Inst, value: Inst, call: &'static str) = "Count the bits of {value} with {call}",
        "The loop shifts {value} by one until it is zero, so {call} gives its trips, and with them the last value of {counter}.";
    too_slow(value: Inst, call: &'static str) = "Leave the shifting of {value}", "The loop does other work too, and {call} is slow on this target.";
}

/// Two phis, the shift, the increment, the comparison and the branch.
const BARE_LOOP: usize = 6;

struct Shifting {
    phi: Inst,
    opcode: Opcode,
    start: Value,
}

impl SimpleLoop<'_, '_> {
    pub(super) fn count_bits(&mut self) -> Option<()> {
        let (of, entrance) = (self.of, self.entrance());
        let Shifting { phi: shifted, opcode, start } = self.shifting()?;
        let (counter, next, first, step) = self.unit_counter()?;
        let body = self.cx.body();
        let outside = |inst: Inst| Vec::from_iter(body.uses(inst).filter(|operand: &Use| !self.holds(operand.user)));
        let (uses_of_phi, uses_of_next) = (outside(counter), outside(next));
        let (is_bare, call) =
            (body.insts(of.header).count() == BARE_LOOP, if opcode == Opcode::Shl { "cttz" } else { "ctlz" });
        // The counter itself ends one short of the trips, which is the number of bits left after one shift.
        let shifts_first = !uses_of_phi.is_empty();
        let mut evolution = self.evolution();
        let expr = evolution.expr_in(start, of.header)?;
        let (width, zero) = (evolution.width(expr), evolution.constant_like(expr, 0));
        let is_suitable = (if shifts_first {
            uses_of_next.is_empty()
        } else {
            evolution.holds(IntPredicate::Ne, expr, zero, of.header)
        }) && (opcode != Opcode::AShr || evolution.holds(IntPredicate::Sge, expr, zero, of.header))
            && width >= 8
            && evolution.counts(of).whole.exact.is_err();
        is_suitable.then_some(())?;
        if !is_bare && !self.cx.target().counts_zeros_natively(opcode != Opcode::Shl) {
            self.cx.decline(shifted, too_slow(shifted, call));
            return None;
        }
        let test = ExitTest::at(self.cx, of, of.header);
        self.apply(shifted, counted(counter, shifted, call), |edit| {
            let [zero, one, all] = [0, 1, width.into()].map(|number| edit.number(width, number));
            let (ty, branch) = (edit.type_of(start), edit.body().terminator(of.header));
            let value = if shifts_first { edit.binary(opcode, [start, one], "", entrance).into() } else { start };
            let never_zero = if shifts_first { Const::FALSE } else { Const::TRUE };
            let zeros =
                edit.call_intrinsic(&format!("llvm.{call}.i{width}"), ty, &[value, never_zero.into()], "", entrance);
            let bits: Value = edit.binary(Opcode::Sub, [all, zeros.into()], "bits", entrance).into();
            let trips =
                if shifts_first { edit.binary(Opcode::Add, [bits, one], "trips", entrance).into() } else { bits };
            let counter_type = edit.type_of(counter);
            let mut last = edit.resized(bits, counter_type, false, "", entrance);
            if step < 0 || !first.as_const().is_some_and(|first| edit.context().is_zero(first)) {
                last =
                    edit.binary(if step < 0 { Opcode::Sub } else { Opcode::Add }, [first, last], "", entrance).into();
            }
            uses_of_phi.into_iter().chain(uses_of_next).for_each(|operand| edit.set_operand(operand, last));
            let left = edit.add_phi(of.header, ty, Derived::Plain("tcphi"), |_| trips);
            let fewer = edit.binary(Opcode::Sub, [left.into(), one], "tcdec", branch);
            edit.amend(fewer, |data| data.flags = Flags::NSW);
            edit.set_incoming(left, of.header, fewer);
            let (old, new) =
                (test.condition(edit), edit.compare(test.leaving_when_equal(), [fewer.into(), zero], "", branch));
            edit.set_operand(Use { user: branch, index: 0 }, new);
            erase_if_dead(edit, old);
        });
        Some(())
    }

    fn shifting(&mut self) -> Option<Shifting> {
        let (of, latch, evolution) = (self.of, self.latch, self.evolution());
        let body = evolution.body;
        let (condition, stays) = evolution.staying_condition(of, of.header).filter(|_| latch == of.header)?;
        let compare = body.defined_by(condition, Opcode::ICmp)?;
        let Detail::ICmp(predicate) = body[compare].detail else { return None };
        let (tested, bound) = (body.operand(compare, 0).as_inst()?, evolution.constant_operand(compare)?.to_u64()?);
        let shift = match (if stays { predicate } else { predicate.inverse() }, bound) {
            (IntPredicate::Ne, 0) => tested,
            // `instcombine` writes `x >> 1 != 0` as `x > 1`.
            (IntPredicate::Ugt, 1) | (IntPredicate::Uge, 2) if body.phis(of.header).any(|phi| phi == tested) => {
                let shift = body.defined_by(evolution.start_and_next(tested, of)?.1, Opcode::LShr)?;
                (body.operand(shift, 0) == tested.into()).then_some(shift)?
            }
            _ => return None,
        };
        let opcode = Some(body.opcode(shift)).filter(|it| matches!(it, Opcode::LShr | Opcode::AShr | Opcode::Shl))?;
        let phi =
            body.defined_by(body.operand(shift, 0), Opcode::Phi).filter(|&phi| body.block_of(phi) == of.header)?;
        let (start, next) = evolution.start_and_next(phi, of)?;
        (next == shift.into() && evolution.shift_amount(shift)? == 1).then_some(Shifting { phi, opcode, start })
    }

    /// A phi that goes up or down by one: itself, its increment, its start and its step.
    fn unit_counter(&mut self) -> Option<(Inst, Inst, Value, i64)> {
        let (of, evolution) = (self.of, self.evolution());
        let body = evolution.body;
        body.phis(of.header).find_map(|phi| {
            let (start, next) = evolution.start_and_next(phi, of)?;
            let next = body.defined_by(next, Opcode::Add).filter(|&next| body.operand(next, 0) == phi.into())?;
            let step = evolution.constant_operand(next)?.to_i64().filter(|step| step.unsigned_abs() == 1)?;
            Some((phi, next, start, step))
        })
    }
}
