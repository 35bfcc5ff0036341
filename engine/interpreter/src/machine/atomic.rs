//! `atomicrmw` and `cmpxchg`. There is only one thread, so each is a load and a store.

use backedge_ir::{Detail, Flags, InstData, Int, IntPredicate, Intrinsic, Opcode, RmwOperation, Type};
use backedge_semantics::{Datum, Environment, Operation};

use super::Machine;
use crate::{
    code::{Access, Op},
    outcome::{Run, unsupported},
};

impl Machine<'_> {
    pub(super) fn update(&mut self, op: &Op, access: &Access, operation: RmwOperation) -> Run<()> {
        let pointer = self.target(op, 0, access, true)?;
        let (old, operand) = (self.decode(pointer, &access.encoding)?, self.operand(op.operands[1]).clone());
        let new = self.combine(operation, access.ty, &old, operand)?;
        self.encode(pointer, &access.encoding, &new)?;
        self.give(op, old);
        Ok(())
    }

    fn combine(&mut self, operation: RmwOperation, ty: Type, old: &Datum, operand: Datum) -> Run<Datum> {
        use RmwOperation::*;
        let context = self.program.context;
        let binary = |opcode| Operation::new(context, &InstData::new(opcode, ty), ty);
        let call = |intrinsic| Operation::intrinsic(context, intrinsic, &InstData::new(Opcode::Call, ty), ty);
        let computation = match operation {
            Xchg => return Ok(operand),
            Add => binary(Opcode::Add),
            Sub => binary(Opcode::Sub),
            And => binary(Opcode::And),
            Or => binary(Opcode::Or),
            Xor => binary(Opcode::Xor),
            Fadd => binary(Opcode::FAdd),
            Fsub => binary(Opcode::FSub),
            Max => call(Intrinsic::Smax),
            Min => call(Intrinsic::Smin),
            Umax => call(Intrinsic::Umax),
            Umin => call(Intrinsic::Umin),
            Fmax => call(Intrinsic::Maxnum),
            Fmin => call(Intrinsic::Minnum),
            Fmaximum => call(Intrinsic::Maximum),
            Fminimum => call(Intrinsic::Minimum),
            UsubSat => call(Intrinsic::UsubSat),
            Nand | UincWrap | UdecWrap | UsubCond => match (old, &operand) {
                (Datum::Bits(old), Datum::Bits(operand)) => {
                    return Ok(Datum::Bits(without_instruction(operation, old, operand)));
                }
                _ => None,
            },
        };
        self.apply(computation, &[old, &operand])
    }

    pub fn apply(&mut self, operation: Option<Operation>, operands: &[&Datum]) -> Run<Datum> {
        Ok(operation.ok_or_else(|| unsupported("an operation on these operands"))?.eval(operands, &mut self.memory)?)
    }

    pub(super) fn compare_exchange(&mut self, op: &Op, access: &Access) -> Run<()> {
        let pointer = self.target(op, 0, access, true)?;
        let [expected, new] = [1, 2].map(|index| self.operand(op.operands[index]).clone());
        let old = self.decode(pointer, &access.encoding)?;
        let equality = InstData { detail: Detail::ICmp(IntPredicate::Eq), ..InstData::new(Opcode::ICmp, Type::I1) };
        let is_equal = self.apply(Operation::new(self.program.context, &equality, access.ty), &[&old, &expected])?;
        if self.body()[op.inst].flags.contains(Flags::WEAK) || !is_equal.is_defined() {
            self.memory.note_freedom();
        }
        if is_equal == true.into() {
            self.encode(pointer, &access.encoding, &new)?;
        }
        self.give(op, [old, is_equal].into_iter().collect());
        Ok(())
    }
}

/// The updates that no one instruction computes.
fn without_instruction(operation: RmwOperation, old: &Int, operand: &Int) -> Int {
    let order = old.compare(operand, false);
    match operation {
        RmwOperation::UincWrap if order.is_ge() => Int::new(old.width(), 0),
        RmwOperation::UincWrap => old.offset(1),
        RmwOperation::UdecWrap if old.is_zero() || order.is_gt() => operand.clone(),
        RmwOperation::UdecWrap => old.offset(-1),
        RmwOperation::UsubCond if order.is_ge() => old.sub(operand),
        RmwOperation::UsubCond => old.clone(),
        _ => old.and(operand).not(),
    }
}
