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

/// The unoptimised IR of a random C program that prints a checksum. A few seeds give one that runs for hours.
pub fn csmith_program(seed: u64) -> Option<String> {
    let (csmith, clang) = (Tool::find("csmith")?, Tool::find("clang-22")?);
    let source = csmith.run(&["--seed", &seed.to_string(), "--no-argc", "--max-funcs", "3"], "").stdout;
    let source = String::from_utf8(source).ok()?.replace("\"csmith.h\"", "<csmith/csmith.h>");
    let flags = "-w -O2 -Xclang -disable-llvm-passes -S -emit-llvm -fno-discard-value-names -x c - -o -";
    let compiled = clang.run(&flags.split(' ').collect::<Vec<_>>(), &source);
    assert!(compiled.status.success(), "{}", String::from_utf8_lossy(&compiled.stderr));
    String::from_utf8(compiled.stdout).ok()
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
