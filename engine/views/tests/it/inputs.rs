//! Small functions that several tests share.

use backedge_pipeline::Pipeline;
use backedge_timeline::{Recording, Timeline};

/// A rotated loop of one block, whose back edge is critical.
pub const COUNTDOWN: &str = r#"
define i32 @countdown(i32 %start) {
entry:
  br label %loop
loop:
  %left = phi i32 [ %start, %entry ], [ %next, %loop ]
  %next = add nsw i32 %left, -1
  %more = icmp ne i32 %next, 0
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret i32 0
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}"#;

/// A loop that tests at the top.
pub const WHILE: &str = "
define void @fill(ptr %p, i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  store volatile i32 %i, ptr %p
  %next = add i32 %i, 1
  br label %test
exit:
  ret void
}";

pub fn record(ir: &str, passes: &str) -> Recording {
    Recording::new(backedge_ir::read(ir).unwrap(), &Pipeline::parse(passes).unwrap())
}

pub fn first(recording: &Recording) -> Timeline<'_> {
    recording.timelines().next().unwrap()
}

/// One block of `length` stores, with a dead `add` in the middle.
pub fn long_block(length: usize) -> String {
    let stores = |range: std::ops::Range<usize>| range.map(|n| format!("store i32 {n}, ptr %p\n")).collect::<String>();
    let (head, tail) = (stores(0..length / 2), stores(length / 2..length));
    format!(
        "define void @f(ptr %p, i32 %x) {{\nentry:\nbr label %long\nlong:\n{head}%dead = add i32 %x, 1\n{tail}ret void\n}}"
    )
}

/// So many loops that test at the top, one after the other.
pub fn sequence(loops: usize) -> String {
    let one = |n: usize| {
        format!(
            "pre{n}:\n br label %test{n}\ntest{n}:\n %i{n} = phi i32 [ 0, %pre{n} ], [ %next{n}, %body{n} ]
             %more{n} = icmp slt i32 %i{n}, %n\n br i1 %more{n}, label %body{n}, label %pre{}
             body{n}:\n store volatile i32 %i{n}, ptr %p\n %next{n} = add i32 %i{n}, 1\n br label %test{n}\n",
            n + 1
        )
    };
    format!("define void @f(ptr %p, i32 %n) {{\n{}pre{loops}:\n ret void\n}}", (0..loops).map(one).collect::<String>())
}
