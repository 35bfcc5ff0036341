use backedge_verify::read_verified;
use expect_test::expect;

use crate::with_evolution;

/// The count of the outermost loop.
fn trips(ir: &str) -> String {
    let module = read_verified(ir).unwrap_or_else(|error| panic!("{error}\n{ir}"));
    with_evolution(&module.context, &module.bodies[0], |evolution| {
        let counts: Vec<_> = evolution.loops.loops().map(|of| evolution.trip_count(of)).collect();
        format!("{:?}\n", counts[0])
    })
}

/// A one-block loop of `%i` from `start`, behind `guard`, whose `body` defines `%next` and `%more`.
fn counted(attributes: &str, guard: &str, start: &str, body: &str) -> String {
    let (ty, start) = start.split_once(' ').unwrap();
    trips(&format!(
        "define void @f(i32 %m, i32 %n, ptr %p, ptr %q) {attributes} {{
        entry:
          %enter = icmp {guard}
          br i1 %enter, label %loop, label %exit
        loop:
          %i = phi {ty} [ {start}, %entry ], [ %next, %loop ]
          {}
          br i1 %more, label %loop, label %exit
        exit:
          ret void
        }}",
        body.replace("; ", "\n")
    ))
}

const ANY: &str = "ne ptr %p, null";

#[test]
fn constant_counts() {
    let all = [
        counted("", ANY, "i32 12", "%next = add i32 %i, -1; %more = icmp ne i32 %next, 0"),
        counted("", ANY, "i64 0", "%next = add i64 %i, 1; %more = icmp ne i64 %next, 0"),
        counted("", ANY, "i32 0", "%next = add i32 %i, 3; %more = icmp ne i32 %next, 1"),
        counted("", ANY, "i32 1", "%next = mul i32 %i, 3; %more = icmp ult i32 %next, 100"),
        counted("", ANY, "float 0.0", "%next = fadd float %i, 0.25; %more = fcmp olt float %next, 2.0"),
    ];
    expect![[r#"
        Constant(12)
        Constant(18446744073709551616)
        Constant(2863311531)
        Constant(5)
        Constant(8)
    "#]]
    .assert_eq(&all.concat());
}

#[test]
fn symbolic_counts_use_the_guard() {
    let up = "%next = add nsw i32 %i, 1; %more = icmp slt i32 %next, %n";
    let all = [
        counted("", ANY, "i32 0", up),
        counted("", "sgt i32 %n, 0", "i32 0", up),
        counted("", "slt i32 %m, %n", "i32 %m", up),
        counted("", "slt i32 %m, %n", "i32 %m", &up.replace("%i, 1", "%i, 4")),
        counted("", "sge i32 %n, %m", "i32 %n", "%next = add nsw i32 %i, -1; %more = icmp sgt i32 %i, %m"),
        counted("", ANY, "ptr %p", "%next = getelementptr inbounds i32, ptr %i, i64 1; %more = icmp ne ptr %next, %q"),
    ];
    expect![[r#"
        Symbolic { formula: "smax(1, %n)", max: Some(2147483647) }
        Symbolic { formula: "%n", max: Some(2147483647) }
        Symbolic { formula: "%n - %m", max: Some(4294967295) }
        Symbolic { formula: "(%n - %m - 1) /u 4 + 1", max: Some(1073741824) }
        Symbolic { formula: "%n - %m + 1", max: Some(4294967296) }
        Symbolic { formula: "(%q - %p - 4) /u 4 + 1", max: Some(4611686018427387904) }
    "#]]
    .assert_eq(&all.concat());
}

#[test]
fn only_a_loop_that_must_progress_is_assumed_to_meet_its_limit() {
    let body = "%next = add i32 %i, 2; %more = icmp ne i32 %next, %n";
    let volatile = format!("store volatile i32 0, ptr %p; {body}");
    let all = [("", body), ("mustprogress", body), ("mustprogress", &volatile)];
    expect![[r#"
        Unknown { why: "%more tests a counter that may step over its limit", max: None }
        Symbolic { formula: "(%n - 2) /u 2 + 1", max: Some(2147483648) }
        Unknown { why: "%more tests a counter that may step over its limit", max: None }
    "#]]
    .assert_eq(&all.map(|(attributes, body)| counted(attributes, ANY, "i32 0", body)).concat());
}

#[test]
fn says_why_there_is_no_count() {
    let all = [
        "%next = add i32 %i, 1; %more = icmp ule i32 %next, %n",
        "%next = add i32 %i, %m; %more = icmp slt i32 %next, %n",
        "%next = add i32 %i, 1; %end = load i32, ptr %p; %more = icmp slt i32 %next, %end",
        "%next = lshr i32 %i, 1; %more = icmp ne i32 %next, 0",
        "%next = add i32 %i, 1; %more = load i1, ptr %p",
        "%next = add i32 %i, 1; %more = icmp ne i32 %m, 0",
    ];
    expect![[r#"
        Unknown { why: "%more tests a counter that may wrap round before it reaches its limit", max: None }
        Unknown { why: "%more tests a counter that may not move towards its limit", max: None }
        Unknown { why: "%more has a limit that changes in the loop", max: Some(4294967296) }
        Unknown { why: "%more tests a value that does not change by a fixed step", max: Some(33) }
        Unknown { why: "%more is not a comparison of counters", max: None }
        Unknown { why: "%more is the same on every trip", max: None }
    "#]]
    .assert_eq(&all.map(|body| counted("", ANY, "i32 %m", body)).concat());
}

#[test]
fn a_second_back_edge_or_an_occasional_exit_loses_the_count() {
    let with = |side: &str| {
        trips(&format!(
            "define void @f(i1 %c) {{
            entry:
              br label %loop
            loop:
              %i = phi i32 [ 0, %entry ], [ %next, %latch ] {}
              %next = add i32 %i, 1
              br i1 %c, label %side, label %latch
            side:
              br i1 %c, label {side}, label %latch
            latch:
              %more = icmp ult i32 %next, 50
              br i1 %more, label %loop, label %exit
            exit:
              ret void
            }}",
            if side == "%loop" { ", [ %next, %side ]" } else { "" }
        ))
    };
    expect![[r#"
        Constant(50)
        Unknown { why: "%loop has more than one back edge", max: None }
        Unknown { why: "%side can leave the loop, but does not run on every trip", max: Some(50) }
    "#]]
    .assert_eq(&["%latch", "%loop", "%exit"].map(with).concat());
}

#[test]
fn a_test_of_two_extended_counters_does_not_ask_about_itself_for_ever() {
    let body =
        "%next = add i32 %i, 3; %low = and i32 %i, 7; %byte = and i32 %next, 255; %more = icmp ne i32 %byte, %low";
    assert!(counted("", ANY, "i32 %m", body).starts_with("Unknown"));
}

#[test]
fn a_long_chain_of_values_does_not_exhaust_the_stack() {
    let chain: String = (0..20_000).map(|n| format!("%v{} = udiv i32 %v{n}, %m; ", n + 1)).collect();
    let body = format!("%v0 = add i32 %i, 1; {chain}%next = add i32 %i, 1; %more = icmp ne i32 %v20000, 0");
    assert!(counted("", ANY, "i32 0", &body).starts_with("Unknown"));
}
