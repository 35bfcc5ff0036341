//! Which instructions may run on a path where they did not before.

use backedge_ir::{Body, ConstKind, Context, Inst, Int, Opcode, Symbol, Traits, Type, Value, sym};

/// Attributes that make a call undefined behaviour where they do not hold.
pub const BINDING_ATTRIBUTES: [Symbol; 3] = [sym::NOUNDEF, sym::DEREFERENCEABLE, sym::DEREFERENCEABLE_OR_NULL];

/// Whether `inst` has no effect and no undefined behaviour, whatever its operands that are not constant. A load never
/// is: that depends on the place, and `Memory::can_speculate` decides it.
pub fn is_speculatable(context: &Context, body: &Body, inst: Inst) -> bool {
    let all = |index, test: fn(&Int) -> bool| every_lane(context, body.operand(inst, index), test);
    match body.opcode(inst) {
        Opcode::UDiv | Opcode::URem => all(1, |divisor| !divisor.is_zero()),
        Opcode::SDiv | Opcode::SRem => {
            all(1, |divisor| !divisor.is_zero())
                && (all(1, |divisor| !divisor.is_ones()) || all(0, |dividend| !dividend.is_signed_min()))
        }
        Opcode::Call => body.call_has(context, inst, sym::SPECULATABLE),
        Opcode::Phi | Opcode::Alloca | Opcode::Debug => false,
        opcode => !opcode.is(Traits::TERMINATOR | Traits::PAD | Traits::READS | Traits::WRITES | Traits::TRAPS),
    }
}

/// Whether `inst` is speculatable as it stands, so that poison in an operand does no more than reach its result.
pub fn tolerates_poison(context: &Context, body: &Body, inst: Inst) -> bool {
    let binds = |key| {
        body.value_attribute(context, inst.into(), key).is_some()
            || (0..body.call_arguments(context, inst).len()).any(|index| body.argument_has(context, inst, index, key))
    };
    is_speculatable(context, body, inst) && !BINDING_ATTRIBUTES.into_iter().any(binds)
}

fn every_lane(context: &Context, value: Value, test: fn(&Int) -> bool) -> bool {
    let Value::Const(constant) = value else { return false };
    let lanes = match &context[constant].kind {
        ConstKind::Splat(lane) => std::slice::from_ref(lane),
        ConstKind::Aggregate(lanes) => lanes,
        _ => std::slice::from_ref(&constant),
    };
    lanes.iter().all(|&lane| context.as_int(lane).is_some_and(test))
}

/// Whether no object can lie at the null of the pointer type `ty` in this function.
#[inline]
pub fn null_is_invalid(context: &Context, body: &Body, ty: Type) -> bool {
    context.address_space(ty) == Some(0) && !context.function_has(body.function(), sym::NULL_POINTER_IS_VALID)
}
