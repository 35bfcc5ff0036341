//! Casts.

use backedge_ir::{Flags, Opcode, Opcode::*, Type, Value};

use crate::{Found, Simplifier, found};

impl Simplifier<'_> {
    pub(super) fn cast(&mut self, opcode: Opcode, operand: Value, ty: Type) -> Found {
        if self.type_of(operand) == ty {
            return found(operand, "it casts a value to its own type");
        }
        let first = self.opcode(operand)?;
        let [original] = self.parts(operand, first).filter(|&[original]| self.type_of(original) == ty)?;
        let undoes = match (first, opcode) {
            (ZExt | SExt, Trunc) | (FpExt, FpTrunc) => true,
            (Trunc, ZExt) => self.flags(operand).contains(Flags::NUW),
            (Trunc, SExt) => self.flags(operand).contains(Flags::NSW),
            (BitCast, BitCast) => true,
            (IntToPtr, PtrToInt) | (PtrToInt, IntToPtr) => self.width(operand) >= self.width(original),
            _ => false,
        };
        undoes.then_some(())?;
        found(original, "it undoes the cast before it")
    }
}
