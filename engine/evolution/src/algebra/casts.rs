//! Changes of width. They are pushed inwards wherever nothing wraps, so that recurrences stay on top.

use backedge_ir::Block;

use crate::{Evolution, Expr, Interval, Kind, Node, Wrap, expr::Operands};

impl Evolution<'_> {
    /// The address of a pointer. An integer is left as it is.
    pub fn as_integer(&mut self, expr: Expr) -> Expr {
        let Node { kind, operands, width, pointer: Some(_) } = self[expr].clone() else { return expr };
        match kind {
            Kind::Opaque(value) if value.as_const().is_some_and(|constant| self.context.is_zero(constant)) => {
                self.constant(width, 0)
            }
            Kind::Opaque(_) => self.cast(Kind::Address, expr, width),
            Kind::Recurrence(of, wrap) => {
                let (start, wrap) = (self.as_integer(operands[0]), wrap | self.certain_wrap_of(expr));
                self.recurrence(of, start, operands[1], wrap)
            }
            _ => {
                let operands: Operands = operands.into_iter().map(|operand| self.as_integer(operand)).collect();
                self.rebuild(expr, &operands)
            }
        }
    }

    /// An integer, truncated or extended to `width` bits.
    pub fn resize(&mut self, expr: Expr, width: u32, signed: bool) -> Expr {
        self.resize_at(expr, width, signed, None)
    }

    /// As [`resize`](Self::resize), in a form that may hold only at `place`.
    pub fn resize_at(&mut self, expr: Expr, width: u32, signed: bool, place: Option<Block>) -> Expr {
        if let Some(constant) = self.as_constant(expr) {
            return self.constant(width, constant.resize(width, signed).low_u64().into());
        }
        match width.cmp(&self.width(expr)) {
            std::cmp::Ordering::Less => self.truncate(expr, width),
            std::cmp::Ordering::Equal => expr,
            std::cmp::Ordering::Greater => self.extend(expr, width, signed, place),
        }
    }

    fn cast(&mut self, kind: Kind, operand: Expr, width: u32) -> Expr {
        self.intern(Node { kind, operands: Operands::from_slice(&[operand]), width, pointer: None })
    }

    fn truncate(&mut self, expr: Expr, width: u32) -> Expr {
        let Node { kind, operands, .. } = self[expr].clone();
        match kind {
            Kind::Trunc => return self.resize(operands[0], width, false),
            Kind::Extend { signed } => return self.resize(operands[0], width, signed),
            Kind::Add | Kind::Mul | Kind::Recurrence(..) => {
                let narrow: Operands = operands.iter().map(|&operand| self.resize(operand, width, false)).collect();
                return self.rebuild(expr, &narrow);
            }
            _ => {}
        }
        self.cast(Kind::Trunc, expr, width)
    }

    fn extend(&mut self, expr: Expr, width: u32, signed: bool, place: Option<Block>) -> Expr {
        let Node { kind, operands, width: narrow, .. } = self[expr].clone();
        let fits = |interval: Interval| Interval::full(narrow, signed).covers(interval);
        match kind {
            Kind::Extend { signed: inner } if signed || !inner => {
                return self.resize_at(operands[0], width, inner, place);
            }
            Kind::Trunc if fits(self.bounds(operands[0], place).read(signed)) => {
                return self.resize_at(operands[0], width, signed, place);
            }
            Kind::Recurrence(..) if let Some(wide) = self.extend_recurrence(expr, width, signed) => return wide,
            Kind::Add | Kind::Mul => {
                // A negative constant in an unsigned sum is a subtraction.
                let reading = |this: &Self, it| signed || kind == Kind::Add && this.as_constant(it).is_some();
                let mut total = Some(Interval::point((kind == Kind::Mul).into()));
                for &operand in &operands {
                    let part = self.bounds(operand, place).read(reading(self, operand));
                    total = total.and_then(|it| if kind == Kind::Add { Some(it.plus(part)) } else { it.times(part) });
                }
                if total.is_some_and(fits) {
                    let wide: Operands =
                        operands.iter().map(|&it| self.resize_at(it, width, reading(self, it), place)).collect();
                    return self.rebuild(expr, &wide);
                }
            }
            _ => {}
        }
        if signed && self.bounds(expr, place).signed.low >= 0 {
            return self.extend(expr, width, false, place);
        }
        self.cast(Kind::Extend { signed }, expr, width)
    }

    fn extend_recurrence(&mut self, expr: Expr, width: u32, signed: bool) -> Option<Expr> {
        let recurrence = self.as_recurrence(expr)?;
        let is_step_signed = self.stays_in_range(expr, signed)?;
        let step = self.resize(recurrence.step, width, is_step_signed);
        let start = if recurrence.wrap.contains(Wrap::of(signed) | Wrap::STEPPED) {
            let before = self.sub(recurrence.start, recurrence.step);
            let before = self.resize(before, width, signed);
            self.add(before, step)
        } else {
            self.resize(recurrence.start, width, signed)
        };
        let wrap = if is_step_signed { Wrap::NSW } else { Wrap::NSW | Wrap::NUW };
        Some(self.recurrence(recurrence.of, start, step, wrap))
    }
}
