//! The number of each value, and the leaders of each number: values that have it, with the block from which they do.

use backedge_ir::{Block, Inst, Opcode, Value};
use backedge_rewrite::View;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::memory::expression::{Expression, Number};

/// How many leaders of one number are tried in turn. Further ones are found from at most this many blocks below.
const LISTED: usize = 32;

/// How many instructions deep an expression is rewritten for a predecessor.
const DEPTH: u32 = 4;

#[derive(Default)]
pub(super) struct Numbering {
    of_inst: SecondaryMap<Inst, Option<u32>>,
    of_expression: FxHashMap<Expression, u32>,
    leaders: Vec<SmallVec<[(Value, Block); 1]>>,
    further_leaders: FxHashMap<(u32, Block), Value>,
}

impl Numbering {
    pub fn clear(&mut self) {
        self.of_inst.clear();
        self.of_expression.clear();
        self.leaders.clear();
        self.further_leaders.clear();
    }

    pub fn of(&self, value: Value) -> Number {
        value.as_inst().and_then(|inst| self.of_inst[inst]).map_or(Number::Leaf(value), Number::Computed)
    }

    pub fn expression(&self, view: &View<'_>, inst: Inst) -> Expression {
        Expression::of(view, inst, |operand| self.of(operand))
    }

    pub fn intern(&mut self, expression: Expression) -> Number {
        Number::Computed(*self.of_expression.entry(expression).or_insert_with(|| {
            self.leaders.push(SmallVec::new());
            self.leaders.len() as u32 - 1
        }))
    }

    /// The number of what `inst` computes.
    pub fn of_expression(&mut self, view: &View<'_>, inst: Inst) -> Number {
        self.intern(self.expression(view, inst))
    }

    /// Gives `inst` the number of what it computes.
    pub fn assign(&mut self, view: &View<'_>, inst: Inst) -> Number {
        let number = self.of_expression(view, inst);
        self.set(inst, number);
        number
    }

    pub fn set(&mut self, inst: Inst, number: Number) {
        if let Number::Computed(index) = number {
            self.of_inst[inst] = Some(index);
        }
    }

    /// Notes that `value` has `number` in the blocks that `block` dominates.
    pub fn add_leader(&mut self, number: Number, value: Value, block: Block) {
        let Number::Computed(index) = number else { return };
        match &mut self.leaders[index as usize] {
            listed if listed.len() < LISTED => listed.push((value, block)),
            _ => drop(self.further_leaders.insert((index, block), value)),
        }
    }

    /// A value that has `number` at the end of `block`: a constant if there is one, or else the latest.
    pub fn leader(&self, view: &View<'_>, number: Number, block: Block) -> Option<Value> {
        let (body, dominators) = (view.body(), view.dominators());
        let exists = |value: &Value| value.as_inst().is_none_or(|inst| body.has_inst(inst));
        let index = match number {
            Number::Computed(index) => index,
            Number::Leaf(value) => {
                return Some(value)
                    .filter(|value| exists(value) && dominators.dominates_inst(body, *value, body.terminator(block)));
            }
            Number::Bytes(_) => return None,
        };
        let listed = &self.leaders[index as usize];
        let reach = if listed.len() == LISTED { LISTED } else { 0 };
        let above = std::iter::successors(Some(block), |&below| dominators.parent(below)).take(reach);
        let further = above.filter_map(|above| self.further_leaders.get(&(index, above)).copied());
        let in_scope =
            listed.iter().rev().filter(|&&(_, from)| dominators.dominates(from, block)).map(|leader| leader.0);
        further.chain(in_scope).filter(exists).min_by_key(|value| value.as_const().is_none())
    }

    /// The number that `value`, as it is in `block`, has at the end of the predecessor `from`.
    pub fn translated(&self, view: &View<'_>, value: Value, block: Block, from: Block) -> Option<Number> {
        self.translated_within(view, value, (block, from), DEPTH)
    }

    fn translated_within(&self, view: &View<'_>, value: Value, edge: (Block, Block), depth: u32) -> Option<Number> {
        let body = view.body();
        let Some(inst) = value.as_inst().filter(|&inst| body.block_of(inst) == edge.0) else {
            return Some(self.of(value));
        };
        if body.opcode(inst) == Opcode::Phi {
            return Some(self.of(body.incoming_from(inst, edge.1)?));
        }
        let (depth, mut is_known) = (depth.checked_sub(1)?, true);
        self.of_inst[inst]?;
        let expression = Expression::of(view, inst, |operand| {
            let number = self.translated_within(view, operand, edge, depth);
            is_known &= number.is_some();
            number.unwrap_or(Number::Leaf(operand))
        });
        self.of_expression.get(&expression).copied().filter(|_| is_known).map(Number::Computed)
    }
}
