//! LLVM's own tests and real compiler output.

use std::{fs, path::PathBuf};

use backedge_ir::print;
use backedge_testing::{Tool, shared};
use backedge_verify::read_verified;

fn ir_files(folder: PathBuf) -> Vec<PathBuf> {
    let (mut folders, mut files) = (vec![folder], Vec::new());
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|extension| extension == "ll") {
                files.push(path);
            }
        }
    }
    files.sort();
    files
}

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
