//! The check of one step of a recording: a quick one, helped by a scout if its own inputs do not reach the change.

use backedge_check::{Check, Effort, Scout, Step, Verdict};
use backedge_ir::Body;
use backedge_timeline::{Frame, Timeline};

/// How many steps in a row share a scout, which searches the function as it is in the middle of them.
const STRETCH: usize = 128;

/// How many scouts are kept: one for the step on screen, and one for the steps that are being worked through.
const SCOUTS_KEPT: usize = 2;

/// The latest scouts, each with its stretch and the state that it searches.
#[derive(Default)]
pub(crate) struct Scouts(Vec<(usize, Body, Scout)>);

impl Scouts {
    /// Spends `fuel` on the scout for `step`, and gives it if it has ended.
    fn advance(&mut self, timeline: Timeline<'_>, module: &[Body], step: usize, fuel: u64) -> Option<&Scout> {
        let stretch = step / STRETCH;
        let known = self.0.iter().position(|(own, ..)| *own == stretch).map(|position| self.0.remove(position));
        let (_, state, mut scout) = known.unwrap_or_else(|| {
            let state = timeline.frame((stretch * STRETCH + STRETCH / 2).min(timeline.step_count())).before;
            let scout = Scout::new(Step::new(timeline.context, &state, &state, module).sides()[0]);
            (stretch, state, scout)
        });
        if !scout.has_ended() {
            scout.advance(Step::new(timeline.context, &state, &state, module).sides()[0], fuel);
        }
        self.0.truncate(SCOUTS_KEPT - 1);
        self.0.insert(0, (stretch, state, scout));
        Some(&self.0[0].2).filter(|scout| scout.has_ended())
    }
}

#[derive(PartialEq)]
enum Help {
    NotAsked,
    Awaited,
    Settled,
}

/// Its verdict depends neither on the slices nor on which steps were checked before.
pub(crate) struct Inquiry {
    pub step: usize,
    pub states: [Body; 2],
    check: Option<Check>,
    help: Help,
}

impl Inquiry {
    pub fn new(timeline: Timeline<'_>, step: usize) -> Self {
        let Frame { before, after, .. } = timeline.frame(step);
        // The other states of a log may not be fit to run.
        let help = if timeline.is_imported() { Help::Settled } else { Help::NotAsked };
        Self { step, states: [before, after], check: None, help }
    }

    pub fn has_begun(&self) -> bool {
        self.check.is_some()
    }

    /// Spends about `fuel` instructions.
    pub fn advance(
        &mut self,
        timeline: Timeline<'_>,
        module: &[Body],
        scouts: &mut Scouts,
        fuel: u64,
    ) -> Option<Verdict> {
        let [before, after] = &self.states;
        // Each slice decodes the function again, which should not be most of its work.
        let fuel = fuel.max(after.inst_id_limit() as u64);
        let scout =
            if self.help == Help::Awaited { Some(scouts.advance(timeline, module, self.step, fuel)?) } else { None };
        let subject = Step::new(timeline.context, before, after, module);
        let check = self.check.get_or_insert_with(|| subject.start(Effort::QUICK));
        if let Some(scout) = scout {
            check.follow(subject.sides(), scout);
            self.help = Help::Settled;
        }
        let verdict = check.advance(subject.sides(), fuel)?;
        if verdict.wants_inputs() && self.help == Help::NotAsked {
            self.help = Help::Awaited;
            return None;
        }
        Some(verdict)
    }
}
