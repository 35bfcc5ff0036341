use crate::command::{MODULE, is_refused, succeeds};

const PASSES: &str = "-passes=break-crit-edges,lcssa";

fn panes(svg: &str) -> usize {
    svg.matches(r#"class="cfg""#).count()
}

#[test]
fn without_passes_draws_the_first_function_with_a_loop_once() {
    let svg = succeeds(&["draw", "-"], MODULE);
    assert!(svg.contains(r#"data-loop="loop""#) && panes(&svg) == 1);
}

#[test]
fn draws_one_step_or_the_whole_run() {
    let step = succeeds(&["draw", "-", PASSES, "--step", "1"], MODULE);
    assert!(step.contains(r#"data-split="critical back edge""#) && !step.contains("%left.lcssa") && panes(&step) == 2);
    let whole = succeeds(&["draw", "-", PASSES], MODULE);
    assert!(whole.contains("%left.lcssa") && panes(&whole) == 2);
}

#[test]
fn the_extension_chooses_the_format() {
    let folder = tempfile::tempdir().unwrap();
    for (name, start) in [("cfg.svg", "<svg "), ("cfg.dot", "digraph ")] {
        let path = folder.path().join(name);
        succeeds(&["draw", "-", "-o", path.to_str().unwrap()], MODULE);
        assert!(std::fs::read_to_string(path).unwrap().starts_with(start));
    }
    let png = folder.path().join("cfg.png");
    assert!(is_refused(&["draw", "-", "-o", png.to_str().unwrap()], MODULE).contains(".svg or .dot"));
    assert!(!png.exists());
}

#[test]
fn a_step_past_the_end_is_refused() {
    let message = is_refused(&["draw", "-", PASSES, "--step", "3"], MODULE);
    assert_eq!(message, "backedge: there is no step 3: the last step of @countdown is 2\n");
}

#[test]
fn a_module_without_definitions_is_refused() {
    assert!(is_refused(&["draw", "-"], "declare void @f()").contains("defines no function"));
}
