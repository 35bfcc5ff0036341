//! `backedge loops`: the roles, form, trip count and hints of each loop.

use std::{
    io::{self, BufWriter, Write},
    process::ExitCode,
};

use anyhow::Result;
use backedge_pipeline::Observers;
use backedge_views::{LoopFacts, LoopState, name_of};
use serde::Serialize;

use crate::{function, job::Job, wording::counted};

/// Loops nested deeper than this are not indented further.
const DEEPEST_INDENT: usize = 16;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    job: Job,
    /// Only this function [default: all]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Write JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    function: String,
    #[serde(flatten)]
    state: LoopState,
    irreducible_cycles: Vec<backedge_views::CycleFacts>,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let (mut module, pipeline) = arguments.job.load()?;
    if let Some(name) = &arguments.function {
        let function = function::find(&module, name)?.function();
        module.bodies =
            vec![pipeline.run_for(&mut module.context, &module.bodies, function, &mut Observers::default())];
    } else {
        pipeline.run(&mut module, &mut Observers::default());
    }
    let context = &module.context;
    let mut reports = Vec::new();
    for body in module.bodies.iter().filter(|body| !context[body.function()].is_erased) {
        reports.push(Report {
            function: context.global_text(body.function()),
            state: LoopState::new(context, body),
            irreducible_cycles: backedge_views::cycles(context, body),
        });
    }
    let mut out = BufWriter::new(io::stdout().lock());
    if arguments.json {
        writeln!(out, "{}", serde_json::to_string_pretty(&reports)?)?;
    } else {
        reports.retain(|Report { state, irreducible_cycles, .. }| {
            !(state.loops.is_empty() && state.stranded.is_empty() && irreducible_cycles.is_empty())
        });
        if reports.is_empty() {
            writeln!(out, "no loops")?;
        }
        reports.iter().try_for_each(|report| write_report(&mut out, report))?;
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

fn write_report(out: &mut impl Write, report: &Report) -> io::Result<()> {
    writeln!(out, "{}", report.function)?;
    for facts in &report.state.loops {
        write_loop(out, facts)?;
    }
    for cycle in &report.irreducible_cycles {
        writeln!(out, "  irreducible cycle of {} blocks, entered at {}", cycle.blocks, cycle.entries.join(", "))?;
    }
    for stranded in &report.state.stranded {
        writeln!(out, "  stranded hint: {} on {}, which is no latch", stranded.hint, stranded.block)?;
    }
    Ok(())
}

fn write_loop(out: &mut impl Write, facts: &LoopFacts) -> io::Result<()> {
    let indent = "  ".repeat(DEEPEST_INDENT.min(facts.depth as usize));
    let blocks = counted(facts.blocks, "block");
    writeln!(out, "{indent}loop {}: depth {}, {blocks}", facts.header, facts.depth)?;
    let form =
        facts.form.iter().map(|&(property, holds)| format!("{} {}", if holds { '✓' } else { '✗' }, name_of(property)));
    let lines = [
        ("form", &form.collect::<Vec<_>>()[..]),
        ("trip count", &[format!("{:#}", facts.trips)]),
        ("no hardware", facts.no_hardware_loop.as_slice()),
        ("preheader", facts.preheader.as_slice()),
        ("latches", &facts.latches),
        ("exiting", &facts.exiting),
        ("exits", &facts.exits),
        ("not dedicated", &facts.shared_exits),
        ("breaks LCSSA", facts.escaping_value.as_slice()),
        ("hints", &facts.hints),
        ("partial hints", &facts.partial_hints),
    ];
    for (name, items) in lines.into_iter().filter(|(_, items)| !items.is_empty()) {
        writeln!(out, "{indent}  {name:<15}{}", items.join(", "))?;
    }
    Ok(())
}
