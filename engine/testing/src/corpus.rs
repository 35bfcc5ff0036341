//! Bodies of IR to test on.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use crate::{Tool, shared};

/// The `.ll` files in `folder` and below it, sorted.
pub fn ir_files(folder: PathBuf) -> Vec<PathBuf> {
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

/// A runnable module with the given shape of control flow.
pub fn shape(name: &str, size: u32, seed: u32) -> Option<String> {
    let (python, script) = (Tool::find("python3")?, shared("workloads/shapes.py")?);
    let output = python.run(&[script.to_str()?, name, &size.to_string(), "--seed", &seed.to_string()], "");
    assert!(output.status.success(), "shapes.py makes {name}");
    String::from_utf8(output.stdout).ok()
}

/// The unoptimised IR of the workload programs that are written in C, by name. It is kept in `target/programs`.
pub fn c_programs() -> Vec<(String, String)> {
    let (Some(workloads), Some(_)) = (shared("workloads"), Tool::find("clang-22")) else { return Vec::new() };
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/programs");
    if !folder.exists() {
        let status = Command::new(workloads.join("programs.sh")).arg(&folder).status();
        assert!(
            status.is_ok_and(|status| status.success()),
            "programs.sh failed; remove {} to try again",
            folder.display()
        );
    }
    let named = ir_files(folder)
        .into_iter()
        .filter_map(|file| Some((file.file_stem()?.to_str()?.to_owned(), fs::read_to_string(file).ok()?)));
    named
        .filter(|(name, _)| name.starts_with("csmith") || workloads.join(format!("drivers/{name}.c")).exists())
        .collect()
}
