//! What is known of one value, block or phi input in one state of the function.

use backedge_analysis::{Dominators, LoopForest, PostDominators, describe_hints};
use backedge_evolution::{Bounds, Interval, Kind, Store};
use backedge_ir::{Block, Body, Context, Inst, Opcode, Printer, Type, Value, sym};
use backedge_protocol::{Card, Fact, Id, Layer, Marks, Spelling};
use rustc_hash::FxHashSet;

use super::id::{edge_id, id_of};
use crate::{spelling, token::tokenize};

/// The most names in one fact.
const MOST_LINKS: usize = 8;
/// The most characters of an instruction or a formula.
const LONGEST_TEXT: usize = 400;

/// One state, with its analyses. All that it is asked about must be present in it.
pub(crate) struct Inspector<'a> {
    context: &'a Context,
    body: &'a Body,
    spelling: Spelling,
    dominators: Dominators,
    forest: LoopForest,
}

impl<'a> Inspector<'a> {
    pub fn new(context: &'a Context, body: &'a Body, spelling: Spelling) -> Self {
        let dominators = Dominators::new(body);
        Self { context, body, spelling, forest: LoopForest::new(body, &dominators), dominators }
    }

    /// `is_brief` leaves out what only somebody who selects a block wants to know.
    pub fn card(&self, value: Value, is_brief: bool) -> Card {
        let (name, kind) = name_of(self.context, self.body, value);
        let facts = match value {
            Value::Block(block) => self.block_facts(block, is_brief),
            _ => self.value_facts(value),
        };
        let definition = match value {
            Value::Inst(inst) => self.definition(inst),
            Value::Block(_) => String::new(),
            _ => self.printer().typed_value(value),
        };
        Card { name, kind: kind.into(), definition, facts, ..Card::default() }
    }

    /// What lights up with `value`.
    pub fn marks(&self, value: Value, is_brief: bool) -> Marks {
        let mut marks = vec![(Layer::Definition, ids([value]))];
        match value {
            Value::Block(block) if !is_brief && self.dominators.is_reachable(block) => {
                marks.push((Layer::Dominator, ids(self.strict_dominators(block))));
                marks.push((Layer::Frontier, ids(frontier(self.body, &self.dominators, block))));
            }
            Value::Inst(_) | Value::Arg(_) => marks.push((Layer::Use, ids(self.users(value)))),
            _ => {}
        }
        marks
    }

    /// The card of the edges from `from` to `to`.
    pub fn edge_card(&self, from: Block, to: Block) -> Card {
        let is_critical = self.body.edges_from(from).any(|(edge, it)| it == to && self.body.is_critical(edge));
        let is_back_edge = self.dominators.is_reachable(from) && self.dominators.is_back_edge(from, to);
        let kind = [(is_critical, "critical "), (is_back_edge, "back "), (true, "edge")];
        Card {
            name: format!("{} → {}", self.printer().value(from), self.printer().value(to)),
            kind: kind.into_iter().filter_map(|(holds, word)| holds.then_some(word)).collect(),
            facts: vec![self.list("From", [from], ""), self.list("To", [to], "")],
            ..Card::default()
        }
    }

    /// The card of the value that `phi` takes from `from`, and what lights up with it.
    pub fn incoming(&self, phi: Inst, from: Block) -> Option<(Card, Marks)> {
        let value = (self.body.opcode(phi) == Opcode::Phi).then(|| self.body.incoming_from(phi, from))??;
        let (to, printer) = (self.body.block_of(phi), self.printer());
        let is_back_edge = self.dominators.is_reachable(from) && self.dominators.is_back_edge(from, to);
        let mut card = self.card(value, true);
        card.kind = "phi input".into();
        card.sentence = format!(
            "{} takes it when control comes along the {} {} → {}.",
            printer.value(phi),
            if is_back_edge { "back edge" } else { "edge" },
            printer.value(from),
            printer.value(to)
        );
        Some((card, vec![(Layer::Definition, ids([value])), (Layer::Incoming, vec![edge_id(from, to)])]))
    }

    fn printer(&self) -> Printer<'a> {
        Printer::new(self.context, self.body)
    }

    /// With its attributes, which is where somebody looks for them while they are hidden.
    fn definition(&self, inst: Inst) -> String {
        let text = self.printer().showing(self.spelling.debug, true).inst(inst);
        let tokens = spelling::respell(tokenize(&text), Spelling { types: true, ..self.spelling });
        clipped(tokens.iter().map(|token| &*token.text).collect())
    }

    fn users(&self, value: Value) -> Vec<Inst> {
        let mut users: Vec<_> = self.body.uses(value).map(|it| it.user).collect();
        users.sort_unstable();
        users.dedup();
        users
    }

    fn value_facts(&self, value: Value) -> Vec<Fact> {
        if id_of(value).is_none() {
            return Vec::new();
        }
        let home = value.as_inst().map(|inst| self.body.block_of(inst));
        let mut facts = Vec::from_iter(home.map(|block| self.list("In", [block], "")));
        if self.body.type_of(self.context, value) != Type::VOID {
            facts.push(self.list("Used by", self.users(value), "nothing"));
            facts.extend(self.evolution_facts(value, home.unwrap_or(self.body.entry())));
        }
        let hint = value.as_inst().and_then(|inst| self.context.attached(self.body[inst].attachments, sym::LLVM_LOOP));
        facts.extend(hint.map(|node| plain("Hint", describe_hints(self.context, node))));
        facts
    }

    fn evolution_facts(&self, value: Value, home: Block) -> Vec<Fact> {
        let mut store = Store::default();
        let mut evolution = store.on(self.context, self.body, &self.dominators, &self.forest);
        let Some(expr) = self.dominators.is_reachable(home).then(|| evolution.expr(value)).flatten() else {
            return Vec::new();
        };
        let mut facts = Vec::new();
        if self.context.address_space(self.body.type_of(self.context, value)).is_none() {
            facts.push(plain("Range", range_in_words(evolution.bounds(expr, Some(home)), evolution.width(expr))));
        }
        if evolution.any_part(expr, &mut |part| matches!(evolution[part].kind, Kind::Recurrence(..))) {
            facts.push(plain("Recurrence", format!("`{}`", clipped(evolution.text(expr)))));
        }
        facts
    }

    fn strict_dominators(&self, block: Block) -> impl Iterator<Item = Block> {
        std::iter::successors(self.dominators.parent(block), |&above| self.dominators.parent(above))
    }

    fn block_facts(&self, block: Block, is_brief: bool) -> Vec<Fact> {
        let mut facts = vec![
            self.list("From", distinct(self.body.predecessors(block)), "nowhere"),
            self.list("To", distinct(self.body.successors(block)), "nowhere"),
        ];
        if !self.dominators.is_reachable(block) {
            facts.push(plain("Dominators", "none: it is unreachable".into()));
            return facts;
        }
        if let Some(of) = self.forest.innermost(block) {
            let trips = Store::default().on(self.context, self.body, &self.dominators, &self.forest).trip_count(of);
            facts.push(Fact { text: clipped(format!("{trips:#}")), ..self.list("Loop", [of.header], "") });
        }
        if !is_brief {
            let values = self.body.insts(block);
            facts.extend([
                self.list("Dominators", self.strict_dominators(block), "only itself"),
                self.list("Frontier", frontier(self.body, &self.dominators, block), "empty"),
                self.list("Post-dom.", PostDominators::new(self.body).parent(block), "only itself"),
                self.list("Holds", values, ""),
            ]);
        }
        facts
    }

    fn list<T: Into<Value>>(&self, label: &str, values: impl IntoIterator<Item = T>, if_empty: &str) -> Fact {
        let mut values = values.into_iter().map(Into::into);
        let link = |value: Value| Some((id_of(value)?, name_of(self.context, self.body, value).0));
        let links: Vec<_> = values.by_ref().take(MOST_LINKS).filter_map(link).collect();
        let text = match values.count() {
            0 if links.is_empty() => if_empty.into(),
            0 => String::new(),
            more => format!("and {more} more"),
        };
        Fact { label: label.into(), links, text }
    }
}

/// What to call `value`, which may be gone, and its kind. An instruction without a result goes by its opcode.
pub(crate) fn name_of(context: &Context, body: &Body, value: Value) -> (String, &'static str) {
    let kind = match value {
        Value::Inst(inst) if body[inst].ty == Type::VOID => return (body.opcode(inst).name().into(), "instruction"),
        Value::Inst(_) => "instruction",
        Value::Arg(_) => "argument",
        Value::Block(_) => "block",
        Value::Const(_) | Value::Meta(_) => "constant",
    };
    (clipped(Printer::new(context, body).value(value)), kind)
}

/// Where the dominance of `block` ends: it dominates a predecessor of each, but does not strictly dominate them.
pub(super) fn frontier(body: &Body, dominators: &Dominators, block: Block) -> Vec<Block> {
    let ruled: FxHashSet<Block> = dominators.subtree(block).collect();
    distinct(ruled.iter().flat_map(|&it| body.successors(it)).filter(|it| *it == block || !ruled.contains(it)))
}

fn distinct(blocks: impl Iterator<Item = Block>) -> Vec<Block> {
    let mut blocks: Vec<_> = blocks.collect();
    blocks.sort_unstable();
    blocks.dedup();
    blocks
}

fn ids<T: Into<Value>>(values: impl IntoIterator<Item = T>) -> Vec<Id> {
    values.into_iter().filter_map(id_of).collect()
}

fn plain(label: &str, text: String) -> Fact {
    Fact { label: label.into(), links: Vec::new(), text }
}

fn clipped(mut text: String) -> String {
    if text.len() > LONGEST_TEXT {
        text.replace_range(text.floor_char_boundary(LONGEST_TEXT).., "…");
    }
    text
}

/// The tighter of the two readings.
fn range_in_words(Bounds { unsigned, signed }: Bounds, width: u32) -> String {
    let size = |interval: Interval| interval.high - interval.low;
    let (Interval { low, high }, reading) = match () {
        () if signed == unsigned => (signed, ""),
        () if width > 1 && size(signed) < size(unsigned) => (signed, ", signed"),
        () => (unsigned, ", unsigned"),
    };
    match () {
        () if (Interval { low, high }) == Interval::full(width, false) => format!("any i{width}"),
        () if low == high => low.to_string(),
        () => format!("{low} to {high}{reading}"),
    }
}
