//! What is fuzzed, and what has to hold of it. A target panics where that fails.

mod mutation;

use backedge_ir::print;
use backedge_link::Permalink;
use backedge_pipeline::Pipeline;
use backedge_protocol::{Case, Cursor, Request, View};
use backedge_verify::read_verified;
use backedge_views::session::Session;

pub use crate::mutation::mutate;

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

/// A first line that starts so gives the pipeline for `passes`.
const PIPELINE_LINE: &str = "; passes=";

/// The pipeline and the function that a link is opened on, unless it has its own.
const SMALL_PIPELINE: &str = "mem2reg,loop-rotate,simplifycfg";
const SMALL_LOOP: &str = include_str!("../../web/examples/rotate.ll");

/// What is read prints as text that reads back the same.
fn ir(text: &str) {
    if let Ok(module) = read_verified(text) {
        let printed = print(&module);
        let again = read_verified(&printed).unwrap_or_else(|error| panic!("{error}\n{printed}"));
        assert_eq!(printed, print(&again));
    }
}

fn paste(text: &str) {
    backedge_paste::offers(text);
    if backedge_paste::read(text).is_ok() {
        open(Permalink { case: small_case(text, SMALL_PIPELINE), ..Permalink::default() });
    }
}

fn log(text: &str) {
    if backedge_protocol::is_log(text) {
        open(Permalink { case: small_case(text, ""), ..Permalink::default() });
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

/// The text as a link or case file, and then as the settings inside one, which a checksum would otherwise shield.
fn link(text: &str) {
    let packed = |text: &str| {
        let fragment = Permalink { case: small_case(text, ""), ..Permalink::default() }.fragment();
        fragment.rsplit('.').next().unwrap_or_default().to_owned()
    };
    for url in [text.to_owned(), format!("v1.{}.{}", packed(text), packed(SMALL_LOOP))] {
        if let Ok(link) = Permalink::open(&url) {
            assert_eq!(Permalink::open(&link.fragment()).expect("it opens again").case.ir, link.case.ir);
            open(link);
        }
    }
}

/// Every step verifies, keeps the hints and keeps the behaviour.
fn passes(text: &str) {
    let pipeline = text.lines().next().and_then(|line| line.strip_prefix(PIPELINE_LINE)).unwrap_or("default<O2>");
    if Pipeline::parse(pipeline).is_ok() && read_verified(text).is_ok() {
        backedge_harness::run(pipeline, text);
    }
}

fn small_case(ir: &str, pipeline: &str) -> Case {
    Case { ir: ir.to_owned(), pipeline: pipeline.to_owned(), ..Case::default() }
}

/// Asks what the page asks on opening `link`, and on going to its last step.
fn open(link: Permalink) {
    let mut session = Session::default();
    let Ok(outcome) = session.run(link.case, link.bookmark.as_ref()) else { return };
    let last = Cursor::at_step(outcome.steps);
    for (cursor, view) in [(outcome.cursor, link.view), (last, View::Graph), (last, View::Diff)] {
        session.answer(Request::Show { cursor, view, lens: Default::default() });
    }
    session.answer(Request::Examine(last));
    session.answer(Request::Check(last));
    session.answer(Request::Execute { cursor: outcome.cursor, trial: link.trial, moment: 0, lens: Default::default() });
}
