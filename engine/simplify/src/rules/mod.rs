//! The rules. Those that ask about an instruction which does not exist take a `depth`, and stop at zero.

mod aggregate;
mod arithmetic;
mod bitwise;
mod call;
mod cast;
mod compare;
mod float;
mod pointer;
mod select;
mod through;

use backedge_ir::{Detail, Flags, Inst, InstData, Opcode, Traits, Value};
use backedge_semantics::{fold, fold_load, fold_operation};

use crate::{Found, Simplifier, found, pattern::Comparison};

const CONSTANT: &str = "its operands are all constants";
const POISON: &str = "an operand is poison";
const UNDEF: &str = "undef can be taken to be whatever is simplest";

impl Simplifier<'_> {
    /// `inst` as if it had `operands`.
    pub(crate) fn instruction(&mut self, inst: Inst, operands: &[Value], depth: u32) -> Found {
        use Opcode::*;
        let data = self.body[inst];
        match (data.opcode, data.detail, operands) {
            (FAdd | FSub | FMul | FDiv | FRem | FNeg | FCmp, ..) => {
                self.folded(inst, operands).or_else(|| self.float(&data, operands))
            }
            (opcode, _, &[a, b]) if opcode.is(Traits::BINARY) => self.binary(opcode, data.flags, a, b, depth),
            (_, Detail::ICmp(predicate), &[left, right]) => self.compare(Comparison { predicate, left, right }, depth),
            (opcode, _, &[operand]) if opcode.is(Traits::CAST) => {
                self.folded(inst, operands).or_else(|| self.cast(opcode, operand, data.ty))
            }
            (Select, _, &[condition, yes, no]) => {
                self.folded(inst, operands).or_else(|| self.select(condition, yes, no, depth))
            }
            (Phi, ..) => self.phi(inst, operands),
            (GetElementPtr, ..) => self.folded(inst, operands).or_else(|| self.address(&data, operands)),
            (Call, ..) if !data.flags.contains(Flags::MUSTTAIL) => {
                self.folded(inst, operands).or_else(|| self.call(inst, operands, depth))
            }
            (Freeze, _, &[operand]) if self.is_defined(operand) => {
                found(operand, "the operand is never undef or poison")
            }
            (Load, _, &[Value::Const(pointer)]) if !data.flags.contains(Flags::VOLATILE) => {
                found(fold_load(self.context, pointer, data.ty)?, "it reads a constant global")
            }
            (ExtractValue | InsertValue | ExtractElement | InsertElement | ShuffleVector, ..) => {
                self.folded(inst, operands).or_else(|| self.aggregate(&data, operands))
            }
            _ => None,
        }
    }

    fn folded(&mut self, inst: Inst, operands: &[Value]) -> Found {
        found(fold(self.context, self.body, inst, operands)?, CONSTANT)
    }

    /// An integer operation.
    fn binary(&mut self, opcode: Opcode, flags: Flags, mut a: Value, mut b: Value, depth: u32) -> Found {
        use Opcode::*;
        let ty = self.type_of(a);
        // Like LLVM, this gives the wrapped value where a flag would allow poison.
        if let (Value::Const(a), Value::Const(b)) = (a, b)
            && let Some(result) = fold_operation(self.context, &InstData::new(opcode, ty), &[a, b])
        {
            return found(result, CONSTANT);
        }
        if self.is_poison(a) || self.is_poison(b) {
            return self.gives_poison(ty, POISON);
        }
        if opcode.is(Traits::COMMUTATIVE) && a.as_const().is_some() {
            (a, b) = (b, a);
        }
        let direct = match opcode {
            Add => self.add(flags, a, b, depth),
            Sub => self.sub(flags, a, b, depth),
            Mul => self.mul(a, b, depth),
            UDiv | SDiv | URem | SRem => self.divide(opcode, flags, a, b, depth),
            Shl | LShr | AShr => self.shift(opcode, flags, a, b),
            And | Or => self.and_or(opcode, a, b),
            _ => self.xor(a, b),
        };
        direct.or_else(|| self.through_operands(opcode, a, b, depth.checked_sub(1)?))
    }

    /// The value of `a op b` without flags, if it is one that exists.
    fn value_of(&mut self, opcode: Opcode, a: Value, b: Value, depth: u32) -> Option<Value> {
        Some(self.binary(opcode, Flags::empty(), a, b, depth)?.value)
    }

    fn phi(&mut self, phi: Inst, operands: &[Value]) -> Found {
        let inputs = operands.iter().copied().step_by(2).filter(|&input| input != phi.into());
        let has_undef = inputs.clone().any(|input| self.is_undef(input) && !self.is_poison(input));
        let mut defined = inputs.clone().filter(|&input| !self.is_undef(input));
        let Some(value) = defined.next() else {
            let ty = self.body[phi].ty;
            return found(
                if has_undef { self.context.undef(ty) } else { self.context.poison(ty) },
                "no input is defined",
            );
        };
        if !defined.all(|input| input == value) {
            return None;
        }
        if inputs.clone().all(|input| input == value) {
            return found(
                value,
                if operands.len() == 2 { "it has only one input" } else { "every input is the same value" },
            );
        }
        // Poison would be worse than the `undef` that it replaces.
        (self.is_available_at(value, phi) && (!has_undef || self.is_defined(value))).then_some(())?;
        found(value, "every input that is defined is the same value")
    }

    /// Whether `value` is computed before the block of `phi` is entered.
    fn is_available_at(&self, value: Value, phi: Inst) -> bool {
        let block = self.body.block_of(phi);
        value.as_inst().is_none_or(|inst| {
            self.body.has_inst(inst)
                && self.body.block_of(inst) != block
                && self.dominators.dominates_block(self.body, inst, block)
        })
    }
}
