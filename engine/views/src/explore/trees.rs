//! The dominator tree and the loop tree, before and after a step.

use backedge_analysis::{Dominators, Loop, LoopForm, irreducible_cycles};
use backedge_evolution::Store;
use backedge_ir::{Block, Body, Context, Printer};
use backedge_protocol::{Tree, TreeChange, TreeRow};
use backedge_timeline::Frame;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::{cards::frontier, id::id_of};
use crate::survey::{Survey, effective_hints};

/// All frontiers together can be quadratic in size, so a larger function has them only on its blocks' cards.
const MOST_BLOCKS_WITH_FRONTIERS: usize = 300;
const LONGEST_FRONTIER: usize = 4;

/// A block, and whether it stands for the loop that it heads.
type Key = (Block, bool);

struct Node {
    key: Key,
    parent: Option<Key>,
    note: String,
}

/// Each block hangs from its immediate dominator. Unreachable blocks are in no tree.
pub(crate) fn dominator_trees(frame: &Frame<'_>) -> [Tree; 2] {
    compared(frame, |context, body| {
        let (dominators, printer) = (Dominators::new(body), Printer::new(context, body));
        let has_frontiers = body.blocks().nth(MOST_BLOCKS_WITH_FRONTIERS).is_none();
        let node = |block: Block| {
            let frontier = if has_frontiers { frontier(body, &dominators, block) } else { Vec::new() };
            let mut names: Vec<_> = frontier.iter().take(LONGEST_FRONTIER).map(|&it| printer.value(it)).collect();
            names.extend((frontier.len() > LONGEST_FRONTIER).then(|| "…".into()));
            let note = if names.is_empty() { String::new() } else { format!("frontier {}", names.join(", ")) };
            Node { key: (block, false), parent: dominators.parent(block).map(|parent| (parent, false)), note }
        };
        body.blocks().filter(|&block| dominators.is_reachable(block)).map(node).collect()
    })
}

/// Each block and loop hangs from the innermost loop around it.
pub(crate) fn loop_trees(frame: &Frame<'_>) -> [Tree; 2] {
    compared(frame, |context, body| {
        let Survey { dominators, forest, loops, .. } = &Survey::new(context, body);
        let mut roles = roles(loops);
        for cycle in irreducible_cycles(body, dominators, forest) {
            cycle.entries.iter().for_each(|&entry| roles[entry].push("entry of an irreducible cycle"));
        }
        let forms: FxHashMap<Block, &LoopForm> = loops.iter().map(|form| (form.header, form)).collect();
        let mut store = Store::default();
        let mut evolution = store.on(context, body, dominators, forest);
        let key = |of: Loop| (of.header, true);
        let mut nodes = Vec::new();
        // A header comes first in its loop, wherever it is in the text.
        for block in body.blocks().filter(|&block| dominators.is_reachable(block)) {
            if let Some(of) = forest.headed_by(block) {
                let mut words = vec![evolution.trip_count(of).to_string()];
                words.extend(effective_hints(context, forms[&block].hint));
                nodes.push(Node { key: key(of), parent: forest.parent(of).map(key), note: words.join(" · ") });
            }
            let note = roles[block].join(" · ");
            nodes.push(Node { key: (block, false), parent: forest.innermost(block).map(key), note });
        }
        tiny_sort::stable::sort_by_key(&mut nodes, |node| node.parent != Some((node.key.0, true)));
        nodes
    })
}

fn roles(loops: &[LoopForm]) -> SecondaryMap<Block, Vec<&'static str>> {
    type Holders = fn(&LoopForm) -> &[Block];
    let kinds: [(&str, Holders); 5] = [
        ("header", |form| std::slice::from_ref(&form.header)),
        ("preheader", |form| form.preheader.as_slice()),
        ("latch", |form| &form.latches),
        ("exiting", |form| &form.exiting),
        ("exit", |form| &form.exits),
    ];
    let mut roles = SecondaryMap::<_, Vec<_>>::new();
    for (role, holders) in kinds {
        for &block in loops.iter().flat_map(holders) {
            if roles[block].last() != Some(&role) {
                roles[block].push(role);
            }
        }
    }
    roles
}

/// `nodes` gives siblings in the order in which they are listed.
fn compared(frame: &Frame<'_>, nodes: impl Fn(&Context, &Body) -> Vec<Node>) -> [Tree; 2] {
    let bodies = [&frame.before, &frame.after];
    let sides = bodies.map(|body| nodes(frame.context, body));
    [0, 1].map(|side| rows(Printer::new(frame.context, bodies[side]), &sides[side], &sides[1 - side]))
}

fn rows(printer: Printer<'_>, nodes: &[Node], others: &[Node]) -> Tree {
    let other_parents: FxHashMap<_, _> = others.iter().map(|node| (node.key, node.parent)).collect();
    let mut children = FxHashMap::<_, Vec<&Node>>::default();
    nodes.iter().for_each(|node| children.entry(node.parent).or_default().push(node));
    let mut stack: Vec<_> = children.remove(&None).unwrap_or_default().into_iter().rev().map(|it| (it, None)).collect();
    let mut rows = Tree::new();
    while let Some((node, parent_row)) = stack.pop() {
        let row = rows.len();
        stack.extend(children.remove(&Some(node.key)).into_iter().flatten().rev().map(|child| (child, Some(row))));
        rows.push(TreeRow {
            id: id_of(node.key.0).unwrap_or_default(),
            name: printer.value(node.key.0),
            is_loop: node.key.1,
            depth: parent_row.map_or(0, |parent: usize| rows[parent].depth + 1),
            rise: (row - parent_row.unwrap_or(row)) as u32,
            note: node.note.clone(),
            change: match other_parents.get(&node.key) {
                None => Some(TreeChange::OnlyHere),
                Some(&parent) => (parent != node.parent).then_some(TreeChange::Moved),
            },
        });
    }
    rows
}
