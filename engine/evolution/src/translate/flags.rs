//! From the flags of instructions to the wrap flags of recurrences.

use backedge_analysis::Loop;
use backedge_ir::{Flags, Inst, Opcode, Use, Value};
use smallvec::SmallVec;

use crate::{Evolution, Expr, Interval, Wrap};

/// How many uses poison is followed through.
const MOST_USES: usize = 24;

impl Evolution<'_> {
    /// The ways in which the arithmetic of `inst` is poison if it wraps.
    pub(super) fn promises(&self, inst: Inst) -> Wrap {
        let flags = self.body[inst].flags;
        let mut wrap = Wrap::empty();
        wrap.set(Wrap::NUW, flags.intersects(Flags::NUW | Flags::DISJOINT));
        wrap.set(Wrap::NSW, flags.intersects(Flags::NSW | Flags::DISJOINT));
        wrap
    }

    /// The flags of the recurrence of `phi`, which `increment` advances by `step`.
    pub(super) fn wrap_of_increment(&mut self, phi: Inst, increment: Inst, step: Expr) -> Wrap {
        let position = self.body.operands(increment).iter().position(|&operand| operand == phi.into());
        match (self.body.opcode(increment), position) {
            (Opcode::Add | Opcode::Or, Some(_)) => self.promises(increment),
            (Opcode::Sub | Opcode::GetElementPtr, Some(0)) => self.promises_of_adding(increment, step),
            _ => Wrap::empty(),
        }
    }

    /// As `promises`, with `inst` read as adding `amount` to its first operand.
    pub(super) fn promises_of_adding(&mut self, inst: Inst, amount: Expr) -> Wrap {
        let (own, range) = (self.promises(inst), self.bounds(amount, None).signed);
        match self.body.opcode(inst) {
            Opcode::Sub if range.low > Interval::full(self.width(amount), true).low => own & Wrap::NSW,
            Opcode::Sub => Wrap::empty(),
            Opcode::GetElementPtr if self.body[inst].flags.contains(Flags::NUSW) => {
                own | if range.low >= 0 { Wrap::NUW } else { Wrap::NW }
            }
            _ => own,
        }
    }

    /// `a + b`, as `inst` computes it under `promised`.
    pub(super) fn add_promising(&mut self, inst: Inst, a: Expr, b: Expr, promised: Wrap) -> Expr {
        let sum = self.add(a, b);
        let Some((result, old, amount)) = self.operands_of_recurrence(sum, a, b) else { return sum };
        let mut wrap = promised & old.wrap & (Wrap::NUW | Wrap::NSW);
        if amount == old.step {
            wrap |= Wrap::STEPPED;
        } else if wrap.contains(Wrap::NSW) {
            // A sum that overflows on the first trip can come back into range on a later one.
            let [start, step, amount] = [old.start, old.step, amount].map(|it| self.bounds(it, None).signed);
            let stays_out = step.low >= 0 && amount.low >= 0 || step.high <= 0 && amount.high <= 0;
            let starts_in = Interval::full(self.width(sum), true).covers(start.plus(amount));
            wrap.set(Wrap::NSW, stays_out || starts_in || self.is_checked_on_every_trip(inst, old.of));
        }
        self.recurrence(old.of, result.start, result.step, wrap | result.wrap & Wrap::NW)
    }

    /// `a * b`, computed under `promised`.
    pub(super) fn mul_promising(&mut self, a: Expr, b: Expr, promised: Wrap) -> Expr {
        let product = self.mul(a, b);
        let Some((result, old, factor)) = self.operands_of_recurrence(product, a, b) else { return product };
        let mut wrap = promised & old.wrap;
        if wrap.contains(Wrap::NSW) && !self.is_zero(old.start) {
            let (factor, all) = (self.bounds(factor, None).signed, Interval::full(self.width(product), true));
            let fits = |part| self.bounds(part, None).signed.times(factor).is_some_and(|it| all.covers(it));
            wrap.set(Wrap::NSW, [old.start, old.step].into_iter().all(fits));
        }
        self.recurrence(old.of, result.start, result.step, wrap)
    }

    /// If `result` is a recurrence made of another and an invariant: all three.
    fn operands_of_recurrence(
        &self,
        result: Expr,
        a: Expr,
        b: Expr,
    ) -> Option<(crate::Recurrence, crate::Recurrence, Expr)> {
        let result = self.as_recurrence(result)?;
        [(a, b), (b, a)].into_iter().find_map(|(varying, other)| {
            let mut old = self.as_affine(varying, result.of).filter(|_| self.is_invariant(other, result.of))?;
            old.wrap |= self.certain_wrap_of(varying);
            Some((result, old, other))
        })
    }

    /// The flags that hold of `expr` even without its own.
    pub fn certain_wrap_of(&self, expr: Expr) -> Wrap {
        self.certain_wrap.get(&self.without_wrap(expr)).copied().unwrap_or_default()
    }

    /// Whether no trip of `of` on which `inst` is poison reaches the back edge without undefined behaviour.
    pub fn is_checked_on_every_trip(&self, inst: Inst, of: Loop) -> bool {
        let Some(latch) = self.loops.single_latch(self.body, of) else { return false };
        let mut uses: SmallVec<[Use; MOST_USES]> = self.body.uses(inst).take(MOST_USES).collect();
        let mut done = 0;
        while let Some(&Use { user, index }) = uses.get(done) {
            done += 1;
            let block = self.body.block_of(user);
            if !self.dominators.dominates(block, latch) {
                continue;
            }
            match (self.body.opcode(user), index) {
                (Opcode::CondBr | Opcode::Switch | Opcode::Load, 0) | (Opcode::Store, 1) => return true,
                _ if self.passes_poison_on(user, index) => {
                    let room = MOST_USES - uses.len();
                    uses.extend(self.body.uses(Value::Inst(user)).take(room));
                }
                _ => {}
            }
        }
        false
    }

    /// Whether `inst` is poison if its operand at `index` is.
    pub fn passes_poison_on(&self, inst: Inst, index: usize) -> bool {
        use backedge_ir::Traits;
        match self.body.opcode(inst) {
            Opcode::ICmp | Opcode::GetElementPtr => true,
            Opcode::Select => index == 0,
            opcode => opcode.is(Traits::BINARY | Traits::CAST),
        }
    }
}
