//! What real LLVM's passes did to the loops of one function.

use backedge_log::{Import, Sight, Source};
use backedge_protocol::{Effect, Finding};
use backedge_timeline::Timeline;
use serde::Serialize;

use crate::Chronicle;
use crate::token::{Class, tokenize};

/// The findings of one imported function.
pub struct Audit {
    /// In the order of the steps.
    pub findings: Vec<LogFinding>,
}

/// A finding, with blocks named as the log names them there.
#[derive(Clone, Debug, Serialize)]
pub struct LogFinding {
    pub step: usize,
    /// The line of the dump's banner.
    pub line: usize,
    pub pass: &'static str,
    /// Earlier passes that printed too little to be ruled out.
    pub or_passes: Vec<&'static str>,
    /// Whether the dump has only a loop, which was spliced into the function.
    pub is_spliced: bool,
    #[serde(flatten)]
    pub finding: Finding,
}

/// The one timeline of an import.
pub fn timeline_of(import: &Import) -> Timeline<'_> {
    crate::only_timeline(&import.recording)
}

impl Audit {
    /// `chronicle` is that of the import's timeline, and complete.
    pub fn new(import: &Import, chronicle: &Chronicle) -> Self {
        let timeline = timeline_of(import);
        let mut findings = Vec::new();
        for (step, source) in import.sources.iter().enumerate().skip(1) {
            let as_printed = |text: &str| as_printed(text, [source, &import.sources[step - 1]]);
            findings.extend(chronicle.findings(step).iter().map(|finding| LogFinding {
                step,
                line: source.line,
                pass: timeline.runs()[timeline.entry_of_step(step).run].pass,
                or_passes: source.shared_with.clone(),
                is_spliced: source.sight != Sight::Whole,
                finding: Finding {
                    header: as_printed(&finding.header),
                    text: as_printed(&finding.text),
                    ..finding.clone()
                },
            }));
        }
        Self { findings }
    }

    /// The hints that were lost, stranded or moved.
    pub fn mishaps(&self) -> impl Iterator<Item = &LogFinding> {
        self.findings.iter().filter(|it| it.finding.mishap.is_some())
    }

    /// The mishaps, and the findings that say that one was put right.
    pub fn about_hints(&self) -> impl Iterator<Item = &LogFinding> {
        let mut is_troubled = false;
        self.findings.iter().filter(move |LogFinding { finding, .. }| {
            is_troubled |= finding.mishap.is_some();
            finding.mishap.is_some()
                || is_troubled
                    && finding.effect == Effect::Restored
                    && finding.text.ends_with(crate::form::BACK_ON_THE_LATCH)
        })
    }
}

/// Gives each block its number in the first of `sources` that has it.
fn as_printed(text: &str, sources: [&Source; 2]) -> String {
    let mut rest = text;
    let mut printed = String::new();
    for token in tokenize(text).into_iter().filter(|token| token.class == Class::Local) {
        let Some((head, tail)) = rest.split_once(&*token.text) else { break };
        let name = token.text.get(1..).and_then(|number| number.parse().ok());
        let theirs = name.and_then(|ours| sources.iter().find_map(|source| source.number_of(ours)));
        printed += head;
        printed += &theirs.map_or(token.text.to_string(), |number| format!("%{number}"));
        rest = tail;
    }
    printed + rest
}
