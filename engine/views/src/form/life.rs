//! All that has happened to one loop.

use backedge_analysis::Property;
use backedge_ir::Block;
use backedge_protocol::Effect;

use super::properties::name_of;
use super::standing::Standing;

/// A loop, whatever its header is at the moment. Those of the input are numbered in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct LifeId(u32);
cranelift_entity::entity_impl!(LifeId);

/// What a lane is about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Topic {
    Property(Property),
    /// Such as `unroll.count=4`.
    Hint(String),
}

impl Topic {
    pub fn name(&self) -> String {
        match self {
            &Self::Property(property) => name_of(property).into(),
            Self::Hint(hint) => format!("Hint: {hint}"),
        }
    }

    pub fn meaning(&self) -> &'static str {
        backedge_protocol::meaning_of(match *self {
            Self::Property(property) => name_of(property),
            Self::Hint(_) => "hint",
        })
    }
}

/// A step at which a lane starts or changes.
#[derive(Clone, Debug)]
pub(super) struct Turn {
    pub step: usize,
    /// `None` where the question does not arise.
    pub holds: Option<bool>,
    /// What the step did, such as "broken". A lane's first state may go without.
    pub deed: Option<Deed>,
}

#[derive(Clone, Debug)]
pub(super) struct Deed {
    pub effect: Effect,
    pub verb: String,
}

#[derive(Clone, Debug)]
pub(super) struct Life {
    /// The header or, of an irreducible cycle, the first entry.
    pub header: Block,
    pub is_irreducible: bool,
    pub parent: Option<LifeId>,
    /// As last examined.
    pub standing: Option<Standing>,
    /// The step that made it, and in which way.
    pub birth: (usize, String),
    /// Likewise for the step that did away with it.
    pub end: Option<(usize, String)>,
    /// Each header that it has had, from a step on.
    pub headers: Vec<(usize, Block)>,
    /// In the order of their topics. A loop that was made from another starts with the past of that one.
    pub lanes: Vec<(Topic, Vec<Turn>)>,
}

impl Life {
    pub fn new(header: Block, step: usize, birth: String) -> Self {
        let (birth, headers) = ((step, birth), vec![(step, header)]);
        Self {
            header,
            is_irreducible: false,
            parent: None,
            standing: None,
            birth,
            end: None,
            headers,
            lanes: Vec::new(),
        }
    }

    pub fn exists_at(&self, step: usize) -> bool {
        self.birth.0 <= step && self.end.as_ref().is_none_or(|&(end, _)| step < end)
    }

    /// The header after `step`, or the nearest in time.
    pub fn header_at(&self, step: usize) -> Block {
        self.headers[self.headers.partition_point(|&(from, _)| from <= step).saturating_sub(1)].1
    }

    pub fn lane(&self, topic: &Topic) -> &[Turn] {
        self.lanes.binary_search_by(|(other, _)| other.cmp(topic)).map_or(&[], |index| &self.lanes[index].1)
    }

    pub fn turn(&mut self, topic: Topic, turn: Turn) {
        match self.lanes.binary_search_by(|(other, _)| other.cmp(&topic)) {
            Ok(index) => {
                let turns = &mut self.lanes[index].1;
                turns.pop_if(|last| last.step == turn.step);
                turns.push(turn);
            }
            Err(index) => self.lanes.insert(index, (topic, vec![turn])),
        }
    }
}

/// The turn that is in force after `step`.
pub(super) fn turn_at(turns: &[Turn], step: usize) -> Option<&Turn> {
    turns[..turns.partition_point(|turn| turn.step <= step)].last()
}
