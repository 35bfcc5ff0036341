//! From the user's text to a module, and to what the page says about that text.

use std::rc::Rc;

use backedge_ir::{Context, Global, Module};
use backedge_log::{Importer, Log, of_sides};
use backedge_paste::{Note, Offer, Paste, Refusal};
use backedge_pipeline::Pipeline;
use backedge_protocol::{Bookmark, Case, Outcome, PasteReport, Problem, RepairNote, RunOffer, Subject, TargetChoice};
use backedge_targets::{Architecture, Target};
use backedge_timeline::Recording;

use super::{Session, problems};

/// All that a text gave besides its module.
#[derive(Clone, Default)]
pub(super) struct Pasted {
    repairs: Vec<RepairNote>,
    offers: Vec<RunOffer>,
    /// The IR before and after, if it is a diff.
    pub sides: Option<[String; 2]>,
}

pub(super) fn read(text: &str) -> Result<(Module, Pasted), Problem> {
    let Paste { module, notes, sides } = backedge_paste::read(text).map_err(|refusal| match refusal {
        Refusal::Error(diagnostic) => problems::in_ir(diagnostic),
        Refusal::Foreign(foreign) => Problem { subject: Subject::NotIr, message: foreign.advice(None), place: None },
    })?;
    let repair = |Note { line, text }| RepairNote { line: line.map(|line| line as u32), text };
    let offer = |Offer { line, pipeline, triple, cpu, features, left_out }| RunOffer {
        line: line as u32,
        pipeline,
        target: TargetChoice { triple, cpu, features },
        left_out,
    };
    let offers = backedge_paste::offers(text).into_iter().map(offer).collect();
    Ok((module, Pasted { repairs: notes.into_iter().map(repair).collect(), offers, sides }))
}

/// Whether `pipeline` has historic costs, which differ only on x86, and `function` has another target or none.
pub fn lacks_x86(pipeline: &Pipeline, context: &Context, function: Global) -> bool {
    pipeline.options.iter().any(|(option, value)| option.name == "costs" && value != option.default)
        && Target::of(context, function).architecture != Architecture::X86
}

/// The functions that a diff changes, by name, each as a recording of one step.
pub fn changes([before, after]: &[String; 2]) -> Vec<(String, Rc<Recording>)> {
    let log = Log::new(of_sides(before, after));
    let change = |(function, name): (usize, &str)| {
        let recording = Importer::complete(&log, function).ok()?.recording;
        let has_step = recording.timelines().any(|timeline| timeline.step_count() > 0);
        has_step.then(|| (name.to_owned(), recording))
    };
    log.functions().enumerate().filter_map(change).collect()
}

impl Session {
    /// Shows a diff as a log of two dumps. The page stays as it is for IR, so that passes can be chosen.
    pub(super) fn run_diff(
        &mut self,
        sides: &[String; 2],
        paste: PasteReport,
        function: Option<String>,
        bookmark: Option<&Bookmark>,
    ) -> Result<Outcome, Problem> {
        let function = function.or_else(|| changes(sides).into_iter().next().map(|(name, _)| name));
        let outcome = self.run_log_text(of_sides(&sides[0], &sides[1]), function.as_deref(), bookmark)?;
        Ok(Outcome { log: None, paste: paste.into(), ..outcome })
    }
}

impl Pasted {
    pub fn report(&self, case: &Case) -> PasteReport {
        let is_new = |offer: &&RunOffer| offer.pipeline != case.pipeline || offer.target != case.target;
        PasteReport {
            repairs: self.repairs.clone(),
            offers: self.offers.iter().filter(is_new).cloned().collect(),
            side_after: self.sides.as_ref().map(|[_, after]| after.clone()),
            wants_x86: false,
        }
    }
}
