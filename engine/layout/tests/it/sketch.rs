//! Graphs written as lists of edges, with their loops found by definition.

use backedge_layout::{Edge, Graph, Layout, Node, Region, audit, lay_out};

pub type Edges = Vec<(u32, u32)>;

/// Reads `"0>1>2 2>1"`.
pub fn parse(text: &str) -> Edges {
    let chain = |chain: &str| {
        let keys: Vec<u32> = chain.split('>').map(|key| key.parse().unwrap()).collect();
        keys.windows(2).map(|pair| (pair[0], pair[1])).collect::<Edges>()
    };
    text.split_whitespace().flat_map(chain).collect()
}

/// A graph without regions. Node 0 is the entry, and sizes vary with the key.
pub fn plain(edges: &[(u32, u32)]) -> Graph {
    let mut keys: Vec<u32> = edges.iter().flat_map(|&(from, to)| [from, to]).chain([0]).collect();
    keys.sort_unstable();
    keys.dedup();
    let index = |key: u32| keys.binary_search(&key).unwrap();
    let mut degree = vec![0; keys.len()];
    for &(from, _) in edges {
        degree[index(from)] += 1;
    }
    let node = |&key: &u32| {
        let size = (key % 97) as i32;
        Node {
            key,
            width: 40 + size * 71 % 5 * 64,
            height: 40 + size * 37 % 4 * 16 + edges.len() as i32 % 2 * 16,
            region: None,
        }
    };
    let edge = |&(from, to): &(u32, u32)| Edge {
        from: index(from),
        to: index(to),
        label_width: if degree[index(from)] > 1 { 10 + to as i32 % 3 * 20 } else { 0 },
    };
    Graph { nodes: keys.iter().map(node).collect(), edges: edges.iter().map(edge).collect(), regions: Vec::new() }
}

/// The nodes that can be reached from `starts` without entering `avoid`.
pub fn reach(graph: &Graph, starts: &[usize], avoid: Option<usize>, forwards: bool) -> Vec<bool> {
    let mut seen = vec![false; graph.nodes.len()];
    let mut stack = starts.to_vec();
    while let Some(node) = stack.pop() {
        if Some(node) != avoid && !std::mem::replace(&mut seen[node], true) {
            let arcs = graph.edges.iter().map(|e| if forwards { (e.from, e.to) } else { (e.to, e.from) });
            stack.extend(arcs.filter(|arc| arc.0 == node).map(|arc| arc.1));
        }
    }
    seen
}

/// A graph with a region for each natural loop.
pub fn with_loops(edges: &[(u32, u32)]) -> Graph {
    let mut graph = plain(edges);
    let reachable = reach(&graph, &[0], None, true);
    let mut loops: Vec<(usize, Vec<usize>)> = Vec::new();
    for header in 0..graph.nodes.len() {
        let bypassed = reach(&graph, &[0], Some(header), true);
        let sources = graph.edges.iter().filter(|edge| edge.to == header).map(|edge| edge.from);
        let latches: Vec<usize> = sources.filter(|&node| reachable[node] && !bypassed[node]).collect();
        if !latches.is_empty() {
            let body = reach(&graph, &latches, Some(header), false);
            loops.push((header, (0..body.len()).filter(|&n| n == header || (body[n] && reachable[n])).collect()));
        }
    }
    loops.sort_by_key(|(_, body)| std::cmp::Reverse(body.len()));
    for (header, body) in loops {
        let parent = graph.nodes[header].region;
        for node in body {
            graph.nodes[node].region = Some(graph.regions.len());
        }
        graph.regions.push(Region { parent, header: Some(header), caption_width: 90 });
    }
    graph
}

/// Lays out a step and audits the result. Returns it with the keys of the nodes that moved.
pub fn draw(before: &Graph, after: &Graph) -> (Layout, Vec<u32>) {
    let layout = lay_out(before, after);
    if let Err(fault) = audit::check([before, after], &layout) {
        let keys = |g: &Graph| {
            g.edges.iter().map(|e| format!("{}>{} ", g.nodes[e.from].key, g.nodes[e.to].key)).collect::<String>()
        };
        panic!("{fault}\nbefore: {}\nafter: {}", keys(before), keys(after));
    }
    let moved = (before.nodes.iter().zip(&layout.panes[0].nodes))
        .filter(|(node, old)| {
            let mut twins = after.nodes.iter().zip(&layout.panes[1].nodes).filter(|(twin, _)| twin.key == node.key);
            twins.any(|(_, new)| (old.x, old.y, old.width) != (new.x, new.y, new.width))
        })
        .map(|(node, _)| node.key)
        .collect();
    (layout, moved)
}
