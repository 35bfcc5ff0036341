//! Looks through the functions of a log for hints that came to harm, a slice at a time.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use backedge_log::{Import, Importer, Log};
use backedge_protocol::{Cursor, LogSurvey, TroubledFunction};

use super::{Audit, timeline_of};
use crate::Chronicle;

/// Work is counted in bytes of dumps read. Examining a block of a loop takes about as long as this many.
const BYTES_PER_BLOCK: usize = 30;
/// Searching dumps for hints is this much faster than reading them.
const SEARCHING: usize = 32;

/// Every method must be given the same log.
pub(crate) struct Surveyor {
    /// The functions that have not been examined. The smallest is last and goes first, so that findings come early.
    waiting: Vec<usize>,
    work: Option<Work>,
    bytes_done: usize,
    troubled: BTreeMap<usize, TroubledFunction>,
}

enum Work {
    Reading(Box<Importer>),
    Examining(Box<(Import, Chronicle)>),
}

impl Surveyor {
    pub fn new(log: &Log) -> Self {
        let mut waiting: Vec<_> = (0..log.functions().len()).collect();
        tiny_sort::stable::sort_by_key(&mut waiting, |&function| Reverse(log.size_of(function)));
        Self { waiting, work: None, bytes_done: 0, troubled: BTreeMap::new() }
    }

    /// Goes on for about as long as reading `fuel` bytes takes.
    pub fn advance(&mut self, log: &Log, mut fuel: usize) {
        while fuel > 0
            && let Some(&function) = self.waiting.last()
        {
            self.work = match self.work.take() {
                None => {
                    fuel = fuel.saturating_sub(1 + log.size_of(function) / SEARCHING);
                    log.has_hints(function).then(|| Work::Reading(Importer::new(log, function).into()))
                }
                Some(Work::Reading(mut importer)) if importer.dumps_left(log) > 0 => {
                    fuel = importer.advance(log, fuel);
                    Some(Work::Reading(importer))
                }
                Some(Work::Reading(importer)) => importer.finish().ok().map(|import| {
                    let chronicle = Chronicle::new(timeline_of(&import));
                    Work::Examining((import, chronicle).into())
                }),
                Some(Work::Examining(mut both)) => {
                    let (import, chronicle) = &mut *both;
                    fuel = BYTES_PER_BLOCK * chronicle.spend(timeline_of(import), fuel.div_ceil(BYTES_PER_BLOCK));
                    if chronicle.states_left(timeline_of(import)) > 0 {
                        Some(Work::Examining(both))
                    } else {
                        self.troubled.extend(troubles(log, import, chronicle).map(|found| (function, found)));
                        None
                    }
                }
            };
            if self.work.is_none() {
                self.bytes_done += log.size_of(function);
                self.waiting.pop();
            }
        }
    }

    pub fn report(&self, log: &Log) -> LogSurvey {
        let share = 100 * self.bytes_done as u64 / log.size_of_functions().max(1) as u64;
        LogSurvey {
            dumps: log.census().dumps as u32,
            percent: if self.waiting.is_empty() { 100 } else { share.min(99) as u32 },
            is_shown_outdated: false,
            troubled: self.troubled.values().cloned().collect(),
        }
    }
}

fn troubles(log: &Log, import: &Import, chronicle: &Chronicle) -> Option<TroubledFunction> {
    let audit = Audit::new(import, chronicle);
    let mishaps: Vec<_> = audit.mishaps().collect();
    let steps = mishaps.chunk_by(|one, other| one.step == other.step).map(|findings| {
        // The page's graphs number blocks as the timeline does.
        let ours = chronicle.findings(findings[0].step).iter().filter(|finding| finding.mishap.is_some());
        let texts: Vec<_> = ours.map(|finding| format!("{}: {}", finding.header, finding.text)).collect();
        (Cursor::at_step(findings[0].step as u32), findings[0].pass.into(), texts)
    });
    let name = log.functions().nth(import.function)?.into();
    (!mishaps.is_empty()).then(|| TroubledFunction { name, count: mishaps.len() as u32, steps: steps.collect() })
}
