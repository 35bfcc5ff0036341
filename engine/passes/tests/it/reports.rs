//! The `expect:` lines of `shared/reports`, each under the passes that its file names.

use backedge_ir::Opcode;
use backedge_testing::{Tool, shared};
use backedge_verify::read_verified;

use crate::{
    harness,
    outcome::{loops_of, optimised, shapes},
};

/// What the passes make of a report. The program has to print what it did.
pub fn after_report(name: &str) -> Option<String> {
    let ir = std::fs::read_to_string(shared(&format!("reports/{name}.ll"))?).unwrap();
    let output = optimised(passes_of(&ir), &ir);
    assert_prints_alike(&ir, &output);
    Some(output)
}

fn passes_of(report: &str) -> &str {
    report.lines().next().unwrap().strip_prefix("; passes: ").unwrap()
}

/// Requires that `lli` prints the same for both programs.
pub fn assert_prints_alike(ir: &str, output: &str) {
    if let Some(lli) = Tool::find("lli-22") {
        let [before, after] = [ir, output].map(|program| lli.run(&[], program).stdout);
        assert!(!before.is_empty() && before == after, "{output}");
    }
}

/// The lines of the block `label`.
pub fn block<'a>(ir: &'a str, label: &str) -> &'a str {
    ir.split("\n\n").flat_map(|part| part.split("{\n")).find(|part| part.starts_with(&format!("{label}:"))).unwrap()
}

#[test]
fn nested_loops_keep_a_header_and_a_hint_each() {
    let Some(output) = after_report("nested-loops-merged-into-one-header") else { return };
    let loops = loops_of(&output);
    assert!(loops.contains("loop %batch: latch %batch.end, rotated, unroll.count=4"), "{loops}");
    assert!(loops.contains("loop %item: latch %item, rotated, unroll.disable"), "{loops}");
}

#[test]
fn a_loop_behind_an_indirectbr_gets_no_preheader_and_keeps_its_work() {
    let Some(output) = after_report("indirectbr-loop-without-preheader") else { return };
    assert!(block(&output, "entry").contains("[label %spin, label %out]"), "{output}");
    assert!(block(&output, "spin").contains("= mul"), "{output}");
}

#[test]
fn a_speculated_load_loses_its_promises() {
    let Some(output) = after_report("licm-speculated-load-keeps-metadata") else { return };
    assert!(block(&output, "entry").contains("%v = load i32, ptr %cell, align 4\n"), "{output}");
}

#[test]
fn an_unrolled_loop_has_one_hint_that_no_longer_asks_for_a_count() {
    let Some(output) = after_report("loop-hint-copied-to-non-latch") else { return };
    assert_eq!(output.matches("sdiv").count(), 3, "{output}");
    assert_eq!(output.matches("!llvm.loop").count(), 1, "{output}");
    assert!(loops_of(&output).ends_with("loop %again: latch %again.2, rotated, unroll.disable\n"), "{output}");
}

#[test]
fn odd_labels_and_terminators_give_the_right_graph() {
    // Its names are the point, so they are not changed as in the other tests.
    let Some(path) = shared("reports/cfg-misread-labels-and-terminators.ll") else { return };
    let input = std::fs::read_to_string(path).unwrap();
    let output = harness::output(&harness::run(passes_of(&input), &input));
    assert_prints_alike(&input, &output);
    let graph = shapes(&input).remove(1);
    assert_eq!([graph.len(), graph.iter().map(|(successors, _)| successors.len()).sum()], [8, 11]);
    let loops = loops_of(&output);
    assert_eq!(loops.matches("\nloop ").count(), 1, "{loops}");
    assert!(loops.contains(r#"loop %"Walk<T>::next; label %x": latch"#) && !loops.contains(" and "), "{loops}");
}

#[test]
fn a_loop_around_an_endless_one_keeps_its_trips() {
    let Some(output) = after_report("indvars-skips-endless-inner-loop") else { return };
    let module = read_verified(&output).unwrap();
    let body = module.body_named("wait_at").unwrap();
    for branch in body.blocks().map(|block| body.terminator(block)).filter(|&it| body.opcode(it) == Opcode::CondBr) {
        // A test that is decided before the loop would let it leave on its first trip.
        let test = body.operand(branch, 0).as_inst();
        assert!(test.is_some_and(|test| body.block_of(test) != body.entry()), "{output}");
    }
}
