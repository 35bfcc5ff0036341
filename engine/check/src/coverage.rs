//! What one run went through, as far as steering needs it.

use backedge_interpreter::{Datum, Watch};
use backedge_ir::{Block, Body, Edge, Inst, Opcode};

/// How many comparisons of one run are kept.
const MAX_COMPARISONS: usize = 64;

#[derive(Clone)]
pub(crate) struct Coverage<'a> {
    body: &'a Body,
    changed: &'a [Block],
    /// For each changed block, how many events came before it was first entered.
    entered_after: Vec<Option<usize>>,
    /// The two sides of each of the first comparisons.
    pub comparisons: Vec<[i64; 2]>,
    /// How often each instruction has been noted there.
    noted: Vec<u8>,
}

impl<'a> Coverage<'a> {
    pub fn new(body: &'a Body, changed: &'a [Block]) -> Self {
        Self {
            body,
            changed,
            entered_after: vec![None; changed.len()],
            comparisons: Vec::new(),
            noted: vec![0; body.inst_id_limit()],
        }
    }

    /// The changed blocks that were entered before event number `events`.
    pub fn reached(&self, events: usize) -> impl Iterator<Item = Block> {
        self.changed
            .iter()
            .zip(&self.entered_after)
            .filter(move |(_, after)| after.is_some_and(|after| after < events))
            .map(|(&block, _)| block)
    }
}

impl Watch for Coverage<'_> {
    fn enter(&mut self, _: usize, block: Block, _: Option<Edge>, events: usize) {
        if let Ok(index) = self.changed.binary_search(&block) {
            self.entered_after[index].get_or_insert(events);
        }
    }

    fn value(&mut self, _: usize, inst: Inst, operands: &[&Datum], _: &Datum) {
        if let [Datum::Bits(left), Datum::Bits(right)] = operands
            && self.body.opcode(inst) == Opcode::ICmp
            && self.noted[inst.as_u32() as usize] < 2
            && self.comparisons.len() < MAX_COMPARISONS
            && let (Some(left), Some(right)) = (left.to_i64(), right.to_i64())
        {
            self.noted[inst.as_u32() as usize] += 1;
            self.comparisons.push([left, right]);
        }
    }
}
