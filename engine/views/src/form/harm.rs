//! Bad news as data, so that the same can be recognised in a run of another input.

use backedge_ir::Block;
use backedge_protocol::{Effect, Finding};

use super::life::{LifeId, Topic};
use super::tracker::Book;

pub(crate) struct Harm {
    pub step: usize,
    /// The header that the loop had when it came to be.
    pub first_header: Block,
    pub topic: Topic,
    pub finding: Finding,
}

impl Book {
    pub(super) fn first_header(&self, id: LifeId) -> Block {
        self.lives[id].header_at(0)
    }

    /// Says what the finding that was just reported is about.
    pub(super) fn note_harm(&mut self, first_header: Block, topic: Topic) {
        if let Some(finding) = self.findings.last().filter(|it| it.effect == Effect::Broke && self.step > 0) {
            self.harms.push(Harm { step: self.step, first_header, topic, finding: finding.clone() });
        }
    }
}
