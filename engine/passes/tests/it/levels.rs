use backedge_pipeline::Pipeline;
use backedge_testing::{Tool, shape};

use crate::{
    harness::{output, run},
    outcome::loops_of,
    workloads::printed,
};

const LEVELS: [&str; 5] = ["O1", "O2", "O3", "Os", "Oz"];

/// A `while` loop whose body is in another function, as a front end leaves it.
const UNOPTIMISED: &str = "
    define internal i32 @square(i32 %x) {
      %product = mul nsw i32 %x, %x
      ret i32 %product
    }
    define void @squares(ptr %out, i32 %n) {
    entry:
      %i = alloca i32
      store i32 0, ptr %i
      br label %test
    test:
      %now = load i32, ptr %i
      %more = icmp slt i32 %now, %n
      br i1 %more, label %body, label %done
    body:
      %value = call i32 @square(i32 %now)
      %place = getelementptr inbounds i32, ptr %out, i32 %now
      store i32 %value, ptr %place
      %next = add nsw i32 %now, 1
      store i32 %next, ptr %i
      br label %test
    done:
      ret void
    }";

#[test]
fn every_level_leaves_a_plain_loop_and_all_but_oz_rotate_it() {
    for level in LEVELS {
        let result = output(&run(&format!("default<{level}>"), UNOPTIMISED));
        assert!(!result.contains("alloca") && !result.contains("@square("), "{level}:\n{result}");
        assert_eq!(loops_of(&result).contains("not rotated"), level == "Oz", "{level}:\n{result}");
    }
}

#[test]
fn every_level_keeps_what_a_random_program_prints() {
    let (Some(lli), Some(ir)) = (Tool::find("lli-22"), shape("random", 8, 1)) else { return };
    for level in LEVELS {
        assert_eq!(printed(lli, &output(&run(level, &ir))), printed(lli, &ir), "{level}");
    }
}

#[test]
fn the_pipelines_that_llvm_prints_load_and_run() {
    let Some(opt) = Tool::find("opt-22") else { return };
    for level in LEVELS {
        let arguments = [&format!("-passes=default<{level}>"), "-print-pipeline-passes", "-disable-output"];
        let text = String::from_utf8(opt.run(&arguments, "").stdout).unwrap();
        let pipeline = Pipeline::parse(&text).unwrap_or_else(|error| panic!("{level}: {error}"));
        assert!(pipeline.skipped().contains(&"loop-vectorize") && !pipeline.skipped().contains(&"licm"));
        assert!(!output(&run(&text, UNOPTIMISED)).contains("alloca"));
    }
}

#[test]
fn a_deoptimisation_of_any_type_keeps_its_own_return() {
    let ir = r#"
        declare void @llvm.experimental.deoptimize.isVoid(...)
        define void @f(i1 %holds) {
          br i1 %holds, label %fine, label %leave
        leave:
          call void (...) @llvm.experimental.deoptimize.isVoid() [ "deopt"() ]
          ret void
        fine:
          ret void
        }"#;
    assert_eq!(output(&run("O2", ir)).matches("ret void").count(), 2);
}

#[test]
fn pointers_too_narrow_for_the_interpreter_give_no_counterexample() {
    let ir = r#"
        target datalayout = "p3:16:16"
        @cell = addrspace(3) global i32 0
        define ptr addrspace(3) @f() {
          %number = ptrtoint ptr addrspace(3) @cell to i16
          %again = inttoptr i16 %number to ptr addrspace(3)
          ret ptr addrspace(3) %again
        }"#;
    assert!(output(&run("O2", ir)).contains("ret ptr addrspace(3) @cell"));
}

#[test]
fn a_constant_offset_wraps_at_the_width_of_an_index() {
    let ir = r#"
        target datalayout = "p:32:32"
        @table = constant [2 x i32] [i32 7, i32 8]
        define i32 @f() {
          %first = load i32, ptr getelementptr (i32, ptr @table, i32 1073741824)
          ret i32 %first
        }"#;
    assert!(output(&run("O2", ir)).contains("ret i32 7"));
}
