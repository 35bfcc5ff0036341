//! Global value numbering: reuses what has already been computed or loaded.
//!
//! Blocks are visited in reverse postorder, round after round until nothing changes. An instruction is replaced by an
//! equal one that dominates it, and a load by the value that each path to it has stored or loaded. If one path lacks
//! the value, a copy goes there (partial redundancy elimination), on a block of its own if the edge is critical:
//!
//! `a: %x = load %p; {a, b} → c: %y = load %p` becomes `b: %y.pre = load %p; c: %y = phi [%x, a], [%y.pre, b]`.

mod dead_paths;
mod equalities;
mod load_pre;
mod loads;
mod numbering;
mod scalar_pre;
mod translation;

use backedge_analysis::reverse_postorder;
use backedge_ir::{Block, Edge, Inst, Intrinsic, Opcode, Value};
use backedge_rewrite::{PassCx, Reason, reasons};
use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::numbering::Numbering;
use super::{expression::is_expression, reuse};
use crate::{
    Parameter, Settings,
    cfg::break_critical_edges,
    cfg::simplify::merge,
    scalar::{dce, instsimplify},
};

reasons! {
    redundant(inst: Inst, earlier: Value) = "Replace {inst} with {earlier}",
        "{earlier} is the same operation on equal operands, and every path here has computed it.";
    decided(inst: Inst, value: Value) = "Replace {inst} with {value}",
        "A branch or an assumption on the way here has settled the same expression.";
    repeated_call(call: Inst, earlier: Value) = "Replace {call} with {earlier}",
        "The call only reads memory, and nothing that it reads is written after {earlier}.";
    twin_phi(phi: Inst, twin: Inst) = "Replace {phi} with {twin}", "The two phis take the same value from every predecessor.";
}

const PRE: Parameter = Parameter::flag("pre", true, "Copy a computation to the one predecessor that lacks it");
const LOAD_PRE: Parameter =
    Parameter::flag("load-pre", true, "Copy a load to the one predecessor that lacks its value");
const SPLIT_BACKEDGE: Parameter =
    Parameter::flag("split-backedge-load-pre", false, "Split a loop's back edge to make room for such a load");
const MEMDEP: Parameter = Parameter::flag("memdep", true, "Remove loads, and calls that read memory");
const MEMORYSSA: Parameter =
    Parameter::flag("memoryssa", false, "The same as memdep, for which LLVM has a second analysis");

pub(crate) const PARAMETERS: &[Parameter] = &[PRE, LOAD_PRE, SPLIT_BACKEDGE, MEMDEP, MEMORYSSA];

/// How often the function is gone through, at most.
const ROUNDS: usize = 16;

struct Gvn<'run, 'a> {
    cx: &'run mut PassCx<'a>,
    settings: &'run Settings,
    reads_memory: bool,
    /// Whether no step has been taken since the last visit of the block at hand. Its loads then need no new search.
    is_as_last_seen: bool,
    numbering: Numbering,
    /// Blocks behind a branch on a constant. They stay, for `simplifycfg` to remove.
    dead: EntitySet<Block>,
    /// The position in reverse postorder, from 1. A block on a split edge has that of the edge's source.
    rank: SecondaryMap<Block, u32>,
}

pub(crate) fn run(cx: &mut PassCx<'_>, settings: &Settings) {
    for block in cx.body().blocks().collect::<Vec<_>>() {
        merge::into_predecessor(cx, block);
    }
    let reads_memory = settings.flag(&MEMDEP) || settings.flag(&MEMORYSSA);
    let numbering = Numbering::default();
    let mut gvn = Gvn {
        cx,
        settings,
        reads_memory,
        is_as_last_seen: false,
        numbering,
        dead: EntitySet::new(),
        rank: SecondaryMap::new(),
    };
    gvn.repeat(|gvn| gvn.numbering.clear(), Gvn::visit_block);
    if settings.flag(&PRE) {
        gvn.repeat(|_| {}, Gvn::complete_partial_redundancies);
    }
}

impl Gvn<'_, '_> {
    fn repeat(&mut self, begin_round: fn(&mut Self), visit: fn(&mut Self, Block)) {
        let mut last_changed = None;
        for _ in 0..ROUNDS {
            let (steps, order) = (self.cx.step_count(), reverse_postorder(self.cx.body()));
            let mut is_seen_before = false;
            let changed_before = last_changed.take();
            (1..).zip(&order).for_each(|(rank, &block)| self.rank[block] = rank);
            begin_round(self);
            for block in order {
                let before = self.cx.step_count();
                self.is_as_last_seen = is_seen_before && before == steps;
                if !self.dead.contains(block) {
                    visit(self, block);
                }
                last_changed = Some(block).filter(|_| self.cx.step_count() > before).or(last_changed);
                is_seen_before |= changed_before == Some(block);
            }
            if self.cx.step_count() == steps {
                break;
            }
        }
    }

    fn visit_block(&mut self, block: Block) {
        self.merge_twin_phis(block);
        for inst in self.cx.body().insts(block).collect::<SmallVec<[_; 32]>>() {
            if self.cx.body().has_inst(inst) {
                self.visit(inst);
            }
        }
    }

    fn merge_twin_phis(&mut self, block: Block) {
        let phis = self.cx.phis(block);
        if phis.len() < 2 {
            return;
        }
        let mut seen = FxHashMap::default();
        for phi in phis {
            let mut inputs: SmallVec<[_; 2]> = self.cx.body().incoming(phi).collect();
            inputs.sort_unstable();
            let twin = *seen.entry(inputs).or_insert(phi);
            if twin != phi {
                reuse(self.cx, phi, twin.into(), twin_phi(phi, twin));
            }
        }
    }

    fn visit(&mut self, inst: Inst) {
        if !self.is_as_last_seen
            && let Some(simplified) = instsimplify::find(self.cx, inst)
            && (self.cx.body().is_used(inst) || dce::is_dead(self.cx, inst))
        {
            return instsimplify::replace(self.cx, inst, simplified);
        }
        let (context, body) = (self.cx.context(), self.cx.body());
        match body.opcode(inst) {
            Opcode::Load if self.reads_memory && !self.is_as_last_seen => self.visit_load(inst),
            Opcode::CondBr | Opcode::Switch => self.visit_branch(inst),
            Opcode::Call if body.intrinsic(context, inst) == Some(Intrinsic::Assume) => self.visit_assumption(inst),
            _ if !is_expression(self.cx, inst) => {}
            Opcode::Call if body.may_read(context, inst) => self.visit_reading_call(inst),
            _ => {
                let (block, number) = (body.block_of(inst), self.numbering.assign(self.cx, inst));
                match self.numbering.leader(self.cx, number, block) {
                    Some(known @ Value::Const(_)) => reuse(self.cx, inst, known, decided(inst, known)),
                    Some(earlier) => reuse(self.cx, inst, earlier, redundant(inst, earlier)),
                    None => self.numbering.add_leader(number, inst.into(), block),
                }
            }
        }
    }

    /// Such a call keeps a number of its own, since an equal call may give something else.
    fn visit_reading_call(&mut self, call: Inst) {
        let (block, number) = (self.cx.body().block_of(call), self.numbering.of_expression(self.cx, call));
        let memory = self.cx.memory();
        let holds = |earlier| memory.is_clear_between(earlier, call, |inst| memory.may_disturb_call(inst, call));
        match self.numbering.leader(self.cx, number, block) {
            Some(earlier @ Value::Inst(inst)) if self.reads_memory && holds(inst) => {
                reuse(self.cx, call, earlier, repeated_call(call, earlier));
            }
            _ => self.numbering.add_leader(number, call.into(), block),
        }
    }

    /// Whether a block can go on `edge`.
    fn can_split(&self, edge: Edge) -> bool {
        let body = self.cx.body();
        body.opcode(body.terminator(edge.from)) != Opcode::IndirectBr && body.pad(body.target(edge)).is_none()
    }

    /// Splits a critical edge, and ranks the new block.
    fn split(&mut self, edge: Edge, reason: Reason) -> Block {
        let between = break_critical_edges::split_because(self.cx, edge, reason);
        self.rank[between] = self.rank[edge.from];
        between
    }
}
