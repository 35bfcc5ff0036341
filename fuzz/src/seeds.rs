//! Cuts tests into small seeds of one function each, which run a hundred times faster than whole files.

use backedge_pipeline::Pipeline;
use backedge_protocol::{Case, Reply, Request};
use backedge_verify::read_verified;
use backedge_views::session::Session;

use crate::PIPELINE_LINE;

/// The most bytes in a seed.
const LONGEST: usize = 2500;

/// The seeds in a `.ll` file, each under the pipeline of its first `RUN` line.
pub fn seeds_of_ir(text: &str) -> Vec<String> {
    let offer = backedge_paste::offers(text).into_iter().next();
    cut(text, offer.as_ref().map_or("default<O2>", |offer| &offer.pipeline))
}

/// The seeds in the strings of a Rust test, each under the pipeline that follows it.
pub fn seeds_of_rust(text: &str) -> Vec<String> {
    let strings: Vec<_> = text.split('"').collect();
    let is_pipeline = |text: &&str| Pipeline::parse(text).is_ok_and(|pipeline| !pipeline.stages.is_empty());
    let modules = strings.iter().enumerate().filter(|(_, text)| text.contains("define "));
    let pipeline_after = |index: usize| strings[index..].iter().copied().find(is_pipeline).unwrap_or("default<O2>");
    modules.flat_map(|(index, text)| cut(text, pipeline_after(index))).collect()
}

/// A small module is also kept whole, for the passes that follow calls.
fn cut(text: &str, pipeline: &str) -> Vec<String> {
    let Ok(module) = read_verified(text) else { return Vec::new() };
    let mut session = Session::default();
    let case = Case { ir: text.to_owned(), ..Case::default() };
    let functions = session.run(case.clone(), None).map_or(Vec::new(), |outcome| outcome.functions);
    let alone = functions.into_iter().filter_map(|function| {
        session.run(Case { function: Some(function.name), ..case.clone() }, None).ok()?;
        if let Reply::Isolated(text) = session.answer(Request::Isolate) { Some(text) } else { None }
    });
    let seed = |text: String| {
        let lines = text.lines().filter_map(|line| line.split("; preds").next()).map(str::trim);
        let lines: Vec<_> = lines.filter(|line| !line.is_empty() && !line.starts_with(';')).collect();
        format!("{PIPELINE_LINE}{pipeline}\n{}\n", lines.join("\n"))
    };
    let whole = (module.bodies.len() != 1).then(|| backedge_ir::print(&module));
    alone.chain(whole).map(seed).filter(|seed| seed.len() <= LONGEST).collect()
}
