//! Writing branch weights.

use backedge_ir::{Block, Int, MetaData, sym};

use super::Editor;

impl Editor<'_, '_> {
    /// Gives each edge out of `block` a weight. They are scaled down together if one needs more than 32 bits.
    pub fn set_weights(&mut self, block: Block, weights: &[u64]) {
        let excess = weights.iter().max().map_or(0, |largest| 32u32.saturating_sub(largest.leading_zeros()));
        let terminator = self.body.terminator(block);
        let old = self.body[terminator].attachments;
        let context = self.context_mut();
        let mut elements = vec![context.metadata.push(MetaData::String(sym::BRANCH_WEIGHTS))];
        for weight in weights {
            let constant = context.int(Int::new(32, weight >> excess));
            elements.push(context.metadata.push(MetaData::Const(constant)));
        }
        let node = context.tuple(elements);
        let attachments = context.with_attached(old, sym::PROF, Some(node));
        self.amend(terminator, |data| data.attachments = attachments);
    }
}
