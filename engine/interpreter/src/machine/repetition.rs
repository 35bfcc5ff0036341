//! Proves that a run is endless by finding a state twice (Brent's method).

use backedge_semantics::Datum;

use super::Machine;
use crate::{Ending, outcome::Run};

/// One earlier state, replaced at ever longer intervals.
#[derive(Default)]
pub(super) struct Detector {
    /// The depth, position, count of changes and count of stack slots. `None` once that frame has returned.
    mark: Option<(usize, usize, u64, usize)>,
    registers: Vec<Datum>,
    trips: u64,
    /// Whether a loop that promised to end has gone round since the mark.
    pub promised_progress: bool,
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
            let promised_progress = detector.promised_progress || frames.any(|frame| frame.code.promises_progress);
            return Err(Ending::Endless { promised_progress }.into());
        }
        detector.trips += 1;
        if detector.trips.is_power_of_two() {
            (detector.mark, detector.promised_progress) = (now, false);
            registers.clone_into(&mut detector.registers);
        }
        Ok(())
    }
}
