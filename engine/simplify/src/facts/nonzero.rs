//! Values that cannot be zero, cannot be equal, or have one bit set.

use backedge_ir::{ConstKind, Flags, Inst, Int, Intrinsic, Linkage, Opcode, Value, sym};

use super::{BREADTH, REACH, Range};
use crate::{Simplifier, pattern::both_ways};

impl Simplifier<'_> {
    /// Whether an integer is never zero, or a pointer never null, in any lane.
    pub fn is_nonzero(&self, value: Value) -> bool {
        self.is_nonzero_within(value, REACH)
    }

    fn is_nonzero_within(&self, value: Value, reach: u32) -> bool {
        if let Some(constant) = self.int(value) {
            return !constant.is_zero();
        }
        self.is_promised_nonzero(value)
            || reach > 0 && value.as_inst().is_some_and(|inst| self.computes_nonzero(inst, reach - 1))
            || self.bits_within(value, reach.min(3)).is_nonzero()
            || self.users(value).any(|user| self.use_rules_out_zero(value, user))
    }

    /// Whether no object can lie at the null of `pointer`'s address space.
    pub fn null_is_invalid(&self, pointer: Value) -> bool {
        backedge_analysis::null_is_invalid(self.context, self.body, self.context.scalar_type(self.type_of(pointer)))
    }

    fn is_promised_nonzero(&self, value: Value) -> bool {
        if !self.is_pointer(value) {
            return self.known_range(value).is_some_and(|range| !range.contains(&Int::new(range.width(), 0)));
        }
        let points_to_object = match value.as_const() {
            Some(constant) => {
                let (base, _, flags) = backedge_semantics::split_address(self.context, constant);
                flags.contains(Flags::INBOUNDS)
                    && matches!(self.context[base].kind, ConstKind::Global(global) if self.context[global].linkage != Linkage::ExternWeak)
            }
            None => {
                self.opcode(value) == Some(Opcode::Alloca)
                    || [sym::DEREFERENCEABLE, sym::BYVAL].iter().any(|&key| self.attribute(value, key).is_some())
            }
        };
        points_to_object && self.null_is_invalid(value)
            || self.attribute(value, sym::NONNULL).is_some()
            || self.promise(value, sym::NONNULL).is_some()
    }

    fn computes_nonzero(&self, inst: Inst, reach: u32) -> bool {
        use Opcode::*;
        let (value, flags) = (Value::from(inst), self.body[inst].flags);
        let operand = |index| self.body.operand(inst, index);
        let nonzero = |index| self.is_nonzero_within(operand(index), reach);
        let never_wraps = flags.intersects(Flags::NUW | Flags::NSW);
        let non_negative = |index| self.bits_within(operand(index), reach).sign() == Some(false);
        match self.body.opcode(inst) {
            ZExt | SExt => nonzero(0),
            PtrToInt | IntToPtr => self.width(value) >= self.width(operand(0)) && nonzero(0),
            Trunc | Shl => never_wraps && nonzero(0),
            LShr | AShr | UDiv | SDiv => flags.contains(Flags::EXACT) && nonzero(0),
            Or => nonzero(0) || nonzero(1),
            Add => (flags.contains(Flags::NUW) || non_negative(1) && non_negative(0)) && (nonzero(1) || nonzero(0)),
            Sub if self.is_zero(operand(0)) => nonzero(1),
            Sub | Xor => self.differ_within(operand(0), operand(1), reach.min(2)),
            Mul => never_wraps && nonzero(0) && nonzero(1),
            Select => nonzero(1) && nonzero(2),
            GetElementPtr => {
                (flags.contains(Flags::NUW) || flags.contains(Flags::INBOUNDS) && self.null_is_invalid(value))
                    && nonzero(0)
            }
            Phi => self.counts_away_from_zero(value) || reach > 0 && self.takes_only_nonzero(inst),
            Call => match self.intrinsic(value) {
                Some((Intrinsic::Abs | Intrinsic::Bswap | Intrinsic::Bitreverse | Intrinsic::Ctpop, _)) => nonzero(1),
                Some((Intrinsic::Umax | Intrinsic::UaddSat, _)) => nonzero(1) || nonzero(2),
                Some((Intrinsic::Umin | Intrinsic::Smin | Intrinsic::Smax, _)) => nonzero(1) && nonzero(2),
                _ => false,
            },
            _ => false,
        }
    }

    fn counts_away_from_zero(&self, phi: Value) -> bool {
        let Some((start, next, step)) = self.recurrence(phi) else { return false };
        let Some(start) = self.int(start).filter(|start| !start.is_zero()) else { return false };
        let same_sign = self.int(step).is_some_and(|step| step.is_negative() == start.is_negative());
        match self.opcode(next) {
            Some(Opcode::Add) => self.never_wraps(next, false) || self.never_wraps(next, true) && same_sign,
            Some(Opcode::Shl) => self.flags(next).intersects(Flags::NUW | Flags::NSW),
            _ => false,
        }
    }

    fn takes_only_nonzero(&self, phi: Inst) -> bool {
        let mut inputs = self.body.incoming(phi);
        inputs.len() <= BREADTH
            && inputs.all(|(input, from)| {
                let condition = self.edge_condition(from, self.body.block_of(phi));
                input == phi.into()
                    || condition.is_some_and(|(condition, truth)| self.rules_out_zero(condition, truth, input))
                    || input.as_const().is_some() && self.is_nonzero_within(input, 0)
                    || self.is_promised_nonzero(input)
                    || self.bits_within(input, 1).is_nonzero()
            })
    }

    /// Whether `condition` being `truth` shows that `value` is not zero.
    fn rules_out_zero(&self, condition: Value, truth: bool, value: Value) -> bool {
        let Some(comparison) = self.comparison(condition) else { return false };
        comparison.being(truth).both_ways().iter().filter(|comparison| comparison.left == value).any(|comparison| {
            let allowed = self.int(comparison.right).and_then(|bound| Range::satisfying(comparison.predicate, &bound));
            comparison.predicate == backedge_ir::IntPredicate::Ugt
                || allowed.is_some_and(|allowed| !allowed.contains(&Int::new(allowed.width(), 0)))
        })
    }

    /// Whether control cannot have got here past `user` if `value` were zero.
    fn use_rules_out_zero(&self, value: Value, user: Inst) -> bool {
        use Opcode::*;
        match self.body.opcode(user) {
            Load | Store => {
                self.body.operands(user).last() == Some(&value)
                    && !self.body[user].flags.contains(Flags::VOLATILE)
                    && self.null_is_invalid(value)
                    && self.has_run(user)
            }
            UDiv | SDiv | URem | SRem => self.body.operand(user, 1) == value && self.has_run(user),
            ICmp => self.outcome_of_branch_on(user).is_some_and(|truth| self.rules_out_zero(user.into(), truth, value)),
            _ => false,
        }
    }

    /// Whether two integers differ in every lane.
    pub fn differ(&self, a: Value, b: Value) -> bool {
        self.differ_within(a, b, REACH)
    }

    fn differ_within(&self, a: Value, b: Value, reach: u32) -> bool {
        use Opcode::*;
        let Some(reach) = reach.checked_sub(1).filter(|_| a != b && self.type_of(a) == self.type_of(b)) else {
            return false;
        };
        let by_nonzero_step = |(a, b)| {
            [Add, Sub, Xor]
                .iter()
                .filter_map(|&opcode| self.beside(a, opcode, b))
                .any(|step| self.is_nonzero_within(step, reach))
        };
        if both_ways(a, b).into_iter().any(by_nonzero_step) {
            return true;
        }
        if let Some((a, b)) = self.arguments_of_injection(a, b) {
            return self.differ_within(a, b, reach);
        }
        let (a, b) = (self.bits_within(a, reach), self.bits_within(b, reach));
        a.differs_from(&b)
    }

    /// `x` and `y`, if the values are `f(x)` and `f(y)` for a function that keeps different values apart.
    fn arguments_of_injection(&self, a: Value, b: Value) -> Option<(Value, Value)> {
        match self.opcode(a)? {
            opcode @ (Opcode::ZExt | Opcode::SExt) => {
                Some((self.parts::<1>(a, opcode)?[0], self.parts::<1>(b, opcode)?[0]))
            }
            opcode @ (Opcode::Add | Opcode::Xor) => {
                let [x, y] = self.parts(a, opcode)?;
                both_ways(x, y).into_iter().find_map(|(shared, own)| Some((own, self.beside(b, opcode, shared)?)))
            }
            _ => None,
        }
    }

    /// Whether at most one bit is set.
    pub fn has_one_bit_at_most(&self, value: Value) -> bool {
        let shifted =
            self.parts(value, Opcode::Shl).or(self.parts(value, Opcode::LShr)).map_or(value, |[source]| source);
        self.int(shifted).is_some_and(|constant| constant.count_ones() <= 1)
            || self.parts(value, Opcode::And).is_some_and(|[a, b]| self.is_negation(a, b) || self.is_negation(b, a))
    }
}
