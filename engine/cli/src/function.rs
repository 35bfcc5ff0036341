//! Choosing a function by name.

use anyhow::{Result, bail};
use backedge_ir::{Body, Module};
use backedge_pipeline::{Pipeline, nearest};
use backedge_timeline::Recording;

/// What `pipeline` does to the function called `name`, or else to all.
pub fn record(module: Module, name: Option<&str>, pipeline: &Pipeline) -> Result<Recording> {
    let Some(name) = name else { return Ok(Recording::new(module, pipeline)) };
    let body = find(&module, name)?.clone();
    Ok(Recording::of_function(module.context, &module.bodies, &body, pipeline))
}

/// The definition of the function called `name`, with or without its `@`.
pub fn find<'a>(module: &'a Module, name: &str) -> Result<&'a Body> {
    let wanted = name.strip_prefix('@').unwrap_or(name);
    let names: Vec<String> = module.bodies.iter().map(|body| module.context.global_text(body.function())).collect();
    // The name may be given as it is printed, in quotes, or as it is meant.
    let as_printed = names.iter().position(|name| name[1..] == *wanted).map(|index| &module.bodies[index]);
    let Some(body) = module.body_named(wanted).or(as_printed) else {
        let names = names.iter().map(String::as_str);
        match nearest(wanted, names.clone().filter(|name| name.contains(wanted))).or_else(|| nearest(wanted, names)) {
            Some(nearest) => bail!("the module defines no function @{wanted}; the nearest is {nearest}"),
            None => bail!("the module defines no function"),
        }
    };
    Ok(body)
}
