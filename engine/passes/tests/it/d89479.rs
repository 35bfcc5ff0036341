//! Review D89479: `simplifycfg` turns the branch around a `ctlz` into a select.

use backedge_ir::Opcode;
use backedge_verify::read_verified;
use expect_test::expect;

use crate::{
    harness::check,
    outcome::{assert_matches_saved, on_target, optimised},
};

const CASES: [(&str, &str); 5] = [
    ("in-loop", include_str!("../cases/d89479/in-loop.ll")),
    ("no-loop", include_str!("../cases/d89479/no-loop.ll")),
    ("rare-branch", include_str!("../cases/d89479/rare-branch.ll")),
    ("behind-triangle", include_str!("../cases/d89479/behind-triangle.ll")),
    ("after-loop", include_str!("../cases/d89479/after-loop.ll")),
];
/// The same five situations, as five functions.
const UTF8: &str = include_str!("../cases/d89479/utf8.ll");

const BASELINE: &str = "x86-64";
const HASWELL: &str = "x86-64 Haswell";

fn under(variant: &str, target: &str, ir: &str) -> String {
    optimised(&format!("d89479/{variant}"), &on_target(target, ir))
}

/// For each function, whether it came to have a select.
fn outcomes(ir: &str) -> Vec<&'static str> {
    let module = read_verified(ir).unwrap();
    let outcome = |body: &backedge_ir::Body| {
        let mut insts = body.blocks().flat_map(|block| body.insts(block));
        if insts.any(|inst| body.opcode(inst) == Opcode::Select) { "sel" } else { "br" }
    };
    module.bodies.iter().map(outcome).collect()
}

fn assert_row(variant: &str, targets: &[&str], row: &str) {
    for target in targets {
        let found = CASES.map(|(_, ir)| outcomes(&under(variant, target, ir))[0]);
        assert_eq!(found.join(" "), row, "{variant} on {target}");
        assert_eq!(outcomes(&under(variant, target, UTF8)).join(" "), row, "{variant} on {target}, for UTF-8");
    }
}

#[test]
fn with_the_regressed_costs_every_branch_goes() {
    assert_row("cost-regressed", &[BASELINE, HASWELL], "sel sel sel sel sel");
}

#[test]
fn the_walk_misses_a_loop_behind_a_triangle_and_sees_one_that_has_ended() {
    assert_row("loop-header-walk", &[BASELINE, HASWELL], "br sel br sel br");
}

#[test]
fn loop_info_keeps_exactly_the_branches_in_loops() {
    assert_row("loop-info", &[BASELINE, HASWELL], "br sel br br sel");
}

#[test]
fn a_ctlz_that_is_never_cheap_keeps_every_branch() {
    assert_row("never-cheap", &[BASELINE, HASWELL], "br br br br br");
}

#[test]
fn the_fix_that_landed_does_not_help_haswell() {
    assert_row("expensive-unless-native", &[BASELINE], "br br br br br");
    assert_row("expensive-unless-native", &[HASWELL], "sel sel sel sel sel");
}

#[test]
fn throughput_tells_intel_from_amd() {
    assert_row("per-cpu-throughput", &[HASWELL, "x86-64 Skylake"], "br br br br br");
    assert_row("per-cpu-throughput", &["x86-64 Jaguar (btver2)", "x86-64 Zen 3"], "sel sel sel sel sel");
}

#[test]
fn today_only_weights_keep_the_branch_on_haswell() {
    assert_row("today", &[BASELINE], "br br br br br");
    assert_row("today", &[HASWELL], "sel sel br sel sel");
}

#[test]
fn the_graphs_are_those_of_real_llvm() {
    for (variant, target, saved, cases) in [
        ("cost-regressed", BASELINE, "cost-regressed.llvm11", &CASES[..]),
        ("expensive-unless-native", BASELINE, "expensive-unless-native.llvm12", &CASES[..2]),
        ("today", BASELINE, "today-x86-64.llvm22", &CASES[..3]),
        ("today", HASWELL, "today-haswell.llvm22", &CASES[..3]),
    ] {
        for (name, ir) in cases {
            assert_matches_saved(&under(variant, target, ir), &format!("speculate-ctlz/{name}.{saved}.out.ll"));
        }
    }
}

#[test]
fn each_target_folds_ctlz_and_cttz_by_its_own_costs_and_a_lone_ctlz_always() {
    for target in backedge_targets::TARGETS {
        let expected = match target.label {
            BASELINE => ["br", "sel", "sel"],
            "RISC-V 64 M" => ["br", "br", "sel"],
            _ => ["sel"; 3],
        };
        assert_eq!(outcomes(&under("today", target.label, CASES[1].1))[..3], expected, "{}", target.label);
    }
}

#[test]
fn the_loop_policies_say_what_they_saw() {
    check(
        "d89479/loop-header-walk",
        &on_target(BASELINE, CASES[4].1),
        expect![[r#"
        ⊘ Keep the branch in %check: A walk up from it meets the loop header %loop, and its arms cost 3, which is not under half the budget of 4.
    "#]],
    );
    check(
        "d89479/loop-info",
        &on_target(BASELINE, CASES[3].1),
        expect![[r#"
        ⊘ Keep the branch in %check: It is in the loop at %loop, and its arms cost 3, which is not under half the budget of 4.
    "#]],
    );
    check(
        "d89479/today",
        &on_target(BASELINE, CASES[1].1),
        expect![[r#"
        ⊘ Keep the branch in %entry: Running its arms on both paths would cost 5, over the budget of 4.
        Turn the branch in %entry into selects: Running its arms on both paths costs 4, within the budget of 4.
        Merge %join into %entry: %entry always goes on to %join, and nothing else does.
        Turn the branch in %entry into selects: Running its arms on both paths costs 3, within the budget of 4.
        Merge %join into %entry: %entry always goes on to %join, and nothing else does.
    "#]],
    );
}
