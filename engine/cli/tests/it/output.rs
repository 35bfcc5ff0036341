//! Output that cannot be written, and the files that it replaces.

use std::{
    fs::{self, Permissions},
    os::unix::fs::{PermissionsExt, symlink},
    path::Path,
    process::{Command, Output},
};

use backedge_testing::Tool;
use tempfile::TempDir;

use crate::command::{MODULE, succeeds};

const LOG: &str = include_str!("../../../../e2e/fixtures/logs/clang-print-changed.txt");
/// The commands that take `-o`.
const WRITERS: [&str; 4] = ["opt", "export --as ir", "draw --format=svg", "reduce --keep lacks=lcssa"];

/// Holds `in.ll`, whose output is longer than any buffer, `in.log`, and an `out` worth keeping.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let many: String = (0..100).map(|index| format!("\ndefine void @f{index}() {{\n  ret void\n}}")).collect();
    for (name, text) in [("in.ll", &*format!("{MODULE}{many}")), ("in.log", LOG), ("out", "precious")] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

fn shell(folder: &Path, script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script]).env("B", env!("CARGO_BIN_EXE_backedge")).current_dir(folder);
    command
}

fn closed_pipe() -> std::io::PipeWriter {
    std::io::pipe().unwrap().1
}

#[test]
fn a_closed_pipe_ends_every_command_quietly() {
    let folder = folder();
    let commands = [
        "--help",
        "opt in.ll",
        "opt in.ll -o /dev/stdout",
        "trace in.ll -passes=lcssa",
        "trace in.ll -passes=lcssa --json",
        "loops in.ll",
        "loops in.ll --json",
        "draw in.ll",
        "run in.ll --function countdown 3",
        "check in.ll in.ll",
        "exercise latches --solution",
        "compare in.ll --against=lcssa",
        "compare in.ll --against=lcssa --json",
        concat!("lesson '", env!("CARGO_MANIFEST_DIR"), "/../../web/lessons/blocks.md'"),
        "log in.log",
        "log in.log --steps --json",
        "reduce in.ll -passes=break-crit-edges",
        "export in.ll --as ir",
        "link in.ll",
        "completions bash",
    ];
    for command in commands {
        let mut shell = shell(folder.path(), &format!("exec \"$B\" {command}"));
        let Output { status, stderr, .. } = shell.stdout(closed_pipe()).output().unwrap();
        assert_eq!((status.code(), &*String::from_utf8_lossy(&stderr)), (Some(0), ""), "{command}");
    }
}

#[test]
fn a_closed_standard_error_changes_no_status() {
    let folder = folder();
    for (command, code) in [("opt in.ll -time-passes -passes=loop-vectorize", 0), ("opt missing.ll", 2)] {
        let output = shell(folder.path(), &format!("exec \"$B\" {command}")).stderr(closed_pipe()).output().unwrap();
        assert_eq!(output.status.code(), Some(code), "{command}");
    }
}

#[test]
fn a_run_that_fails_early_or_in_mid_write_leaves_the_folder_as_it_was() {
    let folder = folder();
    for writer in WRITERS {
        for arguments in ["missing.ll -o out", "in.ll -o out", "in.ll -o new"] {
            let script = format!("trap '' XFSZ; ulimit -f 0; exec \"$B\" {writer} {arguments}");
            let Output { status, stderr, .. } = shell(folder.path(), &script).output().unwrap();
            let message = String::from_utf8(stderr).unwrap();
            assert!(status.code() == Some(2) && message.contains("backedge: cannot "), "{script}: {message}");
            assert_eq!(fs::read_to_string(folder.path().join("out")).unwrap(), "precious");
            assert_eq!(fs::read_dir(&folder).unwrap().count(), 3, "{script}");
        }
    }
}

#[test]
fn a_read_only_file_is_refused() {
    let folder = folder();
    let out = folder.path().join("out");
    fs::set_permissions(&out, Permissions::from_mode(0o444)).unwrap();
    // Root may write to anything, until it gives up that right.
    let is_root = fs::File::options().write(true).open(&out).is_ok();
    if is_root && Tool::find("setpriv").is_none() {
        return;
    }
    let humbly = if is_root { "setpriv --bounding-set=-dac_override" } else { "" };
    for writer in WRITERS {
        let output = shell(folder.path(), &format!("exec {humbly} \"$B\" {writer} in.ll -o out")).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(2) && message.contains("cannot write out: Permission denied"),
            "{message}"
        );
        assert_eq!(fs::read_to_string(&out).unwrap(), "precious");
    }
}

#[test]
fn a_link_is_followed_and_permissions_are_kept() {
    let folder = folder();
    let [out, link] = ["out", "link"].map(|name| folder.path().join(name));
    fs::set_permissions(&out, Permissions::from_mode(0o640)).unwrap();
    symlink("out", &link).unwrap();
    succeeds(&["opt", "-o", link.to_str().unwrap()], MODULE);
    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(&out).unwrap(), succeeds(&["opt"], MODULE));
    assert_eq!(fs::metadata(&out).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_stream_that_leads_to_a_file_is_added_to() {
    for stream in ["/dev/stdout", "/dev/stderr", "/dev/fd/1"] {
        let folder = folder();
        let script = format!("{{ \"$B\" opt in.ll -o {stream}; echo end; }} >>out 2>&1");
        assert!(shell(folder.path(), &script).status().unwrap().success());
        let text = fs::read_to_string(folder.path().join("out")).unwrap();
        assert!(text.starts_with("precious") && text.contains("@f99") && text.ends_with("end\n"), "{stream}");
    }
}
