mod llvm_tests;
mod planted;
mod promises;
mod verdicts;

use backedge_ir::Module;

fn read(text: &str) -> Module {
    backedge_verify::read_verified(text).unwrap_or_else(|error| panic!("{error}"))
}
