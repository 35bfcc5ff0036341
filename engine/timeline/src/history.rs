//! Every state of one function, as a journal and some checkpoints.

use std::cell::RefCell;

use backedge_ir::Body;
use backedge_rewrite::{Log, Mark, Outcome};

/// Changes between checkpoints, for each instruction. A checkpoint then takes about as much room as those changes.
const CHANGES_PER_INST: usize = 12;
const FEWEST_CHANGES: usize = 4096;

pub(crate) struct History {
    pub log: Log,
    /// The position of each step among the events.
    pub steps: Vec<usize>,
    /// The function when the pipeline had finished. It knows every name.
    pub output: Body,
    /// States by their position in the journal, made when a seek first passes them.
    checkpoints: RefCell<Vec<(usize, Body)>>,
}

impl History {
    pub fn new(input: Body, mut output: Body, mut log: Log) -> Self {
        output.shrink_to_fit();
        log.runs.shrink_to_fit();
        log.events.shrink_to_fit();
        log.journal.shrink_to_fit();
        let steps = (0..log.events.len()).filter(|&event| log.events[event].outcome != Outcome::Declined).collect();
        Self { log, steps, output, checkpoints: RefCell::new(vec![(0, input)]) }
    }

    /// The position in the journal after `step`, and its marks.
    pub fn outcome(&self, step: usize) -> (usize, &[Mark]) {
        match step.checked_sub(1).map(|index| &self.log.events[self.steps[index]].outcome) {
            Some(Outcome::Applied { end, marks }) => (*end, marks),
            _ => (0, &[]),
        }
    }

    /// Clones the nearest checkpoint and replays from there.
    pub fn state(&self, step: usize) -> Body {
        let (goal, _) = self.outcome(step);
        let mut checkpoints = self.checkpoints.borrow_mut();
        let nearest = checkpoints.partition_point(|&(position, _)| position <= goal) - 1;
        let (mut position, mut body) = checkpoints[nearest].clone();
        while position < goal {
            let due = position + FEWEST_CHANGES.max(CHANGES_PER_INST * body.inst_id_limit());
            self.log.journal.replay(&mut body, position..due.min(goal));
            position = due;
            if due <= goal {
                checkpoints.push((due, body.clone()));
            }
        }
        body
    }
}
