//! The shapes that loop passes make, and graphs that are too big for a general layout.

use backedge_layout::{Graph, Region, audit, lay_out};

use crate::sketch::{Edges, draw, parse, plain, with_loops};

fn moved(before: &str, after: &str) -> Vec<u32> {
    draw(&with_loops(&parse(before)), &with_loops(&parse(after))).1
}

fn crossings(edges: &str) -> usize {
    let graph = with_loops(&parse(edges));
    audit::crossings(&graph, &draw(&graph, &graph).0.panes[0])
}

#[test]
fn rotation_moves_only_the_old_header() {
    assert_eq!(moved("0>1>2>3>1 1>4", "0>5>2>3>1>2 1>6>4 0>4"), [1]);
    assert_eq!(moved("0>1>2>1 1>4", "0>5>2>1>2 1>4 0>4"), [1]);
}

#[test]
fn separating_a_nest_moves_nothing() {
    assert_eq!(moved("0>1>2>1 2>3>1 3>4", "0>5>1>2>1 2>3>5 3>4"), []);
}

#[test]
fn a_vanishing_loop_moves_nothing() {
    assert_eq!(moved("0>1>2>3>2 3>4>1 4>5", "0>1>2>3>4>1 4>5"), []);
    assert_eq!(moved("0>1>2>3>2 3>4>1 4>5", "0>1>2>3>2 3>4>5"), []);
}

#[test]
fn a_node_that_drops_out_of_a_loop_moves() {
    assert_eq!(moved("0>1>2>1 1>3>1 3>4", "0>1>2>1 1>3>4"), [3]);
}

#[test]
fn a_split_edge_runs_through_the_place_of_its_new_node() {
    let (layout, _) = draw(&with_loops(&parse("0>1>2 0>2")), &with_loops(&parse("0>1>2 0>3>2")));
    let room = layout.panes[1].nodes[3];
    let inside = |x: i32| room.x < x && x < room.right();
    let line = &layout.panes[0].edges[2].points;
    assert!(line.windows(2).any(|ends| inside(ends[0].x) && ends[0].y <= room.y && room.y < ends[1].y));
}

#[test]
fn a_back_edge_climbs_to_the_right_of_the_loop_and_enters_from_the_side() {
    let graph = with_loops(&parse("0>1>2>3>1 1>4"));
    let drawing = &draw(&graph, &graph).0.panes[0];
    let [.., corner, end] = drawing.edges[3].points[..] else { panic!("a back edge turns") };
    assert_eq!(end.x, drawing.nodes[1].right());
    assert!(drawing.nodes[1..4].iter().all(|node| node.right() < corner.x));
}

#[test]
fn structured_code_has_no_crossings() {
    assert_eq!(crossings("0>1>3 0>2>3>4>6 3>5>6"), 0);
    assert_eq!(crossings("0>1>2>3>2 3>4>1 1>5"), 0);
    assert_eq!(crossings("0>1>2>3>4>1 2>1 3>1 4>5"), 0);
    assert_eq!(crossings("0>1>5 0>2>5 0>3>5 0>4>5 0>5"), 0);
}

#[test]
fn a_branch_is_mirrored_to_avoid_a_crossing() {
    assert_eq!(crossings("0>1>3>5>6 0>2 1>4>6 3>2"), 0);
}

#[test]
fn a_complete_bipartite_graph_has_a_crossing() {
    assert_eq!(crossings("0>1>3 0>2>4 1>4 2>3"), 1);
}

#[test]
fn an_empty_graph_is_drawn() {
    assert!(draw(&Graph::default(), &plain(&[])).0.panes[0].nodes.is_empty());
}

/// A loop of the nodes `1..=last`.
fn one_loop(edges: &Edges, last: usize) -> Graph {
    let mut graph = plain(edges);
    graph.regions.push(Region { parent: None, header: Some(1), caption_width: 90 });
    graph.nodes[1..=last].iter_mut().for_each(|node| node.region = Some(0));
    graph
}

fn big_graphs(n: u32) -> Vec<Graph> {
    let each = |edges: &dyn Fn(u32) -> Edges| (0..n).flat_map(edges).collect::<Edges>();
    let latches = one_loop(&each(&|i| vec![(i, i + 1), (i + 1, 1)]), n as usize);
    let exits = one_loop(&each(&|i| vec![(i, i + 1), (i + 1, n + 1 + i), (n + 1 + i, 2 * n + 1)]), n as usize);
    let diamonds = each(&|i| [(0, 1), (0, 2), (1, 3), (2, 3)].map(|(a, b)| (3 * i + a, 3 * i + b)).to_vec());
    let switch = each(&|i| vec![(0, i + 1), (i + 1, n + 1)]);
    let irreducible = each(&|i| vec![(i, i + 1), (i, 1 + i * 7919 % n)]);
    let mut nest = plain(&each(&|i| vec![(i, i + 1), (n + i, n + i + 1), (2 * n - i, i + 1)]));
    for depth in 0..n as usize {
        nest.regions.push(Region { parent: depth.checked_sub(1), header: Some(depth + 1), caption_width: 90 });
        nest.nodes[depth + 1].region = Some(depth);
        nest.nodes[2 * n as usize - depth].region = Some(depth);
    }
    vec![latches, exits, plain(&diamonds), plain(&switch), plain(&irreducible), nest]
}

#[test]
fn hard_shapes_are_drawn_soundly() {
    for graph in big_graphs(60) {
        draw(&graph, &graph);
    }
}

#[test]
fn huge_graphs_need_little_stack_and_few_corners() {
    let lay_out_all = || {
        for graph in big_graphs(3000) {
            let layout = lay_out(&graph, &graph);
            assert!(layout.panes[0].edges.iter().all(|route| route.points.len() <= 12));
        }
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(lay_out_all).unwrap().join().unwrap();
}
