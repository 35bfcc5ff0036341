//! The fresh numbers of a printed module.

use std::cell::OnceCell;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::incomplete::{Incomplete, for_each_part};
use crate::{
    AttrSet, Block, Body, Context, FieldValue, Global, GlobalKind, Inst, Meta, MetaData, Module, Name, Node,
    NodeContents, Type, Value, sym,
};

#[derive(Default)]
pub(super) struct Numbering {
    /// Variables, aliases, ifuncs and functions, each in the order of the text.
    pub order: Vec<Global>,
    pub globals: FxHashMap<Global, u32>,
    pub groups: IndexSet<AttrSet, FxBuildHasher>,
    /// The blocks that `blockaddress` names and that still exist.
    pub addressed_blocks: FxHashMap<(Global, Block), Name>,
    /// By symbol: whether it needs no quotes as a name.
    pub is_bare: Vec<OnceCell<bool>>,
    pub locals: Locals,
    pub incomplete: Incomplete,
    /// The numbered nodes, in order.
    pub nodes: Vec<Meta>,
    node_numbers: Vec<Option<u32>>,
    pending_nodes: Vec<Meta>,
}

/// The numbers of one body's unnamed values, by id.
#[derive(Default)]
pub(super) struct Locals {
    args: Vec<u32>,
    blocks: Vec<u32>,
    insts: Vec<u32>,
}

impl Locals {
    pub fn assign(&mut self, body: &Body) {
        let mut next = 0;
        let mut number = |name: Name| {
            let number = next;
            next += u32::from(!matches!(name, Name::Text(_)));
            number
        };
        self.args.clear();
        self.args.extend(body.args().map(|arg| number(body[arg].name)));
        self.blocks.resize(body.block_id_limit(), 0);
        self.insts.resize(body.inst_id_limit(), 0);
        for block in body.blocks() {
            self.blocks[block.0 as usize] = number(body.name(block));
            for inst in body.insts(block).filter(|&inst| body[inst].ty != Type::VOID) {
                self.insts[inst.0 as usize] = number(body[inst].name);
            }
        }
    }

    #[inline]
    pub fn number(&self, value: Value) -> u32 {
        match value {
            Value::Inst(Inst(id)) => self.insts[id as usize],
            Value::Block(Block(id)) => self.blocks[id as usize],
            Value::Arg(arg) => self.args[arg.0 as usize],
            Value::Const(_) | Value::Meta(_) => unreachable!("only local values have local numbers"),
        }
    }
}

impl Numbering {
    pub fn new(module: &Module) -> Self {
        let context = &module.context;
        let mut numbering = Self { node_numbers: vec![None; context.metadata.len()], ..Self::default() };
        numbering.incomplete = Incomplete::new(context);
        numbering.is_bare = vec![OnceCell::new(); context.symbols.len()];
        numbering.order = context
            .globals
            .keys()
            .filter(|&global| !context[global].is_erased && !is_debug_intrinsic(context, global))
            .collect();
        numbering.order.sort_by_key(|&global| (section(&context[global].kind), context[global].position));
        let unnamed = numbering.order.iter().filter(|&&global| !matches!(context[global].name, Name::Text(_)));
        numbering.globals = unnamed.copied().zip(0..).collect();
        let groups = numbering.order.iter().filter_map(|&global| match &context[global].kind {
            GlobalKind::Variable(variable) => Some(variable.attributes),
            GlobalKind::Function(function) => Some(context[function.signature].function_attrs),
            _ => None,
        });
        numbering.groups = groups.filter(|&set| set != AttrSet::EMPTY).collect();
        if !context.addressed_blocks.is_empty() {
            module.bodies.iter().for_each(|body| numbering.name_addressed_blocks(body));
        }
        numbering
    }

    fn name_addressed_blocks(&mut self, body: &Body) {
        self.locals.assign(body);
        for block in body.blocks().filter(|&block| body.is_address_taken(block)) {
            let name = match body.name(block) {
                name @ Name::Text(_) => name,
                _ => Name::Number(self.locals.number(block.into())),
            };
            self.addressed_blocks.insert((body.function(), block), name);
        }
    }

    /// The number of a node, unless it is written in place. A new one numbers all that it reaches, depth first.
    #[inline]
    pub fn node(&mut self, context: &Context, root: Meta) -> Option<u32> {
        if self.node_numbers[root.0 as usize].is_none() {
            self.number_nodes_from(context, root);
        }
        self.node_numbers[root.0 as usize]
    }

    fn number_nodes_from(&mut self, context: &Context, root: Meta) {
        let pending = &mut self.pending_nodes;
        pending.push(root);
        while let Some(meta) = pending.pop() {
            let number = &mut self.node_numbers[meta.0 as usize];
            if number.is_some() {
                continue;
            }
            match &context[meta] {
                MetaData::Node(node) if !is_always_in_place(node) => for_each_part(node, |part| pending.push(part)),
                MetaData::Undefined(_) => {}
                _ => continue,
            }
            *number = Some(self.nodes.len() as u32);
            self.nodes.push(meta);
        }
    }
}

/// An expression is written where it is used. One that holds metadata is malformed, and might hold itself.
pub(super) fn is_always_in_place(node: &Node) -> bool {
    !node.distinct
        && matches!(&node.contents, NodeContents::Record { kind: sym::DI_EXPRESSION, fields }
        if fields.iter().all(|field| matches!(field.value, FieldValue::Int(_) | FieldValue::Words(_))))
}

/// The part of the module in which a global stands.
pub(super) fn section(kind: &GlobalKind) -> u8 {
    match kind {
        GlobalKind::Variable(_) => 0,
        GlobalKind::Alias { .. } => 1,
        GlobalKind::IFunc { .. } => 2,
        GlobalKind::Function(_) => 3,
    }
}

/// Their calls became debug records, so their declarations go.
fn is_debug_intrinsic(context: &Context, global: Global) -> bool {
    let Name::Text(name) = context[global].name else { return false };
    context[name].strip_prefix("llvm.dbg.").is_some_and(|kind| kind.parse::<crate::DebugKind>().is_ok())
        && context.function(global).is_some_and(|function| !function.is_defined)
}
