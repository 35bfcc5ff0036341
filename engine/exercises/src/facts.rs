//! One state of a function with its analyses, and the words and figures that are made of it.

use std::collections::{BTreeMap, VecDeque};

use backedge_analysis::{Dominators, Loop, LoopForest, hint_on};
use backedge_ir::{Block, Body, Context, Printer, Value};
use backedge_protocol::Figure;
use backedge_timeline::Frame;
use backedge_views::{Detail, Diagram, outline};

pub(crate) struct Facts<'a> {
    pub context: &'a Context,
    pub body: &'a Body,
    pub dominators: Dominators,
    pub forest: LoopForest,
}

impl<'a> Facts<'a> {
    pub fn new(context: &'a Context, body: &'a Body) -> Self {
        let dominators = Dominators::new(body);
        Self { context, body, forest: LoopForest::new(body, &dominators), dominators }
    }

    /// With its `%`.
    pub fn name(&self, value: impl Into<Value>) -> String {
        Printer::new(self.context, self.body).value(value)
    }

    /// Such as "%a, %b and %c", each once.
    pub fn names(&self, blocks: impl IntoIterator<Item = Block>) -> String {
        listed(blocks.into_iter().map(|block| self.name(block)))
    }

    /// In the order of the text.
    pub fn loops(&self) -> impl Iterator<Item = Loop> {
        self.body.blocks().filter_map(|block| self.forest.headed_by(block))
    }

    /// A shortest path of at least one edge that does not enter `avoided`, such as "%a → %b → %c".
    pub fn path(&self, from: Block, to: Block, avoided: Option<Block>) -> Option<String> {
        let (mut came_from, mut queue) = (BTreeMap::new(), VecDeque::from([from]));
        while !came_from.contains_key(&to) {
            let block = queue.pop_front()?;
            for next in self.body.successors(block).filter(|&next| Some(next) != avoided) {
                came_from.entry(next).or_insert_with(|| {
                    queue.push_back(next);
                    block
                });
            }
        }
        let earlier = std::iter::successors(Some(came_from[&to]), |block| (*block != from).then(|| came_from[block]));
        let mut names: Vec<_> = [to].into_iter().chain(earlier).map(|block| self.name(block)).collect();
        names.reverse();
        Some(names.join(" → "))
    }

    /// The proof that `avoided` does not dominate `block`, as a clause.
    pub fn detour(&self, block: Block, avoided: Block) -> String {
        match self.path(self.body.entry(), block, Some(avoided)) {
            Some(path) => format!("the path {path} avoids {}", self.name(avoided)),
            None => format!("{} is the entry, and nothing comes before it", self.name(block)),
        }
    }

    /// The function with its loops and roles.
    pub fn figure(&self, caption: &str, detail: Detail) -> Figure {
        let (before, after) = (self.body.clone(), self.body.clone());
        let [_, figure] = figures(&Frame { context: self.context, before, after, marks: &[], remark: None }, detail);
        Figure { caption: caption.into(), ..figure }
    }
}

/// The two sides of a step, with their loops and roles, and without captions.
pub(crate) fn figures(frame: &Frame<'_>, detail: Detail) -> [Figure; 2] {
    let [before, after] = outline(frame, detail);
    [(before, &frame.before), (after, &frame.after)].map(|(svg, body)| {
        let (mut text, printer) = (in_words(&Diagram::of(frame.context, body)), Printer::new(frame.context, body));
        for block in body.blocks() {
            if detail == Detail::Code {
                let code: Vec<_> = body.insts(block).map(|inst| printer.inst(inst).trim().to_owned()).collect();
                text += &format!(" {} holds {}.", printer.value(block), code.join("; "));
            } else if detail == Detail::Hints && hint_on(frame.context, body, block).is_some() {
                text += &format!(" The branch of {} carries !llvm.loop.", printer.value(block));
            }
        }
        Figure { svg, text, ..Figure::default() }
    })
}

/// A figure that shows nothing but blocks and edges, and which of them `earlier` lacks.
pub(crate) fn bare_figure(caption: &str, diagram: &Diagram, earlier: &Diagram) -> Figure {
    Figure { caption: caption.into(), svg: diagram.svg(earlier), text: in_words(diagram), value: None }
}

fn in_words(diagram: &Diagram) -> String {
    let sentence = |(block, name): &(Block, String)| format!("%{name} goes to {}.", targets(diagram, *block));
    diagram.blocks.iter().map(sentence).collect::<Vec<_>>().join(" ")
}

/// Where the edges from `block` lead, in words.
pub(crate) fn targets(diagram: &Diagram, block: Block) -> String {
    let is_target = |(to, _): &&(Block, String)| diagram.edges.contains(&(block, *to));
    let names = listed(diagram.blocks.iter().filter(is_target).map(|(_, name)| format!("%{name}")));
    if names.is_empty() { "no block".into() } else { names }
}

/// Such as "a, b and c", each once.
pub(crate) fn listed(items: impl IntoIterator<Item = String>) -> String {
    let mut distinct: Vec<String> = Vec::new();
    for item in items {
        if !distinct.contains(&item) {
            distinct.push(item);
        }
    }
    match distinct.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => distinct.concat(),
    }
}
