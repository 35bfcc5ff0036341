//! Choosing functions by name.

use anyhow::{Result, bail};
use backedge_ir::{Body, Module};

/// Keeps only the function called `name`, with or without its `@`, so that no other is run or recorded.
pub fn keep_only(module: &mut Module, name: Option<&str>) -> Result<()> {
    let Some(name) = name else { return Ok(()) };
    let function = find(module, name)?.function();
    module.bodies.retain(|body| body.function() == function);
    Ok(())
}

/// The definition of the function called `name`, with or without its `@`.
pub fn find<'a>(module: &'a Module, name: &str) -> Result<&'a Body> {
    let wanted = name.strip_prefix('@').unwrap_or(name);
    let names: Vec<String> = module.bodies.iter().map(|body| module.context.global_text(body.function())).collect();
    // The name may be given as it is printed, in quotes, or as it is meant.
    let as_printed = names.iter().position(|name| name[1..] == *wanted).map(|index| &module.bodies[index]);
    let Some(body) = module.body_named(wanted).or(as_printed) else {
        match names.iter().min_by_key(|name| (!name.contains(wanted), strsim::levenshtein(&name[1..], wanted))) {
            Some(nearest) => bail!("the module defines no function @{wanted}; the nearest is {nearest}"),
            None => bail!("the module defines no function"),
        }
    };
    Ok(body)
}
