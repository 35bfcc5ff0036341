//! Exercises on a lesson's own function, and the words in which they are marked.

use backedge_exercises::{Exercise, Tutor};
use backedge_protocol::{Attempt, Case, Wish};
use expect_test::{Expect, expect};

/// A loop with two latches and a shared exit, and after it a cycle with two entries.
const TANGLE: &str = "
    declare i1 @test()
    define i1 @f(i1 %skip) {
    entry:
      br i1 %skip, label %out, label %head
    head:
      %h = call i1 @test()
      br i1 %h, label %body, label %done
    body:
      %b = call i1 @test()
      br i1 %b, label %head, label %again, !llvm.loop !0
    again:
      %a = call i1 @test()
      br i1 %a, label %head, label %out, !llvm.loop !0
    done:
      br i1 %h, label %left, label %right
    left:
      br label %right
    right:
      %r = call i1 @test()
      br i1 %r, label %left, label %out
    out:
      ret i1 false
    }
    !0 = distinct !{!0, !{!\"llvm.loop.unroll.disable\"}}";

const WHILE: &str = "
    define i32 @f(ptr %p, i32 %n) {
    entry:
      br label %head
    head:
      %sum = phi i32 [ 0, %entry ], [ %next, %body ]
      %more = icmp slt i32 %sum, %n
      br i1 %more, label %body, label %exit
    body:
      %x = load i32, ptr %p
      %next = add i32 %sum, %x
      br label %head
    exit:
      ret i32 %sum
    }";

fn case(ir: &str, pipeline: &str) -> Case {
    Case { ir: ir.into(), pipeline: pipeline.into(), ..Case::default() }
}

/// The question, and the notes on each of `answers`, whose parts are separated by spaces.
fn check(description: &str, case: &Case, answers: &[&str], expected: Expect) {
    let exercise = Exercise::set(description, case).unwrap();
    assert!(exercise.mark(&exercise.solution()).is_right);
    let mut text = format!("{} {:?}\n", exercise.question(), exercise.solution());
    for answer in answers {
        let marking = exercise.mark(&answer.split_whitespace().map(Into::into).collect::<Vec<_>>());
        text.extend(marking.notes.iter().map(|note| format!("{:?}: {}\n", note.judgement, note.text)));
    }
    expected.assert_eq(&text);
}

#[test]
fn latches_headers_and_back_edges_go_by_dominance() {
    let case = case(TANGLE, "");
    check(
        "ask: latches",
        &case,
        &["%body %right %left %head %out %nowhere"],
        expect![[r#"
        Choose all the latches. ["%body", "%again"]
        Wrong: The graph has no %nowhere.
        Wrong: %head is not a latch: its edges go to %body and %done, which do not dominate it.
        Wrong: %left is not a latch: its edge goes to %right, which does not dominate it.
        Wrong: %right is not a latch: its edge goes to %left, which does not dominate it, since the path %entry → %head → %done → %right avoids %left.
        Wrong: %out is not a latch: no edge leaves it.
        Missed: %again is a latch: its edge goes to %head, which dominates it.
        Right: %body is a latch: its edge goes to %head, which dominates it.
    "#]],
    );
    check(
        "ask: headers",
        &case,
        &["%head %left %right %entry"],
        expect![[r#"
        Choose all the headers. ["%head"]
        Wrong: %entry is not a header: nothing branches to it.
        Wrong: %left is not a header. %right branches back to it, but the path %entry → %head → %done → %right avoids %left, so the cycle has another way in.
        Wrong: %right is not a header: it is reached from %done and %left, which it does not dominate.
        Right: %head is a header: it dominates %body, which branches back to it.
    "#]],
    );
    check(
        "ask: back-edges",
        &case,
        &["%body->%head %right->%left %entry->%head"],
        expect![[r#"
        Choose all the back edges. ["%body->%head", "%again->%head"]
        Wrong: %entry → %head is no back edge, since %head does not dominate %entry: %entry is the entry, and nothing comes before it.
        Wrong: %right → %left is no back edge, since %left does not dominate %right: the path %entry → %head → %done → %right avoids %left.
        Missed: %again → %head is a back edge: %head dominates %again.
        Right: %body → %head is a back edge: %head dominates %body.
    "#]],
    );
    check(
        "ask: dominators\nof: %right",
        &case,
        &["%entry %left %right"],
        expect![[r#"
        Choose every block that dominates %right. ["%entry", "%head", "%done", "%right"]
        Wrong: %left does not dominate %right: the path %entry → %head → %done → %right avoids %left.
        Missed: %head dominates %right: without it, no path leads there from the entry.
        Missed: %done dominates %right: without it, no path leads there from the entry.
        Right: %entry dominates %right: without it, no path leads there from the entry.
        Right: %right dominates itself, as every block does.
    "#]],
    );
}

#[test]
fn the_other_roles_are_explained_by_their_edges() {
    let case = case(TANGLE, "loop-simplify");
    check(
        "ask: loop-blocks",
        &case,
        &["%head %again %done %out"],
        expect![[r#"
        Choose every block of the loop whose header is %head. ["%head", "%body", "%again"]
        Wrong: %done is not in the loop: %head dominates it, but no path leads back from it.
        Wrong: %out is not in the loop, since %head does not dominate it: the path %entry → %out avoids %head.
        Missed: %body is in the loop: %head dominates it, and it leads back there, as in %body → %head.
        Right: %head is in the loop: it is its header.
        Right: %again is in the loop: %head dominates it, and it leads back there, as in %again → %head.
    "#]],
    );
    check(
        "ask: exiting-blocks",
        &case,
        &["%head %body %right"],
        expect![[r#"
        Choose all the exiting blocks. ["%head", "%again"]
        Wrong: %body is not exiting: it goes only to %head and %again, inside its loop at %head.
        Wrong: %right is not exiting: it is in no loop.
        Missed: %again is exiting: it is in the loop at %head, and its successor %out is not.
        Right: %head is exiting: it is in the loop at %head, and its successor %done is not.
    "#]],
    );
    check(
        "ask: exit-blocks",
        &case,
        &["%done %again %left"],
        expect![[r#"
        Choose all the exit blocks. ["%done", "%out"]
        Wrong: %again is exiting, not an exit: it is inside the loop at %head. The exit is the other end of its edge, %out.
        Wrong: %left is not an exit block: no edge leaves a loop for it.
        Missed: %out is an exit block: %again branches to it from the loop at %head, and it is outside that loop.
        Right: %done is an exit block: %head branches to it from the loop at %head, and it is outside that loop.
    "#]],
    );
    check(
        "ask: preheaders\nstep: 1\nnames: letters",
        &case,
        &["%entry %C"],
        expect![[r#"
        Choose all the preheaders. ["%A"]
        Wrong: %entry is not a preheader: it branches to no loop's header.
        Wrong: %C is not a preheader: it branches to %B from inside that loop.
        Missed: %A is a preheader: only it enters the loop at %B, and it leads nowhere else.
    "#]],
    );
}

#[test]
fn an_edge_is_critical_by_both_its_ends() {
    check(
        "ask: critical-edges",
        &case(TANGLE, ""),
        &["%left->%right %head->%body %body->%head"],
        expect![[r#"
        Choose all the critical edges. ["%entry->%out", "%entry->%head", "%body->%head", "%again->%head", "%again->%out", "%done->%left", "%done->%right", "%right->%left", "%right->%out"]
        Wrong: %head → %body is not critical: it is the only edge into %body, so code for it can go in that block.
        Wrong: %left → %right is not critical: it is the only edge out of %left, so code for it can go in that block.
        Missed: %entry → %out is critical: %entry has 2 edges out, and %out has 3 edges in.
        Missed: %entry → %head is critical: %entry has 2 edges out, and %head has 3 edges in.
        Missed: %again → %head is critical: %again has 2 edges out, and %head has 3 edges in.
        Missed: %again → %out is critical: %again has 2 edges out, and %out has 3 edges in.
        Missed: %done → %left is critical: %done has 2 edges out, and %left has 2 edges in.
        Missed: %done → %right is critical: %done has 2 edges out, and %right has 2 edges in.
        Missed: %right → %left is critical: %right has 2 edges out, and %left has 2 edges in.
        Missed: %right → %out is critical: %right has 2 edges out, and %out has 3 edges in.
        Right: %body → %head is critical: %body has 2 edges out, and %head has 3 edges in.
    "#]],
    );
}

#[test]
fn a_wrong_graph_is_told_from_the_true_one_by_its_edges() {
    check(
        "ask: next-graph",
        &case(TANGLE, "loop-simplify"),
        &["1", "2", "3", "4", "5"],
        expect![[r#"
            The next step of `loop-simplify` is: Insert a preheader for %head. Which graph does it leave? ["1"]
            Right: Graph 1 is the result. %entry enters the loop but can also go elsewhere, so code hoisted there would run even when the loop does not.
            Wrong: Graph 2 is not the result. It has lost the edge %body → %head. That edge is a back edge, and the step leaves it alone.
            Wrong: Graph 3 is not the result. It has lost the edge %entry → %out. That edge comes from outside every loop, and the step leaves it alone.
            Wrong: Graph 4 is not the result. It has lost the edge %again → %head. That edge is a back edge, and the step leaves it alone.
            Missed: Choose one graph, from 1 to 4.
        "#]],
    );
}

#[test]
fn any_moves_that_reach_the_form_are_right() {
    let by_edges = "split-edge<%entry;%head> split-edge<%again;%out> split-edge<%body;%head> merge-latches<%head>";
    let case = case(TANGLE, "");
    check(
        "ask: loop-form",
        &case,
        &[by_edges, "loop-simplify"],
        expect![[r#"
        Make moves until the loop has a preheader, a single latch and dedicated exits. ["insert-preheader<@f;%head>", "merge-latches<@f;%head>", "dedicate-exits<@f;%head>"]
        Right: The loop at %head has a preheader, a single latch and dedicated exits.
        Right: That took 4 moves; it can be done in 3.
        Wrong: The moves cannot be made: only moves are allowed, such as `insert-preheader<%header>`.
    "#]],
    );
    check(
        "ask: loop-form\ngoal: rotated, lcssa, preheader, dedicated-exits",
        &case,
        &[""],
        expect![[r#"
        Make moves until the loop has a preheader, dedicated exits, LCSSA form and an exiting latch. ["insert-preheader<@f;%head>", "merge-latches<@f;%head>", "dedicate-exits<@f;%head>", "close-loop<@f;%head>", "rotate-loop<@f;%head>"]
        Missed: The loop at %head has no preheader: %entry enters it, but can also go elsewhere.
        Missed: The loop at %head has no dedicated exits: its exit %out is also reached from %entry and %right, outside the loop.
        Missed: The loop at %head has no LCSSA form: %h is used after the loop, but not through a phi in an exit block.
        Missed: The loop at %head has no exiting latch: 2 back edges come from %body and %again.
    "#]],
    );
}

#[test]
fn a_declined_move_is_explained_and_not_kept() {
    let answer = ["insert-preheader<%head>", "rotate-loop<%head>"].map(Into::into).into();
    let attempt =
        Attempt { description: "ask: loop-form".into(), case: case(TANGLE, ""), answer, ..Attempt::default() };
    let board = Tutor::default().answer(&attempt).unwrap();
    assert_eq!((&board.answer[..], &*board.case.pipeline), (&attempt.answer[..1], "insert-preheader<%head>"));
    assert_eq!(board.story[1].text, "Cannot rotate %head. The loop has no single latch.");
}

#[test]
fn any_order_that_hoists_the_load_is_right() {
    let answers = ["licm loop-rotate dce", "dce loop-rotate licm", "loop-rotate licm dce", "licm licm licm"];
    check(
        "ask: pass-order\npasses: loop-rotate, licm, dce",
        &case(WHILE, ""),
        &answers,
        expect![[r#"
        Order the passes so that the load %x ends up outside every loop. ["loop-rotate", "licm", "dce"]
        Wrong: %x is still in the loop at %body. `licm` looked at it, and declined. It does the same on every trip, but the loop may never run it, and running it early could trap or be seen.
        Right: No loop holds %x any more. `licm` took the step: Hoist %x into %body.lr.ph. It does the same on every trip round the loop at %body, and is sure to run once the loop is entered.
        Right: No loop holds %x any more. `licm` took the step: Hoist %x into %body.lr.ph. It does the same on every trip round the loop at %body, and is sure to run once the loop is entered.
        Wrong: Use each of these once: `dce,licm,loop-rotate`.
    "#]],
    );
}

#[test]
fn a_load_that_licm_passed_over_in_silence_is_explained_by_its_address() {
    let disguised =
        "%zero = sub i32 %sum, %sum\n%slot = getelementptr i32, ptr %p, i32 %zero\n%x = load i32, ptr %slot";
    let case = case(&WHILE.replace("%x = load i32, ptr %p", disguised), "");
    let description = "ask: pass-order\npasses: loop-rotate, licm, instsimplify\nload: %x";
    check(
        description,
        &case,
        &["loop-rotate licm instsimplify"],
        expect![[r#"
        Order the passes so that the load %x ends up outside every loop. ["loop-rotate", "instsimplify", "licm"]
        Wrong: %x is still in the loop at %body. When `licm` ran, its address %slot was computed inside the loop, and seemed to change from trip to trip.
    "#]],
    );
}

#[test]
fn the_step_that_lost_the_hint_is_not_given_away() {
    let case = case(TANGLE, "options<hints=leave-behind>,break-crit-edges");
    check(
        "ask: lost-hint",
        &case,
        &["2", "3", "6"],
        expect![[r#"
            Look through the steps. Which is the first that leaves a loop without its hint? ["3"]
            Wrong: Step 2 is too early: after it, the loop at %head has its hint on every latch: %body and %again.
            Right: Step 3 is the one. For the loop at %head: unroll.disable is on only some latches. After it, only some latches of the loop at %head carry a hint, and %body carries a hint but is no latch.
            Wrong: Step 6 is too late: an earlier one did the harm. Before it, %body carries a hint but is no latch, and %again carries a hint but is no latch.
        "#]],
    );
    let attempt =
        Attempt { description: "ask: lost-hint".into(), case, answer: vec!["3".into()], ..Attempt::default() };
    let board = Tutor::default().answer(&Attempt { wish: Wish::Work, ..attempt }).unwrap();
    let drawn = board.figures[1].svg.split_once("</style>").unwrap().1;
    assert!(drawn.contains("!llvm.loop") && !drawn.contains("stranded") && !drawn.contains("· unroll"));
}

#[test]
fn what_cannot_be_asked_is_refused_with_the_reason() {
    let descriptions = [
        "",
        "ask: latchs",
        "ask: latches\ngoal: rotated",
        "ask: latches\nlevel: 4",
        "ask: latches\nlevel: 1\nstep: 1",
        "ask: latches\nstep: 9",
        "ask: critical-edges",
        "ask: dominators\nof: %gone",
        "ask: loop-blocks\nof: %body",
        "ask: next-graph",
        "ask: next-graph\nstep: 1",
        "ask: loop-form",
        "ask: loop-form\ngoal: tidy",
        "ask: pass-order\npasses: licm",
        "ask: pass-order\npasses: licm, dce",
        "ask: pass-order\npasses: licm, dcee",
        "ask: pass-order\npasses: licm, dce\nload: %sum",
        "ask: lost-hint",
    ];
    let refusals =
        descriptions.map(|description| Exercise::set(description, &case(WHILE, "lcssa")).err().unwrap() + "\n");
    expect![[r#"
        an exercise needs a line such as `ask: latches`
        there is no exercise `latchs`; the nearest is `latches`
        `goal` is no key of this exercise, which takes `level`, `step`, `names`
        expected 1, 2 or 3 after `level:`
        `step` is no key of this exercise, which takes `level`, `seed`
        there is no step 9: the last step of @f is 1
        the function has no critical edges
        the function has no block %gone
        %body is not the header of a loop
        no step of the pipeline changes an edge
        step 1 changes no edge
        no loop of the function lacks that form
        expected some of preheader, single-latch, dedicated-exits, lcssa and rotated after `goal:`
        this exercise needs a line such as `passes: licm, loop-rotate`, with 2 to 6 passes
        no order of the passes takes the load out of its loop
        unknown pass `dcee`; the nearest is `dce`
        no loop holds the load %sum
        no step of the pipeline loses a hint
    "#]]
    .assert_eq(&refusals.concat());
}
