//! What holds of a value because a condition came out one way.

use backedge_ir::{Block, Flags, Inst, Int, IntPredicate, Opcode, Traits, Value};

use super::{Answer, Fact, Solver};
use crate::{Range, facts::REACH, pattern::Comparison};

impl Solver<'_> {
    /// What the branch in `from` shows by going to `to`.
    pub(super) fn tested_on_edge(&mut self, value: Value, from: Block, to: Block) -> Answer {
        let direct = self.tested_directly(value, from, to)?;
        let body = self.code.body;
        let is_simple = |&inst: &Inst| {
            body.opcode(inst).is(Traits::BINARY | Traits::CAST) && self.code.context.int_width(body[inst].ty).is_some()
        };
        let Some(inst) = value.as_inst().filter(is_simple).filter(|_| direct == Fact::Unknown) else {
            return Ok(direct);
        };
        // The branch may instead pin down what the value was computed from.
        let mut is_pinned = true;
        let range = self.computed(inst, |solver, operand| {
            let fact = match operand {
                Value::Const(_) => solver.in_block(operand, from)?,
                _ => solver.tested_directly(operand, from, to)?,
            };
            is_pinned &= fact.is_exact();
            Ok(fact.range(solver.code.width(operand)))
        })?;
        Ok(range.filter(|_| is_pinned).map_or(Fact::Unknown, Fact::within))
    }

    fn tested_directly(&mut self, value: Value, from: Block, to: Block) -> Answer {
        let branch = self.code.body.terminator(from);
        match self.code.edge_condition(from, to) {
            Some((condition, truth)) => self.given(value, condition, truth, branch),
            None if self.code.body.opcode(branch) == Opcode::Switch => Ok(self.switched_on(value, branch, to)),
            None => Ok(Fact::Unknown),
        }
    }

    fn switched_on(&mut self, value: Value, switch: Inst, to: Block) -> Fact {
        let body = self.code.body;
        let Some(offset) = self.offset_from(value, body.operand(switch, 0)) else { return Fact::Unknown };
        let case = |index: u32| self.code.int(body.operand(switch, 2 * index as usize)).map(Range::single);
        let range = if body.operand(switch, 1) == to.into() {
            let elsewhere = (1..).zip(body.cases(switch)).filter(|&(_, (_, target))| target != to);
            let mut others = elsewhere.filter_map(|(index, _)| case(index)?.complement());
            others.try_fold(Range::full(offset.width()), |left, other| left.intersection(&other))
        } else {
            // Whichever list is shorter, so that a switch of many cases stays linear.
            let from = body.block_of(switch);
            let indices: Vec<_> = if body.predecessors(to).len() < body.successors(from).len() {
                body.edges_into(to).filter(|edge| edge.from == from).map(|edge| edge.index).collect()
            } else {
                body.edges_from(from).filter(|&(_, target)| target == to).map(|(edge, _)| edge.index).collect()
            };
            indices.into_iter().filter_map(case).reduce(|one, other| one.union(&other))
        };
        Fact::within_any(range.map(|range| range.shifted(&offset.neg())))
    }

    /// What holds when `select` picks the arm for `truth`. An `undef` condition picks without showing anything.
    pub(super) fn tested_by_select(&mut self, value: Value, select: Inst, truth: bool) -> Answer {
        let condition = self.code.body.operand(select, 0);
        self.code.place = select;
        if self.code.context.is_vector(self.code.type_of(condition)) || !self.code.is_defined(condition) {
            return Ok(Fact::Unknown);
        }
        self.given(value, condition, truth, select)
    }

    /// What holds of `value` if `condition` is `truth` at `place`.
    pub(super) fn given(&mut self, value: Value, condition: Value, truth: bool, place: Inst) -> Answer {
        self.given_within(value, condition, truth, place, REACH)
    }

    fn given_within(&mut self, value: Value, condition: Value, truth: bool, place: Inst, reach: u32) -> Answer {
        if condition == value {
            return Ok(Fact::Within(Range::single(Int::new(1, truth.into()))));
        }
        if let Some(comparison) = self.code.comparison(condition) {
            let [one, other] = comparison.being(truth).both_ways();
            return Ok(self.compared(value, one, place)?.and(self.compared(value, other, place)?));
        }
        if self.code.parts(condition, Opcode::Trunc) == Some([value]) {
            let is_whole = self.code.flags(condition).contains(Flags::NUW);
            let bit = |bit: bool| Int::new(self.code.width(value), bit.into());
            return Ok(Fact::within_any(match (is_whole, truth) {
                (true, _) => Some(Range::single(bit(truth))),
                (false, true) => Range::satisfying(IntPredicate::Ne, &bit(false)),
                (false, false) => Range::satisfying(IntPredicate::Ne, &bit(false).not()),
            }));
        }
        if let Some(safe) = self.safe_operands(value, condition) {
            return Ok(Fact::within_any(if truth { safe.complement() } else { Some(safe) }));
        }
        let Some(reach) = reach.checked_sub(1) else { return Ok(Fact::Unknown) };
        if let Some(opposite) = self.code.complement_of(condition) {
            return self.given_within(value, opposite, !truth, place, reach);
        }
        for is_and in [true, false] {
            if let Some([left, right]) = self.code.logical(condition, is_and) {
                let left = self.given_within(value, left, truth, place, reach)?;
                let right = self.given_within(value, right, truth, place, reach)?;
                return Ok(if is_and == truth { left.and(right) } else { left.or(right) });
            }
        }
        Ok(Fact::Unknown)
    }

    /// If `flag` says whether an operation on `value` and a constant overflows: the values for which it does not.
    fn safe_operands(&self, value: Value, flag: Value) -> Option<Range> {
        let (opcode, signed, [left, right]) = self.checked_arithmetic(flag, 1)?;
        let constant = self.code.int(right).filter(|_| left == value)?;
        let (min, max) = (Int::min_value(constant.width(), signed), Int::max_value(constant.width(), signed));
        let is_negative = signed && constant.is_negative();
        Some(match (opcode, is_negative) {
            (Opcode::Add, false) => Range::new(min, max.sub(&constant)),
            (Opcode::Add, true) => Range::new(min.sub(&constant), max),
            (Opcode::Sub, false) => Range::new(min.add(&constant), max),
            (Opcode::Sub, true) => Range::new(min, max.add(&constant)),
            (_, false) => Range::new(min.div(&constant, signed)?, max.div(&constant, signed)?),
            (_, true) => Range::new(max.div(&constant, signed)?, min.div(&constant, signed)?),
        })
    }

    /// What `comparison` shows of a `value` on its left.
    fn compared(&mut self, value: Value, Comparison { predicate, left, right }: Comparison, place: Inst) -> Answer {
        if self.code.context.int_width(self.code.type_of(left)).is_none() {
            let constant = right.as_const().filter(|_| left == value && !self.code.is_undef(right));
            return Ok(match (predicate, constant) {
                (IntPredicate::Eq, Some(constant)) => Fact::Is(constant),
                (IntPredicate::Ne, Some(constant)) => Fact::IsNot(constant),
                _ => Fact::Unknown,
            });
        }
        if let Some(offset) = self.offset_from(value, left) {
            let allowed = self.range_before(right, place)?.allowed_by(predicate);
            return Ok(Fact::within_any(allowed.map(|range| range.shifted(&offset.neg()))));
        }
        let range = self.code.int(right).and_then(|bound| self.through_operation(value, predicate, left, &bound));
        Ok(range.map_or(Fact::Unknown, Fact::within))
    }

    /// `c`, if `other` is `value + c`.
    fn offset_from(&self, value: Value, other: Value) -> Option<Int> {
        if value == other {
            return Some(Int::new(self.code.width(value), 0));
        }
        let step = |sum: Value, base: Value| {
            let opcode = if self.code.flags(sum).contains(Flags::DISJOINT) { Opcode::Or } else { Opcode::Add };
            self.code.with_constant(sum, opcode).filter(|&(from, _)| from == base).map(|(_, step)| step)
        };
        step(other, value).or_else(|| Some(step(value, other)?.neg()))
    }

    /// What `result predicate bound` shows of an operand of `result`.
    fn through_operation(&self, value: Value, predicate: IntPredicate, result: Value, bound: &Int) -> Option<Range> {
        let opcode = self.code.opcode(result)?;
        if !self.code.body.operands(result.as_inst()?).contains(&value) {
            return None;
        }
        let (results, width) = (Range::satisfying(predicate, bound)?, self.code.width(value));
        let (least, most) = results.bounds(false);
        let constant = self.code.with_constant(result, opcode).map(|(_, constant)| constant);
        match (opcode, constant) {
            (Opcode::And, Some(mask)) if predicate == IntPredicate::Eq => Some(Range::new(least, most.or(&mask.not()))),
            (Opcode::And, Some(mask)) if least.is_one() && !mask.is_zero() => {
                Range::satisfying(IntPredicate::Uge, &least.shl(mask.trailing_zeros()))
            }
            (Opcode::AShr | Opcode::LShr, Some(_)) => {
                let amount = self.code.amount(self.code.body.operand(result.as_inst()?, 1))?;
                let shift = Range::single(Int::new(width, amount.into()));
                let possible = Range::full(width).binary(opcode, Flags::empty(), &shift).intersection(&results)?;
                let (least, most) = possible.bounds(opcode == Opcode::AShr);
                let fits = |end: &Int| {
                    *end == if opcode == Opcode::AShr {
                        end.shl(amount).ashr(amount)
                    } else {
                        end.shl(amount).lshr(amount)
                    }
                };
                (fits(&least) && fits(&most))
                    .then(|| Range::new(least.shl(amount), most.shl(amount).or(&Int::low_mask(width, amount))))
            }
            (Opcode::Trunc, _) => Range::satisfying(IntPredicate::Uge, &least.resize(width, false)),
            _ if self.code.type_of(value) != self.code.type_of(result) => None,
            _ if self.code.is_at_most(result, value, false) => Range::satisfying(IntPredicate::Uge, &least),
            _ if self.code.is_at_most(value, result, false) => Range::satisfying(IntPredicate::Ule, &most),
            _ => None,
        }
    }
}
