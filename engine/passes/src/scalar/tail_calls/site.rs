//! Finds the calls of a function to itself after which it returns.

use backedge_ir::{Block, Flags, Inst, Int, Intrinsic, Opcode, Value};
use backedge_rewrite::{Reason, View, reasons};

use super::marking::is_copied_in;

reasons! {
    sees_frame(call: Inst) = "Keep the recursion at {call}", "It may use this call's stack slots, which a loop would share between its trips.";
    work_after(call: Inst, inst: Inst) = "Keep the recursion at {call}", "{inst} has to run after it.";
    unfit(call: Inst, why: &'static str) = "Keep the recursion at {call}", "The function {why}.";
}

#[derive(Clone, Copy)]
pub(super) struct Site {
    pub call: Inst,
    pub returns: Return,
}

/// What the function returns after the call.
#[derive(Clone, Copy)]
pub(super) enum Return {
    /// The call's result, or nothing.
    Same,
    /// This operation on the call's result.
    Combined(Inst),
    /// A value that owes nothing to the call.
    Other(Value),
}

impl Site {
    /// `None` unless `block` calls its own function and then returns.
    pub fn at(view: &View<'_>, block: Block) -> Option<Result<Self, (Inst, Reason)>> {
        let (context, body) = (view.context(), view.body());
        let returned = returned_from(view, block)?;
        let end = body.terminator(block);
        let call = body.insts_before(end).find(|&inst| body.callee(context, inst) == Some(body.function()))?;
        if !body[call].flags.intersects(Flags::TAIL | Flags::MUSTTAIL) {
            return Some(Err((call, sees_frame(call))));
        }
        let returns = match returned {
            Some(Value::Inst(operation)) if combines(view, operation, call) => Return::Combined(operation),
            Some(value) if value != call.into() => Return::Other(value),
            _ => Return::Same,
        };
        let is_harmless = |&inst: &Inst| {
            inst == end
                || matches!(returns, Return::Combined(operation) if operation == inst)
                || may_run_before(view, inst, call)
        };
        Some(
            body.insts_after(call)
                .find(|inst| !is_harmless(inst))
                .map_or(Ok(Self { call, returns }), |inst| Err((call, work_after(call, inst)))),
        )
    }
}

/// What is returned, if `block` returns or jumps to a block that does nothing else.
fn returned_from(view: &View<'_>, block: Block) -> Option<Option<Value>> {
    let body = view.body();
    let next = body.unique_successor(block).filter(|_| body.opcode(body.terminator(block)) == Opcode::Br);
    let exit = Some(next.map_or(body.terminator(block), |next| body.first_non_phi(next)))
        .filter(|&exit| body.opcode(exit) == Opcode::Ret)?;
    let through_phi = |&value: &Value| {
        let phi = body.defined_by(value, Opcode::Phi).filter(|&phi| Some(body.block_of(phi)) == next);
        phi.and_then(|phi| body.incoming_from(phi, block)).unwrap_or(value)
    };
    Some(body.operands(exit).first().map(through_phi))
}

/// The value that `operation` leaves its other operand alone with, if it is associative and commutative.
pub(super) fn identity(view: &View<'_>, operation: Inst) -> Option<Int> {
    let (context, body) = (view.context(), view.body());
    let width = context.int_width(context.scalar_type(body[operation].ty))?;
    Some(match (body.opcode(operation), body.intrinsic(context, operation)) {
        (Opcode::Add | Opcode::Or | Opcode::Xor, _) | (_, Some(Intrinsic::Umax)) => Int::new(width, 0),
        (Opcode::Mul, _) => Int::new(width, 1),
        (Opcode::And, _) | (_, Some(Intrinsic::Umin)) => Int::ones(width),
        (_, Some(Intrinsic::Smax)) => Int::signed_min(width),
        (_, Some(Intrinsic::Smin)) => Int::signed_max(width),
        _ => return None,
    })
}

fn combines(view: &View<'_>, operation: Inst, call: Inst) -> bool {
    let body = view.body();
    identity(view, operation).is_some()
        && body.uses(call).map(|operand| operand.user).eq([operation])
        && body.uses(operation).len() == 1
}

fn may_run_before(view: &View<'_>, inst: Inst, call: Inst) -> bool {
    let (context, body) = (view.context(), view.body());
    if body.intrinsic(context, inst) == Some(Intrinsic::LifetimeEnd) {
        return body.operands(inst).last().is_some_and(|&slot| body.defined_by(slot, Opcode::Alloca).is_some());
    }
    let memory = view.memory();
    let is_disturbed =
        || memory.accessed(inst).map_or(body.may_write(context, call), |location| memory.may_write(call, &location));
    let needs_the_call = body.operands(inst).contains(&call.into()) || body.may_read(context, inst) && is_disturbed();
    let is_safe_early = !body.has_side_effects(context, call) || memory.can_speculate(inst, call);
    is_safe_early && !needs_the_call && !body.has_side_effects(context, inst)
}

/// Why no call of this function can become a jump.
pub(super) fn obstacle(view: &View<'_>, call: Inst) -> Option<Reason> {
    let (context, body) = (view.context(), view.body());
    let grows_stack = |inst: Inst| {
        body.opcode(inst) == Opcode::Alloca
            && (body.block_of(inst) != body.entry() || body.operand(inst, 0).as_const().is_none())
    };
    let why = if context.function_type(context[body.function()].value_type).is_some_and(|ty| ty.variadic) {
        "takes a variable number of arguments"
    } else if (0..body.args().len()).any(|index| is_copied_in(view, index)) {
        "takes an argument byval, which each call copies"
    } else if body.blocks().flat_map(|block| body.insts(block)).any(grows_stack) {
        "allocates stack as it runs, which a loop would never give back"
    } else {
        return None;
    };
    Some(unfit(call, why))
}
