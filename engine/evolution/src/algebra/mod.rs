//! Building expressions in one canonical form, so that equal ones are mostly the same.

mod casts;
mod recurrences;
mod sums;

use backedge_ir::Block;

use crate::{Evolution, Expr, Kind, expr::Operands};

impl Evolution<'_> {
    /// The unsigned quotient.
    pub fn udiv(&mut self, dividend: Expr, divisor: Expr) -> Expr {
        self.udiv_at(dividend, divisor, None)
    }

    /// The unsigned quotient, in a form that may hold only at `place`.
    pub(crate) fn udiv_at(&mut self, dividend: Expr, divisor: Expr, place: Option<Block>) -> Expr {
        match (self[dividend].kind, self[divisor].kind) {
            (_, Kind::Constant(1)) => return dividend,
            (Kind::Constant(a), Kind::Constant(b @ 1..)) => return self.constant_like(dividend, (a / b).into()),
            (_, Kind::Constant(by @ 1..)) => {
                let largest = i128::from(self.largest(dividend) / by);
                if let Some(quotient) = self.divided_termwise(dividend, divisor)
                    && self.bounds(quotient, place).unsigned.high <= largest
                {
                    return quotient;
                }
            }
            _ => {}
        }
        self.node(Kind::UDiv, &[dividend, divisor])
    }

    /// The largest unsigned value of the width of `expr`.
    pub(crate) fn largest(&self, expr: Expr) -> u64 {
        u64::MAX >> (64 - self.width(expr))
    }

    /// The least or the greatest of some integers.
    pub fn extremum(&mut self, signed: bool, is_max: bool, operands: &[Expr]) -> Expr {
        let kind = Kind::Extremum { signed, is_max };
        let mut flat = self.flattened(kind, operands);
        flat.sort_unstable();
        flat.dedup();
        // The operand with the best worst case makes needless all those that can do no better than that.
        let reach = |this: &mut Self, operand| {
            let interval = this.bounds(operand, None).read(signed);
            if is_max { (interval.low, interval.high) } else { (-interval.high, -interval.low) }
        };
        let reaches: Vec<_> = flat.iter().map(|&operand| (reach(self, operand), operand)).collect();
        let ((floor, _), best) = *reaches.iter().max().expect("an extremum has operands");
        flat = reaches.iter().filter(|&&((_, most), operand)| operand == best || most > floor).map(|it| it.1).collect();
        if let [only] = *flat { only } else { self.node(kind, &flat) }
    }

    /// The least of the counts of exits that are tested in this order. They may differ in width.
    pub fn sequential_min(&mut self, counts: &[Expr]) -> Expr {
        let width = counts.iter().map(|&count| self.width(count)).max().expect("there is a count");
        let mut counts: Operands = counts.iter().map(|&count| self.resize(count, width, false)).collect();
        let least = self.extremum(false, false, &counts);
        let mut left = self.flattened(Kind::Extremum { signed: false, is_max: false }, &[least]);
        left.sort_unstable();
        let is_nested = |count: Expr| matches!(self[count].kind, Kind::Extremum { signed: false, is_max: false });
        counts.retain(|count| left.binary_search(count).is_ok() || is_nested(*count));
        counts.dedup();
        let are_later_ones_defined = counts.iter().skip(1).all(|&count| self.as_constant(count).is_some());
        if are_later_ones_defined { least } else { self.node(Kind::SequentialMin, &counts) }
    }

    /// `operands`, with those of the same `kind` replaced by their own.
    fn flattened(&self, kind: Kind, operands: &[Expr]) -> Operands {
        let mut flat = Operands::new();
        for &operand in operands {
            if self[operand].kind == kind {
                flat.extend_from_slice(&self[operand].operands)
            } else {
                flat.push(operand)
            }
        }
        flat
    }

    /// An expression like `expr` with other operands.
    fn rebuild(&mut self, expr: Expr, operands: &[Expr]) -> Expr {
        let width = self.width(expr);
        match self[expr].kind {
            _ if *self[expr].operands == *operands => expr,
            Kind::Constant(_) | Kind::Opaque(_) => expr,
            Kind::Address => self.as_integer(operands[0]),
            Kind::Trunc => self.resize(operands[0], width, false),
            Kind::Extend { signed } => self.resize(operands[0], width, signed),
            Kind::Add => self.sum(operands),
            Kind::Mul => self.product(operands),
            Kind::UDiv => self.udiv(operands[0], operands[1]),
            Kind::Extremum { signed, is_max } => self.extremum(signed, is_max, operands),
            Kind::SequentialMin => self.sequential_min(operands),
            Kind::Recurrence(of, _) => self.recurrence(of, operands[0], operands[1], Default::default()),
        }
    }
}
