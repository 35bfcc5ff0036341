use std::process::Output;

use backedge_check::plain_input;
use backedge_interpreter::{Ending, Limits, Program};
use backedge_ir::Module;
use backedge_testing::Tool;
use expect_test::expect;

use crate::{
    bury::bury,
    command::{MODULE, backedge, is_refused, succeeds},
};

fn size(module: &Module, function: Option<&str>) -> usize {
    let bodies = module
        .bodies
        .iter()
        .filter(|body| function.is_none_or(|name| module.body_named(name).unwrap().function() == body.function()));
    bodies.map(|body| body.blocks().flat_map(|block| body.insts(block)).count()).sum()
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

fn stdout(output: Output) -> String {
    String::from_utf8(output.stdout).unwrap()
}

/// Reduces `ir`, and makes sure that the result still shows `finding` and has nothing undefined that is new.
#[track_caller]
fn reduced(ir: &str, options: &str, finding: &str) -> String {
    let command = format!("reduce --keep {finding} {options}");
    let output = backedge(&words(&command), ir);
    let report = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(output.status.success(), "{report}");
    let result = stdout(output);
    eprintln!("{report}{result}");
    let again = backedge(&words(&format!("reduce --list --keep {finding} {options}")), &result);
    assert_eq!(again.status.code(), Some(1), "{finding} no longer holds of\n{result}");
    for word in ["undef", "poison", "null", "  unreachable"] {
        assert!(ir.contains(word) || !result.lines().skip(1).any(|line| line.contains(word)), "{word} in\n{result}");
    }
    result
}

#[track_caller]
fn digs_out(ir: &str, function: &str, lines: &[(&str, &str)], options: &str, finding: &str) -> String {
    let buried = bury(ir, function, lines);
    let module = backedge_verify::read_verified(&buried).unwrap();
    assert!(size(&module, None) > 2000 && size(&module, Some(function)) > 800);
    let result = reduced(&buried, options, &format!("{finding},in={function}"));
    let small = backedge_verify::read_verified(&result).unwrap();
    assert!(size(&small, None) < 30, "{result}");
    let (program, function) = (Program::of(&small), small.body_named(function).unwrap().function());
    let ending = program.run(function, &plain_input(&program, function).unwrap(), Limits::default(), None).ending;
    assert!(matches!(ending, Ending::Returned(_)), "{ending:?} in\n{result}");
    result
}

#[test]
fn d5539_is_dug_out() {
    let lines = [("%first =", "%n"), ("%slot =", "%i"), ("ret i32 %sum", "%sum.next")];
    let ir = include_str!("../../../../web/examples/d5539.ll");
    let result =
        digs_out(ir, "scale", &lines, "--preset d5539/leave-behind", "stranded=vectorize.enable,by=gvn,at=loop");
    expect![[r#"
        ; gvn: loop %loop: vectorize.enable stranded on the non-latch %loop
        define i32 @scale(ptr %gain, i32 %n, i32 %n86.out) {
        entry:
          %first = load i32, ptr %gain, align 4
          br label %loop

        loop:
          %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
          %factor = load i32, ptr %gain, align 4
          %n87.got = call i32 @helper9(i32 %n86.out)
          %sum.next = add i32 %first, %factor
          %i.next = add i32 %i, 1
          %more = icmp slt i32 %i.next, %n
          br i1 %more, label %loop, label %exit, !llvm.loop !0

        exit:
          ret i32 %sum.next
        }

        declare i32 @helper9(i32)

        !0 = distinct !{!0, !1}
        !1 = !{!"llvm.loop.vectorize.enable", i1 true}
    "#]]
    .assert_eq(&result);
}

#[test]
fn d95789_is_dug_out() {
    let lines = [("br label %loop", "%start"), ("%more =", "%acc"), ("ret i32 %acc", "%acc.next")];
    let (ir, options) =
        (include_str!("../../../../web/examples/d95789.ll"), "--preset d95789/split-backedge -mtriple=hexagon");
    digs_out(ir, "countdown", &lines, options, "lacks=rotated,by=spec-phis,at=loop");
}

#[test]
fn d36404_is_dug_out() {
    let lines = [("br label %header", "%from"), ("%sum.work =", "%item"), ("ret i32 %sum", "%sum.next")];
    let ir = include_str!("../../../../web/examples/d36404.ll");
    digs_out(
        ir,
        "skip_prefix",
        &lines,
        "--preset d36404/into-headers",
        "broken=single-latch,by=jump-threading,at=header",
    );
}

#[test]
fn d89479_is_dug_out() {
    let lines = [("br label %loop", "%n"), ("%i.next =", "%total.next"), ("ret i32 %total", "%total.next")];
    let options =
        "--preset d89479/cost-regressed --against d89479/expensive-unless-native -mtriple=x86_64 -mcpu=x86-64";
    let ir = include_str!("../../../../web/examples/d89479.ll");
    let result = digs_out(ir, "encoded_size", &lines, options, "differs=steps,by=simplifycfg,at=loop");
    assert!(result.contains("call i32 @llvm.ctlz"), "{result}");
}

#[test]
fn d17442_is_dug_out() {
    let lines = [("br label %outer\n", "%n"), ("%i.next =", "%acc.next"), ("ret i32 %acc", "%acc.next")];
    let ir = include_str!("../../../../web/examples/d17442.ll");
    let options = "--preset d17442/split --against d17442/unified";
    let result = digs_out(ir, "filter", &lines, options, "differs=loads");
    assert!(result.contains("%tap = load"), "{result}");
}

#[test]
fn drain_is_dug_out_under_real_opt() {
    let Some(_) = Tool::find("opt-22") else { return };
    let lines = [
        ("store i32 0, ptr %i,", "%n"),
        ("call void @emit", "%call"),
        ("call void @llvm.lifetime.end.p0(ptr %i)", "%n"),
    ];
    let finding = "stranded=unroll.count=4,by=SimplifyCFGPass,at=while.cond";
    let result = digs_out(include_str!("drain.ll"), "drain", &lines, "--opt opt-22 -O2", finding);
    assert!(result.contains("\n; These passes are enough: -passes=simplifycfg\n"), "{result}");
}

#[test]
fn findings_are_listed_ready_to_paste() {
    let options = "reduce -passes=options<hints=leave-behind>,break-crit-edges";
    let output = backedge(&words(options), MODULE);
    assert_eq!(output.status.code(), Some(1));
    let list = stdout(output);
    expect![[r#"
        --keep stranded=unroll.disable,by=break-crit-edges,at=loop,in=countdown  # break-crit-edges: loop %loop: unroll.disable stranded on the non-latch %loop
        --keep broken=rotated,by=break-crit-edges,at=loop,in=countdown  # break-crit-edges: loop %loop: no longer rotated: the new latch does not exit
        --keep lacks=lcssa,at=loop,in=countdown  # loop %loop ends out of LCSSA form
        --keep lacks=rotated,by=break-crit-edges,at=loop,in=countdown  # loop %loop ends unrotated, through break-crit-edges
    "#]].assert_eq(&list);
    for line in list.lines() {
        let finding = words(line)[1];
        assert!(succeeds(&words(&format!("{options} --keep {finding}")), MODULE).contains("@countdown"));
    }
    let message = is_refused(&words(&format!("{options} --keep lost")), MODULE);
    assert_eq!(message, format!("backedge: lost does not hold. These do:\n{list}"));
    assert!(is_refused(&["reduce", "--keep", "strandde"], MODULE).contains("the nearest is `stranded`"));
}

#[test]
fn a_numbered_loop_stays_the_same_loop() {
    let twins = "define void @f(i32 %0) {\n  br label %2\n\
        2:\n  %3 = phi i32 [ 0, %1 ], [ %4, %2 ]\n  %4 = add i32 %3, 1\n  %5 = icmp ult i32 %4, %0\n  br i1 %5, label %2, label %6\n\
        6:\n  %7 = phi i32 [ 0, %2 ], [ %8, %6 ]\n  %8 = add i32 %7, 2\n  %9 = icmp ult i32 %8, %0\n  br i1 %9, label %6, label %10\n\
        10:\n  ret void\n}";
    for (header, kept, gone) in [(2, "%v3, 1", "%v7, 2"), (6, "%v7, 2", "%v3, 1")] {
        let result =
            succeeds(&["reduce", "-passes=break-crit-edges", "--keep", &format!("broken=rotated,at={header}")], twins);
        assert!(result.contains(kept) && !result.contains(gone), "{result}");
    }
}

#[test]
fn what_is_listed_can_be_kept_whatever_the_names() {
    let witnesses = ["--strict-input"].into_iter().chain(Tool::find("opt-22").map(|_| "--opt=opt-22"));
    for (witness, function) in witnesses.flat_map(|it| [(it, "@\"größe $(x)\""), (it, "@0")]) {
        let ir =
            MODULE.replace("@countdown", function).replace("%loop", "%\"l,at=x\"").replace("\nloop:", "\n\"l,at=x\":");
        let arguments = ["reduce", witness, "-passes=break-crit-edges", "--keep"];
        let list = stdout(backedge(&[&arguments[..], &["broken", "--list"]].concat(), &ir));
        let finding = &shlex::split(&list).unwrap()[1];
        assert!(succeeds(&[&arguments[..], &[finding]].concat(), &ir).contains("no longer rotated"), "{finding}");
    }
}

#[test]
fn a_failed_check_is_kept() {
    let result = reduced(include_str!("../../../../e2e/fixtures/false-promise.ll"), "-O2", "miscompiled");
    assert!(result.contains("\n; These passes are enough: -passes=early-cse\n"), "{result}");
    assert_eq!(backedge(&["trace", "--check", "-O2"], &result).status.code(), Some(1));
}

#[test]
fn a_crash_of_real_opt_is_kept() {
    let Some(_) = Tool::find("opt-22") else { return };
    let result = reduced(MODULE, "--opt opt-22 -passes=loop(licm)", "crash");
    assert!(result.contains("LLVM ERROR: LICM requires MemorySSA") && !result.contains("@plain"), "{result}");
    assert!(is_refused(&words("reduce --opt opt-22 -passes=nonsense"), MODULE).contains("unknown pass name"));
}

#[test]
fn an_opt_that_is_not_there_is_named() {
    assert!(is_refused(&words("reduce --opt ./no-such-opt -O2"), MODULE).contains("cannot run ./no-such-opt"));
}

/// Shell scripts stand in for an `opt` with a fault.
#[cfg(unix)]
mod faulty_opt {
    use super::*;

    fn options(script: &str, folder: &tempfile::TempDir) -> String {
        let path = folder.path().join("opt.sh");
        std::fs::write(&path, script).unwrap();
        format!("--timeout 1 --opt sh -- {}", path.display())
    }

    #[test]
    fn a_wrong_result_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let ir = "define i32 @f(i32 %x) {\n  %a = mul i32 %x, %x\n  %b = sdiv i32 %a, 3\n  %c = xor i32 %b, 9\n  ret i32 %c\n}";
        let result = reduced(ir, &options("sed s/sdiv/udiv/", &folder), "miscompiled");
        assert!(result.ends_with("(i32 %a) {\nbb0:\n  %b = sdiv i32 %a, 3\n  ret i32 %b\n}\n"), "{result}");
    }

    #[test]
    fn an_opt_that_never_ends_is_a_finding() {
        let folder = tempfile::tempdir().unwrap();
        let list = stdout(backedge(&words(&format!("reduce {}", options("exec sleep 60", &folder))), MODULE));
        assert_eq!(list, "--keep hang  # sh does not finish in 1 s\n");
    }

    #[test]
    fn an_interrupt_keeps_the_best_so_far() {
        let folder = tempfile::tempdir().unwrap();
        let script = "case $(cat) in *'ret i32'*) ;; *) kill -INT $PPID; exec sleep 60;; esac; exit 7";
        let command =
            format!("reduce --keep crash,in=countdown {}", options(script, &folder).replace("--timeout 1 ", ""));
        let output = backedge(&words(&command), MODULE);
        assert_eq!(output.status.code(), Some(130));
        let result = stdout(output);
        assert!(result.contains("ret i32 %left") && !result.contains("@plain"), "{result}");
    }
}
