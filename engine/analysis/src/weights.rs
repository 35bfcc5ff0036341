//! Reading branch weights.

use backedge_ir::{Block, Body, Context, sym};
use smallvec::SmallVec;

/// How often each edge out of a block is taken, relative to the others.
pub type Weights = SmallVec<[u32; 4]>;

/// The `!prof` weights of the edges out of `block`, if there is one for each.
pub fn branch_weights(context: &Context, body: &Body, block: Block) -> Option<Weights> {
    let node = context.attached(body[body.terminator(block)].attachments, sym::PROF)?;
    let (&kind, rest) = context.as_tuple(node)?.split_first()?;
    // A string may follow the kind, to say where the weights came from.
    let numbers = rest.iter().flatten().filter_map(|&weight| context.as_int(context.as_meta_const(weight)?));
    let weights: Weights =
        numbers.map(|weight| weight.to_u64().and_then(|fits| fits.try_into().ok()).unwrap_or(u32::MAX)).collect();
    (context.as_meta_string(kind?) == Some(sym::BRANCH_WEIGHTS) && weights.len() == body.successors(block).len())
        .then_some(weights)
}
