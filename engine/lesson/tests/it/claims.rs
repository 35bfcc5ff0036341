//! Each kind of claim, where it is true and where it is false.

use backedge_lesson::{audit, read};
use expect_test::expect;

const IR: &str = r#"
define i32 @f(i32 %n, i32 %k) {
entry:
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %square = mul i32 %k, %k
  %next = add nsw i32 %i, 1
  call void @print(i32 %square)
  %more = icmp slt i32 %next, 5
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  %result = phi i32 [ 0, %entry ], [ %next, %loop ]
  ret i32 %result
}
declare void @print(i32)
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}"#;

/// The faults of a paragraph with these lines, each after its own line number within them.
fn faults(lines: &str) -> Vec<String> {
    let lesson = read(&format!("# T\nText.\n```show\n{lines}\n```\n```llvm{IR}\n```")).unwrap();
    audit(&lesson, None).unwrap().faults.iter().map(|fault| format!("{}: {}", fault.line - 3, fault.message)).collect()
}

#[test]
fn a_true_claim_holds_and_its_twin_does_not() {
    let pairs = [
        ("before: %loop has no preheader", "check: %loop has no preheader"),
        ("check: %loop has a single latch", "check: %loop has dedicated exits"),
        ("end: %loop has dedicated exits", "before: %loop has dedicated exits"),
        ("B: %loop has no preheader", "B: %loop has a preheader"),
        ("check: %loop is rotated", "check: %loop is not countable"),
        ("check: %loop is in LCSSA form", "check: %loop is not in LCSSA form"),
        ("check: %loop is a header", "check: %entry is a header"),
        ("check: %loop is a latch of %loop", "check: %exit is a latch"),
        ("check: %loop.preheader is a preheader", "check: %entry is a preheader"),
        ("check: %loop is exiting", "check: %exit is exiting"),
        ("check: %exit is an exit", "check: %loop is an exit"),
        ("check: %loop is no cycle entry", "check: %loop is a cycle entry"),
        ("check: %entry dominates %exit", "check: %loop dominates %exit"),
        ("before: %entry -> %loop is an edge", "check: %entry -> %loop is an edge"),
        ("check: %loop -> %exit is critical", "check: %loop.preheader -> %loop is critical"),
        ("check: %loop -> %loop is a back edge", "check: %loop -> %exit is a back edge"),
        ("end: %square is in %loop.preheader", "check: %square is in %loop.preheader"),
        ("check: %square is in the loop %loop", "end: %square is in the loop %loop"),
        ("check: %loop has the hint unroll.disable", "check: %loop has the hint unroll"),
        ("check: %loop has no stranded hint unroll.disable", "check: %loop has a stranded hint unroll.disable"),
        ("check: %loop has the trip count 5", "check: %loop has the trip count 4"),
        ("check: %next has the recurrence {1,+,1}", "check: %next has the recurrence {1"),
        ("check: the IR has 4 blocks", "before: the IR has 4 blocks"),
        ("check: the IR has 1 loop", "check: the IR has 2 loops"),
        ("check: the IR has %square", "check: the IR has %cube"),
        ("check: the IR has \"mul i32 %k\"", "check: the IR has no \"mul\""),
        ("says: has a preheader", "says: Hoist"),
        ("check: licm takes a step at %square", "check: licm takes a step at %next"),
        ("check: A runs as many stores as B", "check: A runs more loads than B"),
        ("check: A runs fewer cycles than B", "check: A runs more cycles than B"),
        ("check: the call returns 5", "check: the call returns 0"),
    ];
    let setting = "passes: licm\nagainst:\narguments: 1, 2\nstep: loop-simplify %loop";
    let (truths, lies): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
    assert_eq!(faults(&format!("{setting}\n{}", truths.join("\n"))), [""; 0]);
    let refuted = faults(&format!("{setting}\n{}", lies.join("\n")));
    assert_eq!(refuted.len(), lies.len(), "{refuted:#?}");
}

#[test]
fn a_denial_does_not_pass_for_a_misspelt_name() {
    let lines = "passes: licm\ncheck: %lop has no preheader\ncheck: %lop is not a latch\n\
                 check: %exit -> %loop is not critical\ncheck: lcim takes no step\ncheck: %i does not dominate %exit\n\
                 check: %loop is not fit for a hardware loop\nB: the IR has no %x";
    expect![[r#"
        [
            "2: `%lop has no preheader` does not hold: no loop has the header %lop",
            "3: `%lop is not a latch` does not hold: there is no %lop",
            "4: `%exit → %loop is not critical` does not hold: there is no edge %exit → %loop",
            "5: `lcim takes no step` does not hold: the pipeline has no lcim",
            "6: `%i does not dominate %exit` does not hold: %i is no block",
            "7: `%loop is not fit for a hardware loop` does not hold: the target has no hardware loops",
            "8: `the IR has no %x` does not hold: there is no side B",
        ]
    "#]]
    .assert_debug_eq(&faults(lines));
}

#[test]
fn a_step_or_name_that_is_not_there_is_a_fault() {
    let found = [
        "passes: licm\nstep: licm %next\ncheck: %loop is a header",
        "passes: licm\nstep: licm #2",
        "passes: licm\ndecline: loop-simplify",
        "select: %nothing\nhighlight: %exit -> %loop\nfunction: g",
    ];
    expect![[r#"
        [
            "2: licm has no such step at %next; it has one at %square",
            "3: `%loop is a header` does not hold: the step is not there",
            "2: licm has fewer steps here",
            "2: loop-simplify has no decline here",
            "1: there is no function @g",
            "1: there is no %nothing at this step",
            "1: there is no %exit → %loop at this step",
        ]
    "#]]
    .assert_debug_eq(&found.map(faults).concat());
}

#[test]
fn an_exercise_without_an_answer_is_a_fault() {
    let with = |passes| faults(&format!("passes: {passes}\n```\n```exercise\nask: lost-hint"));
    assert_eq!(with("options<hints=leave-behind>,break-crit-edges"), [""; 0]);
    assert!(with("break-crit-edges")[0].starts_with("4: the exercise cannot be set"));
}

#[test]
fn a_claim_about_llvm_is_checked_on_its_output() {
    let text = format!(
        "# T\nText.\n```show\nopt: -O2\nllvm: the IR has 0 loops\nllvm: the IR has 1 loop\n```\n```llvm{IR}\n```"
    );
    let lesson = read(&text).unwrap();
    assert_eq!(audit(&lesson, None).unwrap().unchecked, 2);
    let llvm = |arguments: &str, ir: &str| {
        assert!(arguments == "-O2" && ir.contains("%square"));
        Ok("define void @f() {\n  ret void\n}".to_owned())
    };
    let report = audit(&lesson, Some(&llvm)).unwrap();
    assert_eq!((report.held, report.faults[0].line), (1, 6));
}
