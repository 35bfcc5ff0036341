//! Tidies the control-flow graph until nothing more can be done.

mod constant_branch;
mod empty_block;
pub(crate) mod merge;
mod unreachable;

use backedge_analysis::retreating_edges;
use backedge_rewrite::PassCx;
use cranelift_entity::EntitySet;

pub(crate) use self::{constant_branch::known_edge, merge::can_merge_into_predecessor};
use crate::{Parameter, Setting, Settings};

const KEEP_LOOPS: Parameter = Parameter {
    name: "keep-loops",
    summary: "Keep empty blocks that join several edges at a loop header",
    default: Setting::Flag(true),
};

pub(crate) const PARAMETERS: &[Parameter] = &[KEEP_LOOPS];

pub(crate) fn run(cx: &mut PassCx<'_>, settings: &Settings) {
    // Every step takes away a block or an edge, so this ends.
    loop {
        let steps = cx.step_count();
        unreachable::remove_all(cx);
        let mut kept_headers = EntitySet::new();
        if settings.flag(&KEEP_LOOPS) {
            kept_headers.extend(retreating_edges(cx.body()).into_iter().map(|(_, header)| header));
        }
        for block in cx.body().blocks().collect::<Vec<_>>() {
            if !cx.body().has_block(block) || unreachable::remove_orphan(cx, block) {
                continue;
            }
            constant_branch::fold(cx, block);
            if !merge::into_predecessor(cx, block) {
                empty_block::remove(cx, block, &kept_headers);
            }
        }
        if cx.step_count() == steps {
            break;
        }
    }
}
