//! `instsimplify` on one loop, without breaking LCSSA form.

use backedge_analysis::Loop;
use backedge_rewrite::PassCx;

use crate::{Settings, scalar::instsimplify::simplify_all};

pub(crate) fn run(cx: &mut PassCx<'_>, of: Loop, _: &Settings) -> Loop {
    // The loops inside have had their turn, so they are looked at again only where a change here reaches them.
    let body = cx.body();
    let own = cx.loops().own_blocks(of).flat_map(|block| body.insts(block)).collect();
    simplify_all(cx, own, |view, block| view.loops().contains(of, block));
    of
}
