//! The marks of undefined behaviour that can be read off the text. A cut may not add one.

use backedge_analysis::{Dominators, Loop, LoopForest, is_speculatable};
use backedge_ir::{Block, Body, Const, Context, Global, Inst, Module, Name, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{cuts::distances, insts};

/// Those of one module. They go by ids, so they can be compared only with those of an edited copy.
pub(crate) struct Hazards(FxHashSet<(Global, Hazard)>);

#[derive(PartialEq, Eq, Hash)]
enum Hazard {
    /// It has `undef` or `poison` for an operand, or `null` for an address.
    Uses(Inst, Const),
    /// It divides by something that may be zero.
    DividesBy(Inst, Name, Option<Const>),
    /// It may read a stack slot that nothing has written.
    ReadsUnwritten(Inst),
    /// No path leads from it to a return.
    CannotReturn(Block),
    /// No test that leaves the loop can change from trip to trip.
    Spins(Block),
    /// Some trips meet no such test.
    MaySpin(Block),
}

impl Hazards {
    pub fn of(Module { context, bodies }: &Module) -> Self {
        let of_body = |body| {
            let all = operands(context, body).chain(unwritten_reads(context, body)).chain(dead_ends(context, body));
            all.map(|hazard| (Body::function(body), hazard))
        };
        Self(bodies.iter().flat_map(of_body).collect())
    }

    pub fn are_among(&self, others: &Self) -> bool {
        self.0.is_subset(&others.0)
    }
}

fn operands(context: &Context, body: &Body) -> impl Iterator<Item = Hazard> {
    insts(body).flat_map(move |inst| {
        let constants = body.operands(inst).iter().filter_map(|operand| operand.as_const());
        let null = address(body, inst).and_then(Value::as_const).filter(|&constant| context.is_zero(constant));
        let bad = constants.filter(|&constant| context.is_undef_or_poison(constant)).chain(null);
        let may_trap = is_division(body.opcode(inst)) && !is_speculatable(context, body, inst);
        let divisor = may_trap.then(|| body.operand(inst, 1));
        bad.map(move |constant| Hazard::Uses(inst, constant))
            .chain(divisor.map(|divisor| Hazard::DividesBy(inst, body.name(divisor), divisor.as_const())))
    })
}

fn address(body: &Body, inst: Inst) -> Option<Value> {
    use Opcode::*;
    match body.opcode(inst) {
        Load | CmpXchg | AtomicRmw | GetElementPtr | Call | Invoke | IndirectBr => Some(body.operand(inst, 0)),
        Store => Some(body.operand(inst, 1)),
        _ => None,
    }
}

pub(crate) fn is_division(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem)
}

/// Any use of a slot's address but a load is taken to write all of it. The interpreter looks more closely.
fn unwritten_reads(context: &Context, body: &Body) -> Vec<Hazard> {
    let mut hazards = Vec::new();
    for slot in insts(body).filter(|&inst| body.opcode(inst) == Opcode::Alloca) {
        let (mut loads, mut writers, mut addresses) = (Vec::new(), FxHashMap::default(), vec![slot]);
        while let Some(address) = addresses.pop() {
            for access in body.uses(address) {
                match body.opcode(access.user) {
                    // Only unreachable code can come back to an address, and that does not start at the slot.
                    Opcode::GetElementPtr => addresses.push(access.user),
                    Opcode::Load => loads.push(access.user),
                    _ if body.is_lifetime_marker(context, access.user) => {}
                    _ => {
                        let first = writers.entry(body.block_of(access.user)).or_insert(access.user);
                        if body.comes_before(access.user, *first) {
                            *first = access.user;
                        }
                    }
                }
            }
        }
        loads.retain(|&load| writers.get(&body.block_of(load)).is_none_or(|&first| body.comes_before(load, first)));
        let mut worklist = Vec::from_iter((!loads.is_empty()).then(|| body.block_of(slot)));
        let mut unwritten = FxHashSet::default();
        while let Some(block) = worklist.pop() {
            if unwritten.insert(block) && !writers.contains_key(&block) {
                worklist.extend(body.successors(block));
            }
        }
        loads.retain(|&load| unwritten.contains(&body.block_of(load)));
        hazards.extend(loads.into_iter().map(Hazard::ReadsUnwritten));
    }
    hazards
}

fn dead_ends(context: &Context, body: &Body) -> Vec<Hazard> {
    let ends = body.blocks().filter(|&block| body.opcode(body.terminator(block)) == Opcode::Ret);
    let to_return = distances(body, ends);
    let mut hazards: Vec<_> =
        body.blocks().filter(|&block| to_return[block] == u32::MAX).map(Hazard::CannotReturn).collect();
    let dominators = Dominators::new(body);
    let forest = LoopForest::new(body, &dominators);
    for of in forest.loops() {
        let varying = varying(context, body, &forest, of);
        let exiting = forest.exit_edges(body, of).map(|(edge, _)| edge.from);
        let tests: Vec<_> = exiting.filter(|&block| varying.contains(&body.terminator(block))).collect();
        let is_tested = |latch: Block| tests.iter().any(|&test| dominators.dominates(test, latch));
        hazards.extend(tests.is_empty().then_some(Hazard::Spins(of.header)));
        hazards.extend(
            (!forest.back_edges(body, of).all(|edge| is_tested(edge.from))).then_some(Hazard::MaySpin(of.header)),
        );
    }
    hazards
}

/// The instructions of a loop that depend on a call, on memory that it writes, or on what the last trip computed.
fn varying(context: &Context, body: &Body, forest: &LoopForest, of: Loop) -> FxHashSet<Inst> {
    let all = || forest.blocks(of).flat_map(|block| body.insts(block));
    let is_inside = |inst: Inst| forest.contains(of, body.block_of(inst));
    let (stores, others): (Vec<_>, Vec<_>) =
        all().filter(|&inst| body.may_write(context, inst)).partition(|&inst| body.opcode(inst) == Opcode::Store);
    // A store to another pointer may change what a load gives, but nothing says that it does.
    let written: FxHashSet<_> = stores.into_iter().map(|store| body.operand(store, 1)).collect();
    let is_written = |read| !others.is_empty() || address(body, read).is_some_and(|it| written.contains(&it));
    let is_carried =
        |&phi: &Inst| body.operands(phi).iter().filter_map(|it| it.as_inst()).any(|it| it != phi && is_inside(it));
    let reads = all().filter(|&inst| body.may_read(context, inst) && is_written(inst));
    let (mut worklist, mut found) =
        (Vec::from_iter(body.phis(of.header).filter(is_carried).chain(reads)), FxHashSet::default());
    while let Some(inst) = worklist.pop() {
        if found.insert(inst) {
            worklist.extend(body.uses(inst).map(|it| it.user).filter(|&user| is_inside(user)));
        }
    }
    found
}
