//! Which instructions may run on a path where they did not before.

use backedge_ir::{Body, Context, Inst, Opcode, Traits, sym};

/// Whether `inst` has no effect and no undefined behaviour, whatever its operands that are not constant.
pub fn is_speculatable(context: &Context, body: &Body, inst: Inst) -> bool {
    let divisor = || context.as_int(body.operand(inst, 1).as_const()?).filter(|divisor| !divisor.is_zero());
    match body.opcode(inst) {
        Opcode::UDiv | Opcode::URem => divisor().is_some(),
        Opcode::SDiv | Opcode::SRem => divisor().is_some_and(|divisor| divisor.to_i64() != Some(-1)),
        Opcode::Call => body.call_has(context, inst, sym::SPECULATABLE),
        Opcode::Phi | Opcode::Alloca | Opcode::Debug => false,
        opcode => !opcode.is(Traits::TERMINATOR | Traits::PAD | Traits::READS | Traits::WRITES | Traits::TRAPS),
    }
}
