mod against_lli;
mod behaviour;
mod walk;

use backedge_ir::Module;

fn read(text: &str) -> Module {
    backedge_verify::read_verified(text).unwrap_or_else(|error| panic!("{error}"))
}
