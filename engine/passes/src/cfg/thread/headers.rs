//! What threading may do at a loop header (D36404).

use backedge_analysis::retreating_edges;
use backedge_ir::Block;
use backedge_rewrite::{Reason, View, reasons};
use cranelift_entity::EntitySet;
use strum::{EnumString, VariantNames};

reasons! {
    across_header(header: Block) = "Do not thread across {header}",
        "Its branch is known on a way in, but it is a loop header: a path round it could enter the loop at a second block.";
    into_header(from: Block, block: Block, header: Block) = "Do not thread {from} through {block}",
        "Coming from {from}, {block} always goes on to {header}. But that is a loop header, and one more edge to it would be a second latch or a second way in.";
    second_latch(from: Block, block: Block, header: Block) = "Do not thread {from} through {block}",
        "Coming from {from}, {block} always goes on to {header}. But {from} is inside that loop, so the copy would be a second latch.";
    target_objects(from: Block, block: Block, header: Block) = "Do not thread {from} through {block}",
        "Coming from {from}, {block} always goes on to {header}. But that is a loop header, and a target with hardware loops needs its loops countable.";
}

/// When a threaded path may end at a loop header.
#[derive(Clone, Copy, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub(super) enum IntoHeaders {
    Never,
    FromOutside,
    /// Unless the target has hardware loops.
    ByTarget,
    Always,
}

/// The blocks at which a cycle closes. In a reducible function no step makes a new one, so they are found once.
pub(super) struct Headers {
    blocks: EntitySet<Block>,
    into: IntoHeaders,
    may_cross: bool,
    /// Losing an edge can turn an irreducible cycle into a loop, with a header that is not in `blocks`.
    was_irreducible: bool,
}

impl Headers {
    pub fn new(view: &View<'_>, into: IntoHeaders, may_cross: bool) -> Self {
        let mut blocks = EntitySet::new();
        blocks.extend(retreating_edges(view.body()).into_iter().map(|(_, header)| header));
        Self { blocks, into, may_cross, was_irreducible: view.dominators().maybe_irreducible() }
    }

    fn is_header(&self, view: &View<'_>, block: Block) -> bool {
        let has_back_edge = || view.body().predecessors(block).any(|from| view.dominators().is_back_edge(from, block));
        self.blocks.contains(block) || self.was_irreducible && has_back_edge()
    }

    /// Whether `block` may not be copied, nor the empty blocks at it be removed.
    pub fn protects(&self, block: Block) -> bool {
        !self.may_cross && self.blocks.contains(block)
    }

    pub fn merged(&mut self, gone: Block, into: Block) {
        if self.blocks.remove(gone) {
            self.blocks.insert(into);
        }
    }

    pub fn judge_crossing(&self, view: &View<'_>, block: Block) -> Result<(), Reason> {
        if !self.may_cross && self.is_header(view, block) { Err(across_header(block)) } else { Ok(()) }
    }

    /// Whether the paths from `sources` through `block` may be led straight to `to`.
    pub fn judge_arrival(&self, view: &View<'_>, sources: &[Block], block: Block, to: Block) -> Result<(), Reason> {
        let inside = || sources.iter().find(|&&from| view.dominators().dominates(to, from));
        match self.into {
            _ if !self.is_header(view, to) => Ok(()),
            IntoHeaders::Never => Err(into_header(sources[0], block, to)),
            IntoHeaders::FromOutside => inside().map_or(Ok(()), |&from| Err(second_latch(from, block, to))),
            IntoHeaders::ByTarget if view.target().has_hardware_loops() => Err(target_objects(sources[0], block, to)),
            IntoHeaders::ByTarget | IntoHeaders::Always => Ok(()),
        }
    }
}
