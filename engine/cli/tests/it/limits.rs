//! Input just within and just past each stated limit.

use backedge_ir::{MAX_NESTING, MAX_TEXT_BYTES};
use backedge_protocol::MAX_LOG_BYTES;

use crate::command::{is_refused, succeeds};

#[test]
fn a_file_one_byte_over_its_limit_is_refused() {
    for (command, limit) in [("opt", MAX_TEXT_BYTES), ("log", MAX_LOG_BYTES)] {
        let file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().set_len(limit as u64 + 1).unwrap();
        let message = is_refused(&[command, file.path().to_str().unwrap()], "");
        assert!(message.contains(&format!("over the limit of {} MB", limit >> 20)), "{message}");
    }
}

#[test]
fn types_and_constants_nest_up_to_the_limit() {
    let shapes: [fn(usize) -> String; 2] = [
        |depth| format!("@g = external global {}i8{}", "[1 x ".repeat(depth), "]".repeat(depth)),
        |depth| format!("@g = global ptr {}@g{}", "getelementptr (i8, ptr ".repeat(depth), ", i64 1)".repeat(depth)),
    ];
    for shape in shapes {
        succeeds(&["opt", "-O2"], &shape(MAX_NESTING as usize - 1));
        for depth in [MAX_NESTING as usize + 1, 100_000] {
            assert!(is_refused(&["opt"], &shape(depth)).contains("256"));
        }
    }
}
