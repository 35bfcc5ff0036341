use serde_json::{Value, json};

use crate::command::{MODULE, backedge, is_refused, succeeds};

const PASSES: &str = "-passes=break-crit-edges,loop-rotate";

#[test]
fn lists_steps_declines_and_findings_under_their_passes() {
    let text = succeeds(&["trace", "-", PASSES], MODULE);
    let mut rest = &*text;
    for part in [
        "@countdown\n  break-crit-edges\n     1  ",
        "✗ %loop: no longer rotated",
        "  loop-rotate\n",
        "✓ %loop: rotated",
        "-  declined: ",
    ] {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("{part:?} is missing from\n{text}")).1;
    }
    assert!(!text.contains("@plain"));
}

#[test]
fn json_has_every_function_and_tells_declines_from_steps() {
    let json: Value = serde_json::from_str(&succeeds(&["trace", "-", PASSES, "--json"], MODULE)).unwrap();
    assert_eq!(json[0], json!({"function": "@plain", "entries": [], "cut_short": false}));
    let entries = json[1]["entries"].as_array().unwrap();
    assert_eq!((&entries[0]["step"], &entries[0]["site"]), (&json!(1), &json!("%loop → %loop")));
    assert_eq!(entries[0]["findings"][0]["effect"], "broke");
    assert_eq!(entries.last().unwrap()["step"], Value::Null);
}

#[test]
fn findings_can_be_left_out() {
    let text = succeeds(&["trace", "-", PASSES, "--no-findings"], MODULE);
    assert!(text.contains("     1  ") && !text.contains('✗'));
}

#[test]
fn says_so_when_nothing_happens() {
    assert_eq!(succeeds(&["trace", "-", PASSES, "--function", "@plain"], MODULE), "no steps\n");
}

#[test]
fn an_unknown_function_gets_the_nearest_name() {
    let message = is_refused(&["trace", "-", "--function", "cuontdown"], MODULE);
    assert_eq!(message, "backedge: the module defines no function @cuontdown; the nearest is @countdown\n");
}

/// `dce` believes `memory(none)`, and so removes a call that matters.
const FALSE_PROMISE: &str = "
@g = internal global i32 0
define i32 @f() {
  store i32 0, ptr @g
  call void @set()
  %x = load i32, ptr @g
  ret i32 %x
}
define void @set() memory(none) willreturn nounwind {
  store i32 1, ptr @g
  ret void
}";

#[test]
fn check_gives_each_step_a_verdict() {
    let text = succeeds(&["trace", "-", PASSES, "--check"], MODULE);
    let same = text.matches("        = same behaviour on ").count();
    assert!(
        same > 1 && text.ends_with(&format!("steps checked: {same} kept behaviour, 0 changed it, 0 inconclusive\n"))
    );
    assert!(!succeeds(&["trace", "-", PASSES], MODULE).contains("behaviour"));
}

#[test]
fn check_exits_with_1_if_a_step_changed_behaviour() {
    let run = |extra| {
        let output = backedge(&["trace", "-", "-passes=dce", "--check", "--function=f", extra], FALSE_PROMISE);
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stdout).unwrap()
    };
    let text = run("--no-findings");
    assert!(text.contains("≠ behaviour changed\n          call:   @f()\n          before: returns 1\n"), "{text}");
    let check = &serde_json::from_str::<Value>(&run("--json")).unwrap()[0]["entries"][0]["check"];
    assert_eq!((&check["behaviour"], &check["difference"]["after"]), (&json!("changed"), &json!("returns 0")));
}

#[test]
fn an_inconclusive_check_is_no_finding() {
    let ir = "define i8 @f() {\n  %dead = add i8 1, 2\n  %q = load i8, ptr null\n  ret i8 %q\n}";
    let text = succeeds(&["trace", "-", "-passes=dce", "--check"], ir);
    assert!(text.contains("? check inconclusive: ") && text.ends_with("0 changed it, 1 inconclusive\n"), "{text}");
}
