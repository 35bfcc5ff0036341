//! Running a short loop whose values all grow out of constants, such as `for (i = 1; i < 100; i *= 3)`.

use backedge_analysis::Loop;
use backedge_ir::{Int, Opcode, Value};
use backedge_semantics::{Datum, Fault, Folder, Operation};
use smallvec::SmallVec;

use crate::{Evolution, Expr};

/// How many trips are run.
const MOST_TRIPS: u64 = 100;

/// How many values may take part.
const MOST_VALUES: usize = 48;

/// The values that one value of a loop depends on. That value is the first.
pub(crate) struct Simulation {
    sources: Vec<Source>,
    /// On the current trip, as far as they have been needed.
    data: Vec<Option<Datum>>,
}

enum Source {
    Constant,
    /// With the position of its next value.
    Phi(usize),
    Operation(Operation, SmallVec<[usize; 3]>),
}

impl Simulation {
    fn evaluate(&mut self, position: usize) -> Option<Datum> {
        if let (None, Source::Operation(_, operands)) = (&self.data[position], &self.sources[position]) {
            let operands: SmallVec<[_; 3]> =
                operands.clone().into_iter().map(|it| self.evaluate(it)).collect::<Option<_>>()?;
            let Source::Operation(operation, _) = &self.sources[position] else { return None };
            let result = operation.eval(&operands.iter().collect::<SmallVec<[_; 3]>>(), &mut Folder);
            self.data[position] = result.ok().filter(|datum| datum.as_bits().is_some());
        }
        self.data[position].clone()
    }

    fn result(&mut self) -> Option<Int> {
        self.evaluate(0)?.as_bits().cloned()
    }

    fn take_back_edge(&mut self) {
        let positions = 0..self.data.len();
        let next = |position: usize| match self.sources[position] {
            Source::Constant => self.data[position].clone(),
            Source::Phi(next) => self.evaluate(next),
            Source::Operation(..) => None,
        };
        self.data = positions.map(next).collect();
    }
}

impl Evolution<'_> {
    /// How often the back edge is taken before `condition` stops being `stays`.
    pub(super) fn simulated_count(&mut self, of: Loop, condition: Value, stays: bool) -> Option<Expr> {
        let mut simulation = self.simulation(condition, of)?;
        for count in 0..MOST_TRIPS {
            if simulation.result()? != stays.into() {
                return Some(self.constant(32, count.into()));
            }
            simulation.take_back_edge();
        }
        None
    }

    /// The integer `value` once the back edge has been taken `count` times.
    pub(crate) fn simulated_value(&mut self, value: Value, of: Loop, count: Expr) -> Option<Expr> {
        let count = self.as_constant(count)?.to_u64().filter(|&count| count <= MOST_TRIPS)?;
        let width = self.context.int_width(self.body.type_of(self.context, value))?;
        let mut simulation = self.simulation(value, of)?;
        (0..count).for_each(|_| simulation.take_back_edge());
        Some(self.constant(width, simulation.result()?.to_u64()?.into()))
    }

    pub(crate) fn simulation(&self, value: Value, of: Loop) -> Option<Simulation> {
        let (context, body) = (self.context, self.body);
        let constant = |value: Value| {
            let datum = Datum::of_constant(context, value.as_const()?, &mut |_| Err(Fault::Unsupported("an address")));
            datum.ok().filter(|datum| datum.as_bits().is_some())
        };
        let mut values = vec![value];
        let mut simulation = Simulation { sources: Vec::new(), data: Vec::new() };
        while let Some(&value) = values.get(simulation.data.len()) {
            if values.len() > MOST_VALUES {
                return None;
            }
            let mut position_of = |value: Value| {
                values.iter().position(|&known| known == value).unwrap_or_else(|| {
                    values.push(value);
                    values.len() - 1
                })
            };
            let (source, datum) = match value {
                Value::Inst(phi) if body.opcode(phi) == Opcode::Phi && body.block_of(phi) == of.header => {
                    let (start, next) = self.start_and_next(phi, of)?;
                    (Source::Phi(position_of(next)), Some(constant(start)?))
                }
                Value::Inst(inst) if self.loops.contains(of, body.block_of(inst)) => {
                    let is_call = body.opcode(inst) == Opcode::Call;
                    let operands = if is_call { body.call_arguments(context, inst) } else { body.operands(inst) };
                    let operation = Operation::of(context, body, inst)?;
                    (Source::Operation(operation, operands.iter().map(|&it| position_of(it)).collect()), None)
                }
                _ => (Source::Constant, Some(constant(value)?)),
            };
            simulation.sources.push(source);
            simulation.data.push(datum);
        }
        Some(simulation)
    }
}
