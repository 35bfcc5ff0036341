//! What is known of a value on an edge or before an instruction, from its definition and the branches on the way.
//!
//! Facts are found on demand, by walking back from the place to the definition, and kept for each block. A question
//! that needs an answer which is not there yet puts that question on a stack and is asked again, so nothing recurses.

mod arithmetic;
mod conditions;
mod definitions;
mod fact;
mod notes;
mod sets;

use backedge_ir::{Block, Body, Inst, Opcode, Use, Value};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use self::notes::Notes;
pub use self::{
    definitions::{checked_operation, saturating_operation},
    fact::Fact,
};
use crate::{Query, Simplifier};

/// How many new facts one question may need. What lies further back counts as unknown.
const FUEL: u32 = 500;

/// How many edges into one block are traced. A join is started again for each, so this bounds a square.
const WIDEST_JOIN: usize = 64;

/// The facts found so far. They stay true while edits only take paths away or refine values; the one who edits
/// tells it of blocks whose contents change.
#[derive(Default)]
pub struct ValueRanges {
    blocks: SecondaryMap<Block, Known>,
}

#[derive(Clone, Default)]
struct Known {
    /// On entering the block or, for a value of the block, at its definition.
    facts: FxHashMap<Value, Fact>,
    notes: Option<Box<Notes>>,
}

/// The fact that has to be found first.
struct Missing(Value, Block);

type Answer<T = Fact> = Result<T, Missing>;

struct Solver<'a> {
    code: Simplifier<'a>,
    blocks: &'a mut SecondaryMap<Block, Known>,
    fuel: u32,
}

impl ValueRanges {
    /// What holds of `value`, which exists at the end of `from`, when control goes from there to `to`.
    pub fn on_edge(&mut self, query: &mut Query<'_>, value: Value, from: Block, to: Block) -> Fact {
        self.solver(query).solve(|solver| solver.on_edge(value, from, to))
    }

    /// What holds of `value` just before `place`.
    pub fn before(&mut self, query: &mut Query<'_>, value: Value, place: Inst) -> Fact {
        self.solver(query).solve(|solver| solver.before(value, place))
    }

    /// What holds of an operand whenever its user's result matters: a result that only one arm of a select or one
    /// input of a phi takes is free to be wrong the rest of the time.
    pub fn at_use(&mut self, query: &mut Query<'_>, Use { user, index }: Use) -> Fact {
        let value = query.body.operand(user, index);
        self.solver(query).solve(|solver| Ok(solver.before(value, user)?.and(solver.when_result_matters(value, user)?)))
    }

    /// The instructions of `block` have changed.
    pub fn forget_block(&mut self, block: Block) {
        self.blocks[block] = Known::default();
    }

    /// `block` has lost a way in, so more may be known in it and after it.
    pub fn forget_from(&mut self, body: &Body, block: Block) {
        let values: Vec<_> = self.blocks[block].facts.keys().copied().collect();
        let mut worklist = Vec::new();
        for value in values {
            worklist.push(block);
            while let Some(block) = worklist.pop() {
                if self.blocks[block].facts.remove(&value).is_some() {
                    worklist.extend(body.successors(block));
                }
            }
        }
    }

    fn solver<'a>(&'a mut self, query: &'a mut Query<'_>) -> Solver<'a> {
        let start = query.body.terminator(query.body.entry());
        Solver { code: query.at(start), blocks: &mut self.blocks, fuel: FUEL }
    }
}

impl Solver<'_> {
    fn solve(&mut self, question: impl Fn(&mut Self) -> Answer) -> Fact {
        let mut stack = Vec::new();
        loop {
            let answer = match stack.last() {
                Some(&(value, block)) => self.find(value, block),
                None => question(self),
            };
            let (value, block, fact) = match answer {
                // A question that comes round to itself sees this.
                Err(Missing(value, block)) => {
                    self.fuel -= 1;
                    stack.push((value, block));
                    (value, block, Fact::Unknown)
                }
                Ok(fact) => match stack.pop() {
                    Some((value, block)) => (value, block, fact),
                    None => return fact,
                },
            };
            self.blocks[block].facts.insert(value, fact);
        }
    }

    fn in_block(&mut self, value: Value, block: Block) -> Answer {
        if let Value::Const(constant) = value {
            return Ok(Fact::of_constant(self.code.context, constant));
        }
        match self.blocks[block].facts.get(&value) {
            Some(fact) => Ok(fact.clone()),
            None if self.fuel == 0 => Ok(Fact::Unknown),
            None => Err(Missing(value, block)),
        }
    }

    fn find(&mut self, value: Value, block: Block) -> Answer {
        let (body, dominators) = (self.code.body, self.code.dominators);
        if !dominators.is_reachable(block) {
            return Ok(Fact::Unreached);
        }
        if let Some(inst) = value.as_inst().filter(|&inst| body.block_of(inst) == block) {
            return self.of_definition(inst);
        }
        if block == body.entry() {
            return Ok(self.promised(value, body.first_non_phi(block)));
        }
        // The value is the same on every trip of a loop that it is defined before, so back edges add nothing.
        let entering = body.predecessors(block).filter(|&from| !dominators.dominates(block, from));
        self.merge(entering.map(|from| (value, from)), block)
    }

    fn merge(&mut self, inputs: impl Iterator<Item = (Value, Block)>, block: Block) -> Answer {
        let (mut merged, mut traced) = (Fact::Unreached, 0);
        for (value, from) in inputs {
            traced += usize::from(value.as_const().is_none());
            if traced > WIDEST_JOIN {
                return Ok(Fact::Unknown);
            }
            merged = merged.or(self.on_edge(value, from, block)?);
            if merged == Fact::Unknown {
                break;
            }
        }
        Ok(merged)
    }

    fn on_edge(&mut self, value: Value, from: Block, to: Block) -> Answer {
        if value.as_const().is_some() {
            return self.in_block(value, from);
        }
        let tested = self.tested_on_edge(value, from, to)?;
        if tested.is_exact() {
            return Ok(tested);
        }
        Ok(tested.and(self.before(value, self.code.body.terminator(from))?))
    }

    fn before(&mut self, value: Value, place: Inst) -> Answer {
        let fact = self.in_block(value, self.code.body.block_of(place))?;
        Ok(if fact.is_exact() { fact } else { fact.and(self.noted_before(value, place)?) })
    }

    fn when_result_matters(&mut self, value: Value, mut user: Inst) -> Answer {
        const LONGEST_CHAIN: usize = 3;
        let (body, mut fact) = (self.code.body, Fact::Unknown);
        for _ in 0..LONGEST_CHAIN {
            let mut uses = body.uses(user);
            let is_harmless = backedge_analysis::tolerates_poison(self.code.context, body, user);
            let moves_lanes = self.code.context.is_vector(body[user].ty);
            let Some(only) = uses.next().filter(|_| uses.len() == 0 && is_harmless && !moves_lanes) else { break };
            user = only.user;
            fact = fact.and(match body.opcode(user) {
                Opcode::Select if only.index > 0 => self.tested_by_select(value, user, only.index == 1)?,
                Opcode::Phi => self.tested_on_edge(value, body.block_of_use(only), body.block_of(user))?,
                _ => Fact::Unknown,
            });
        }
        Ok(fact)
    }
}
