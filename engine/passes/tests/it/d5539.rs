//! Review D5539: splitting a critical edge loses `!llvm.loop`.

use expect_test::expect;

use crate::outcome::{assert_matches_saved, loops_of, on_target, optimised};

const BOTH_EDGES: &str = include_str!("../cases/d5539/both-edges.ll");
const SHARED_LATCH: &str = include_str!("../cases/d5539/shared-latch.ll");
const ROTATE: &str = include_str!("../cases/d5539/rotate.ll");
const ROTATE_NEST: &str = include_str!("../cases/d5539/rotate-nest.ll");

#[test]
fn splitting_and_rotating_match_real_llvm_under_its_policy() {
    for (pipeline, input, saved) in [
        ("options<hints=leave-behind>,break-crit-edges", BOTH_EDGES, "both-edges.leave-behind.llvm14"),
        ("options<hints=copy-always>,break-crit-edges", BOTH_EDGES, "both-edges.copy-always.llvm22"),
        ("options<hints=leave-behind>,break-crit-edges", SHARED_LATCH, "shared-latch.leave-behind.llvm14"),
        ("options<hints=copy-always>,break-crit-edges", SHARED_LATCH, "shared-latch.copy-always.llvm22"),
        ("options<hints=leave-behind>,loop-rotate", ROTATE_NEST, "rotate-nest.leave-behind.llvm11"),
        ("loop-rotate", ROTATE_NEST, "rotate-nest.today.llvm22"),
        ("loop-rotate", ROTATE, "rotate.today.llvm22"),
    ] {
        assert_matches_saved(&optimised(pipeline, input), &format!("critical-edge-metadata/{saved}.out.ll"));
    }
}

#[test]
fn by_default_both_loops_of_a_shared_latch_keep_the_hint_on_any_target() {
    expect![[r#"
        7 blocks
        loop %outer: latch %inner.outer_crit_edge, not rotated, vectorize.enable
        loop %inner: latch %inner.inner_crit_edge, not rotated, vectorize.enable
    "#]]
    .assert_eq(&loops_of(&optimised("break-crit-edges", &on_target("Hexagon", SHARED_LATCH))));
}
