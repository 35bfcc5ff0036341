mod against_llvm;
mod brute_force;
mod counts;

use backedge_analysis::{Dominators, LoopForest};
use backedge_evolution::{Evolution, Store};
use backedge_ir::{Body, Context};

fn with_evolution<T>(context: &Context, body: &Body, ask: impl FnOnce(&mut Evolution<'_>) -> T) -> T {
    let dominators = Dominators::new(body);
    let loops = LoopForest::new(body, &dominators);
    ask(&mut Store::default().on(context, body, &dominators, &loops))
}
