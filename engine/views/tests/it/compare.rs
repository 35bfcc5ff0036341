use backedge_protocol::{Case, Comparison, Cursor, Rival, Side, TargetChoice};
use backedge_views::session::Session;
use expect_test::expect;

use crate::inputs::{COUNTDOWN, WHILE};

fn case(ir: &str, a: &str, b: &str) -> Case {
    let rival = Rival { side: Side::B, pipeline: b.into(), target: TargetChoice::default() };
    Case { ir: ir.into(), pipeline: a.into(), rival: Some(rival), ..Case::default() }
}

fn compared(case: Case) -> Result<Comparison, String> {
    let mut session = Session::default();
    session.run(case, None).unwrap();
    session.comparison()
}

fn row<'a>(comparison: &'a Comparison, name: &str) -> [&'a str; 2] {
    let row = comparison.sections.iter().flat_map(|section| &section.rows).find(|row| row.name == name).unwrap();
    row.readings.each_ref().map(|reading| &*reading.text)
}

fn cursors(comparison: &Comparison) -> [Option<Cursor>; 2] {
    comparison.partings.each_ref().map(|parting| parting.as_ref().map(|parting| parting.cursor))
}

#[test]
fn the_same_transform_with_another_result_is_a_parting() {
    let comparison =
        compared(case(COUNTDOWN, "options<hints=leave-behind>,break-crit-edges", "break-crit-edges")).unwrap();
    assert_eq!(comparison.sentence, "From the same input, both make the same transform, with different results.");
    assert_eq!(cursors(&comparison), [Some(Cursor::at_step(1)); 2]);
    assert_eq!(row(&comparison, "Hint: unroll.disable"), ["✕ stranded by break-crit-edges, step 1", "✓"]);
    assert_ne!(comparison.picture.before, comparison.picture.after);
}

#[test]
fn a_side_that_declines_parts_at_its_decline() {
    let comparison = compared(case(WHILE, "loop-rotate", "loop-rotate<max-header-size=0>")).unwrap();
    assert_eq!(cursors(&comparison), [Some(Cursor::at_step(1)), Some(Cursor { step: 0, decline: 1 })]);
    assert_eq!(row(&comparison, "Rotated"), ["✓", "✕"]);
}

#[test]
fn shared_steps_come_before_the_parting() {
    let comparison = compared(case(WHILE, "loop-rotate", "loop-rotate,simplifycfg")).unwrap();
    assert_eq!(comparison.sentence, "After the same 4 steps, A has finished where B takes a step.");
    let same = compared(case(WHILE, "loop-rotate", "dce,loop(loop-rotate)")).unwrap();
    assert_eq!((&*same.title, cursors(&same)), ("A and B do not part", [None, None]));
}

#[test]
fn the_side_that_is_stepped_through_makes_no_difference() {
    let mut case = case(WHILE, "loop-rotate", "lcssa");
    let from_a = compared(case.clone());
    case.switch_sides();
    assert_eq!((case.side(), compared(case)), (Some(Side::B), from_a));
}

#[test]
fn a_plain_pass_is_called_a_preset_only_beside_another_of_that_review() {
    let labels = |other| compared(case(COUNTDOWN, "gvn", other)).unwrap().labels;
    assert_eq!(labels("dce"), ["gvn", "dce"]);
    assert_eq!(labels("default<O2>"), ["gvn", "O2"]);
    assert_eq!(labels("d5539/leave-behind"), ["d5539/no-backedge-split", "d5539/leave-behind"]);
}

#[test]
fn targets_are_named_where_they_differ() {
    let mut case = case(COUNTDOWN, "", "");
    case.target.triple = "hexagon".into();
    let comparison = compared(case).unwrap();
    assert_eq!(comparison.labels, ["no passes on Hexagon", "no passes on the module's own target"]);
    assert_eq!(row(&comparison, "Hardware loop possible"), ["✓", "–"]);
}

#[test]
fn cost_is_counted_under_main_if_that_calls_the_function() {
    let main = "define i32 @main() {\n %p = alloca i32\n call void @fill(ptr %p, i32 10)\n ret i32 0\n}";
    let comparison = compared(case(&format!("{WHILE}\n{main}"), "", "loop-rotate")).unwrap();
    // A: a jump, 11 tests of 2 instructions, 10 bodies of 3, and the return.
    // B: a guard of 2, a jump, 10 trips of 4, a jump, and the return.
    assert_eq!(row(&comparison, "Instructions run"), ["54 (+20%)", "45"]);
    assert_eq!(row(&comparison, "Conditional branches"), ["11", "11"]);
    assert_eq!(comparison.sections.last().unwrap().note, "In this function, during one run of @main.");
}

#[test]
fn without_main_it_is_counted_on_generated_inputs_or_not_at_all() {
    let note = |ir: &str| compared(case(ir, "", "lcssa")).unwrap().sections.pop().unwrap().note;
    expect!["In this function, summed over the 29 of 32 generated inputs on which both sides return."]
        .assert_eq(&note(WHILE));
    expect!["The function cannot be run: none of 32 generated inputs ends well. On the first, it never returns: it repeats a state for ever at %spin in @f."].assert_eq(&note("define void @f() {\nentry:\n br label %spin\nspin:\n br label %spin\n}"));
}

#[test]
fn a_mistake_in_the_other_pipeline_names_its_side() {
    let message = compared(case(WHILE, "dce", "lcsa")).unwrap_err();
    assert_eq!(message, "In the pipeline of B: unknown pass `lcsa`; the nearest is `lcssa`");
}
