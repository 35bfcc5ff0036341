use expect_test::expect;
use serde_json::{Value, json};

use crate::command::{MODULE, succeeds};

#[test]
fn shows_roles_form_and_hints() {
    expect![[r#"
        @countdown
          loop %loop: depth 1, 1 block
            form           ✓ Preheader, ✓ Single latch, ✓ Dedicated exits, ✗ LCSSA, ✓ Rotated, ✓ Countable, ✓ Reducible
            trip count     %start trips, at most 4294967296
            preheader      %entry
            latches        %loop
            exiting        %loop
            exits          %exit
            breaks LCSSA   %left
            hints          unroll.disable
    "#]]
    .assert_eq(&succeeds(&["loops", "-"], MODULE));
}

#[test]
fn json_describes_the_state_after_the_passes() {
    let text = succeeds(&["loops", "-", "-passes=break-crit-edges,lcssa", "--json"], MODULE);
    let json: Value = serde_json::from_str(&text).unwrap();
    let facts = &json[1]["loops"][0];
    assert_eq!(facts["latches"], json!(["%loop.loop_crit_edge"]));
    assert_eq!(facts["hints"], json!(["unroll.disable"]));
    let form = json!({"preheader": true, "single_latch": true, "dedicated_exits": true, "lcssa": true, "rotated": false, "countable": true, "reducible": true});
    assert_eq!(facts["form"], form);
}

#[test]
fn reports_irreducible_cycles_and_stranded_hints() {
    let ir = r#"
        define void @f(i1 %c) {
          br i1 %c, label %a, label %b
        a:
          br label %b
        b:
          br label %a, !llvm.loop !0
        }
        !0 = distinct !{!0, !1}
        !1 = !{!"llvm.loop.mustprogress"}"#;
    expect![[r#"
        @f
          irreducible cycle of 2 blocks, entered at %a, %b
          stranded hint: mustprogress on %b, which is no latch
    "#]]
    .assert_eq(&succeeds(&["loops", "-"], ir));
}

#[test]
fn says_so_when_there_is_no_loop() {
    assert_eq!(succeeds(&["loops", "-", "--function", "plain"], MODULE), "no loops\n");
}
