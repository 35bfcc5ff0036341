//! What a callee would cost at one call, where some of its arguments are known.

use backedge_ir::{Block, Body, Const, ConstKind, Context, Detail, Inst, Intrinsic, Opcode, Traits, Value, sym};
use backedge_rewrite::View;
use backedge_semantics::fold;
use backedge_targets::Target;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// The units and budgets are LLVM's, so that its `-inline-threshold` means about the same here.
const INSTRUCTION: u32 = 5;
const CALL: u32 = 25;
const HINTED_BUDGET: u32 = 325;
const COLD_BUDGET: u32 = 45;
const OPTSIZE_BUDGET: u32 = 50;
const MINSIZE_BUDGET: u32 = 5;
const ONLY_CALL_BONUS: u32 = 15_000;

pub(super) struct Estimate {
    pub cost: u32,
    /// With the bonus for straight-line code, if it was earned.
    pub budget: u32,
    /// The callee's calls that can still be reached.
    pub calls: Vec<Inst>,
}

pub(super) fn budget(view: &View<'_>, call: Inst, threshold: u32, is_only_call: bool) -> u32 {
    let (context, body) = (view.context(), view.body());
    let block = body.block_of(call);
    let leads_nowhere = body.opcode(call) == Opcode::Call && body.opcode(body.terminator(block)) == Opcode::Unreachable;
    let budget = if leads_nowhere {
        0
    } else if view.function_has(sym::MINSIZE) {
        threshold.min(MINSIZE_BUDGET)
    } else if body.call_has(context, call, sym::COLD) {
        threshold.min(COLD_BUDGET)
    } else if view.function_has(sym::OPTSIZE) {
        threshold.min(OPTSIZE_BUDGET)
    } else if body.call_has(context, call, sym::INLINEHINT) && threshold > OPTSIZE_BUDGET {
        threshold.max(HINTED_BUDGET)
    } else {
        threshold
    };
    budget.saturating_add(if is_only_call { ONLY_CALL_BONUS } else { 0 })
}

/// `None` as soon as the cost is over `budget`.
pub(super) fn estimate(view: &mut View<'_>, call: Inst, callee: &Body, budget: Option<u32>) -> Option<Estimate> {
    let arguments = view.body().call_arguments(view.context(), call);
    // The call itself goes away.
    let saving = CALL + INSTRUCTION * (1 + arguments.len() as u32);
    let mut walk = Walk { callee, target: view.target(), constants: FxHashMap::default(), slots: FxHashSet::default() };
    for (parameter, &argument) in callee.args().zip(arguments) {
        walk.constants.extend(argument.as_const().map(|constant| (parameter.into(), constant)));
        if points_into_slot(view.body(), argument) {
            walk.slots.insert(parameter.into());
        }
    }
    let plain = budget.unwrap_or(u32::MAX);
    let mut estimate = Estimate { cost: 0, budget: plain.saturating_add(plain / 2), calls: Vec::new() };
    let (mut blocks, mut seen, mut done) = (vec![callee.entry()], FxHashSet::default(), 0);
    while let Some(&block) = blocks.get(done) {
        done += 1;
        let next = walk.successors_after(view.context_mut(), block, |inst, cost| {
            estimate.cost = estimate.cost.saturating_add(cost);
            estimate.calls.extend(callee.opcode(inst).is(Traits::CALL).then_some(inst));
            estimate.cost.saturating_sub(saving) <= estimate.budget
        })?;
        if next.len() > 1 {
            estimate.budget = plain;
        }
        blocks.extend(next.into_iter().filter(|&block| seen.insert(block)));
    }
    estimate.cost = estimate.cost.saturating_sub(saving);
    (estimate.cost <= estimate.budget).then_some(estimate)
}

/// The bytes that the slots in the entry of `callee` take.
pub(super) fn stack(context: &Context, callee: &Body) -> u32 {
    let bytes = |inst: Inst| {
        let Detail::Alloca { allocated, .. } = callee[inst].detail else { return None };
        let count = context.as_int(callee.operand(inst, 0).as_const()?)?.to_u64().unwrap_or(u64::MAX);
        Some(context.alloc_size(allocated)?.saturating_mul(count).try_into().unwrap_or(u32::MAX))
    };
    callee.insts(callee.entry()).filter_map(bytes).fold(0, u32::saturating_add)
}

fn points_into_slot(body: &Body, pointer: Value) -> bool {
    let base = body.defined_by(pointer, Opcode::GetElementPtr).map_or(pointer, |offset| body.operand(offset, 0));
    body.defined_by(base, Opcode::Alloca).is_some()
}

struct Walk<'a> {
    callee: &'a Body,
    target: Target,
    constants: FxHashMap<Value, Const>,
    /// Pointers to known places in the caller's stack slots. `sroa` will remove the accesses through them.
    slots: FxHashSet<Value>,
}

impl Walk<'_> {
    fn known(&self, value: Value) -> Value {
        self.constants.get(&value).map_or(value, |&constant| constant.into())
    }

    /// The blocks that can follow `block`, unless `pay` refuses an instruction's cost.
    fn successors_after(
        &mut self,
        context: &mut Context,
        block: Block,
        mut pay: impl FnMut(Inst, u32) -> bool,
    ) -> Option<SmallVec<[Block; 2]>> {
        let callee = self.callee;
        let last = callee.terminator(block);
        for inst in callee.insts(block).filter(|&inst| inst != last) {
            pay(inst, self.cost(context, inst)).then_some(())?;
        }
        let next: SmallVec<[_; 2]> =
            self.taken(last).map_or_else(|| callee.successors(block).collect(), |only| [only].into_iter().collect());
        let cost = match callee.opcode(last) {
            Opcode::Invoke => self.cost(context, last),
            _ => INSTRUCTION * (next.len().saturating_sub(1) as u32),
        };
        pay(last, cost).then_some(next)
    }

    fn taken(&self, branch: Inst) -> Option<Block> {
        let callee = self.callee;
        let tested = self.known(*callee.operands(branch).first()?).as_const()?;
        let mut successors = callee.successors(callee.block_of(branch));
        match callee.opcode(branch) {
            Opcode::CondBr => successors.nth(usize::from(tested != Const::TRUE)),
            Opcode::Switch => {
                callee.cases(branch).find(|case| case.0 == tested).map(|case| case.1).or(successors.next())
            }
            _ => None,
        }
    }

    fn cost(&mut self, context: &mut Context, inst: Inst) -> u32 {
        let (callee, opcode) = (self.callee, self.callee.opcode(inst));
        let operands: SmallVec<[_; 4]> = callee.operands(inst).iter().map(|&operand| self.known(operand)).collect();
        let is_slot = |index: usize| self.slots.contains(&operands[index]);
        let is_free = match opcode {
            Opcode::Phi => true,
            Opcode::Load if is_slot(0) => true,
            Opcode::Store => is_slot(1),
            Opcode::GetElementPtr if is_slot(0) && operands[1..].iter().all(|index| index.as_const().is_some()) => {
                self.slots.insert(inst.into())
            }
            _ if operands[..] == *callee.operands(inst) => false,
            _ => fold(context, callee, inst, &operands).is_some_and(|constant| {
                // A branch may go either way on anything else.
                if matches!(context[constant].kind, ConstKind::Int(_) | ConstKind::Float(_) | ConstKind::Zero) {
                    self.constants.insert(inst.into(), constant);
                }
                true
            }),
        };
        let is_real_call = opcode.is(Traits::CALL)
            && (!callee.calls_any_intrinsic(context, inst)
                || matches!(callee.intrinsic(context, inst), Some(Intrinsic::Memcpy | Intrinsic::Memmove))
                    && operands[3].as_const().is_none());
        match is_free {
            true => 0,
            false if is_real_call => CALL + INSTRUCTION * (1 + callee.call_arguments(context, inst).len() as u32),
            false => INSTRUCTION * self.target.size(context, callee, inst).min(1),
        }
    }
}
