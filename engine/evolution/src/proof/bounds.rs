//! The least and the greatest value of an expression, anywhere or behind the branches that lead to a block.

use std::cmp::Ordering;

use backedge_ir::{AttrValue, Block, Const, Inst, Int, IntPredicate, Intrinsic, Opcode, Value, sym};
use smallvec::SmallVec;

use super::{Bounds, Fact, Interval};
use crate::{Evolution, Expr, Kind, Node};

/// Through how many phis and selects bounds are traced.
const REACH: u32 = 2;

impl Evolution<'_> {
    /// What `expr` can be in `place`, or anywhere.
    pub fn bounds(&mut self, expr: Expr, place: Option<Block>) -> Bounds {
        let width = self.width(expr);
        if let Kind::Constant(bits) = self[expr].kind {
            return Bounds::of(Interval::point(bits.into()), width);
        }
        if let Some(&known) = self.bounds.get(&(expr, place)) {
            return known;
        }
        let work_out = |this: &mut Self| {
            let own = match this[expr].kind {
                Kind::Opaque(_) if place.is_some() => this.bounds(expr, None),
                Kind::Opaque(_) => {
                    // The inputs of a phi may lead back to it.
                    this.store.bounds.insert((expr, None), Bounds::full(width));
                    this.bounds_of_operation(expr, None)
                }
                _ => this.bounds_of_operation(expr, place),
            };
            let Some(place) = place else { return own };
            let facts = this.facts_about(expr, place);
            this.narrowed_by(expr, own, facts)
        };
        let Some(bounds) = self.nested(1, work_out) else { return Bounds::full(width) };
        self.store.bounds.insert((expr, place), bounds);
        bounds
    }

    fn bounds_of_operation(&mut self, expr: Expr, place: Option<Block>) -> Bounds {
        let Node { kind, width, .. } = self[expr];
        match kind {
            Kind::Opaque(value) => return self.bounds_of_value(value, width, REACH),
            Kind::Recurrence(..) => return self.bounds_of_recurrence(expr),
            _ => {}
        }
        let operands = 0..self[expr].operands.len();
        let parts: SmallVec<[_; 4]> = operands.map(|index| self.bounds(self[expr].operands[index], place)).collect();
        let each = |signed| parts.iter().map(move |part| part.read(signed));
        let extremum = |signed, pick: fn(i128, i128) -> i128| {
            each(signed).reduce(|a, b| Interval { low: pick(a.low, b.low), high: pick(a.high, b.high) })
        };
        let interval = |signed: bool| match kind {
            Kind::Extend { signed } => Some(parts[0].read(signed)),
            Kind::Add => each(signed).reduce(Interval::plus),
            Kind::Mul => each(signed).try_fold(Interval::point(1), Interval::times),
            Kind::UDiv => {
                let [a, b] = [0, 1].map(|index| parts[index].unsigned);
                Some(Interval { low: a.low / b.high.max(1), high: a.high / b.low.max(1) })
            }
            Kind::Extremum { signed: own, .. } if own != signed => each(signed).reduce(Interval::hull),
            Kind::Extremum { is_max, .. } => extremum(signed, if is_max { i128::max } else { i128::min }),
            Kind::SequentialMin => extremum(false, i128::min),
            _ => Some(parts[0].read(signed)),
        };
        [false, true].into_iter().filter_map(interval).fold(Bounds::full(width), |all, it| all.within(it, width))
    }

    pub(super) fn narrowed_by(&mut self, expr: Expr, mut bounds: Bounds, mut facts: SmallVec<[Fact; 4]>) -> Bounds {
        if facts.is_empty() {
            return bounds;
        }
        let (width, (base, offset)) = (self.width(expr), self.split_offset(expr));
        // An excluded value only helps at the end of an interval, so those come last.
        tiny_sort::stable::sort_by_key(&mut facts, |fact| fact.predicate == IntPredicate::Ne);
        for fact in facts {
            let (known_base, known_offset) = self.split_offset(fact.left);
            if known_base != base {
                continue;
            }
            let shift = Interval::point(i128::from(offset) - i128::from(known_offset));
            let signed = fact.predicate.is_signed();
            let (all, limit) = (Interval::full(width, signed), self.bounds(fact.right, None).read(signed));
            let gap = i128::from(!fact.predicate.accepts(Ordering::Equal));
            let allowed = match fact.predicate {
                IntPredicate::Eq => limit,
                IntPredicate::Ne if limit.low == limit.high => {
                    let excluded = Bounds::of(limit.plus(shift), width);
                    let [unsigned, signed] = [false, true].map(|it| bounds.read(it).without(excluded.read(it).low));
                    bounds = bounds.within(unsigned, width).within(signed, width);
                    continue;
                }
                IntPredicate::Ne => continue,
                less if less.accepts(Ordering::Less) => all.meet(Interval { high: limit.high - gap, ..all }),
                _ => all.meet(Interval { low: limit.low + gap, ..all }),
            };
            bounds = bounds.within(allowed.plus(shift), width);
        }
        bounds
    }

    fn bounds_of_value(&mut self, value: Value, width: u32, reach: u32) -> Bounds {
        let inst = value.as_inst().filter(|&inst| self.body.has_inst(inst));
        let intervals = [self.promised_interval(value, width), inst.and_then(|it| self.interval_of(it, width, reach))];
        intervals.into_iter().flatten().fold(Bounds::full(width), |all, it| all.within(it, width))
    }

    /// From a `range` attribute, or `!range` metadata with one interval.
    fn promised_interval(&self, value: Value, width: u32) -> Option<Interval> {
        let context = self.context;
        let from_attributes = |set| match context.attribute(set, sym::RANGE)? {
            AttrValue::Range(first, end) => Some((first, end)),
            _ => None,
        };
        let (first, end): (&Int, &Int) = match value {
            Value::Const(constant) => return Some(Interval::point(context.as_int(constant)?.to_i64()?.into())),
            Value::Arg(arg) => {
                let signature = &context[self.body.signature(context)];
                from_attributes(*signature.param_attrs.get(arg.as_u32() as usize)?)?
            }
            Value::Inst(inst) if matches!(self.body.opcode(inst), Opcode::Load | Opcode::Call | Opcode::Invoke) => {
                let from_metadata = || {
                    let bound = |meta: Option<_>| context.as_int(context.as_meta_const(meta?)?);
                    let list = context.as_tuple(context.attached(self.body[inst].attachments, sym::RANGE)?)?;
                    if let &[first, end] = list { bound(first).zip(bound(end)) } else { None }
                };
                let call = self.body.call_signature(context, inst);
                call.and_then(|call| from_attributes(call.result_attrs)).or_else(from_metadata)?
            }
            _ => return None,
        };
        (first.width() == width && end.width() == width).then(|| {
            let low = i128::from(first.low_u64());
            Interval { low, high: low + i128::from(end.sub(first).offset(-1).low_u64()) }
        })
    }

    /// What the operations that have no expression can give.
    fn interval_of(&mut self, inst: Inst, width: u32, reach: u32) -> Option<Interval> {
        let (body, operands) = (self.body, self.body.operands(inst));
        let up_to = |high| Interval { low: 0, high };
        let of = |this: &mut Self, value: Value| {
            let known = value.as_inst().and_then(|inst| this.values.get(&inst).copied());
            match known.filter(|&expr| this.as_opaque(expr).is_none()) {
                Some(expr) => Some(this.bounds(expr, None)),
                None => Some(this.bounds_of_value(value, width, reach.checked_sub(1)?)),
            }
        };
        Some(match body.opcode(inst) {
            Opcode::And => up_to(of(self, operands[0])?.unsigned.high.min(of(self, operands[1])?.unsigned.high)),
            Opcode::URem => up_to(of(self, operands[1])?.unsigned.high.max(1) - 1),
            Opcode::LShr => up_to(of(self, operands[0])?.unsigned.high),
            opcode @ (Opcode::ZExt | Opcode::SExt) => {
                Interval::full(self.context.int_width(body.type_of(self.context, operands[0]))?, opcode == Opcode::SExt)
            }
            Opcode::AShr => {
                let (amount, whole) = (self.shift_amount(inst)?, of(self, operands[0])?.signed);
                Interval { low: whole.low >> amount, high: whole.high >> amount }
            }
            opcode @ (Opcode::SDiv | Opcode::SRem) => {
                let divisor = i128::from(self.constant_operand(inst)?.to_i64().filter(|&divisor| divisor > 0)?);
                let Interval { low, high } = of(self, operands[0])?.signed;
                if opcode == Opcode::SDiv {
                    Interval { low: low / divisor, high: high / divisor }
                } else {
                    Interval { low: low.clamp(1 - divisor, 0), high: high.clamp(0, divisor - 1) }
                }
            }
            Opcode::Select => of(self, operands[1])?.signed.hull(of(self, operands[2])?.signed),
            Opcode::Phi if operands.len() <= 8 => {
                let mut inputs = body.incoming(inst).map(|(value, _)| Some(of(self, value)?.signed));
                let first = inputs.next()??;
                inputs.try_fold(first, |all, input| Some(all.hull(input?)))?
            }
            Opcode::Call => match body.intrinsic(self.context, inst)? {
                Intrinsic::Ctpop | Intrinsic::Ctlz | Intrinsic::Cttz => up_to(width.into()),
                Intrinsic::Abs => up_to((1 << (width - 1)) - i128::from(operands[2] == Const::TRUE.into())),
                _ => return None,
            },
            _ => return None,
        })
    }

    /// How many of the lowest bits of `expr` are certainly zero.
    pub fn trailing_zeros(&self, expr: Expr) -> u32 {
        let Node { kind, ref operands, width, .. } = self[expr];
        let parts = operands.iter().map(|&operand| self.trailing_zeros(operand));
        let zeros = match kind {
            Kind::Constant(bits) => bits.trailing_zeros(),
            Kind::UDiv => 0,
            Kind::Mul => parts.sum(),
            _ => parts.min().unwrap_or(0),
        };
        zeros.min(width)
    }
}
