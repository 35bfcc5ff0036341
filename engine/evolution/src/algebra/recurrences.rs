//! Recurrences, and their values on a given trip.

use backedge_analysis::Loop;

use crate::{Evolution, Expr, Kind, Wrap, expr::Operands};

impl Evolution<'_> {
    /// `{start,+,step}` in the loop `of`, in which `start` is invariant.
    pub fn recurrence(&mut self, of: Loop, start: Expr, step: Expr, mut wrap: Wrap) -> Expr {
        if self.is_zero(step) {
            return start;
        }
        if !self.is_invariant(step, of) {
            wrap = Wrap::empty();
        } else if wrap.intersects(Wrap::NUW | Wrap::NSW) {
            wrap |= Wrap::NW;
        } else {
            wrap &= Wrap::NW;
        }
        self.node(Kind::Recurrence(of, wrap), &[start, step])
    }

    /// What `expr` is once the back edge of `of` has been taken `count` times.
    pub fn after_trips(&mut self, expr: Expr, of: Loop, count: Expr) -> Option<Expr> {
        if self.is_invariant(expr, of) {
            return Some(expr);
        }
        let operands = self[expr].operands.clone();
        match self[expr].kind {
            Kind::Opaque(_) => None,
            Kind::Recurrence(own, _) if own != of => None,
            Kind::Recurrence(..) if self.is_zero(count) => Some(operands[0]),
            Kind::Recurrence(..) => {
                let gained = self.sum_of_steps(operands[1], of, count)?;
                Some(self.add(operands[0], gained))
            }
            _ => {
                let operands: Operands =
                    operands.into_iter().map(|operand| self.after_trips(operand, of, count)).collect::<Option<_>>()?;
                Some(self.rebuild(expr, &operands))
            }
        }
    }

    /// The sum of `step` over the first `count` trips, if it is invariant or affine.
    fn sum_of_steps(&mut self, step: Expr, of: Loop, count: Expr) -> Option<Expr> {
        let width = self.width(step);
        let trips = self.resize_at(count, width, false, Some(of.header));
        if self.is_invariant(step, of) {
            return Some(self.mul(step, trips));
        }
        let growth = self.as_affine(step, of)?;
        // n(n-1)/2 is h(2n - 2h - 1) for h = n/2 rounded down, which loses no bit to the division.
        let two = self.constant(self.width(count).max(2), 2);
        let half = self.resize(count, self.width(two), false);
        let half = self.udiv(half, two);
        let half = self.resize(half, width, false);
        let odd = self.sub(trips, half);
        let odd = self.scale(odd, 2);
        let odd = self.offset(odd, -1);
        let (linear, quadratic) = (self.mul(growth.start, trips), self.product(&[growth.step, half, odd]));
        Some(self.add(linear, quadratic))
    }
}
