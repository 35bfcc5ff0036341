//! Audits and times the pictures of real functions, and counts their crossings beside those of Graphviz's `dot`.
//!
//! `cargo run --profile quick -p backedge-views --example measure -- FILE.ll...`

use std::{
    error::Error,
    io::Write,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use backedge_layout::{Graph, audit, lay_out};
use backedge_pipeline::Pipeline;
use backedge_timeline::{Recording, Timeline};

const PIPELINE: &str = "mem2reg,simplifycfg,loop-simplify,lcssa,loop-rotate,break-crit-edges";
/// The most steps of one function to audit, evenly spread. The audit is quadratic.
const MOST_STEPS: usize = 24;
const MOST_AUDITED_BLOCKS: usize = 1000;
/// `dot` is asked about functions with this many blocks.
const COMPARED_BLOCKS: std::ops::RangeInclusive<usize> = 4..=100;

#[derive(Default)]
struct Totals {
    frames: usize,
    compared: usize,
    crossings: usize,
    crossings_of_dot: usize,
}

fn main() -> Result<(), Box<dyn Error>> {
    let pipeline = Pipeline::parse(PIPELINE).map_err(|error| error.to_string())?;
    let mut totals = Totals::default();
    println!("{:<28}{:>8}{:>12}{:>12}{:>14}", "largest function of", "blocks", "layout", "picture", "all loops");
    for path in std::env::args().skip(1) {
        let module = backedge_ir::read(&std::fs::read_to_string(&path)?).map_err(|error| error.to_string())?;
        let recording = Recording::new(module, &pipeline);
        for timeline in recording.timelines() {
            examine(timeline, &mut totals)
                .map_err(|fault| format!("{path}: {}: {fault}", timeline.context.global_text(timeline.function())))?;
        }
        if let Some(largest) = recording.timelines().max_by_key(|timeline| timeline.state(0).blocks().count()) {
            time(path.rsplit('/').next().unwrap_or(&path), largest);
        }
    }
    let Totals { frames, compared, crossings, crossings_of_dot } = totals;
    println!(
        "{frames} frames pass the audit; {compared} graphs have {crossings} crossings, and {crossings_of_dot} in dot"
    );
    Ok(())
}

fn examine(timeline: Timeline<'_>, totals: &mut Totals) -> Result<(), Box<dyn Error>> {
    for step in (0..=timeline.step_count()).step_by(timeline.step_count() / MOST_STEPS + 1) {
        let [before, after] = backedge_views::graphs(&timeline.frame(step));
        if before.nodes.len() > MOST_AUDITED_BLOCKS {
            break;
        }
        let layout = lay_out(&before, &after);
        audit::check([&before, &after], &layout).map_err(|fault| format!("step {step}: {fault}"))?;
        totals.frames += 1;
        if step == 0 && COMPARED_BLOCKS.contains(&before.nodes.len()) {
            totals.compared += 1;
            totals.crossings += audit::crossings(&before, &layout.panes[0]);
            totals.crossings_of_dot += crossings_of_dot(&before)?;
        }
    }
    Ok(())
}

/// The number that `dot -v` reports.
fn crossings_of_dot(graph: &Graph) -> Result<usize, Box<dyn Error>> {
    let edges: String = graph.edges.iter().map(|edge| format!("{}->{};", edge.from, edge.to)).collect();
    let mut command = Command::new("dot");
    command.args(["-v", "-Tplain"]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut dot = command.spawn().map_err(|error| format!("cannot run Graphviz's dot: {error}"))?;
    write!(dot.stdin.take().ok_or("no pipe to dot")?, "digraph g {{{edges}}}")?;
    let log = String::from_utf8(dot.wait_with_output()?.stderr)?;
    let count = log.lines().find_map(|line| line.strip_prefix("mincross g: ")?.split(' ').next());
    Ok(count.ok_or("dot reported no crossings")?.parse()?)
}

/// Times the picture of the first step and the loops of all steps, as the least of several runs.
fn time(name: &str, timeline: Timeline<'_>) {
    fn least<T>(work: impl Fn() -> T) -> Duration {
        let once = |_| {
            let start = Instant::now();
            std::hint::black_box(work());
            start.elapsed()
        };
        (0..7).map(once).min().unwrap_or_default()
    }
    let step = timeline.step_count().min(1);
    let frame = timeline.frame(step);
    let [before, after] = backedge_views::graphs(&frame);
    let layout = least(|| lay_out(&before, &after));
    let picture = least(|| backedge_views::picture(&frame));
    let loops = least(|| backedge_views::Chronicle::complete(timeline));
    println!("{name:<28}{:>8}{layout:>12.1?}{picture:>12.1?}{loops:>14.1?}", before.nodes.len());
}
