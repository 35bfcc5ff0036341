//! Real LLVM and the shared material. Either may be missing; a test that needs it then says so and passes.

use std::{
    env,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
    thread,
};

/// A path under the `shared` folder beside the repository.
pub fn shared(relative: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared").join(relative);
    if !path.exists() {
        say_skipped(&format!("../shared/{relative}"));
        return None;
    }
    Some(path)
}

/// An installed program, such as `opt-22`.
#[derive(Clone, Copy)]
pub struct Tool(&'static str);

impl Tool {
    /// The program called `name`, if it is on the path.
    pub fn find(name: &'static str) -> Option<Self> {
        if Command::new(name).arg("--version").current_dir(env::temp_dir()).output().is_err() {
            say_skipped(name);
            return None;
        }
        Some(Self(name))
    }

    /// Runs it with `input` as its standard input.
    pub fn run(self, arguments: &[&str], input: &str) -> Output {
        let mut command = Command::new(self.0);
        // csmith leaves a file where it runs.
        command.current_dir(env::temp_dir());
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().expect("the tool was found");
        let mut stdin = child.stdin.take().expect("standard input is piped");
        thread::scope(|scope| {
            // A tool that refuses its input may stop reading it; its exit status tells.
            scope.spawn(move || stdin.write_all(input.as_bytes()).ok());
            child.wait_with_output().expect("the tool runs to its end")
        })
    }
}

/// Writes to the real standard error, since the test runner hides what a passing test prints.
fn say_skipped(missing: &str) {
    let test = thread::current().name().unwrap_or("a test").to_owned();
    writeln!(std::io::stderr(), "skipped {test}: needs {missing}").expect("standard error is open");
}
