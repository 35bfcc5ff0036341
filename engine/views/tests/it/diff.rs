use backedge_protocol::{DiffLine, DiffLineKind, Spelling};
use backedge_views::TextDiff;
use expect_test::{Expect, expect};

use crate::inputs::{COUNTDOWN, first, long_block, record};

fn check(ir: &str, passes: &str, expected: Expect) {
    check_spelled(ir, passes, Spelling { attributes: true, ..Spelling::default() }, expected);
}

/// Emphasis is shown as «…».
fn check_spelled(ir: &str, passes: &str, spelling: Spelling, expected: Expect) {
    let line = |line: &DiffLine| {
        let sign = match line.kind {
            DiffLineKind::Same => ' ',
            DiffLineKind::Removed => '-',
            DiffLineKind::Added => '+',
            DiffLineKind::Gap => '@',
        };
        let spans = line.spans.iter().map(|s| if s.emphasized { format!("«{}»", s.text) } else { s.text.clone() });
        let [before, after] = [line.before, line.after].map(|number| number.map_or(".".into(), |n| n.to_string()));
        format!("{before} {after} {sign}{}", spans.collect::<String>().replace("»«", "")).trim_end().to_owned() + "\n"
    };
    let recording = record(ir, passes);
    let frame = first(&recording).frame(1);
    let diff = TextDiff::new(&frame, spelling, false).window(frame.context, 0..u32::MAX);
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
fn the_input_is_the_whole_text_and_comes_a_window_at_a_time() {
    let recording = record(&long_block(200), "");
    let frame = first(&recording).frame(0);
    let diff = TextDiff::new(&frame, Spelling::default(), false);
    let all = diff.window(frame.context, 0..u32::MAX);
    assert!(all.length > 200 && all.lines.iter().all(|line| line.kind == DiffLineKind::Same));
    assert_eq!(diff.opening(frame.context).lines, all.lines[..60]);
    assert_eq!(diff.window(frame.context, 150..155).lines, all.lines[150..155]);
    assert_eq!(diff.window(frame.context, 900..950).lines, []);
}

const ANNOTATED: &str = r#"
declare void @_ZN2io4stepEi(i32)
define void @f(ptr noundef %p, i1 %c) !dbg !3 {
entry:
  br label %loop
loop:
    #dbg_value(i1 %c, !5, !DIExpression(), !4)
  %dead = add i32 1, 2
  call void @_ZN2io4stepEi(i32 noundef 1) nounwind, !dbg !4
  store i32 0, ptr %p, align 4, !nontemporal !7
  br i1 %c, label %loop, label %exit, !llvm.loop !6
exit:
  ret void
}
!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2)
!2 = !DIFile(filename: "f.c", directory: "")
!3 = distinct !DISubprogram(name: "f", unit: !1, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 1, scope: !3)
!5 = !DILocalVariable(name: "c", scope: !3)
!6 = distinct !{!6}
!7 = !{i32 1}
"#;

#[test]
fn everything_but_a_hint_can_be_hidden() {
    let all = Spelling { debug: true, attributes: true, types: true, demangled: false };
    check_spelled(
        ANNOTATED,
        "dce",
        all,
        expect![[r#"
        1 1  define void @f(ptr noundef %p, i1 %c) !dbg !3 {
        2 2  entry:
        3 3    br label %loop
        4 4
        5 5  loop:                                             ; preds = %loop, %entry
        6 6      #dbg_value(i1 %c, !5, !DIExpression(), !4)
        7 . -  %dead = add i32 1, 2
        8 7    call void @_ZN2io4stepEi(i32 noundef 1) nounwind, !dbg !4
        9 8    store i32 0, ptr %p, align 4, !nontemporal !7
        10 9    br i1 %c, label %loop, label %exit, !llvm.loop !6
        11 10
        12 11  exit:                                             ; preds = %loop
        13 12    ret void
        14 13  }
    "#]],
    );
    let least = Spelling { debug: false, attributes: false, types: false, demangled: true };
    check_spelled(
        ANNOTATED,
        "dce",
        least,
        expect![[r#"
        1 1  define @f(%p, %c) {
        2 2  entry:
        3 3    br %loop
        4 4
        5 5  loop:                                             ; preds = %loop, %entry
        6 . -  %dead = add 1, 2
        7 6    call @io::step(1)
        8 7    store 0, %p
        9 8    br %c, %loop, %exit, !llvm.loop !6
        10 9
        11 10  exit:                                             ; preds = %loop
        12 11    ret void
        13 12  }
    "#]],
    );
}

#[test]
fn metadata_that_a_step_drops_is_shown_though_metadata_is_hidden() {
    let ir = "
        define i32 @f(ptr dereferenceable(4) align 4 %p, i1 %c) {
        entry:
          br i1 %c, label %then, label %join
        then:
          %x = load i32, ptr %p, !noundef !{}
          br label %join
        join:
          %r = phi i32 [ %x, %then ], [ 0, %entry ]
          ret i32 %r
        }";
    check_spelled(
        ir,
        "simplifycfg",
        Spelling::default(),
        expect![[r#"
        1 1  define i32 @f(ptr %p, i1 %c) {
        2 2  entry:
        3 . -  br i1 %c, label %then, label %join
        4 . -
        5 . -then:                                             ; preds = %entry
        6 . -  %x = load i32, ptr %p, align 4«, !noundef !{}»
        . 3 +  %x = load i32, ptr %p, align 4
        . 4 +  %spec.select = select i1 %c, i32 %x, i32 0
        7 5    br label %join
        8 6
        9 . -join:                                             ; preds = «%then, »%entry
        10 . -  %r = phi i32 [ «%x», «%then ], [ 0, »%entry ]
        . 7 +join:                                             ; preds = %entry
        . 8 +  %r = phi i32 [ «%spec.select», %entry ]
        11 9    ret i32 %r
        12 10  }
    "#]],
    );
}
