use backedge_protocol::{DiffLine, DiffLineKind};
use expect_test::{Expect, expect};

use crate::inputs::{COUNTDOWN, first, long_block, record};

/// Emphasis is shown as «…».
fn check(ir: &str, passes: &str, expected: Expect) {
    let line = |line: &DiffLine| {
        let sign = match line.kind {
            DiffLineKind::Same => ' ',
            DiffLineKind::Removed => '-',
            DiffLineKind::Added => '+',
            DiffLineKind::Gap => '@',
        };
        let spans = line.spans.iter().map(|s| if s.emphasized { format!("«{}»", s.text) } else { s.text.clone() });
        let [before, after] = [line.before, line.after].map(|number| number.map_or(".".into(), |n| n.to_string()));
        format!("{before} {after} {sign}{}", spans.collect::<String>()).trim_end().to_owned() + "\n"
    };
    let diff = backedge_views::diff(&first(&record(ir, passes)).frame(1));
    expected.assert_eq(&diff.lines.iter().map(line).collect::<String>());
}

#[test]
fn a_short_function_is_shown_whole_with_its_differences_emphasized() {
    check(
        COUNTDOWN,
        "break-crit-edges",
        expect![[r#"
        1 1  define i32 @countdown(i32 %start) {
        2 2  entry:
        3 3    br label %loop
        4 4
        5 . -loop:                                             ; preds = «%loop», %entry
        6 . -  %left = phi i32 [ %start, %entry ], [ %next, «%loop» ]
        . 5 +loop:                                             ; preds = «%loop.loop_crit_edge», %entry
        . 6 +  %left = phi i32 [ %start, %entry ], [ %next, «%loop.loop_crit_edge» ]
        7 7    %next = add nsw i32 %left, -1
        8 8    %more = icmp ne i32 %next, 0
        9 . -  br i1 %more, label «%loop», label %exit«, !llvm.loop !0»
        . 9 +  br i1 %more, label «%loop.loop_crit_edge», label %exit
        10 10
        . 11 +loop.loop_crit_edge:                              ; preds = %loop
        . 12 +  br label %loop, !llvm.loop !0
        . 13 +
        11 14  exit:                                             ; preds = %loop
        12 15    ret i32 0
        13 16  }
    "#]],
    );
}

#[test]
fn a_long_function_keeps_the_context_and_the_label_of_a_change() {
    check(
        &long_block(200),
        "dce",
        expect![[r#"
        1 1  define void @f(ptr %p, i32 %x) {
        . . @3 unchanged lines
        5 5  long:                                             ; preds = %entry
        . . @97 unchanged lines
        103 103    store i32 97, ptr %p, align 4
        104 104    store i32 98, ptr %p, align 4
        105 105    store i32 99, ptr %p, align 4
        106 . -  %dead = add i32 %x, 1
        107 106    store i32 100, ptr %p, align 4
        108 107    store i32 101, ptr %p, align 4
        109 108    store i32 102, ptr %p, align 4
        . . @99 unchanged lines
    "#]],
    );
}

#[test]
fn the_input_is_the_whole_text() {
    let diff = backedge_views::diff(&first(&record(&long_block(200), "")).frame(0));
    assert!(diff.lines.len() > 200 && diff.lines.iter().all(|line| line.kind == DiffLineKind::Same));
}
