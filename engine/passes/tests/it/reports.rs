//! The `expect:` lines of `shared/reports`, each under the passes that its file names.

use backedge_testing::{Tool, shared};

use crate::outcome::{loops_of, optimised};

/// What the passes make of a report. The program has to print what it did.
pub fn after_report(name: &str) -> Option<String> {
    let ir = std::fs::read_to_string(shared(&format!("reports/{name}.ll"))?).unwrap();
    let output = optimised(ir.lines().next().unwrap().strip_prefix("; passes: ").unwrap(), &ir);
    if let Some(lli) = Tool::find("lli-22") {
        let [before, after] = [&ir, &output].map(|program| lli.run(&[], program).stdout);
        assert!(!before.is_empty() && before == after, "{output}");
    }
    Some(output)
}

/// The lines of the block `label`.
fn block<'a>(ir: &'a str, label: &str) -> &'a str {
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
