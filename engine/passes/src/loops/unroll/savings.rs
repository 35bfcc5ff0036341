//! What would be left of a fully unrolled loop once each trip's constants were folded.
//!
//! The trips are played through without changing the IR. Going forwards finds what folds and which blocks run; going
//! backwards finds which of the rest something still needs.

use backedge_ir::{Block, Const, Detail, Inst, Opcode, Traits, Type, Value};
use backedge_simplify::Query;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::facts::{Facts, is_real_call};
use crate::{cfg::simplify::constant_branch::edge_for, loops::induction::SimpleLoop};

/// Longer loops are not played through.
const MOST_TRIPS: u32 = 10;

/// How many instructions a loop may have for each unit of the limit on its cost.
const LENGTH_PER_COST: u32 = 4;

/// The size and latency of all trips together.
pub(super) struct Costs {
    pub rolled: u32,
    pub unrolled: u32,
}

/// An instruction on one trip.
struct Played {
    inst: Inst,
    /// 0 if it folds.
    cost: u32,
    has_effect: bool,
}

/// `None` if the loop cannot be played through, or would cost more than `limit`.
pub(super) fn estimate(simple: &mut SimpleLoop<'_, '_>, facts: &Facts, trips: u32, limit: u32) -> Option<Costs> {
    (trips <= MOST_TRIPS && facts.inner.is_empty() && facts.size <= LENGTH_PER_COST * limit).then_some(())?;
    let (mut played, mut rolled) = (Vec::new(), 0);
    let mut values = FxHashMap::default();
    for trip in 0..trips {
        let (body, from) = (simple.cx.body(), if trip == 0 { simple.preheader } else { simple.latch });
        let carried = body.phis(facts.of.header).filter_map(|phi| {
            let input = body.incoming_from(phi, from)?;
            let input = input.as_inst().and_then(|input| values.get(&input).copied()).unwrap_or(input);
            input.as_inst().is_none_or(|input| !simple.holds(input)).then_some((phi, input))
        });
        values = carried.collect();
        let mut reached = FxHashSet::from_iter([facts.of.header]);
        let mut this_trip = Vec::new();
        for &block in &facts.blocks {
            if reached.contains(&block) {
                rolled += simple.play(block, trip, &mut values, &mut this_trip)?;
                reached.extend(simple.ways_on(block, &values));
            }
        }
        played.push(this_trip);
    }
    let unrolled = simple.cost_of_needed(&played);
    (unrolled <= limit).then_some(Costs { rolled, unrolled })
}

type Values = FxHashMap<Inst, Value>;

fn known(values: &Values, value: Value) -> Value {
    value.as_inst().and_then(|inst| values.get(&inst).copied()).unwrap_or(value)
}

impl SimpleLoop<'_, '_> {
    /// Gives what `block` costs as it stands. `None` at a call, whose cost nobody knows.
    fn play(&mut self, block: Block, trip: u32, values: &mut Values, played: &mut Vec<Played>) -> Option<u32> {
        let mut total = 0;
        for inst in self.cx.body().insts(block).collect::<SmallVec<[_; 16]>>() {
            let (context, body) = (self.cx.context(), self.cx.body());
            let (cost, opcode) = (self.cx.target().size_and_latency(context, body, inst), body.opcode(inst));
            let has_effect = opcode.is(Traits::TERMINATOR) || body.has_side_effects(context, inst);
            let is_free = if opcode.is(Traits::TERMINATOR) {
                opcode != Opcode::Br && self.ways_on(block, values).len() == 1
            } else {
                !has_effect && self.fold(inst, trip, values)
            };
            if !is_free && is_real_call(self.cx, inst) {
                return None;
            }
            total += cost;
            played.push(Played { inst, cost: if is_free { 0 } else { cost }, has_effect: has_effect && !is_free });
        }
        Some(total)
    }

    fn ways_on(&self, block: Block, values: &Values) -> SmallVec<[Block; 2]> {
        let body = self.cx.body();
        let tested = body.operands(body.terminator(block)).first().and_then(|&it| known(values, it).as_const());
        match tested.and_then(|tested| edge_for(self.cx, block, tested)) {
            Some(edge) => [body.target(edge)].into_iter().collect(),
            None => body.successors(block).collect(),
        }
    }

    /// Whether `inst` needs no code on this trip. Notes its value if that is known.
    fn fold(&mut self, inst: Inst, trip: u32, values: &mut Values) -> bool {
        if self.cx.body()[inst].ty == Type::VOID {
            return false;
        }
        let (context, body, dominators) = self.cx.parts();
        let operands: SmallVec<[_; 4]> = body.operands(inst).iter().map(|&it| known(values, it)).collect();
        let is_phi = body.opcode(inst) == Opcode::Phi;
        let folded = if is_phi { None } else { Query { context, body, dominators }.simplify_at(inst, &operands, inst) };
        if let Some(value) = folded.or_else(|| self.constant_on(inst, trip).map(Value::from)) {
            values.insert(inst, value);
            return true;
        }
        let (of, mut evolution) = (self.of, self.evolution());
        trip > 0 && evolution.expr(inst).is_some_and(|expr| evolution.is_invariant(expr, of))
    }

    /// What scalar evolution makes of `inst` on a trip. It can compare two pointers into one object.
    fn constant_on(&mut self, inst: Inst, trip: u32) -> Option<Const> {
        let (of, mut evolution) = (self.of, self.evolution());
        let (body, count) = (evolution.body, evolution.constant(32, trip.into()));
        let mut on_trip = |value: Value| evolution.value_after(value, of, count);
        if let Detail::ICmp(predicate) = body[inst].detail {
            let (left, right) = (on_trip(body.operand(inst, 0))?, on_trip(body.operand(inst, 1))?);
            let is_pointer = evolution[left].pointer.is_some();
            let distance = evolution.sub(left, right);
            let order = evolution.as_signed(distance).filter(|_| is_pointer || predicate.is_equality())?.cmp(&0);
            return Some(if predicate.accepts(order) { Const::TRUE } else { Const::FALSE });
        }
        let expr = on_trip(inst.into())?;
        let number = evolution.as_constant(expr).filter(|_| evolution.context.int_width(body[inst].ty).is_some())?;
        Some(self.cx.context_mut().int(number))
    }

    /// The cost of what has an effect or is used after the loop, and of all that leads up to it.
    fn cost_of_needed(&self, trips: &[Vec<Played>]) -> u32 {
        let (body, loops) = (self.cx.body(), self.cx.loops());
        let is_used_after = |&inst: &Inst| body.uses(inst).any(|it| !loops.contains(self.of, body.block_of(it.user)));
        let mut needed: FxHashSet<_> =
            trips.last().into_iter().flatten().map(|played| played.inst).filter(is_used_after).collect();
        let mut total = 0;
        for trip in trips.iter().rev() {
            let mut carried = FxHashSet::default();
            for &Played { inst, cost, has_effect } in trip.iter().rev() {
                if has_effect || needed.contains(&inst) {
                    total += cost;
                    let is_carried = body.opcode(inst) == Opcode::Phi && body.block_of(inst) == self.of.header;
                    let users = if is_carried { &mut carried } else { &mut needed };
                    users.extend(body.operands(inst).iter().filter_map(|operand| operand.as_inst()));
                }
            }
            needed = carried;
        }
        total
    }
}
