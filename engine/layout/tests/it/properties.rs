//! The invariants on seeded random graphs, with self-loops, duplicate edges, unreachable and irreducible parts.

use backedge_layout::{Drawing, Graph, Layout, Planner, audit, lay_out};
use fastrand::Rng;

use crate::sketch::{Edges, draw, reach, with_loops};

const SEEDS: u64 = 200;

fn random_edges(rng: &mut Rng) -> Edges {
    let nodes = rng.u32(2..24);
    let wildness = rng.u32(0..4);
    let mut edges = Edges::new();
    for from in 0..nodes - 1 {
        for successor in 0..[1, 1, 2, 2, 2, 2, 3, 6][rng.usize(..8)] {
            let to = match rng.u32(..12) {
                roll if roll < wildness => rng.u32(1..nodes),
                _ if successor == 0 => from + 1,
                ..6 => from.saturating_sub(rng.u32(..5)).max(1),
                _ => (from + rng.u32(1..5)).min(nodes - 1),
            };
            edges.push((from, to));
        }
    }
    edges
}

fn split(edges: &mut Edges, edge: usize, fresh: u32) {
    let target = std::mem::replace(&mut edges[edge].1, fresh);
    edges.push((fresh, target));
}

fn mutate(edges: &mut Edges, rng: &mut Rng, fresh: u32) {
    let [a, b] = [(); 2].map(|()| rng.usize(..edges.len()));
    let target = edges[a].1;
    match rng.u32(..5) {
        0 => split(edges, a, fresh),
        1 if edges.len() > 1 => drop(edges.remove(a)),
        2 => edges[a].1 = edges[b].1,
        3 => edges.push((edges[a].0, edges[b].1)),
        _ => {
            edges.iter_mut().filter(|edge| edge.1 == target && rng.bool()).for_each(|edge| edge.1 = fresh);
            edges.push((fresh, target));
        }
    }
}

/// An edge points up only if it closes a cycle, a header is above the rest of its loop, and exits are below the loop.
fn assert_reads_downwards(graph: &Graph, drawing: &Drawing) {
    let around = |node: usize| std::iter::successors(graph.nodes[node].region, |&region| graph.regions[region].parent);
    for edge in &graph.edges {
        let target = drawing.nodes[edge.to];
        let left = around(edge.from).take_while(|&region| around(edge.to).all(|other| other != region)).last();
        let source = left.map_or(drawing.nodes[edge.from], |region| drawing.regions[region].bounds);
        let closes_a_cycle = reach(graph, &[edge.to], None, true)[edge.from];
        assert!(source.bottom() < target.y || closes_a_cycle, "{edge:?} points up");
    }
    for node in 0..graph.nodes.len() {
        for header in around(node).filter_map(|region| graph.regions[region].header) {
            assert!(header == node || drawing.nodes[header].bottom() < drawing.nodes[node].y);
        }
    }
}

#[test]
fn any_change_is_drawn_soundly() {
    for seed in 0..SEEDS {
        let mut rng = Rng::with_seed(seed);
        let mut edges = random_edges(&mut rng);
        let before = with_loops(&edges);
        for fresh in 100..100 + rng.u32(..6) {
            mutate(&mut edges, &mut rng, fresh);
        }
        let after = with_loops(&edges);
        let (layout, _) = draw(&before, &after);
        assert_reads_downwards(&before, &layout.panes[0]);
        assert_reads_downwards(&after, &layout.panes[1]);
        assert_eq!(layout, lay_out(&before, &after));
    }
}

#[test]
fn unrelated_graphs_are_drawn_soundly() {
    for seed in 0..SEEDS {
        let mut rng = Rng::with_seed(seed);
        let [before, after] = [(); 2].map(|()| with_loops(&random_edges(&mut rng)));
        let (layout, _) = draw(&before, &after);
        assert_reads_downwards(&before, &layout.panes[0]);
        assert_reads_downwards(&after, &layout.panes[1]);
    }
}

#[test]
fn splitting_an_edge_or_undoing_that_moves_nothing() {
    for seed in 0..SEEDS {
        let mut rng = Rng::with_seed(seed);
        let mut edges = random_edges(&mut rng);
        let before = with_loops(&edges);
        let edge = rng.usize(..edges.len());
        split(&mut edges, edge, 100);
        let after = with_loops(&edges);
        assert_eq!(draw(&before, &after).1, [], "seed {seed}");
        assert_eq!(draw(&after, &before).1, [], "seed {seed}");
    }
}

#[test]
fn a_planner_draws_a_run_of_steps_soundly() {
    for seed in 0..SEEDS / 2 {
        let mut rng = Rng::with_seed(seed);
        let mut edges = random_edges(&mut rng);
        let mut planner = Planner::default();
        let mut before = with_loops(&edges);
        for fresh in 100..108 {
            let mut after = before.clone();
            if rng.u32(..3) == 0 {
                mutate(&mut edges, &mut rng, fresh);
                after = with_loops(&edges);
            } else {
                after.nodes.iter_mut().for_each(|node| node.height = (node.height + rng.i32(-24..4)).max(1));
            }
            let layout = planner.lay_out(&before, &after);
            audit::check([&before, &after], &layout).unwrap_or_else(|fault| panic!("seed {seed}: {fault}"));
            assert_reads_downwards(&after, &layout.panes[1]);
            before = after;
        }
    }
}

#[test]
fn blocks_that_shrink_a_little_stay_where_they_were() {
    let corners = |layout: Layout| layout.panes[1].nodes.iter().map(|node| (node.x, node.y)).collect::<Vec<_>>();
    for seed in 0..SEEDS {
        let mut rng = Rng::with_seed(seed);
        let before = with_loops(&random_edges(&mut rng));
        let mut after = before.clone();
        for node in &mut after.nodes {
            (node.width, node.height) = (node.width - rng.i32(0..40), node.height - rng.i32(0..33));
        }
        let mut planner = Planner::default();
        let first = corners(planner.lay_out(&before, &before));
        assert_eq!(corners(planner.lay_out(&before, &after)), first, "seed {seed}");
        assert_eq!(corners(planner.lay_out(&after, &after)), first, "seed {seed}");
    }
}

#[test]
fn a_planner_swaps_far_fewer_neighbours_than_fresh_layouts_do() {
    /// The pairs of the first `count` nodes that are side by side in both layouts, but not in the same order.
    fn swaps(old: &Layout, new: &Layout, count: usize) -> usize {
        let (old, new) = (&old.panes[1].nodes, &new.panes[1].nodes);
        let pairs = (0..count).flat_map(|a| (0..a).map(move |b| (a, b)));
        let level = pairs.filter(|&(a, b)| old[a].y == old[b].y && new[a].y == new[b].y);
        level.filter(|&(a, b)| (old[a].x < old[b].x) != (new[a].x < new[b].x)).count()
    }
    let (mut planned, mut afresh) = (0, 0);
    for seed in 0..SEEDS {
        let mut rng = Rng::with_seed(seed);
        let mut edges = random_edges(&mut rng);
        let before = with_loops(&edges);
        let edge = rng.usize(..edges.len());
        split(&mut edges, edge, 100);
        let after = with_loops(&edges);
        let mut planner = Planner::default();
        let first = planner.lay_out(&before, &before);
        planned += swaps(&first, &planner.lay_out(&before, &after), before.nodes.len());
        afresh += swaps(&first, &lay_out(&before, &after), before.nodes.len());
    }
    assert!(3 * planned < afresh, "{planned} against {afresh}");
}
