//! Whole programs print here what they print under `lli-22`.

use std::fs;

use backedge_interpreter::{Datum, Ending, Limits, Program};
use backedge_testing::{Tool, c_programs, ir_files, shape, shared};

use crate::read;

fn assert_prints_as_lli(programs: impl IntoIterator<Item = (String, String)>) {
    let Some(lli) = Tool::find("lli-22") else { return };
    for (name, text) in programs {
        let module = read(&text);
        let Some(main) = module.body_named("main") else { continue };
        let (program, expected) = (Program::of(&module), lli.run(&["-O0"], &text));
        let outcome = program.run_main(main.function(), &["main"], Limits { is_lenient: true, ..Limits::default() });
        for lapse in &outcome.lapses {
            println!("{name} {}", program.undefined_text(Some(lapse.place), &lapse.cause));
        }
        let status = Ending::Returned(Datum::int(32, expected.status.code().expect("lli ends by itself") as u64));
        assert_eq!(outcome.ending, status, "{name} {}", outcome.ending_text(&program));
        assert_eq!(String::from_utf8_lossy(&outcome.output), String::from_utf8_lossy(&expected.stdout), "{name}");
    }
}

#[test]
fn cases_and_reports() {
    let files = ["cases", "reports"].into_iter().filter_map(shared).flat_map(ir_files);
    let inputs = files.filter(|file| !file.to_string_lossy().ends_with(".out.ll"));
    assert_prints_as_lli(inputs.map(|file| (file.display().to_string(), fs::read_to_string(file).unwrap())));
}

#[test]
fn every_shape() {
    let names = "nest loops exits latches random irreducible diamonds switch phi functions straight".split(' ');
    assert_prints_as_lli(names.map_while(|name| Some((name.to_owned(), shape(name, 20, 0)?))));
}

#[test]
fn the_library_varargs_and_exceptions() {
    let Some(clang) = Tool::find("clang-22") else { return };
    let sources = [("c", include_str!("library.c")), ("c++", include_str!("exceptions.cpp"))];
    let compiled = sources.into_iter().flat_map(|source| ["-O0", "-O2"].map(|level| (source, level))).map(
        |((language, source), level)| {
            let output = clang.run(&["-x", language, level, "-w", "-S", "-emit-llvm", "-o", "-", "-"], source);
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            (format!("{language} {level}"), String::from_utf8(output.stdout).unwrap())
        },
    );
    assert_prints_as_lli(compiled);
}

#[test]
#[ignore = "takes minutes unless optimised"]
fn workload_programs() {
    assert_prints_as_lli(c_programs());
}
