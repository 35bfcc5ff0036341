//! What branches and assumptions say of a value in the code that they dominate.

use backedge_analysis::Dominators;
use backedge_ir::{Body, Const, Context, Detail, Edge, Inst, IntPredicate, Intrinsic, Opcode, Use, Value};
use backedge_simplify::Query;
use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

/// How many guards one value keeps, and how many terms of one condition are read.
const MOST_GUARDS: usize = 16;

/// From where on a guard holds.
#[derive(Clone, Copy)]
enum Start {
    Edge(Edge),
    Assumption(Inst),
}

/// `value predicate bound`
#[derive(Clone, Copy)]
pub(super) struct Guard {
    start: Start,
    pub predicate: IntPredicate,
    pub bound: Value,
}

#[derive(Default)]
pub(super) struct Guards {
    on: FxHashMap<Value, SmallVec<[Guard; 2]>>,
    /// The instructions among the keys of `on`.
    guarded: EntitySet<Inst>,
    /// The values that each instruction is a bound for.
    bounded_by: FxHashMap<Inst, SmallVec<[Value; 2]>>,
}

impl Guards {
    pub fn new(query: &mut Query<'_>) -> Self {
        let (mut guards, body) = (Self::default(), query.body);
        for inst in body.blocks().flat_map(|block| body.insts(block)) {
            let start = |index: usize| Start::Edge(Edge { from: body.block_of(inst), index: index as u32 });
            match body.opcode(inst) {
                Opcode::CondBr => {
                    (0..2).for_each(|index| guards.read(query, body.operand(inst, 0), index == 0, start(index)))
                }
                Opcode::Switch => {
                    for (index, (case, _)) in body.cases(inst).enumerate() {
                        guards.add(
                            body,
                            body.operand(inst, 0),
                            Guard { start: start(index + 1), predicate: IntPredicate::Eq, bound: case.into() },
                        );
                    }
                }
                _ if is_assumption(query.context, body, inst) => {
                    guards.read(query, body.operand(inst, 1), true, Start::Assumption(inst))
                }
                _ => {}
            }
        }
        guards
    }

    fn read(&mut self, query: &mut Query<'_>, condition: Value, truth: bool, start: Start) {
        let (body, mut terms): (_, SmallVec<[_; 4]>) = (query.body, smallvec![condition]);
        for _ in 0..MOST_GUARDS {
            let Some(term) = terms.pop() else { return };
            self.add(
                body,
                term,
                Guard {
                    start,
                    predicate: IntPredicate::Eq,
                    bound: if truth { Const::TRUE } else { Const::FALSE }.into(),
                },
            );
            let Value::Inst(term) = term else { continue };
            if let (Detail::ICmp(predicate), &[left, right]) = (body[term].detail, body.operands(term)) {
                let predicate = if truth { predicate } else { predicate.inverse() };
                self.add(body, left, Guard { start, predicate, bound: right });
                self.add(body, right, Guard { start, predicate: predicate.swapped(), bound: left });
            } else {
                terms.extend(query.logical(term, truth).into_iter().flatten());
            }
        }
    }

    fn add(&mut self, body: &Body, value: Value, guard: Guard) {
        // The one use of such a value is the test itself.
        if body.uses(value).len() < 2 {
            return;
        }
        self.guarded.extend(value.as_inst());
        let known = self.on.entry(value).or_default();
        if known.len() < MOST_GUARDS {
            known.push(guard);
            guard.bound.as_inst().into_iter().for_each(|bound| self.bounded_by.entry(bound).or_default().push(value));
        }
    }

    /// Whether there is any guard on `value`.
    #[inline]
    pub fn covers(&self, value: Value) -> bool {
        match value {
            Value::Inst(inst) => self.guarded.contains(inst),
            _ => value.as_arg().is_some() && self.on.contains_key(&value),
        }
    }

    /// Those that hold where `operand` is read.
    pub fn at(&self, body: &Body, dominators: &Dominators, operand: Use) -> impl Iterator<Item = Guard> {
        let block = body.block_of_use(operand);
        let is_phi = body.opcode(operand.user) == Opcode::Phi;
        let holds = move |guard: &Guard| match guard.start {
            Start::Edge(edge) if is_phi && edge.from == block => {
                body.edges_from(block).filter(|way| way.1 == body.block_of(operand.user)).map(|way| way.0).eq([edge])
            }
            Start::Edge(edge) => dominators.edge_dominates(body, edge, block),
            Start::Assumption(call) => dominators.dominates_use(body, call.into(), operand),
        };
        self.on.get(&body.operand(operand.user, operand.index)).into_iter().flatten().copied().filter(holds)
    }

    /// The values of which more or less may be known when that changes for `bound`.
    pub fn bounded_by(&self, bound: Inst) -> impl Iterator<Item = Value> {
        self.bounded_by.get(&bound).into_iter().flatten().copied()
    }
}

fn is_assumption(context: &Context, body: &Body, inst: Inst) -> bool {
    body.opcode(inst) == Opcode::Call && body.intrinsic(context, inst) == Some(Intrinsic::Assume)
}
