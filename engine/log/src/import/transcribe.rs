//! Making the state read as a dump does, under the state's own ids and numbers.
//!
//! A dump numbers metadata and attribute groups afresh and seldom defines them. So debug information and the attribute
//! groups of calls are left out, and other metadata keeps the node with which it first came.

use backedge_ir::{
    ArgData, Attachments, AttrSet, Block, Body, Context, Detail, InstData, Meta, MetaData, Name, Signature,
    SignatureData, Type, Value, sym,
};
use backedge_rewrite::{Journal, Scribe};
use rustc_hash::{FxHashMap, FxHashSet};

use super::hints::Translation;
use super::matching::{Matching, values_of};
use super::side::Side;

/// The names and nodes that the state has given out.
#[derive(Clone)]
pub(super) struct Ledger {
    numbers: FxHashSet<u32>,
    next_number: u32,
    /// What each number stood for in the last dump of the whole function, as far as it still does.
    printed: Vec<(u32, Value)>,
    /// Metadata as operands of calls: strings by their text, and one node for all the rest.
    operands: FxHashMap<Option<backedge_ir::Symbol>, Meta>,
    bare_signatures: FxHashMap<Signature, Signature>,
    stand_ins: u32,
}

impl Ledger {
    pub fn new(context: &mut Context, first: &Body) -> Self {
        let numbers: FxHashSet<_> = values_of(first).filter_map(|value| number_of(first, value)).collect();
        let next_number = numbers.iter().max().map_or(0, |last| last.saturating_add(1));
        let operands = [(None, context.tuple([]))].into_iter().collect();
        Self {
            numbers,
            next_number,
            printed: Vec::new(),
            operands,
            bare_signatures: FxHashMap::default(),
            stand_ins: 0,
        }
    }

    /// Takes `new` for all of the function.
    pub fn transcribe(
        &mut self,
        context: &mut Context,
        body: &mut Body,
        journal: &mut Journal,
        new: &Side<'_>,
        matching: &mut Matching,
        hints: &Translation,
    ) {
        let old_blocks: Vec<_> = body.blocks().collect();
        let mut scribe = Scribe::new(body, journal);
        for arg in new.body.args() {
            if matching.value(arg.into()).is_none() {
                let name = self.name_for(new.body.name(arg));
                matching.pair(scribe.push_arg(ArgData { name, ..new.body[arg] }), arg.into());
            }
        }
        let blocks = self.transcribe_part(context, &mut scribe, &old_blocks, new, matching, hints);
        scribe.set_order(&blocks);
        let printed = values_of(new.body).filter_map(|it| Some((number_of(new.body, it)?, matching.value(it)?)));
        self.printed = printed.collect();
        tiny_sort::unstable::sort(&mut self.printed);
    }

    /// Puts the blocks of `new` in the place of `old_blocks`, but for their order, and gives them. Whatever they use
    /// and do not define must have been matched.
    pub fn transcribe_part(
        &mut self,
        context: &mut Context,
        scribe: &mut Scribe<'_>,
        old_blocks: &[Block],
        new: &Side<'_>,
        matching: &mut Matching,
        hints: &Translation,
    ) -> Vec<Block> {
        let body = scribe.body();
        let old_insts = old_blocks.iter().flat_map(|&block| body.insts_and_debug_records(block));
        let kept: FxHashSet<_> = new.all_insts().filter_map(|inst| matching.inst(inst)).collect();
        let gone: Vec<_> = old_insts.filter(|inst| !kept.contains(inst)).collect();
        gone.into_iter().for_each(|inst| scribe.erase_inst(inst));
        for &block in &new.blocks {
            if matching.block(block).is_none() {
                matching.pair(scribe.create_block(self.name_for(new.body.name(block))).into(), block.into());
            }
            for &inst in &new.insts[block] {
                if matching.inst(inst).is_none() {
                    let data = InstData { name: self.name_for(new.body.name(inst)), location: None, ..new.body[inst] };
                    matching.pair(scribe.create_inst(data).into(), inst.into());
                }
            }
        }
        let (mut operands, mut contents, mut blocks) = (Vec::new(), Vec::new(), Vec::new());
        for &block in &new.blocks {
            contents.clear();
            for &inst in &new.insts[block] {
                let ours = matching.inst(inst).expect("each has been matched or made");
                operands.clear();
                operands.extend(new.body.operands(inst).iter().map(|&operand| match operand {
                    Value::Meta(meta) => (*self.operands.entry(context.as_meta_string(meta)).or_insert(meta)).into(),
                    _ => matching.value(operand).expect("each has been matched or made"),
                }));
                let keeps_operands = scribe.body().operands(ours) == operands;
                let data = self.data_for(context, &scribe.body()[ours], &new.body[inst], keeps_operands, hints);
                scribe.set_inst(ours, data, &operands);
                contents.push(ours);
            }
            blocks.extend(matching.block(block));
            scribe.set_contents(blocks[blocks.len() - 1], &contents);
        }
        blocks
    }

    fn data_for(
        &mut self,
        context: &mut Context,
        old: &InstData,
        new: &InstData,
        keeps_operands: bool,
        hints: &Translation,
    ) -> InstData {
        let mut data = InstData { name: old.name, location: None, ..*new };
        if let Detail::Call(signature) = &mut data.detail {
            *signature = *self.bare_signatures.entry(*signature).or_insert_with(|| {
                context.signature(SignatureData { function_attrs: AttrSet::EMPTY, ..context[*signature].clone() })
            });
        }
        if data.attachments != Attachments::NONE {
            let is_undefined = |node| matches!(context[node], MetaData::Undefined(_));
            let follow = |&(kind, node): &(_, Meta)| {
                let is_same = |&old: &Meta| match (is_undefined(old), is_undefined(node)) {
                    (false, false) => context.node_text(old) == context.node_text(node),
                    // Branch weights that are known go stale when a pass turns the branch round.
                    (false, true) => kind != sym::PROF || keeps_operands,
                    (true, _) => true,
                };
                let known = if kind == sym::LLVM_LOOP {
                    hints.get(&node).copied()
                } else {
                    context.attached(old.attachments, kind).filter(is_same)
                };
                (kind, known.unwrap_or(node))
            };
            let list: Vec<_> = context[data.attachments].iter().map(follow).collect();
            data.attachments = context.attachments(&list);
        }
        data
    }

    /// A number that the state has used stays with what had it.
    fn name_for(&mut self, name: Name) -> Name {
        let Name::Number(wanted) = name else { return name };
        let number = if self.numbers.contains(&wanted) { self.next_number } else { wanted };
        self.numbers.insert(number);
        self.next_number = self.next_number.max(number.saturating_add(1));
        Name::Number(number)
    }

    /// A parameter for a value that a loop uses and no dump has defined.
    pub fn stand_in(&mut self, context: &mut Context, scribe: &mut Scribe<'_>, name: Name, ty: Type) -> Value {
        self.stand_ins += 1;
        let stem = if let Name::Text(name) = name { format!("{}.", &context[name]) } else { String::new() };
        let name = Name::Text(context.symbols.intern(&format!("{stem}unprinted.{}", self.stand_ins)));
        scribe.push_arg(ArgData { ty, name })
    }

    /// What `number` still stands for in LLVM's function.
    pub fn numbered(&self, number: u32) -> Option<Value> {
        self.printed.binary_search_by_key(&number, |&(number, _)| number).ok().map(|index| self.printed[index].1)
    }

    /// The first number after those in `block`, if it is still known.
    pub fn number_after(&self, block: Block) -> Option<u32> {
        let mut rest = self.printed.iter().skip_while(|&&(_, value)| value != block.into()).skip(1);
        rest.find(|(_, value)| value.as_block().is_some()).map(|&(number, _)| number)
    }

    /// Notes that LLVM's numbers may have shifted, from `first` on. Those of parameters never do.
    pub fn distrust_numbers_from(&mut self, first: u32) {
        self.printed.retain(|&(number, value)| number < first || value.as_arg().is_some());
    }
}

pub(super) fn number_of(body: &Body, value: impl Into<Value>) -> Option<u32> {
    if let Name::Number(number) = body.name(value) { Some(number) } else { None }
}
