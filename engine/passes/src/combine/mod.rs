//! `instcombine`: rewrites instructions into fewer, cheaper or canonical ones.
//!
//! Each instruction is tried against `instsimplify` and then against the [rules](rules) for its opcode. A rule only
//! reads the function and drafts a [plan](plan::Plan); this file carries the plan out as one step, and queues whatever
//! the step may have opened up. The control-flow graph never changes.

mod dead_edges;
mod matcher;
mod plan;
mod rules;
mod worklist;

use backedge_analysis::reverse_postorder;
use backedge_ir::{Block, Inst, Opcode, Value};
use backedge_rewrite::{PassCx, Reason, ReasonKind, reasons};
use backedge_simplify::Query;
use cranelift_entity::SecondaryMap;

use self::{
    dead_edges::DeadEdges,
    matcher::{Matcher, Memo},
    plan::Plan,
    worklist::Worklist,
};
use crate::{
    Parameter, Settings,
    scalar::{dce, instsimplify},
};

reasons! {
    out_of_fuel(steps: usize) = "Stop combining", "The rules have not come to rest after {steps} steps.";
}

const MAX_ITERATIONS: Parameter =
    Parameter::number("max-iterations", 1, "How often to go over the whole function, at most");

const VERIFY_FIXPOINT: Parameter = Parameter::flag(
    "verify-fixpoint",
    false,
    "Accepted for LLVM's sake: it is never an error that another round would find more",
);

pub(crate) const PARAMETERS: &[Parameter] = &[MAX_ITERATIONS, VERIFY_FIXPOINT];

/// How many steps a run may take for each instruction.
const FUEL: usize = 50;

/// The wording of every rule of `instcombine`.
pub fn combining_rules() -> impl Iterator<Item = &'static ReasonKind> {
    rules::all().map(|rule| &rule.kind)
}

pub(crate) fn run(cx: &mut PassCx<'_>, settings: &Settings) {
    let blocks = reverse_postorder(cx.body());
    let mut ranks = SecondaryMap::with_default(usize::MAX);
    blocks.iter().enumerate().for_each(|(rank, &block)| ranks[block] = rank);
    let mut combiner = Combiner { ranks, ..Combiner::default() };
    let (start, fuel) = (cx.step_count(), FUEL * cx.body().inst_id_limit());
    for _ in 0..settings.number(&MAX_ITERATIONS) {
        let before = cx.step_count();
        combiner.worklist.fill(cx.body(), &blocks);
        while let Some(inst) = combiner.worklist.pop() {
            if cx.step_count() - start > fuel {
                return cx.decline(cx.body().entry(), out_of_fuel(fuel));
            }
            combiner.visit(cx, inst);
        }
        if cx.step_count() == before {
            break;
        }
    }
}

#[derive(Default)]
struct Combiner {
    dead_edges: DeadEdges,
    worklist: Worklist,
    plan: Plan,
    memo: Memo,
    /// Each block's place in reverse postorder; the largest number if it cannot be reached.
    ranks: SecondaryMap<Block, usize>,
}

impl Combiner {
    fn visit(&mut self, cx: &mut PassCx<'_>, inst: Inst) {
        let body = cx.body();
        if !body.has_inst(inst) || self.ranks[body.block_of(inst)] == usize::MAX {
            return;
        }
        if dce::is_dead(cx, inst) {
            let operands = plan::operands_of(body, inst);
            dce::delete_alone(cx, inst);
            return operands.into_iter().for_each(|operand| self.worklist.push_released(cx.body(), operand));
        }
        if self.dead_edges.visit(cx, inst, &self.ranks, &mut self.worklist) {
            return;
        }
        if let Some((reason, result)) = self.find(cx, inst) {
            cx.apply(inst, reason, |edit| self.plan.carry_out(edit, inst, result, &mut self.worklist));
        }
    }

    fn find(&mut self, cx: &mut PassCx<'_>, inst: Inst) -> Option<(Reason, Value)> {
        self.plan.clear();
        if matches!(cx.body().opcode(inst), Opcode::Br | Opcode::Ret) {
            return None;
        }
        if cx.body().is_used(inst)
            && let Some(found) = instsimplify::find(cx, inst)
        {
            return Some((instsimplify::equals(inst, found.value, found.rule), found.value));
        }
        let (context, body, dominators) = cx.parts();
        let mut query = Query { context, body, dominators };
        let mut matcher = Matcher::new(query.at(inst), inst, &mut self.plan, &self.ranks, &mut self.memo);
        let subject = matcher.subject(inst);
        rules::for_subject(&subject).iter().find_map(|rule| {
            if !matcher.plan.is_empty() {
                matcher.plan.clear();
            }
            matcher.draft_from(inst);
            let result = (rule.find)(&mut matcher, &subject)?;
            Some((Reason::new(&rule.kind, &[inst.into()]), result))
        })
    }
}
