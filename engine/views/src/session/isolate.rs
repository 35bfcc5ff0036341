//! Cutting a module down to one function, so that it fits in a link.

use backedge_ir::{Global, Module};
use backedge_protocol::{Problem, Subject};
use backedge_reduce::{declare, without_unused};

/// The text of `function` and of what it refers to, with other functions as declarations.
pub(crate) fn printed_alone(module: &Module, function: Global) -> String {
    let bodies = module.bodies.iter().filter(|body| body.function() == function).cloned().collect();
    let mut alone = Module { context: module.context.clone(), bodies };
    declare(&mut alone, |other| other != function);
    without_unused(&backedge_ir::print(&alone))
}

/// That text, if it verifies.
pub(crate) fn isolate(module: &Module, function: Global) -> Result<String, Problem> {
    let text = printed_alone(module, function);
    // An ifunc or a blockaddress can need the body of another function.
    backedge_verify::read_verified(&text).map_err(|diagnostic| Problem {
        subject: Subject::Ir,
        message: format!("this function cannot stand without the others: {}", diagnostic.message),
        place: None,
    })?;
    Ok(text)
}
