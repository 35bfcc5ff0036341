use std::fs;

use expect_test::expect;

use crate::command::{MODULE, is_refused, succeeds};

#[test]
fn opts_spellings_work_with_one_dash_or_two() {
    let expected = succeeds(&["opt", "-passes=break-crit-edges", "-S", "-"], MODULE);
    assert!(expected.contains("loop.loop_crit_edge:"));
    assert_eq!(succeeds(&["opt", "--passes", "break-crit-edges", "--S", "-verify-each", "-o", "-"], MODULE), expected);
    assert_eq!(succeeds(&["opt", "-p", "break-crit-edges", "-time-passes"], MODULE), expected);
    assert_eq!(succeeds(&["opt", "-passes=dce", "-disable-output"], MODULE), "");
}

#[test]
fn the_chosen_target_is_written_into_the_module() {
    let output = succeeds(&["opt", "-mtriple=riscv64", "-mcpu=generic-rv64", "-mattr=+m", "-mattr=-c"], MODULE);
    assert!(output.contains("target triple = \"riscv64\""));
    assert!(output.contains(r#""target-cpu"="generic-rv64" "target-features"="+m,-c""#));
}

#[test]
fn optnone_blocks_the_passes_until_it_is_removed() {
    let ir = "define void @f() noinline optnone {\n  %x = alloca i32\n  ret void\n}";
    assert!(succeeds(&["opt", "-passes=mem2reg"], ir).contains("alloca"));
    assert!(!succeeds(&["opt", "-passes=mem2reg", "--remove-optnone"], ir).contains("alloca"));
}

#[test]
fn a_bad_pipeline_and_bad_ir_are_shown_in_place() {
    let messages = is_refused(&["opt", "-passes=dce,loop-rotat"], MODULE)
        + &is_refused(&["opt"], "define i32 @f() {\n  ret i32 %x\n}");
    expect![[r#"
        backedge: in the pipeline: unknown pass `loop-rotat`; the nearest is `loop-rotate`
          dce,loop-rotat
              ^^^^^^^^^^
        backedge: <stdin>:2:11: error: `%x` is not defined
          ret i32 %x
                  ^~
    "#]]
    .assert_eq(&messages);
}

#[test]
fn an_output_file_is_replaced_only_by_a_run_that_succeeds() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.ll");
    fs::write(&path, "precious").unwrap();
    is_refused(&["opt", "-o", path.to_str().unwrap()], "not IR");
    assert_eq!(fs::read_to_string(&path).unwrap(), "precious");
    succeeds(&["opt", "-o", path.to_str().unwrap()], MODULE);
    assert_eq!(fs::read_to_string(&path).unwrap(), succeeds(&["opt"], MODULE));
}

#[test]
fn options_that_we_lack_and_invisible_characters_are_named() {
    assert!(is_refused(&["opt", "-loop-rotate"], MODULE).contains("-passes=loop-rotate"));
    assert!(is_refused(&["opt", "-O2", "-passes=dce"], MODULE).contains("write default<O2> in -passes"));
    assert!(is_refused(&["opt", "-rotation-max-header-size=0"], MODULE).contains("'--rotation-max-header-size'"));
    assert!(is_refused(&["opt", "--strict-input"], "define void @f() {\n\u{a0}ret void\n}").contains("U+00A0"));
}
