//! Naming a place by what the input calls it. The names that passes make up depend on all else in the function.

use backedge_ir::{Block, Body, Printer, Value};
use backedge_reduce::mentions;
use backedge_timeline::{Entry, Mark, Timeline};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) struct Places<'a> {
    timeline: Timeline<'a>,
    input: Body,
    /// Of the input's blocks and instructions, as they are printed.
    names: FxHashSet<String>,
    /// The block of the input that each later one grew out of.
    origins: FxHashMap<Block, Block>,
}

impl<'a> Places<'a> {
    pub fn new(timeline: Timeline<'a>) -> Self {
        let (input, mut cursor) = (timeline.state(0), timeline.cursor(0));
        let printer = Printer::new(timeline.context, &input);
        let insts = input.blocks().flat_map(|block| input.insts(block)).map(Value::from);
        let named = insts.filter(|&inst| input.name(inst) != backedge_ir::Name::None);
        let names = input.blocks().map(Value::from).chain(named).map(|value| printer.value(value)).collect();
        let mut origins = FxHashMap::default();
        while cursor.step() < timeline.step_count() {
            for &mark in cursor.advance() {
                if let Mark::Origin { block, origin } = mark {
                    origins.insert(block, origins.get(&origin).copied().unwrap_or(origin));
                }
            }
        }
        Self { timeline, input, names, origins }
    }

    /// Empty if it does not come from a block of the input.
    pub fn of_block(&self, block: Block) -> String {
        let in_input = [Some(block), self.origins.get(&block).copied()].into_iter().flatten();
        let found = in_input.into_iter().find(|&block| self.input.has_block(block));
        found.map(|block| Printer::new(self.timeline.context, &self.input).value(block)).unwrap_or_default()
    }

    /// The first name in the entry's `site` that the input has, or else the loop that its pass ran on.
    pub fn of_entry(&self, entry: Entry, site: &str) -> String {
        let named = mentions(site).find(|it| self.names.contains(it.text)).map(|it| it.text.to_owned());
        named.or_else(|| Some(self.of_block(self.timeline.runs()[entry.run].header?))).unwrap_or_default()
    }
}
