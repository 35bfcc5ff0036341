//! The names by which the page knows values and blocks.

use backedge_ir::{Arg, Block, Body, Inst, Value};
use backedge_protocol::Id;
use cranelift_entity::EntityRef;

/// The `data-id` of a value or block. A constant has none.
pub fn id_of(value: impl Into<Value>) -> Option<Id> {
    match value.into() {
        Value::Inst(inst) => Some(format!("i{}", inst.index())),
        Value::Arg(arg) => Some(format!("a{}", arg.index())),
        Value::Block(block) => Some(format!("b{}", block.index())),
        Value::Const(_) | Value::Meta(_) => None,
    }
}

/// The `data-id` of an edge.
pub fn edge_id(from: Block, to: Block) -> Id {
    format!("b{}-b{}", from.index(), to.index())
}

/// The ends of the edge `id`, if `body` has it now. Further arrows between the same blocks have a `+` each.
pub(crate) fn edge_of(body: &Body, id: &str) -> Option<(Block, Block)> {
    let (from, to) = id.trim_end_matches('+').split_once('-')?;
    let (from, to) = (value_of(body, from)?.as_block()?, value_of(body, to)?.as_block()?);
    (body.has_block(from) && body.successors(from).any(|it| it == to)).then_some((from, to))
}

/// What `id` stands for, if `body` has or has had it.
pub(crate) fn value_of(body: &Body, id: &str) -> Option<Value> {
    let (kind, index) = id.split_at_checked(1)?;
    let index: usize = index.parse().ok()?;
    match kind {
        "i" if index < body.inst_id_limit() => Some(Inst::new(index).into()),
        "b" if index < body.block_id_limit() => Some(Block::new(index).into()),
        "a" if index < body.args().len() => Some(Arg::new(index).into()),
        _ => None,
    }
}

/// Whether `value` is in `body` now.
pub(crate) fn is_present(body: &Body, value: Value) -> bool {
    match value {
        Value::Inst(inst) => body.has_inst(inst),
        Value::Block(block) => body.has_block(block),
        _ => true,
    }
}
