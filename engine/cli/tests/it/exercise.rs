use crate::command::{MODULE, backedge, is_refused, succeeds};

#[test]
fn the_printed_solution_is_marked_right_and_another_answer_wrong() {
    for (kind, wrong) in [("critical-edges", "%entry"), ("loop-form", ""), ("pass-order", "licm"), ("lost-hint", "1")] {
        let sheet = succeeds(&["exercise", kind, "--seed", "3", "--solution"], "");
        let answer = sheet.lines().find_map(|line| line.strip_prefix("Answer: ")).unwrap();
        assert!(sheet.contains("define ") && !succeeds(&["exercise", kind, "--seed", "3"], "").contains("Answer"));
        assert!(succeeds(&["exercise", kind, "--seed", "3", "--answer", answer], "").starts_with("Right."), "{sheet}");
        assert_eq!(backedge(&["exercise", kind, "--seed", "3", "--answer", wrong], "").status.code(), Some(1));
    }
    assert!(is_refused(&["exercise", "latchs"], "").contains("latches"));
}

#[test]
fn each_graph_goes_to_a_file() {
    let folder = tempfile::tempdir().unwrap();
    succeeds(&["exercise", "next-graph", "--figures", folder.path().join("graph").to_str().unwrap()], "");
    assert!(std::fs::read_to_string(folder.path().join("graph-5.svg")).unwrap().starts_with("<svg"));
}

#[test]
fn a_move_is_a_step_of_the_pipeline() {
    let text = succeeds(&["trace", "-", "-passes=split-edge<@countdown;%loop;%loop>"], MODULE);
    assert!(text.contains("Split the critical edge %loop → %loop") && text.contains("no longer rotated"), "{text}");
}
