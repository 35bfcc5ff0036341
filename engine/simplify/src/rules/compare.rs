//! `icmp`.

use std::cmp::Ordering;

use backedge_ir::{Detail, InstData, Int, IntPredicate, IntPredicate::*, Opcode, Type, Value};
use backedge_semantics::fold_operation;

use super::{CONSTANT, POISON, UNDEF};
use crate::{
    Found, Simplifier,
    facts::{Range, predicate_implies},
    found,
    pattern::{Comparison, both_ways},
};

impl Simplifier<'_> {
    pub(super) fn compare(&mut self, mut comparison: Comparison, depth: u32) -> Found {
        let ty = self.context.shaped_like(self.type_of(comparison.left), Type::I1);
        if let Value::Const(left) = comparison.left {
            let data = InstData { detail: Detail::ICmp(comparison.predicate), ..InstData::new(Opcode::ICmp, ty) };
            match comparison.right.as_const().and_then(|right| fold_operation(self.context, &data, &[left, right])) {
                Some(result) => return found(result, CONSTANT),
                None if comparison.right.as_const().is_none() || self.is_zero(comparison.left) => {
                    comparison = comparison.swapped()
                }
                None => {}
            }
        }
        let Comparison { predicate, left, right } = comparison;
        if self.is_poison(right) {
            return self.gives_poison(ty, POISON);
        }
        if self.is_undef(right) && predicate.is_equality() {
            return found(self.context.undef(ty), UNDEF);
        }
        if left == right || self.is_undef(right) {
            let rule = if left == right { "it compares a value with itself" } else { UNDEF };
            return self.decides(left, predicate.accepts(Ordering::Equal), rule);
        }
        if let Some(result) = self.compare_truth_value(comparison) {
            return Some(result);
        }
        if let Some((truth, rule)) = self.outcome(comparison) {
            return self.decides(left, truth, rule);
        }
        let is_looked_through = |side| {
            use Opcode::*;
            matches!(self.opcode(side), Some(ZExt | SExt | PtrToInt | Add | Select | Phi))
        };
        let depth = depth.checked_sub(1).filter(|_| is_looked_through(left) || is_looked_through(right))?;
        if let Some(result) = self.compare_extended(comparison, depth).or_else(|| self.compare_sums(comparison, depth))
        {
            return Some(result);
        }
        for comparison in comparison.both_ways() {
            if self.opcode(comparison.left) == Some(Opcode::Select)
                && let Some(result) = self.compare_select(comparison, depth)
            {
                return Some(result);
            }
        }
        self.in_every_case(left, right, &mut |this, left, right| {
            Some(this.compare(Comparison { predicate, left, right }, depth)?.value)
        })
    }

    /// Whether `comparison` can be shown to be true.
    pub(super) fn holds(&mut self, comparison: Comparison, depth: u32) -> bool {
        depth > 0 && self.compare(comparison, depth - 1).is_some_and(|result| self.is_ones(result.value))
    }

    /// A truth value against a constant is that value, its opposite or a constant.
    fn compare_truth_value(&mut self, Comparison { predicate, left, right }: Comparison) -> Found {
        let constant = self.int(right).filter(|constant| constant.width() == 1 && !self.is_pointer(left))?;
        match [false, true].map(|bit| predicate.holds(&bit.into(), &constant)) {
            [false, true] => found(left, "it only repeats a truth value"),
            [true, false] => found(self.complement_of(left)?, "it only repeats a truth value"),
            _ => None,
        }
    }

    /// The outcome, where facts about the operands fix it.
    fn outcome(&self, comparison: Comparison) -> Option<(bool, &'static str)> {
        let Comparison { predicate, left, right } = comparison;
        let because = |rule| move |truth| (truth, rule);
        let by_range = || self.int(right).and_then(|bound| self.range(left).decides(predicate, &bound));
        let by_difference =
            || (predicate.is_equality() && !self.is_zero(right) && self.differ(left, right)).then_some(predicate == Ne);
        by_range()
            .map(because("the range of the operand decides it"))
            .or_else(|| self.outcome_against_zero(comparison))
            .or_else(|| by_difference().map(because("the operands always differ")))
            .or_else(|| {
                self.outcome_by_origin(comparison)
                    .map(because("the way one operand is computed from the other decides it"))
            })
            .or_else(|| {
                self.decided_by(self.entry_condition()?, comparison)
                    .map(because("the branch into this block has decided it"))
            })
            .or_else(|| self.assumed(comparison).map(because("an earlier assumption decides it")))
            .or_else(|| self.compare_pointers(comparison))
    }

    fn outcome_against_zero(&self, Comparison { predicate, left, right }: Comparison) -> Option<(bool, &'static str)> {
        self.is_zero(right).then_some(())?;
        if !predicate.is_signed() {
            let rule = if self.is_pointer(left) { "the pointer is never null" } else { "the operand is never zero" };
            return self.is_nonzero(left).then_some((predicate.accepts(Ordering::Greater), rule));
        }
        let order = match self.known_bits(left).sign()? {
            true => Slt,
            false if matches!(predicate, Sgt | Sle) && self.is_nonzero(left) => Sgt,
            false => Sge,
        };
        Some((predicate_implies(order, predicate)?, "the sign of the operand is known"))
    }

    fn outcome_by_origin(&self, comparison: Comparison) -> Option<bool> {
        comparison.both_ways().into_iter().find_map(|Comparison { predicate, left, right }| {
            let is_remainder = self.parts(left, Opcode::URem).is_some_and(|[_, divisor]| divisor == right);
            let known = if is_remainder {
                Ult
            } else {
                self.is_at_most(left, right, predicate.is_signed()).then(|| Ule.with_sign(predicate.is_signed()))?
            };
            predicate_implies(known, predicate)
        })
    }

    /// Compares what was extended instead.
    fn compare_extended(&mut self, Comparison { predicate, left, right }: Comparison, depth: u32) -> Found {
        let opcode =
            self.opcode(left).filter(|opcode| matches!(opcode, Opcode::ZExt | Opcode::SExt | Opcode::PtrToInt))?;
        let [narrow] = self.parts(left, opcode)?;
        let (ty, width, signed) = (self.type_of(narrow), self.width(narrow), opcode == Opcode::SExt);
        let other = match (self.parts(right, opcode), self.int(right)) {
            _ if opcode == Opcode::PtrToInt && width != self.width(left) => return None,
            (Some([other]), _) if self.type_of(other) == ty => other,
            _ if self.is_zero(right) => self.context.zero(ty).into(),
            (_, Some(constant)) if opcode != Opcode::PtrToInt => {
                let widen = |value: Int| value.resize(constant.width(), signed);
                let range = Range::new(widen(Int::min_value(width, signed)), widen(Int::max_value(width, signed)));
                if let Some(truth) = range.decides(predicate, &constant) {
                    return self.decides(left, truth, "the range of the operand decides it");
                }
                let narrowed = constant.resize(width, false);
                (widen(narrowed.clone()) == constant).then(|| self.constant(ty, narrowed))?
            }
            _ => return None,
        };
        let predicate = if opcode == Opcode::ZExt { predicate.with_sign(false) } else { predicate };
        self.compare(Comparison { predicate, left: narrow, right: other }, depth)
    }

    /// Takes a term that both sides share off both.
    fn compare_sums(&mut self, comparison: Comparison, depth: u32) -> Found {
        [comparison.left, comparison.right].iter().find(|&&side| self.opcode(side) == Some(Opcode::Add))?;
        let is_exact = |this: &Self, sum, predicate: IntPredicate| {
            predicate.is_equality() || this.never_wraps(sum, predicate.is_signed())
        };
        comparison.both_ways().into_iter().find_map(|Comparison { predicate, left, right }| {
            let [x, y] = self.parts(left, Opcode::Add).filter(|_| is_exact(self, left, predicate))?;
            both_ways(x, y).into_iter().find_map(|(shared, own)| {
                let other = if shared == right {
                    self.number(self.type_of(right), 0)
                } else {
                    self.beside(right, Opcode::Add, shared).filter(|_| is_exact(self, right, predicate))?
                };
                self.compare(Comparison { predicate, left: own, right: other }, depth)
            })
        })
    }

    /// A comparison of a `select` may be the `select`'s own condition.
    fn compare_select(&mut self, comparison: Comparison, depth: u32) -> Found {
        let [condition, yes, no] = self.parts(comparison.left, Opcode::Select)?;
        let mut outcome = |arm, truth| {
            let of_arm = Comparison { left: arm, ..comparison };
            let by_condition =
                self.comparison(condition).and_then(|known| self.comparison_implies(known.being(truth), of_arm));
            by_condition.or_else(|| {
                self.compare(of_arm, depth).and_then(|result| self.int(result.value)).map(|bit| bit.is_one())
            })
        };
        match (outcome(yes, true)?, outcome(no, false)?) {
            (yes, no) if yes == no => self.decides(comparison.left, yes, "both arms of the select give this"),
            (true, _)
                if self.context.is_vector(self.type_of(condition)) == self.context.is_vector(self.type_of(yes)) =>
            {
                found(condition, "it only asks which arm the select took")
            }
            _ => None,
        }
    }
}
