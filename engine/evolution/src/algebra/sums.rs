//! Sums and products. A sum is a constant plus multiples of distinct terms; a recurrence absorbs what is invariant.

use backedge_analysis::Loop;
use smallvec::SmallVec;

use crate::{Evolution, Expr, Kind, Wrap, expr::Operands};

impl Evolution<'_> {
    /// `a + b`. At most one is a pointer.
    pub fn add(&mut self, a: Expr, b: Expr) -> Expr {
        match (self[a].kind, self[b].kind) {
            (_, Kind::Constant(0)) => a,
            (Kind::Constant(0), _) => b,
            (Kind::Constant(one), Kind::Constant(other)) => self.constant_like(a, one.wrapping_add(other).into()),
            _ => self.sum(&[a, b]),
        }
    }

    /// `a - b`. The difference of two pointers is an integer.
    pub fn sub(&mut self, a: Expr, b: Expr) -> Expr {
        let a = if self[b].pointer.is_some() { self.as_integer(a) } else { a };
        let b = self.as_integer(b);
        let negated = self.scale(b, -1);
        self.add(a, negated)
    }

    /// Whether two expressions of one type are equal, whatever their wrap flags.
    pub fn are_equal(&mut self, a: Expr, b: Expr) -> bool {
        let difference = self.sub(a, b);
        self.is_zero(difference)
    }

    /// `a * b`.
    pub fn mul(&mut self, a: Expr, b: Expr) -> Expr {
        match (self[a].kind, self[b].kind) {
            (Kind::Constant(one), Kind::Constant(other)) => self.constant_like(a, one.wrapping_mul(other).into()),
            _ => self.product(&[a, b]),
        }
    }

    /// `expr + amount`.
    pub fn offset(&mut self, expr: Expr, amount: i128) -> Expr {
        let amount = self.constant_like(expr, amount);
        self.add(expr, amount)
    }

    /// `expr * factor`.
    pub fn scale(&mut self, expr: Expr, factor: i128) -> Expr {
        let factor = self.constant_like(expr, factor);
        self.mul(factor, expr)
    }

    /// The sum of one or more operands.
    pub fn sum(&mut self, operands: &[Expr]) -> Expr {
        let like = operands[0];
        if operands.len() == 1 {
            return like;
        }
        let mut flat = self.flattened(Kind::Add, operands);
        flat.retain(|operand| !self.is_zero(*operand));
        if let [only] = *flat {
            return only;
        }
        if let Some(absorbed) = self.absorb_terms(&flat) {
            return absorbed;
        }
        let mut constant = 0u64;
        let mut terms = SmallVec::<[(Expr, u64); 4]>::new();
        for operand in flat {
            match self.split_factor(operand) {
                (factor, Some(term)) => terms.push((term, factor)),
                (factor, None) => constant = constant.wrapping_add(factor),
            }
        }
        terms.sort_unstable();
        let mut parts = Operands::new();
        parts.push(self.constant_like(like, constant.into()));
        for run in terms.chunk_by(|one, other| one.0 == other.0) {
            let factor = run.iter().fold(0u64, |total, &(_, factor)| total.wrapping_add(factor));
            parts.push(if factor == 1 { run[0].0 } else { self.scale(run[0].0, factor.into()) });
        }
        parts.retain(|part| !self.is_zero(*part));
        match *parts {
            [] => self.constant_like(like, 0),
            [only] => only,
            _ => self.node(Kind::Add, &parts),
        }
    }

    /// `{a,+,s} + {b,+,t} + c` is `{a+b+c,+,s+t}`. `None` if there is nothing to absorb.
    fn absorb_terms(&mut self, terms: &[Expr]) -> Option<Expr> {
        let of = self.innermost_recurring(terms)?;
        let (mut starts, mut steps, mut rest) = (Operands::new(), Operands::new(), Operands::new());
        let mut wrap = Wrap::empty();
        for &term in terms {
            match self.as_recurrence(term) {
                Some(recurrence) if recurrence.of == of => {
                    wrap = if steps.is_empty() { recurrence.wrap & Wrap::NW } else { Wrap::empty() };
                    starts.push(recurrence.start);
                    steps.push(recurrence.step);
                }
                _ if self.is_invariant(term, of) => starts.push(term),
                _ => rest.push(term),
            }
        }
        if starts.len() == 1 {
            return None;
        }
        let (start, step) = (self.sum(&starts), self.sum(&steps));
        rest.push(self.recurrence(of, start, step, wrap));
        Some(self.sum(&rest))
    }

    fn innermost_recurring(&self, operands: &[Expr]) -> Option<Loop> {
        let loops = operands.iter().filter_map(|&operand| Some(self.as_recurrence(operand)?.of));
        loops.reduce(|one, other| if self.dominators.dominates(one.header, other.header) { other } else { one })
    }

    /// The constant factor of a term, and the rest of it if there is any.
    pub fn split_factor(&mut self, term: Expr) -> (u64, Option<Expr>) {
        match (self[term].kind, &*self[term].operands) {
            (Kind::Constant(factor), _) => (factor, None),
            (Kind::Mul, &[first, ref rest @ ..]) if let Kind::Constant(factor) = self[first].kind => {
                let rest = Operands::from_slice(rest);
                (factor, Some(if let [only] = *rest { only } else { self.node(Kind::Mul, &rest) }))
            }
            _ => (1, Some(term)),
        }
    }

    /// `expr` without its constant term or its wrap flags, and that term.
    #[inline]
    pub fn split_offset(&mut self, expr: Expr) -> (Expr, u64) {
        self.measures(expr).split.unwrap_or_else(|| {
            let split = self.find_offset(expr);
            *self.store.measures_mut(expr).split.insert(split)
        })
    }

    fn find_offset(&mut self, expr: Expr) -> (Expr, u64) {
        match (self[expr].kind, &*self[expr].operands) {
            (Kind::Constant(offset), _) => (self.constant_like(expr, 0), offset),
            (Kind::Add, &[first, ref rest @ ..]) if let Kind::Constant(offset) = self[first].kind => {
                let rest = Operands::from_slice(rest);
                (if let [only] = *rest { only } else { self.node(Kind::Add, &rest) }, offset)
            }
            (Kind::Recurrence(of, _), &[start, step]) => {
                let (start, offset) = self.split_offset(start);
                (self.recurrence(of, start, step, Wrap::empty()), offset)
            }
            _ => (expr, 0),
        }
    }

    /// The product of one or more integers.
    pub fn product(&mut self, operands: &[Expr]) -> Expr {
        let mut factor = 1u64;
        let mut flat = self.flattened(Kind::Mul, operands);
        flat.retain(|operand| {
            let Kind::Constant(value) = self[*operand].kind else { return true };
            factor = factor.wrapping_mul(value);
            false
        });
        let factor = self.constant_like(operands[0], factor.into());
        let is_one = self[factor].kind == Kind::Constant(1);
        match *flat {
            _ if flat.is_empty() || self.is_zero(factor) => return factor,
            [only] if is_one => return only,
            [only] if self[only].kind == Kind::Add => {
                let terms = self[only].operands.clone();
                let terms: Operands = terms.into_iter().map(|term| self.mul(factor, term)).collect();
                return self.sum(&terms);
            }
            _ => {}
        }
        flat.sort_unstable();
        if !is_one {
            flat.insert(0, factor);
        }
        self.absorb_factors(&flat).unwrap_or_else(|| self.node(Kind::Mul, &flat))
    }

    /// `{a,+,s} * c` is `{a*c,+,s*c}`. `None` if there is nothing to absorb.
    fn absorb_factors(&mut self, factors: &[Expr]) -> Option<Expr> {
        let of = self.innermost_recurring(factors)?;
        let (invariant, mut rest): (Operands, Operands) =
            factors.iter().copied().partition(|&it| self.is_invariant(it, of));
        let (position, recurrence) = (rest.iter().enumerate())
            .find_map(|(position, &it)| Some((position, self.as_recurrence(it).filter(|it| it.of == of)?)))
            .filter(|_| !invariant.is_empty())?;
        let factor = self.product(&invariant);
        let (start, step) = (self.mul(recurrence.start, factor), self.mul(recurrence.step, factor));
        let wrap = if self.as_signed(factor) == Some(-1) { recurrence.wrap & Wrap::NW } else { Wrap::empty() };
        rest[position] = self.recurrence(of, start, step, wrap);
        Some(self.product(&rest))
    }

    /// An expression that gives `expr` when multiplied by `divisor`, if each term shows that factor.
    pub fn divided_termwise(&mut self, expr: Expr, divisor: Expr) -> Option<Expr> {
        if expr == divisor {
            return Some(self.constant_like(expr, 1));
        }
        if self.is_zero(expr) {
            return Some(expr);
        }
        if matches!(self[expr].kind, Kind::Add | Kind::Recurrence(..)) {
            let terms = self[expr].operands.clone().into_iter();
            let terms: Operands = terms.map(|term| self.divided_termwise(term, divisor)).collect::<Option<_>>()?;
            return Some(self.rebuild(expr, &terms));
        }
        let (factor, rest) = self.split_factor(expr);
        let factor = self.constant_like(expr, factor.into());
        let (factor, by) = (i128::from(self.as_signed(factor)?), i128::from(self.as_signed(divisor)?));
        if factor.checked_rem(by)? != 0 {
            return None;
        }
        let quotient = self.constant_like(expr, factor / by);
        Some(rest.map_or(quotient, |rest| self.mul(quotient, rest)))
    }
}
