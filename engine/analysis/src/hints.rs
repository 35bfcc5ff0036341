//! Reading loop hints. They hang on a branch as `!llvm.loop`, and count only if every latch carries the same node.

use backedge_ir::{Block, Body, Context, Meta, MetaData, all_the_same, sym};

use crate::{Dominators, Loop, LoopForest};

/// What the latches of a loop carry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopHint {
    None,
    /// All latches carry this node.
    Whole(Meta),
    /// A latch carries this node, but another does not, so LLVM ignores it.
    Partial(Meta),
}

/// One entry of a hint node, such as `!{!"llvm.loop.unroll.count", i32 4}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hint<'a> {
    /// Without the `llvm.loop.` in front.
    pub name: &'a str,
    /// The argument, if it is one integer.
    pub value: Option<u64>,
}

impl std::fmt::Display for Hint<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.value {
            Some(1) if self.name.ends_with(".enable") => formatter.write_str(self.name),
            Some(value) => write!(formatter, "{}={value}", self.name),
            None => formatter.write_str(self.name),
        }
    }
}

/// The hint node on the branch that ends `block`.
#[inline]
pub fn hint_on(context: &Context, body: &Body, block: Block) -> Option<Meta> {
    context.attached(body[body.terminator(block)].attachments, sym::LLVM_LOOP)
}

/// What the latches of `of` carry.
pub fn loop_hint(context: &Context, body: &Body, forest: &LoopForest, of: Loop) -> LoopHint {
    let carried = forest.back_edges(body, of).map(|edge| hint_on(context, body, edge.from));
    match all_the_same(carried.clone()) {
        Some(node) => node.map_or(LoopHint::None, LoopHint::Whole),
        None => carried.flatten().next().map_or(LoopHint::None, LoopHint::Partial),
    }
}

/// The entries of a hint node. Its reference to itself and its source locations are not hints.
pub fn decode_hints(context: &Context, node: Meta) -> impl Iterator<Item = Hint<'_>> {
    context.as_tuple(node).into_iter().flatten().filter_map(|&entry| {
        let name = hint_name(context, entry?)?;
        let value = match context.as_tuple(entry?)? {
            &[_, Some(only)] => context.as_meta_const(only).and_then(|value| context.as_int(value)?.to_u64()),
            _ => None,
        };
        Some(Hint { name, value })
    })
}

/// The name of one entry of a hint node, without the `llvm.loop.` in front.
pub fn hint_name(context: &Context, entry: Meta) -> Option<&str> {
    let name = &context[context.as_meta_string((*context.as_tuple(entry)?.first()?)?)?];
    Some(name.strip_prefix("llvm.loop.").unwrap_or(name))
}

/// The entries of a hint node in a few words, such as `mustprogress, unroll.count=4`.
pub fn describe_hints(context: &Context, node: Meta) -> String {
    if let MetaData::Undefined(number) = context[node] {
        return format!("!{number} (contents unknown)");
    }
    let entries: Vec<_> = decode_hints(context, node).map(|hint| hint.to_string()).collect();
    if entries.is_empty() { "!llvm.loop".to_owned() } else { entries.join(", ") }
}

/// The headers that `block` is a latch of.
pub fn headers_of_latch(body: &Body, dominators: &Dominators, block: Block) -> impl Iterator<Item = Block> + Clone {
    body.successors(block).filter(move |&to| dominators.is_back_edge(block, to))
}

/// The reachable blocks that carry a hint but are no latch, so that no pass reads it.
pub fn stranded_hints(context: &Context, body: &Body, dominators: &Dominators) -> Vec<(Block, Meta)> {
    body.blocks().filter_map(|block| Some((block, stranded_hint_on(context, body, dominators, block)?))).collect()
}

/// The hint on `block`, if that is reachable and no latch.
pub fn stranded_hint_on(context: &Context, body: &Body, dominators: &Dominators, block: Block) -> Option<Meta> {
    hint_on(context, body, block)
        .filter(|_| dominators.is_reachable(block) && headers_of_latch(body, dominators, block).next().is_none())
}
