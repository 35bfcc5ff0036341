//! The user's module, and the choice of a function in it.

use backedge_analysis::{Dominators, LoopForest};
use backedge_ir::{AttrValue, Body, Context, Module, Name, sym};
use backedge_pipeline::Pipeline;
use backedge_protocol::{FunctionEntry, Problem, TargetChoice};
use backedge_timeline::Recording;

use super::pasting::{self, Pasted};
use crate::demangle::demangle;

/// How demangled names start when they belong to the language's library rather than to the user.
const LIBRARY_PREFIXES: &[&str] = &["std::", "core::", "alloc::", "__gnu_cxx::"];
const LONGEST_LABEL: usize = 120;

/// A text that reads and verifies.
#[derive(Default)]
pub(super) struct Program {
    pub text: String,
    pub module: Module,
    pub pasted: Pasted,
    /// One for each of the module's bodies.
    pub functions: Vec<FunctionEntry>,
}

impl Program {
    pub fn read(text: String) -> Result<Self, Problem> {
        let (module, pasted) = pasting::read(&text)?;
        let functions = entries(&module);
        Ok(Self { text, module, pasted, functions })
    }

    /// The position of the function called `wanted`, or else of the default one.
    pub fn choose(&self, wanted: Option<&str>) -> Option<usize> {
        self.functions
            .iter()
            .position(|function| wanted == Some(&function.name))
            .or_else(|| most_telling(&self.functions))
    }

    /// What `pipeline` does to one function on a target.
    pub fn record(&self, index: usize, target: TargetChoice, pipeline: &Pipeline) -> Recording {
        let mut context = self.module.context.clone();
        crate::set_target(&mut context, target);
        Recording::of_function(context, &self.module.bodies, &self.module.bodies[index], pipeline)
    }

    pub fn is_optnone(&self, index: usize) -> bool {
        self.module.context.function_has(self.module.bodies[index].function(), sym::OPTNONE)
    }

    /// The module's architecture and the function's CPU, such as "x86_64, haswell".
    pub fn target_in_words(&self, index: usize) -> String {
        let context = &self.module.context;
        let architecture = context.triple.and_then(|triple| context[triple].split('-').next()).unwrap_or("generic");
        let function = context.function(self.module.bodies[index].function()).expect("a body belongs to a function");
        match context.attribute(context[function.signature].function_attrs, sym::TARGET_CPU) {
            Some(&AttrValue::String(cpu)) => format!("{architecture}, {}", &context[cpu]),
            _ => architecture.into(),
        }
    }
}

/// The position among the bodies of the function to show when none is named.
pub fn default_function(module: &Module) -> Option<usize> {
    most_telling(&entries(module))
}

/// The first of the user's own that has a loop.
pub(super) fn most_telling(functions: &[FunctionEntry]) -> Option<usize> {
    // A `main` beside another loop is usually the driver of that one.
    let rank = |function: &FunctionEntry| (function.loops == 0, is_library(&function.label), function.name == "main");
    (0..functions.len()).min_by_key(|&index| rank(&functions[index]))
}

fn entries(module: &Module) -> Vec<FunctionEntry> {
    module.bodies.iter().map(|body| entry(&module.context, body)).collect()
}

fn is_library(label: &str) -> bool {
    let path = label.trim_start_matches('<');
    let is_on_primitive = label.starts_with('<') && path.split('>').next().is_some_and(|ty| !ty.contains("::"));
    is_on_primitive || LIBRARY_PREFIXES.iter().any(|prefix| path.starts_with(prefix))
}

/// The name by which a case picks the function of `body`.
pub fn function_name(context: &Context, body: &Body) -> String {
    match context[body.function()].name {
        Name::Text(symbol) => context[symbol].to_owned(),
        _ => context.global_text(body.function()).split_off(1),
    }
}

fn entry(context: &Context, body: &Body) -> FunctionEntry {
    let name = function_name(context, body);
    let loops = LoopForest::new(body, &Dominators::new(body)).loops().count() as u32;
    FunctionEntry { label: label_of(&name), name, loops }
}

pub(super) fn label_of(name: &str) -> String {
    let mut label = demangle(name).unwrap_or_else(|| format!("@{name}"));
    if label.len() > LONGEST_LABEL {
        label.replace_range(label.floor_char_boundary(LONGEST_LABEL).., "…");
    }
    label
}
