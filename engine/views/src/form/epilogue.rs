//! What has become of a loop when the last step has been taken.

use backedge_analysis::Property;
use backedge_evolution::TripCount;
use backedge_ir::{Block, Printer};
use backedge_protocol::{Effect, Mention};
use backedge_timeline::Timeline;

use super::lanes::mention;
use super::life::{Life, Topic};
use super::standing::Standing;

pub(crate) struct Epilogue {
    /// Its place among the loops of the input, if it is one of them.
    pub input_position: Option<usize>,
    pub header: String,
    pub first_header: Block,
    /// Its trip count, or how it ended.
    pub summary: String,
    /// The step that ended it.
    pub step: Option<u32>,
    pub verdicts: Vec<Verdict>,
}

/// The last state of a lane.
pub(crate) struct Verdict {
    pub topic: Topic,
    pub holds: bool,
    /// The step that did lasting damage.
    pub blame: Option<Mention>,
    /// What stands in the way of a trip count or a hardware loop.
    pub obstacle: Option<String>,
}

impl Epilogue {
    /// `None` for a loop that is in neither the input nor the output.
    pub(super) fn of(timeline: Timeline<'_>, position: usize, life: &Life) -> Option<Self> {
        let input_position = (life.birth.0 == 0).then_some(position);
        let header = Printer::new(timeline.context, timeline.output()).value(life.header);
        let first_header = life.header_at(0);
        if let Some((step, verb)) = &life.end {
            let Mention { step, text, .. } = mention(timeline, *step, Effect::Noted, verb);
            return input_position.map(|_| Self {
                input_position,
                header,
                first_header,
                summary: text,
                step: Some(step),
                verdicts: Vec::new(),
            });
        }
        let verdicts = life.lanes.iter().filter_map(|(topic, turns)| {
            let last = turns.last()?;
            // A pass may give a loop a property for a while, as the loop adaptor does with LCSSA.
            let is_as_it_came =
                turns[0].step == 0 && turns[0].holds == last.holds && matches!(topic, Topic::Property(_));
            let deed = last.deed.as_ref().filter(|deed| deed.effect == Effect::Broke && !is_as_it_came);
            let blame = deed.map(|deed| mention(timeline, last.step, deed.effect, &deed.verb));
            let obstacle = life.standing.as_ref().and_then(Standing::as_loop).and_then(|it| match (topic, &it.trips) {
                (Topic::Property(Property::Countable), TripCount::Unknown { why, .. }) => Some(why.clone()),
                (Topic::Property(Property::HardwareLoop), _) => it.hardware.clone()?.err(),
                _ => None,
            });
            Some(Verdict { topic: topic.clone(), holds: last.holds?, blame, obstacle })
        });
        let summary = life
            .standing
            .as_ref()
            .and_then(Standing::as_loop)
            .map_or("an irreducible cycle".into(), |it| it.trips.to_string());
        Some(Self { input_position, header, first_header, summary, step: None, verdicts: verdicts.collect() })
    }
}
