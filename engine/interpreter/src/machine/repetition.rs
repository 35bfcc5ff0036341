//! Proves that a run is endless by finding a state twice (Brent's method).

use backedge_analysis::{Dominators, LoopForest};
use backedge_semantics::Datum;

use super::{Frame, Machine};
use crate::{Ending, outcome::Run};

/// One earlier state, replaced at ever longer intervals.
#[derive(Default)]
pub(super) struct Detector {
    /// The depth, position, count of changes and count of stack slots. `None` once that frame has returned.
    mark: Option<(usize, usize, u64, usize)>,
    registers: Vec<Datum>,
    trips: u64,
}

impl Detector {
    /// Notes that the frame at `depth` has gone.
    pub fn forget(&mut self, depth: usize) {
        self.mark = self.mark.filter(|mark| mark.0 < depth);
    }
}

impl Machine<'_> {
    #[inline]
    pub(super) fn check_for_repetition(&mut self) -> Run<()> {
        let now = Some((self.callers.len(), self.frame.position, self.changes, self.slots.len()));
        let (detector, registers) = (&mut self.repetition, &self.registers[self.frame.registers..]);
        if detector.mark == now && detector.registers == registers {
            let mut frames = self.callers.iter().chain([&self.frame]);
            let promised_progress = frames.any(|frame| self.has_promised_progress(frame));
            return Err(Ending::Endless { promised_progress }.into());
        }
        detector.trips += 1;
        if detector.trips.is_power_of_two() {
            detector.mark = now;
            registers.clone_into(&mut detector.registers);
        }
        Ok(())
    }

    /// Whether the frame's function, or a loop around its position, has promised to end or have an effect.
    fn has_promised_progress(&self, frame: &Frame<'_>) -> bool {
        let mut hinted = frame.code.jumps.iter().filter(|jump| jump.promises_progress).peekable();
        if frame.code.promises_progress || hinted.peek().is_none() {
            return frame.code.promises_progress;
        }
        let body = self.program.body(frame.code.function).expect("a running function has a body");
        let (forest, here) =
            (LoopForest::new(body, &Dominators::new(body)), body.block_of(frame.code.ops[frame.position].inst));
        hinted.any(|jump| {
            forest
                .headed_by(jump.to)
                .is_some_and(|around| forest.contains(around, jump.edge.from) && forest.contains(around, here))
        })
    }
}
