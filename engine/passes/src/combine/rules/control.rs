//! Branches, and where an instruction stands.

use backedge_ir::{Const, Traits, Use, sym};

use super::prelude::*;

rules! {
    [CondBr] branch_on_negation = "Swap the sides of {inst}", "Its condition is a negation, which is then not needed.";
    [CondBr] branch_to_one_place = "Drop the condition of {inst}", "Both of its sides lead to the same block.";
    [CondBr] decided_branch = "Give {inst} a constant condition", "An earlier branch on the same condition leads here.";
    [Switch] switch_on_operand = "Look through the operand of {inst}",
        "The addition or extension can be undone on the cases instead.";
    [Unreachable] doomed = "Delete what leads straight to unreachable",
        "The instruction before it always goes on to it, so it never runs either.";
    [Add Sub Mul UDiv SDiv URem SRem Shl LShr AShr And Or Xor FNeg FAdd FSub FMul FDiv FRem ICmp FCmp Select Trunc ZExt
     SExt FpTrunc FpExt FpToUi FpToSi UiToFp SiToFp PtrToInt IntToPtr BitCast GetElementPtr ExtractValue InsertValue
     ExtractElement InsertElement ShuffleVector Load Call]
    sink + vectors = "Sink {inst} to where it is used", "Only one block uses it, and the other paths need not compute it.";
}

/// How many uses of an instruction, and how many instructions after a load, are looked at in order to sink it.
const SINK_REACH: usize = 32;

fn branch_on_negation(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let condition = m.complement_of(it.a)?;
    m.also(Change::SwapBranch(m.body.block_of(it.inst), condition));
    Some(it.value)
}

fn set_condition(m: &mut Matcher, it: &Subject, condition: Value) -> Value {
    m.also(Change::SetOperand(Use { user: it.inst, index: 0 }, condition));
    it.value
}

fn branch_to_one_place(m: &mut Matcher, it: &Subject) -> Option<Value> {
    (it.b == it.c && it.a.as_const().is_none()).then(|| set_condition(m, it, Const::FALSE.into()))
}

fn decided_branch(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let outcome = m.outcome_of_branch_on(it.a.as_inst()?)?;
    let outcome = m.literal(outcome.into());
    Some(set_condition(m, it, outcome))
}

/// `switch x + 1 [3, 4]` → `switch x [2, 3]`
fn switch_on_operand(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (offset, extension) = (m.with_constant(it.a, Add), m.extension(it.a));
    let x = offset.as_ref().map(|&(x, _)| x).or(extension.map(|(x, _)| x))?;
    for (case, (constant, _)) in m.body.cases(it.inst).enumerate() {
        let undone = match extension {
            Some((_, signed)) => super::casts::unextended(m, constant.into(), m.type_of(x), signed)?,
            None => m.by(Sub, PLAIN, constant.into(), offset.as_ref()?.1.clone()),
        };
        m.also(Change::SetOperand(Use { user: it.inst, index: 2 + 2 * case }, undone));
    }
    Some(set_condition(m, it, x))
}

fn doomed(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let before = m.body.insts_before(it.inst).next()?;
    let data = m.body[before];
    require(
        !data.opcode.is(Traits::PAD) && !data.flags.contains(Flags::VOLATILE) && data.ty != backedge_ir::Type::TOKEN,
    )?;
    require(!m.body.may_not_return(m.context, before))?;
    m.also(Change::Erase(before));
    Some(it.value)
}

fn sink(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (body, home) = (m.body, m.body.block_of(it.inst));
    require(body.uses(it.inst).len() <= SINK_REACH)?;
    let mut blocks = body.uses(it.inst).map(|operand| body.block_of_use(operand));
    let target = blocks.next().filter(|&first| first != home && blocks.all(|block| block == first))?;
    // Either way the target runs no more often than the block that the instruction leaves.
    let is_next = body.unique_predecessor(target) == Some(home);
    require(is_next || body.successors(target).len() == 0 && m.dominators.is_reachable(target))?;
    require(!body.has_side_effects(m.context, it.inst) && it.ty != backedge_ir::Type::TOKEN)?;
    require(!body.call_has(m.context, it.inst, sym::CONVERGENT))?;
    if body.may_read(m.context, it.inst) {
        let is_clear = |(count, later)| count < SINK_REACH && !body.may_write(m.context, later);
        require(is_next && body.insts_after(it.inst).enumerate().all(is_clear))?;
    }
    let place = m.start_of(target).filter(|_| body.pad(target).is_none_or(|pad| body.opcode(pad) == LandingPad))?;
    m.also(Change::MoveBefore(it.inst, place));
    Some(it.value)
}
