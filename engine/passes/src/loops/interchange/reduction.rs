//! A value that both loops carry, and that comes out the same in whichever order its terms arrive.

use backedge_ir::{Flags, Inst, Intrinsic, Opcode, Value};
use backedge_rewrite::View;

use super::nest::Control;

pub(super) struct Reduction {
    /// In the outer header, in the inner header, and in the inner loop's exit.
    pub phis: [Inst; 3],
    /// What takes in the terms of one trip.
    pub links: Vec<Inst>,
}

impl Reduction {
    /// Nothing may look at the value until the whole nest is done.
    pub fn of(view: &View<'_>, phi: Inst, outer: &Control, inner: &Control) -> Option<Self> {
        let body = view.body();
        let only_user = |inst: Inst| body.uses(inst).next().filter(|_| body.uses(inst).len() == 1).map(|it| it.user);
        let running = only_user(phi).filter(|&user| body.block_of(user) == inner.of.header)?;
        let closed = body.defined_by(body.incoming_from(phi, outer.latch)?, Opcode::Phi)?;
        let last = body.operand(closed, 0).as_inst()?;
        let is_outside = |user: Inst| !view.is_in_loop(outer.of, user);
        let is_cycle = body.opcode(running) == Opcode::Phi
            && body.operands(closed) == [last.into(), inner.latch.into()]
            && body.incoming_from(running, inner.latch) == Some(Value::Inst(last))
            && body.uses(last).len() == 2
            && body.uses(closed).all(|operand| operand.user == phi || is_outside(operand.user));
        let operation = free_operation(view, last).filter(|_| is_cycle)?;
        let mut links = Vec::new();
        while links.last() != Some(&last) {
            let next = only_user(links.last().copied().unwrap_or(running))?;
            links.push(Some(next).filter(|&next| free_operation(view, next) == Some(operation))?);
        }
        Some(Self { phis: [phi, running, closed], links })
    }
}

/// What `inst` does, if that is associative and commutative.
fn free_operation(view: &View<'_>, inst: Inst) -> Option<(Opcode, Option<Intrinsic>)> {
    use {Intrinsic::*, Opcode::*};
    let body = view.body();
    let operation = (body.opcode(inst), body.intrinsic(view.context(), inst));
    match operation {
        (Add | Mul | And | Or | Xor, _) | (Call, Some(Smin | Smax | Umin | Umax)) => Some(operation),
        (FAdd | FMul, _) if body[inst].flags.contains(Flags::REASSOC) => Some(operation),
        _ => None,
    }
}
