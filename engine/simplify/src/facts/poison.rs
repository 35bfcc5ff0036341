//! Values that are neither `undef` nor poison.

use backedge_ir::{ConstKind, Opcode, Value, sym};

use super::REACH;
use crate::Simplifier;

impl Simplifier<'_> {
    /// Whether no part of `value` can be `undef` or poison.
    pub fn is_defined(&self, value: Value) -> bool {
        self.is_defined_within(value, REACH)
    }

    fn is_defined_within(&self, value: Value, reach: u32) -> bool {
        use Opcode::*;
        if [sym::NOUNDEF, sym::DEREFERENCEABLE].iter().any(|&key| self.attribute(value, key).is_some())
            || self.promise(value, sym::NOUNDEF).is_some()
        {
            return true;
        }
        let Some(reach) = reach.checked_sub(1) else { return false };
        let Value::Inst(inst) = value else {
            return match self.lane(value) {
                None => self.has_been_branched_on(value),
                Some(ConstKind::Undef | ConstKind::Poison | ConstKind::Expr(_)) => false,
                Some(ConstKind::Aggregate(parts)) => {
                    parts.iter().all(|&part| self.is_defined_within(part.into(), reach.min(1)))
                }
                Some(_) => true,
            };
        };
        let operands = self.body.operands(inst);
        let adds_no_poison = match self.body.opcode(inst) {
            Freeze | Alloca => return true,
            Shl | LShr | AShr => self.amount(operands[1]).is_some(),
            Add | Sub | Mul | UDiv | SDiv | URem | SRem | And | Or | Xor | Trunc | ZExt | SExt | PtrToInt
            | IntToPtr | BitCast | ICmp | FCmp | Select | ExtractValue | InsertValue | GetElementPtr | FNeg | FAdd
            | FSub | FMul | FDiv => true,
            Phi => operands.len() <= 8,
            _ => false,
        };
        let reach = if operands.len() > 3 { reach.min(2) } else { reach };
        adds_no_poison
            && self.body[inst].flags.is_empty()
            && operands.iter().all(|&operand| operand.as_block().is_some() || self.is_defined_within(operand, reach))
            || self.has_been_branched_on(value)
    }

    /// Branching on `undef` or poison is undefined behaviour.
    fn has_been_branched_on(&self, value: Value) -> bool {
        let here = self.body.block_of(self.place);
        self.users(value).filter(|&user| matches!(self.body.opcode(user), Opcode::CondBr | Opcode::Switch)).any(
            |user| {
                let block = self.body.block_of(user);
                block != here && self.dominators.dominates(block, here)
            },
        )
    }
}
