//! One call followed block by block, with its values.

use backedge_ir::{Block, Body, Edge, Global, Inst, Opcode, Type, Value};
use backedge_semantics::Datum;

use crate::{Input, Limits, Outcome, Program, Watch};

/// The blocks that one call went through. Its callees ran, but are not shown.
pub struct Walk {
    pub visits: Vec<Visit>,
    /// Whether there were more visits than were asked for. The outcome is that of the whole run even so.
    pub is_cut_short: bool,
    pub outcome: Outcome,
}

/// One pass through a block. Show its values with [`Outcome::value_text`].
pub struct Visit {
    pub block: Block,
    /// `None` for the entry.
    pub edge: Option<Edge>,
    pub phis: Vec<PhiInput>,
    /// The other instructions that gave a value, in order.
    pub values: Vec<(Inst, Datum)>,
}

/// The input that a phi took.
pub struct PhiInput {
    pub phi: Inst,
    pub operand: Value,
    pub value: Datum,
}

struct Recorder<'a> {
    body: &'a Body,
    visits: Vec<Visit>,
    most_visits: usize,
    is_cut_short: bool,
}

impl Watch for Recorder<'_> {
    fn enter(&mut self, depth: usize, block: Block, edge: Option<Edge>, _: usize) {
        if depth == 0 {
            self.is_cut_short = self.visits.len() == self.most_visits;
            self.visits.extend((!self.is_cut_short).then(|| Visit {
                block,
                edge,
                phis: Vec::new(),
                values: Vec::new(),
            }));
        }
    }

    fn value(&mut self, depth: usize, inst: Inst, _: &[&Datum], value: &Datum) {
        let is_shown = depth == 0 && !self.is_cut_short && self.body[inst].ty != Type::VOID;
        let Some(visit) = self.visits.last_mut().filter(|_| is_shown) else { return };
        match visit
            .edge
            .filter(|_| self.body.opcode(inst) == Opcode::Phi)
            .and_then(|edge| self.body.incoming_from(inst, edge.from))
        {
            Some(operand) => visit.phis.push(PhiInput { phi: inst, operand, value: value.clone() }),
            None => visit.values.push((inst, value.clone())),
        }
    }
}

impl Program<'_> {
    /// Calls `function` and keeps its first `most_visits` blocks.
    pub fn walk(&self, function: Global, input: &Input, limits: Limits, most_visits: usize) -> Walk {
        let body = self.body(function).expect("the function to run has a body");
        let mut recorder = Recorder { body, visits: Vec::new(), most_visits, is_cut_short: false };
        let outcome = self.run(function, input, limits, Some(&mut recorder));
        Walk { visits: recorder.visits, is_cut_short: recorder.is_cut_short, outcome }
    }
}
