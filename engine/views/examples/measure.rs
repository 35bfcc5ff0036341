//! Audits and times the pictures of real functions, and counts their crossings beside those of Graphviz's `dot`.
//!
//! `cargo run --profile quick -p backedge-views --example measure -- FILE.ll...`

use std::{
    error::Error,
    io::Write,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use backedge_layout::{Drawing, Graph, Planner, audit, lay_out};
use backedge_pipeline::Pipeline;
use backedge_protocol::{Lens, Scope};
use backedge_timeline::{Recording, Timeline};
use backedge_views::Easel;

const PIPELINE: &str = "mem2reg,simplifycfg,loop-simplify,lcssa,loop-rotate,break-crit-edges";
/// The most steps of one function to audit, evenly spread. The audit is quadratic.
const MOST_STEPS: usize = 6;
/// `dot` is asked about functions with this many blocks.
const COMPARED_BLOCKS: std::ops::RangeInclusive<usize> = 4..=100;

#[derive(Default)]
struct Totals {
    frames: usize,
    compared: usize,
    /// As points, and as pairs of edges.
    crossings: [usize; 2],
    /// Without clusters, and with one for each region.
    crossings_of_dot: [usize; 2],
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
    let Totals { frames, compared, crossings: [points, pairs], crossings_of_dot: [free, clustered] } = totals;
    println!(
        "{frames} pictures pass the audit. In {compared} graphs, {pairs} pairs of edges cross, at {points} points."
    );
    println!("In dot, {free} pairs cross, and {clustered} if it too keeps each loop together.");
    Ok(())
}

fn examine(timeline: Timeline<'_>, totals: &mut Totals) -> Result<(), Box<dyn Error>> {
    for scope in [Scope::Whole, Scope::Change] {
        let (mut easel, mut planner) = (Easel::default(), Planner::default());
        for step in (0..=timeline.step_count()).step_by(timeline.step_count() / MOST_STEPS + 1) {
            let [before, after] = easel.graphs(&timeline.frame(step), &Lens { scope, ..Lens::default() });
            let layout = planner.lay_out(&before, &after);
            audit::check([&before, &after], &layout).map_err(|fault| format!("step {step}: {fault}"))?;
            totals.frames += 1;
            if step == 0 && scope == Scope::Whole && COMPARED_BLOCKS.contains(&before.nodes.len()) {
                compare(&before, &layout.panes[0], totals)?;
            }
        }
    }
    Ok(())
}

fn compare(graph: &Graph, drawing: &Drawing, totals: &mut Totals) -> Result<(), Box<dyn Error>> {
    totals.compared += 1;
    totals.crossings[0] += audit::crossings(graph, drawing);
    totals.crossings[1] += audit::crossing_pairs(graph, drawing);
    let nodes: String = (graph.nodes.iter().enumerate())
        .map(|(index, node)| {
            format!("{index}[width={},height={}];", node.width as f64 / 72.0, node.height as f64 / 72.0)
        })
        .collect();
    let edges: String = graph.edges.iter().map(|edge| format!("{}->{};", edge.from, edge.to)).collect();
    for (total, clusters) in totals.crossings_of_dot.iter_mut().zip([String::new(), clusters(graph)]) {
        *total += crossings_of_dot(&format!("digraph {{node[shape=box];{nodes}{edges}{clusters}}}"))?;
    }
    Ok(())
}

fn clusters(graph: &Graph) -> String {
    let mut inner = vec![String::new(); graph.regions.len() + 1];
    for (index, node) in graph.nodes.iter().enumerate() {
        inner[node.region.unwrap_or(graph.regions.len())] += &format!("{index};");
    }
    for (index, region) in graph.regions.iter().enumerate().rev() {
        let cluster = format!("subgraph cluster{index} {{{}}}", inner[index]);
        inner[region.parent.unwrap_or(graph.regions.len())] += &cluster;
    }
    inner.pop().unwrap_or_default()
}

type Point = (f64, f64);

/// The pairs of edges that cross in the drawing of `dot`.
fn crossings_of_dot(source: &str) -> Result<usize, Box<dyn Error>> {
    let mut command = Command::new("dot");
    command.arg("-Tplain").stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut dot = command.spawn().map_err(|error| format!("cannot run Graphviz's dot: {error}"))?;
    dot.stdin.take().ok_or("no pipe to dot")?.write_all(source.as_bytes())?;
    let plain = String::from_utf8(dot.wait_with_output()?.stdout)?;
    let lines: Vec<Vec<Point>> = plain.lines().filter(|line| line.starts_with("edge")).map(flatten).collect();
    let side = |a: Point, b: Point, c: Point| (b.0 - a.0) * (c.1 - a.1) - (b.1 - a.1) * (c.0 - a.0);
    let parts = |[a, b]: [Point; 2], [c, d]: [Point; 2]| side(a, b, c) * side(a, b, d) < 0.0;
    let cross = |one: &[Point], other: &[Point]| {
        one.array_windows().any(|&a| other.array_windows().any(|&b| parts(a, b) && parts(b, a)))
    };
    Ok((0..lines.len()).map(|at| lines[..at].iter().filter(|other| cross(&lines[at], other)).count()).sum())
}

/// Points along the Bézier curves of `edge TAIL HEAD COUNT X Y ...`.
fn flatten(edge: &str) -> Vec<Point> {
    let numbers: Vec<f64> = edge.split(' ').skip(4).map_while(|word| word.parse().ok()).collect();
    let curves = numbers.array_windows::<8>().step_by(6);
    let along = |curve: &[f64; 8], t: f64| {
        let weights = [(1.0 - t).powi(3), 3.0 * t * (1.0 - t).powi(2), 3.0 * t * t * (1.0 - t), t.powi(3)];
        let axis = |axis: usize| (0..4).map(|point| weights[point] * curve[2 * point + axis]).sum();
        (axis(0), axis(1))
    };
    curves.flat_map(|curve| (0..=5).map(move |part| along(curve, f64::from(part) / 5.0))).collect()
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
