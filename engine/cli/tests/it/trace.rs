use serde_json::{Value, json};

use crate::command::{MODULE, is_refused, succeeds};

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
