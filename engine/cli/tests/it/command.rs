//! Running the real binary.

use std::{
    io::{Seek, Write},
    process::{Command, Output},
};

/// A function without a loop, then one whose loop has a hint and a critical back edge.
pub const MODULE: &str = r#"
define void @plain() {
  ret void
}
define i32 @countdown(i32 %start) {
entry:
  br label %loop
loop:
  %left = phi i32 [ %start, %entry ], [ %next, %loop ]
  %next = add nsw i32 %left, -1
  %more = icmp ne i32 %next, 0
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret i32 %left
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}"#;

/// All that came of a command.
pub fn backedge(arguments: &[&str], input: &str) -> Output {
    let mut stdin = tempfile::tempfile().unwrap();
    stdin.write_all(input.as_bytes()).and_then(|()| stdin.rewind()).unwrap();
    Command::new(env!("CARGO_BIN_EXE_backedge")).args(arguments).stdin(stdin).output().unwrap()
}

/// The standard output of a command that succeeds.
pub fn succeeds(arguments: &[&str], input: &str) -> String {
    let output = backedge(arguments, input);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The message of a command that is refused as bad input or usage.
pub fn is_refused(arguments: &[&str], input: &str) -> String {
    let output = backedge(arguments, input);
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
    String::from_utf8(output.stderr).unwrap()
}
