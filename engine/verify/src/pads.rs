//! Exception handling: landing pads, and the nested pads of funclets.

use backedge_ir::{Block, ConstKind, Flags, Inst, Opcode, Traits, Type, TypeData, Value, sym};

use crate::{Checked, Checker};

impl Checker<'_> {
    /// `exception_type` is that of the function's first `landingpad` or `resume`.
    #[inline]
    pub(crate) fn exception_handling(self, block: Block, inst: Inst, exception_type: &mut Option<Type>) -> Checked {
        let body = self.body;
        let opcode = body.opcode(inst);
        if !opcode.is(Traits::TERMINATOR | Traits::PAD) {
            return Ok(());
        }
        if opcode.is(Traits::PAD) || opcode == Opcode::Resume {
            let has_personality = self.function().personality.is_some();
            self.require(has_personality, inst, "a function that handles exceptions needs a `personality`")?;
        }
        if opcode.is(Traits::PAD) {
            self.pad(block, inst)?;
        }
        let mut same_exception =
            |value| self.expect_type(inst, value, *exception_type.get_or_insert(self.type_of(value)));
        let is_from = |opcode| body.defined_by(body.operand(inst, 0), opcode).is_some();
        match opcode {
            Opcode::LandingPad => same_exception(inst.into())?,
            Opcode::Resume => same_exception(body.operand(inst, 0))?,
            Opcode::CatchRet => self.require(is_from(Opcode::CatchPad), inst, "`catchret` must leave a `catchpad`")?,
            Opcode::CleanupRet => {
                self.require(is_from(Opcode::CleanupPad), inst, "`cleanupret` must leave a `cleanuppad`")?
            }
            _ => {}
        }
        let Some(target) = self.unwind_target(inst) else { return Ok(()) };
        let pad = body.pad(target).map(|pad| body.opcode(pad));
        let holds = pad.is_some() && (opcode == Opcode::Invoke || pad != Some(Opcode::LandingPad));
        self.require(holds, inst, "the block that this unwinds to must open with an exception pad of the right kind")
    }

    fn unwind_target(self, inst: Inst) -> Option<Block> {
        let data = &self.body[inst];
        let can_unwind =
            matches!(data.opcode, Opcode::Invoke | Opcode::CleanupRet) || data.flags.contains(Flags::HAS_UNWIND);
        if can_unwind { self.body.operands(inst).last()?.as_block() } else { None }
    }

    fn pad(self, block: Block, pad: Inst) -> Checked {
        let body = self.body;
        self.require(
            body.first_non_phi(block) == pad,
            pad,
            "an exception pad must come first in its block, after the phis",
        )?;
        self.require(block != body.entry(), pad, "the entry block cannot open with an exception pad")?;
        let opcode = body.opcode(pad);
        if opcode == Opcode::CatchPad {
            return self.catch_pad(block, pad);
        }
        for edge in body.uses(block) {
            let is_last = edge.index + 1 == body.operands(edge.user).len();
            let unwinds = is_last && self.unwind_target(edge.user).is_some();
            self.require(unwinds, edge.user, "only unwinding may lead to a block that opens with an exception pad")?;
        }
        if opcode == Opcode::LandingPad {
            return self.landing_pad(pad);
        }
        let parent = body.operand(pad, 0);
        self.require(
            self.is_funclet(parent) || self.is_none(parent),
            pad,
            "a pad must be within `none`, a `catchpad` or a `cleanuppad`",
        )?;
        body.uses(block).try_for_each(|edge| self.unwinding_into(edge.user, pad))?;
        if opcode == Opcode::CatchSwitch { self.catch_switch(pad) } else { self.funclet_exits(pad).map(drop) }
    }

    fn is_none(self, token: Value) -> bool {
        token.as_const().is_some_and(|token| self.context[token].kind == ConstKind::Zero)
    }

    fn landing_pad(self, pad: Inst) -> Checked {
        let clauses = self.body.operands(pad);
        let does_something = !clauses.is_empty() || self.body[pad].flags.contains(Flags::CLEANUP);
        self.require(does_something, pad, "a `landingpad` needs a clause or `cleanup`")?;
        let mut catches =
            clauses.iter().filter(|&&clause| !matches!(self.context[self.type_of(clause)], TypeData::Array { .. }));
        catches.try_for_each(|&clause| self.expect_pointer(pad, clause))
    }

    fn catch_switch(self, switch: Inst) -> Checked {
        let body = self.body;
        let successors = body.successors(body.block_of(switch));
        let count = successors.len() - usize::from(self.unwind_target(switch).is_some());
        let catches = |handler| body.opcode(body.first_non_phi(handler)) == Opcode::CatchPad;
        let holds = count > 0 && successors.take(count).all(catches);
        self.require(holds, switch, "a `catchswitch` needs handlers that open with a `catchpad`")
    }

    fn catch_pad(self, block: Block, pad: Inst) -> Checked {
        let body = self.body;
        let Some(switch) = body.defined_by(body.operand(pad, 0), Opcode::CatchSwitch) else {
            return Err(self.violation(pad, "a `catchpad` must be within a `catchswitch`"));
        };
        let is_handler = body.uses(block).all(|edge| edge.user == switch) && self.unwind_target(switch) != Some(block);
        self.require(is_handler, pad, "a `catchpad` may be reached only as a handler of its `catchswitch`")?;
        let agrees = self.funclet_exits(pad)?.is_none_or(|target| target == self.unwind_target(switch));
        self.require(agrees, pad, "a `catchpad` must unwind to where its `catchswitch` does")
    }

    /// The pad that holds `pad`, or `None` at the top.
    fn parent(self, pad: Inst) -> Option<Inst> {
        self.body.operands(pad).first()?.as_inst()
    }

    /// The innermost pad that is left when `terminator` unwinds.
    fn pad_left_by(self, terminator: Inst) -> Option<Inst> {
        match self.body.opcode(terminator) {
            Opcode::Invoke => self.funclet_of(terminator)?.as_inst(),
            Opcode::CatchSwitch => Some(terminator),
            _ => self.parent(terminator),
        }
    }

    /// The operand of a call's `funclet` bundle.
    pub(crate) fn funclet_of(self, call: Inst) -> Option<Value> {
        let signature = self.body.call_signature(self.context, call)?;
        let position = signature.bundles.iter().position(|bundle| &self.context[bundle.tag] == "funclet")?;
        let before: u32 = signature.bundles[..position].iter().map(|bundle| bundle.operand_count).sum();
        self.body.operands(call).get(1 + signature.param_attrs.len() + before as usize).copied()
    }

    pub(crate) fn is_funclet(self, value: Value) -> bool {
        value.as_inst().is_some_and(|pad| matches!(self.body.opcode(pad), Opcode::CatchPad | Opcode::CleanupPad))
    }

    /// Unwinding leaves any number of pads, and then enters exactly one.
    fn unwinding_into(self, terminator: Inst, pad: Inst) -> Checked {
        let body = self.body;
        if body.call_has(self.context, terminator, sym::NOUNWIND) {
            return Ok(());
        }
        let (mut left, goal) = (self.pad_left_by(terminator), self.parent(pad));
        let stays = body.opcode(terminator) == Opcode::CleanupRet && left == goal;
        self.require(!stays, terminator, "`cleanupret` must leave its `cleanuppad`")?;
        for _ in 0..body.block_id_limit() {
            self.require(left != Some(pad), terminator, "a pad cannot handle an exception that is raised within it")?;
            if left == goal {
                return Ok(());
            }
            let Some(inner) = left.filter(|&inner| body.opcode(inner).is(Traits::PAD)) else { break };
            left = self.parent(inner);
        }
        Err(self.violation(terminator, "unwinding may enter only one pad, within a pad that it starts in"))
    }

    /// Where unwinding out of a funclet leads, if anything directly in it does: to one block, or the caller.
    fn funclet_exits(self, pad: Inst) -> Result<Option<Option<Block>>, Box<crate::Violation>> {
        let body = self.body;
        let mut exit = None;
        for user in body.uses(pad).map(|operand| operand.user) {
            let target = self.unwind_target(user);
            let leaves = match target.map(|target| body.first_non_phi(target)) {
                Some(entered) => self.parent(entered) != Some(pad),
                None => body.opcode(user) == Opcode::CleanupRet,
            };
            let agrees = !leaves || *exit.get_or_insert(target) == target;
            self.require(agrees, user, "all unwinding out of a funclet must lead to the same place")?;
        }
        Ok(exit)
    }
}
