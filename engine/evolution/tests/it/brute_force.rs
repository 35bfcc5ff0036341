//! Runs random loops on every input, and holds each expression, bound, decision and count to what happens.

use std::collections::HashMap;

use backedge_analysis::Loop;
use backedge_evolution::{Evolution, Expr, Kind};
use backedge_ir::{Block, Detail, Inst, Int, Opcode, Value};
use backedge_semantics::{Datum, Folder, Operation};
use backedge_testing::random_counters;
use backedge_verify::read_verified;

use crate::with_evolution;

/// A loop over four bits that has not ended by then never will.
const MOST_TRIPS: u64 = 40;

#[derive(Default)]
struct Run {
    values: HashMap<Value, Datum>,
    /// How often the back edge of each open loop has been taken.
    trips: HashMap<Loop, u64>,
    /// They only count if the run turns out to be defined.
    complaints: Vec<String>,
    counts_checked: usize,
}

impl Run {
    fn datum(&self, evolution: &Evolution<'_>, value: Value) -> Datum {
        match value {
            Value::Const(constant) => Datum::Bits(evolution.context.as_int(constant).unwrap().clone()),
            _ => self.values[&value].clone(),
        }
    }

    /// `None` if a part is poison.
    fn evaluate(&self, evolution: &Evolution<'_>, expr: Expr, trips: &HashMap<Loop, u64>) -> Option<Int> {
        let node = &evolution[expr];
        if let Kind::Recurrence(of, _) = node.kind {
            let step = |trip| {
                self.evaluate(evolution, node.operands[1], &trips.clone().into_iter().chain([(of, trip)]).collect())
            };
            let start = self.evaluate(evolution, node.operands[0], trips)?;
            return (0..trips[&of]).try_fold(start, |value, trip| Some(value.add(&step(trip)?)));
        }
        let mut parts = node
            .operands
            .iter()
            .map(|&it| self.evaluate(evolution, it, trips))
            .collect::<Option<Vec<_>>>()?
            .into_iter();
        match node.kind {
            Kind::Constant(bits) => Some(Int::new(node.width, bits)),
            Kind::Opaque(value) => self.datum(evolution, value).as_bits().cloned(),
            Kind::Extend { signed } => Some(parts.next()?.resize(node.width, signed)),
            Kind::Add => parts.reduce(|a, b| a.add(&b)),
            Kind::Mul => parts.reduce(|a, b| a.mul(&b)),
            Kind::UDiv => parts.next()?.div(&parts.next()?, false),
            Kind::Extremum { signed, is_max: true } => parts.max_by(|a, b| a.compare(b, signed)),
            Kind::Extremum { signed, .. } => parts.min_by(|a, b| a.compare(b, signed)),
            Kind::SequentialMin => parts.min_by(|a, b| a.compare(b, false)),
            _ => Some(parts.next()?.resize(node.width, false)),
        }
    }

    fn check_value(&mut self, evolution: &mut Evolution<'_>, inst: Inst) {
        let Datum::Bits(actual) = self.values[&inst.into()].clone() else { return };
        let (body, expr) = (evolution.body, evolution.expr(inst).unwrap());
        let bounds = evolution.bounds(expr, Some(body.block_of(inst)));
        let is_within = [(bounds.unsigned, actual.low_u64().into()), (bounds.signed, actual.to_i64().unwrap().into())]
            .into_iter()
            .all(|(interval, value): (_, i128)| (interval.low..=interval.high).contains(&value));
        if !is_within || self.evaluate(evolution, expr, &self.trips).is_some_and(|value| value != actual) {
            let name = evolution.opaque(inst.into());
            self.complaints.push(format!(
                "{} is {actual}, not {} {bounds:?}",
                evolution.text(name),
                evolution.text(expr)
            ));
        }
        if let Detail::ICmp(predicate) = body[inst].detail {
            let [left, right] =
                [0, 1].map(|index| evolution.expr_in(body.operand(inst, index), body.block_of(inst)).unwrap());
            if evolution.decide(predicate, left, right, body.block_of(inst)) == Some(actual.is_zero()) {
                self.complaints.push(format!(
                    "{} {predicate:?} {} is {actual}",
                    evolution.text(left),
                    evolution.text(right)
                ));
            }
        }
    }

    fn check_count(&mut self, evolution: &mut Evolution<'_>, of: Loop, has_ended: bool) {
        let (taken, count) = (self.trips[&of], evolution.counts(of).whole);
        let value = |expr| Some(self.evaluate(evolution, expr, &self.trips)?.low_u64());
        let exact = count.exact.ok().and_then(value).filter(|_| has_ended);
        let limits = [count.max, count.symbolic_max.and_then(value)];
        self.counts_checked += usize::from(exact.is_some());
        if exact.is_some_and(|exact| exact != taken) || limits.into_iter().flatten().any(|max| max < taken) {
            self.complaints.push(format!("{of:?} goes round {taken} times, not {:?}", evolution.trip_count(of)));
        }
    }

    /// `None` if the run is undefined.
    fn run(&mut self, evolution: &mut Evolution<'_>) -> Option<()> {
        let (context, body, loops) = (evolution.context, evolution.body, evolution.loops);
        let (mut from, mut block): (Block, Block) = (body.entry(), body.entry());
        loop {
            let inputs: Vec<_> = (body.phis(block))
                .map(|phi| (phi.into(), self.datum(evolution, body.incoming_from(phi, from).unwrap())))
                .collect();
            self.values.extend(inputs);
            for inst in body.insts(block).filter(|&inst| inst != body.terminator(block)) {
                if body.opcode(inst) != Opcode::Phi {
                    let operands: Vec<_> = body.operands(inst).iter().map(|&it| self.datum(evolution, it)).collect();
                    let result =
                        Operation::of(context, body, inst).unwrap().eval(&Vec::from_iter(&operands), &mut Folder);
                    self.values.insert(inst.into(), result.ok()?);
                }
                self.check_value(evolution, inst);
            }
            let branch = body.terminator(block);
            let way = match body.opcode(branch) {
                Opcode::Ret => return Some(()),
                Opcode::Br => 0,
                _ => self.datum(evolution, body.operand(branch, 0)).as_bits()?.is_zero().into(),
            };
            (from, block) = (block, body.successors(block).nth(way).unwrap());
            for left in loops.around(from).filter(|&around| !loops.contains(around, block)) {
                self.check_count(evolution, left, true);
            }
            if let Some(of) = loops.headed_by(block) {
                let trips = if loops.contains(of, from) { self.trips[&of] + 1 } else { 0 };
                self.trips.insert(of, trips);
                self.check_count(evolution, of, false);
                if trips > MOST_TRIPS {
                    return (!evolution.must_progress(of)).then_some(());
                }
            }
        }
    }
}

#[test]
fn all_that_is_said_of_a_narrow_loop_is_true() {
    let seeds: u64 = std::env::var("SEEDS").map_or(60, |seeds| seeds.parse().unwrap());
    let mut counts_checked = 0;
    for seed in 0..seeds {
        let ir = random_counters(seed);
        let module = read_verified(&ir).unwrap_or_else(|error| panic!("{error}\n{ir}"));
        with_evolution(&module.context, &module.bodies[0], |evolution| {
            for input in 0..256 {
                let mut run = Run::default();
                let arguments = [input / 16, input % 16].map(|bits| Datum::int(4, bits));
                run.values.extend(evolution.body.args().map(Value::Arg).zip(arguments));
                if run.run(evolution).is_some() {
                    assert!(run.complaints.is_empty(), "seed {seed}, input {input:02x}: {}\n{ir}", run.complaints[0]);
                    counts_checked += run.counts_checked;
                }
            }
        });
    }
    assert!(counts_checked as u64 > 30 * seeds, "only {counts_checked} exact counts were found");
}
