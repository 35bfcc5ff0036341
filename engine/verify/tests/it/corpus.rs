//! LLVM's own tests and real compiler output.

use std::fs;

use backedge_ir::print;
use backedge_testing::{Tool, ir_files, shared};
use backedge_verify::read_verified;

#[test]
fn we_refuse_only_what_opt_refuses() {
    let (Some(corpus), Some(opt)) = (shared("llvm-tests"), Tool::find("opt-22")) else { return };
    for path in ir_files(corpus) {
        let text = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
        if let Err(diagnostic) = read_verified(&text) {
            assert!(!opt.run(&["-disable-output"], &text).status.success(), "{}:{diagnostic}", path.display());
        }
    }
}

#[test]
fn opt_sees_no_difference_after_we_read_and_print_compiler_output() {
    let (Some(pastes), Some(opt)) = (shared("pastes"), Tool::find("opt-22")) else { return };
    let as_opt_prints = |text: &str| String::from_utf8(opt.run(&["-S"], text).stdout).unwrap();
    for path in ir_files(pastes) {
        let text = fs::read_to_string(&path).unwrap();
        let expected = as_opt_prints(&text);
        assert!(expected.contains("define"), "{}", path.display());
        assert_eq!(as_opt_prints(&print(&read_verified(&text).unwrap())), expected, "{}", path.display());
    }
}
