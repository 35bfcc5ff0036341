//! What is fuzzed, and what has to hold of it. A target panics where that fails.

mod growth;
mod mutation;
mod requests;
mod seeds;

use std::hash::BuildHasher;

use backedge_check::Effort;
use backedge_harness::Tally;
use backedge_ir::print;
use backedge_link::Permalink;
use backedge_pipeline::Pipeline;
use backedge_protocol::{Case, Rival, Side};
use backedge_timeline::Recording;
use backedge_verify::read_verified;
use fastrand::Rng;

use crate::requests::visit;
pub use crate::{
    mutation::mutate,
    seeds::{seeds_of_ir, seeds_of_rust},
};

/// One way in.
pub struct Target {
    pub name: &'static str,
    pub run: fn(&str),
    /// Whether it passes over any other text.
    pub needs_valid_ir: bool,
}

/// Every target.
pub const TARGETS: &[Target] = &[
    Target { name: "ir", run: ir, needs_valid_ir: false },
    Target { name: "pastes", run: paste, needs_valid_ir: false },
    Target { name: "logs", run: log, needs_valid_ir: false },
    Target { name: "pipelines", run: pipeline, needs_valid_ir: false },
    Target { name: "links", run: link, needs_valid_ir: false },
    Target { name: "passes", run: passes, needs_valid_ir: true },
];

/// A first line that starts so gives the pipeline.
const PIPELINE_LINE: &str = "; passes=";

/// The pipeline and the function that a link is opened on, unless it has its own.
const SMALL_PIPELINE: &str = "mem2reg,loop-rotate,simplifycfg";
const SMALL_LOOP: &str = include_str!("../../web/examples/rotate.ll");

/// Many inputs with a short check each find more than a few with a long one.
const EFFORT: Effort = Effort { inputs: 12, fuel: 40_000 };

/// Each step's audit reads its whole function, so that of a much unrolled nest would look like a hang.
const MOST_CHECKED_STEPS: usize = 5_000;

/// A number that stands for `text`.
pub fn fingerprint(text: &str) -> u64 {
    rustc_hash::FxBuildHasher.hash_one(text)
}

/// What is read prints as text that reads back the same.
fn ir(text: &str) {
    if let Ok(module) = read_verified(text) {
        let printed = print(&module);
        let again = read_verified(&printed).unwrap_or_else(|error| panic!("{error}\n{printed}"));
        assert_eq!(printed, print(&again));
    }
}

fn paste(text: &str) {
    for offer in backedge_paste::offers(text) {
        assert!(Pipeline::parse(&offer.pipeline).is_ok(), "an offer cannot be read: {}", offer.pipeline);
    }
    let mut rng = Rng::with_seed(fingerprint(text));
    // Without passes, a diff shows its own change.
    let pipeline = split_pipeline(text).0.unwrap_or(if rng.bool() { SMALL_PIPELINE } else { "" });
    let rival = Rival { side: Side::B, pipeline: SMALL_PIPELINE.into(), target: Default::default() };
    visit(
        Permalink { case: Case { rival: Some(rival), ..small_case(text, pipeline) }, ..Permalink::default() },
        &mut rng,
    );
}

fn log(text: &str) {
    if backedge_protocol::is_log(text) {
        visit(Permalink { case: small_case(text, ""), ..Permalink::default() }, &mut Rng::with_seed(fingerprint(text)));
    }
}

/// A pipeline means the same once it is spelled out, and runs whatever its parameters are.
fn pipeline(text: &str) {
    match Pipeline::parse(text) {
        Ok(pipeline) => {
            let spelled = format!("{pipeline:#}");
            assert_eq!(format!("{:#}", Pipeline::parse(&spelled).expect("it reads back")), spelled);
            backedge_harness::audited(text, SMALL_LOOP);
        }
        Err(error) => assert!(text.get(error.span).is_some(), "the error has a place"),
    }
}

/// The text as a link or case file. Then, since a checksum shields what is inside one, its first line as the settings
/// and the rest as the IR.
fn link(text: &str) {
    let packed = |text: &str| {
        let fragment = Permalink { case: small_case(text, ""), ..Permalink::default() }.fragment();
        fragment.rsplit('.').next().unwrap_or_default().to_owned()
    };
    let (settings, ir) = text.split_once('\n').unwrap_or((text, SMALL_LOOP));
    for url in [text.to_owned(), format!("v1.{}.{}", packed(settings), packed(ir))] {
        if let Ok(link) = Permalink::open(&url) {
            let case_file = format!("https://example.org/#{}\n", link.fragment());
            assert_eq!(Permalink::open(&case_file).as_ref(), Ok(&link));
            visit(link, &mut Rng::with_seed(fingerprint(text)));
        }
    }
}

/// Every step verifies, keeps the hints and keeps the behaviour.
fn passes(text: &str) {
    let pipeline = split_pipeline(text).0.unwrap_or("default<O2>");
    let (Ok(parsed), Ok(module)) = (Pipeline::parse(pipeline), read_verified(text)) else { return };
    let steps: usize = Recording::new(module, &parsed).timelines().map(|timeline| timeline.step_count()).sum();
    if steps <= MOST_CHECKED_STEPS {
        backedge_harness::run_with(EFFORT, pipeline, text, &mut Tally::default());
    }
}

/// The pipeline that the first line gives, and the rest.
fn split_pipeline(text: &str) -> (Option<&str>, &str) {
    let parts = text.strip_prefix(PIPELINE_LINE).and_then(|rest| rest.split_once('\n'));
    parts.map_or((None, text), |(pipeline, ir)| (Some(pipeline), ir))
}

fn small_case(ir: &str, pipeline: &str) -> Case {
    Case { ir: ir.to_owned(), pipeline: pipeline.to_owned(), ..Case::default() }
}
