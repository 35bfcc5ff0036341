//! The constant that a value of a block has on each way into the block.

use backedge_ir::{Block, Body, Const, ConstKind, Context, Detail, Inst, IntPredicate, Opcode, Traits, Type, Value};
use backedge_semantics::fold;
use backedge_simplify::{Fact, Query, ValueRanges};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::Threader;

/// How many instructions are traced for one test.
const FUEL: u32 = 24;

/// One entry for each source.
type Column<T> = SmallVec<[T; 4]>;

/// Each reachable predecessor, once, with the constant if there is one.
pub(super) type Known = Column<(Block, Option<Const>)>;

struct Evaluator<'a> {
    query: Query<'a>,
    ranges: &'a mut ValueRanges,
    block: Block,
    sources: Column<Block>,
    fuel: u32,
    /// Under a `freeze`, a fact that holds only unless the value is poison says nothing.
    is_frozen: bool,
}

impl Threader<'_, '_> {
    pub(super) fn known_on_entry(&mut self, value: Value, block: Block) -> Known {
        let (context, body, dominators) = self.cx.parts();
        let mut sources: Column<_> = body.predecessors(block).filter(|&from| dominators.is_reachable(from)).collect();
        sources.sort_unstable();
        sources.dedup();
        let query = Query { context, body, dominators };
        let mut evaluator = Evaluator { query, ranges: &mut self.ranges, block, sources, fuel: FUEL, is_frozen: false };
        let values = evaluator.evaluate(value);
        evaluator.sources.into_iter().zip(values).collect()
    }

    /// The outcome of `value predicate bound` on the edge from `from` to `to`.
    pub(super) fn decide_on_edge(
        &mut self,
        test: (Value, IntPredicate, Const),
        from: Block,
        to: Block,
    ) -> Option<bool> {
        let (context, body, dominators) = self.cx.parts();
        let fact = self.ranges.on_edge(&mut Query { context, body, dominators }, test.0, from, to);
        fact.decides(context, test.1, test.2)
    }
}

/// The parts of a scalar `icmp` against a constant.
pub(super) fn comparison_with_constant(body: &Body, value: Value) -> Option<(Value, IntPredicate, Const)> {
    let test = value.as_inst().filter(|&test| body[test].ty == Type::I1)?;
    let Detail::ICmp(predicate) = body[test].detail else { return None };
    Some((body.operand(test, 0), predicate, body.operand(test, 1).as_const()?))
}

pub(super) fn truth(outcome: bool) -> Const {
    if outcome { Const::TRUE } else { Const::FALSE }
}

/// Whether `constant` is one value that is plain to see, unlike `undef` or an expression.
fn is_plain(context: &Context, constant: Const) -> bool {
    matches!(context[constant].kind, ConstKind::Int(_) | ConstKind::BlockAddress(..) | ConstKind::Zero)
}

impl Evaluator<'_> {
    fn evaluate(&mut self, value: Value) -> Column<Option<Const>> {
        let body = self.query.body;
        let Some(inst) = self.computed_here(value) else {
            let inputs = self.inputs(value);
            return self.each(|this, index, from| this.constant_on_edge(inputs[index], from));
        };
        let Some(fuel) = self.fuel.checked_sub(1) else { return self.each(|_, _, _| None) };
        self.fuel = fuel;
        if body[inst].ty == Type::I1 && !self.is_frozen {
            for is_and in [true, false] {
                if let Some(sides) = self.query.logical(inst, is_and) {
                    return self.short_circuit(sides, truth(!is_and));
                }
            }
        }
        match body.opcode(inst) {
            Opcode::ICmp | Opcode::FCmp if body[inst].ty == Type::I1 && !self.is_frozen => self.compare(inst),
            Opcode::Freeze => {
                let was_frozen = std::mem::replace(&mut self.is_frozen, true);
                let values = self.evaluate(body.operand(inst, 0));
                self.is_frozen = was_frozen;
                self.each(|this, index, _| values[index].filter(|&value| is_plain(this.query.context, value)))
            }
            Opcode::Select => {
                let picks = self.evaluate(body.operand(inst, 0));
                let arm = |pick| [Const::TRUE, Const::FALSE].iter().position(|&truth| truth == pick);
                picks.into_iter().map(|pick| body.operand(inst, 1 + arm(pick?)?).as_const()).collect()
            }
            opcode if opcode.is(Traits::CAST | Traits::BINARY) || opcode == Opcode::ICmp => self.fold_first(inst),
            _ => self.each(|_, _, _| None),
        }
    }

    fn each<T>(&mut self, mut find: impl FnMut(&mut Self, usize, Block) -> T) -> Column<T> {
        (0..self.sources.len()).map(|index| find(self, index, self.sources[index])).collect()
    }

    /// `value`, if it is an instruction of the block and no phi.
    fn computed_here(&self, value: Value) -> Option<Inst> {
        let body = self.query.body;
        value.as_inst().filter(|&inst| body.block_of(inst) == self.block && body.opcode(inst) != Opcode::Phi)
    }

    fn own_phi(&self, value: Value) -> Option<Inst> {
        self.query.body.defined_by(value, Opcode::Phi).filter(|&phi| self.query.body.block_of(phi) == self.block)
    }

    /// What stands for `value` at the end of each source.
    fn inputs(&self, value: Value) -> Column<Value> {
        let Some(phi) = self.own_phi(value) else { return smallvec![value; self.sources.len()] };
        let by_source: FxHashMap<_, _> = self.query.body.incoming(phi).map(|(input, from)| (from, input)).collect();
        self.sources.iter().map(|from| by_source[from]).collect()
    }

    fn fact_on_edge(&mut self, value: Value, from: Block) -> Fact {
        self.ranges.on_edge(&mut self.query, value, from, self.block)
    }

    fn constant_on_edge(&mut self, value: Value, from: Block) -> Option<Const> {
        if value.as_const().is_some() || self.is_frozen {
            return value.as_const().filter(|&constant| !self.is_frozen || is_plain(self.query.context, constant));
        }
        let ty = self.query.body.type_of(self.query.context, value);
        self.fact_on_edge(value, from).constant(self.query.context, ty)
    }

    /// Either side settles an `and` by being false, and an `or` by being true.
    fn short_circuit(&mut self, sides: [Value; 2], settling: Const) -> Column<Option<Const>> {
        let sides = sides.map(|side| self.evaluate(side));
        self.each(|this, index, _| {
            let mut known = sides.iter().filter_map(|side| side[index]);
            known.any(|side| side == settling || this.query.context.is_undef_or_poison(side)).then_some(settling)
        })
    }

    /// For an instruction whose operands after the first are constants.
    fn fold_first(&mut self, inst: Inst) -> Column<Option<Const>> {
        let body = self.query.body;
        let mut operands = SmallVec::<[Value; 2]>::from_slice(body.operands(inst));
        if operands[1..].iter().any(|operand| operand.as_const().is_none()) {
            return self.each(|_, _, _| None);
        }
        let firsts = self.evaluate(operands[0]);
        self.each(|this, index, _| {
            operands[0] = firsts[index]?.into();
            fold(this.query.context, body, inst, &operands)
        })
    }

    fn compare(&mut self, test: Inst) -> Column<Option<Const>> {
        let (body, dominators) = (self.query.body, self.query.dominators);
        let [left, right] = [0, 1].map(|index| body.operand(test, index));
        let has_phi = self.own_phi(left).or(self.own_phi(right)).is_some();
        let bounded = comparison_with_constant(body, test.into());
        if let Some(sum) = self.computed_here(left).filter(|_| !has_phi) {
            return bounded.and_then(|bounded| self.compare_sum(sum, bounded)).unwrap_or_else(|| self.fold_first(test));
        }
        let (lefts, rights) = (self.inputs(left), self.inputs(right));
        self.each(|this, index, from| {
            let operands = [lefts[index], rights[index]];
            // Over a back edge, the two sides could be of different trips.
            let can_translate = has_phi && (bounded.is_some() || !dominators.is_back_edge(from, this.block));
            let simplified = can_translate.then(|| this.query.simplify_at(test, &operands, body.terminator(from)));
            simplified.flatten().and_then(Value::as_const).or_else(|| {
                let Detail::ICmp(predicate) = body[test].detail else { return None };
                let bound = operands[1].as_const().filter(|_| this.computed_here(left).is_none())?;
                this.fact_on_edge(operands[0], from).decides(this.query.context, predicate, bound).map(truth)
            })
        })
    }

    /// `x + c < bound`, which is how a test for an interval is written, for an `x` from before the block.
    fn compare_sum(
        &mut self,
        sum: Inst,
        (_, predicate, bound): (Value, IntPredicate, Const),
    ) -> Option<Column<Option<Const>>> {
        let (context, body) = (&*self.query.context, self.query.body);
        let &[base, Value::Const(step)] = body.operands(body.defined_by(sum.into(), Opcode::Add)?) else { return None };
        let (step, bound) = (context.as_int(step)?.clone(), context.as_int(bound)?.clone());
        let is_from_before = self.computed_here(base).or(self.own_phi(base)).is_none();
        is_from_before.then(|| {
            self.each(|this, _, from| {
                this.fact_on_edge(base, from).range(step.width()).shifted(&step).decides(predicate, &bound).map(truth)
            })
        })
    }
}
