//! What a pipeline made of a function's loops, in a form that names do not matter to.

use std::{collections::BTreeMap, fs};

use backedge_analysis::{
    Dominators, LoopForest, LoopForm, LoopHint, describe_hints, hint_on, reverse_postorder, stranded_hints,
};
use backedge_ir::{Body, Context, Printer};
use backedge_targets::TARGETS;
use backedge_testing::shared;
use backedge_verify::read_verified;

use crate::harness::{output, run};

/// The IR that `pipeline` makes of `ir`. It requires the same graphs and hints when every name is changed.
pub fn optimised(pipeline: &str, ir: &str) -> String {
    let result = output(&run(pipeline, ir));
    assert_eq!(shapes(&output(&run(pipeline, &renamed(ir)))), shapes(&result), "{pipeline}: the names mattered");
    result
}

/// `ir` set to the target of that label.
pub fn on_target(label: &str, ir: &str) -> String {
    let mut module = read_verified(ir).unwrap();
    TARGETS
        .iter()
        .find(|target| target.label == label)
        .expect("a label of the table")
        .choice()
        .apply(&mut module.context);
    backedge_ir::print(&module)
}

/// A line for each loop and each stranded hint of each function but `@main`.
pub fn loops_of(ir: &str) -> String {
    let module = read_verified(ir).unwrap();
    let bodies = module.bodies.iter().filter(|body| module.context.global_text(body.function()) != "@main");
    bodies.map(|body| describe_loops(&module.context, body)).collect()
}

fn describe_loops(context: &Context, body: &Body) -> String {
    let dominators = Dominators::new(body);
    let forest = LoopForest::new(body, &dominators);
    let name = |block| Printer::new(context, body).value(block);
    let mut text = format!(
        "{} blocks{}\n",
        body.blocks().count(),
        if dominators.maybe_irreducible() { ", irreducible" } else { "" }
    );
    for of in reverse_postorder(body).into_iter().filter_map(|block| forest.headed_by(block)) {
        let form = LoopForm::new(context, body, &dominators, &forest, of);
        let latches: Vec<_> = form.latches.iter().map(|&latch| name(latch)).collect();
        let hint = match form.hint {
            LoopHint::None => "no hint".to_owned(),
            LoopHint::Whole(node) => describe_hints(context, node),
            LoopHint::Partial(node) => format!("{} on some latches only", describe_hints(context, node)),
        };
        let rotated = if form.is_rotated { "rotated" } else { "not rotated" };
        text += &format!("loop {}: latch {}, {rotated}, {hint}\n", name(of.header), latches.join(" and "));
    }
    for (block, node) in stranded_hints(context, body, &dominators) {
        text += &format!("stranded on {}: {}\n", name(block), describe_hints(context, node));
    }
    text
}

/// Requires that `ir` has the graphs of a saved output of real LLVM under `shared/cases`, with hints in the same places.
pub fn assert_matches_saved(ir: &str, saved: &str) {
    let Some(path) = shared(&format!("cases/{saved}")) else { return };
    assert_eq!(shapes(ir), shapes(&fs::read_to_string(path).unwrap()), "differs from {saved}:\n{ir}");
}

/// Each function's reachable blocks, numbered in reverse postorder, with their successors and hints.
pub fn shapes(ir: &str) -> Vec<Vec<(Vec<usize>, Option<String>)>> {
    let module = read_verified(ir).unwrap();
    let shape = |body: &Body| {
        let order = reverse_postorder(body);
        let numbers: BTreeMap<_, _> = order.iter().zip(0..).collect();
        let hint = |block| hint_on(&module.context, body, block).map(|node| describe_hints(&module.context, node));
        order.iter().map(|&block| (body.successors(block).map(|to| numbers[&to]).collect(), hint(block))).collect()
    };
    module.bodies.iter().map(shape).collect()
}

/// `ir` with every local name spelt backwards behind a `z`.
fn renamed(ir: &str) -> String {
    let is_in_name = |next: char| next.is_ascii_alphanumeric() || matches!(next, '.' | '_');
    let respell = |name: &str| {
        if name.starts_with(|first: char| !first.is_ascii_digit()) {
            format!("z{}", name.chars().rev().collect::<String>())
        } else {
            name.to_owned()
        }
    };
    let respell_start = |text: &str| {
        let (name, rest) = text.split_at(text.find(|next| !is_in_name(next)).unwrap_or(text.len()));
        respell(name) + rest
    };
    let line = |line: &str| {
        let line = line.trim_start();
        let is_label = line.trim_start_matches(is_in_name).starts_with(':');
        let parts = line.split('%').enumerate().map(|(index, part)| {
            if (index > 0 || is_label) && !line.contains(" c\"") { respell_start(part) } else { part.to_owned() }
        });
        parts.collect::<Vec<_>>().join("%") + "\n"
    };
    ir.lines().map(line).collect()
}
