//! The check mode: what must hold after every step.

use backedge_analysis::{Dominators, LoopForest};
use backedge_rewrite::{PassRun, View};
use backedge_verify::verify_body;

/// Checks that the IR verifies, that the analyses kept up to date equal fresh ones, and that a loop pass kept LCSSA.
pub fn audit(view: &View<'_>, run: &PassRun) -> Result<(), String> {
    let body = view.body();
    verify_body(view.context(), body).map_err(|violation| violation.to_string())?;
    let dominators = Dominators::new(body);
    let loops = LoopForest::new(body, &dominators);
    let (kept_dominators, kept_loops) = view.kept_analyses();
    for block in body.blocks() {
        if kept_dominators.is_some_and(|kept| kept.parent(block) != dominators.parent(block)) {
            return Err(format!("the dominator of {block} is stale"));
        }
        let place = |forest: &LoopForest| forest.innermost(block).map(|around| (around, forest.parent(around)));
        if kept_loops.is_some_and(|kept| place(kept) != place(&loops)) {
            return Err(format!("the loop of {block} is stale"));
        }
    }
    // A copy, so that the audit leaves no more remembered than there was.
    if let Some(kept) = kept_loops.cloned()
        && let Some(of) = kept.loops().find(|&of| !kept.exit_edges(body, of).eq(kept.exits_by_search(body, of)))
    {
        return Err(format!("the exits of the loop at {} are stale", of.header));
    }
    if kept_dominators.is_some_and(|kept| !kept.maybe_irreducible()) && dominators.maybe_irreducible() {
        return Err("an irreducible cycle went unnoticed".to_owned());
    }
    let is_closed = |around| loops.escaping_value(body, &dominators, around).is_none();
    if run.header.is_some() && !loops.loops().all(is_closed) {
        return Err("a loop pass broke LCSSA form".to_owned());
    }
    Ok(())
}
