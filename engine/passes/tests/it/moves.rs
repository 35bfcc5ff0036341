//! The moves that a person makes by hand.

use std::collections::BTreeSet;

use backedge_analysis::{Dominators, LoopForest, LoopForm};
use backedge_pipeline::{Invocation, Move, Pipeline, Place};
use backedge_testing::random_cfg;
use expect_test::expect;
use fastrand::Rng;

use crate::{
    harness::{audited, check, run},
    properties::seeds,
};

const UNTIDY: &str = "
    declare i1 @test()
    define i32 @f(i1 %skip, i32 %n) {
    entry:
      br i1 %skip, label %out, label %head
    head:
      %i = phi i32 [ 0, %entry ], [ %next, %body ], [ %next, %again ]
      %more = icmp slt i32 %i, %n
      br i1 %more, label %body, label %done
    body:
      %next = add i32 %i, 1
      %early = call i1 @test()
      br i1 %early, label %head, label %again, !llvm.loop !0
    again:
      %stop = call i1 @test()
      br i1 %stop, label %out, label %head, !llvm.loop !0
    done:
      ret i32 %i
    out:
      ret i32 0
    }
    define void @other() {
    head:
      ret void
    }
    !0 = distinct !{!0, !{!\"llvm.loop.unroll.disable\"}}";

fn on_head(names: &str) -> String {
    names.split(' ').map(|name| format!("{name}<@f;%head>,")).collect()
}

#[test]
fn rotation_asks_for_each_part_of_the_form_in_turn() {
    let moves = "rotate-loop insert-preheader rotate-loop merge-latches rotate-loop dedicate-exits rotate-loop close-loop rotate-loop";
    check(
        &on_head(moves),
        UNTIDY,
        expect![[r#"
        ⊘ Cannot rotate %head: The loop has no preheader.
        Insert a preheader for %head: %entry enters the loop but can also go elsewhere, so code hoisted there would run even when the loop does not.
        ⊘ Cannot rotate %head: The loop has no single latch.
        Merge the back edges of %head: 2 edges go back to the header. Through one new latch, each header phi has a single value for the next trip.
        ⊘ Cannot rotate %head: The loop has no dedicated exits.
        Give %head a dedicated exit before %out: %out is also reached from %entry, outside the loop, so code put there would run even when the loop did not.
        ⊘ Cannot rotate %head: The loop has no LCSSA form.
        Close %i at the loop's exits: It is defined in the loop at %head and used after it, so those uses now go through a phi where the loop is left.
        Rotate the loop at %head: The header has size 2, within the budget of 16. A copy of it in %head.preheader guards the loop, which now starts at %body and tests at its end.
        Split the edge %head.preheader → %body: The guard can skip the loop, so it is no preheader. A block on its edge into the loop is.
        Split the edge %head → %done: The guard also branches to %done, so a block on this edge gives the loop a dedicated exit again.
        Merge %head into %head.backedge: Only the old latch reaches the old header now, so the two are one block.
    "#]],
    );
}

#[test]
fn a_move_that_has_nothing_to_do_says_so() {
    let moves = on_head("insert-preheader merge-latches dedicate-exits close-loop");
    let story = run(&moves.repeat(2), UNTIDY);
    let timeline = story.timelines().next().unwrap();
    let declines = timeline.entries().filter(|entry| entry.step.is_none()).map(|entry| timeline.remark(entry).kind);
    assert_eq!(declines.collect::<Vec<_>>(), ["has_preheader", "has_one_latch", "has_own_exits", "is_closed"]);
}

#[test]
fn a_move_can_name_a_block_that_an_earlier_one_made() {
    let moves = "split-edge<@f;%body;%head>,split-edge<@f;%body.head_crit_edge;%head>";
    check(
        moves,
        UNTIDY,
        expect![[r#"
        Split the critical edge %body → %head: %body has other successors and %head has other predecessors, so code for this edge alone needs a block of its own.
        Split the edge %body.head_crit_edge → %head: A new block on it runs exactly when the edge is taken. The edge is not critical, so one of its ends would have done as well.
    "#]],
    );
}

#[test]
fn a_move_whose_place_is_gone_is_declined() {
    let moves = "split-edge<@f;%entry;%gone>,split-edge<@f;%entry;%body>,rotate-loop<@f;%body>,close-loop<@g;%head>";
    check(
        moves,
        UNTIDY,
        expect![[r#"
        ⊘ Cannot make a move at %gone: The function has no such block at this point. An edit, or an earlier pass or move, may have removed it.
        ⊘ Cannot split %entry → %body: There is no such edge at this point.
        ⊘ Cannot make a move at %body: It is not the header of a loop at this point.
        ⊘ Cannot make a move in @g: The module defines no such function.
        ⊘ Cannot make a move in @g: The module defines no such function.
    "#]],
    );
}

#[test]
fn without_a_function_a_move_is_tried_in_each() {
    check(
        "insert-preheader<%head>",
        UNTIDY,
        expect![[r#"
        Insert a preheader for %head: %entry enters the loop but can also go elsewhere, so code hoisted there would run even when the loop does not.
        ⊘ Cannot make a move at %head: It is not the header of a loop at this point.
    "#]],
    );
}

#[test]
fn of_a_switch_that_reaches_a_block_thrice_one_edge_or_all_are_split() {
    let ir = "
        define i32 @f(i32 %x) {
          switch i32 %x, label %2 [ i32 0, label %1  i32 1, label %2  i32 2, label %2 ]
        1:
          br label %2
        2:
          %r = phi i32 [ 7, %0 ], [ 7, %0 ], [ 7, %0 ], [ 8, %1 ]
          ret i32 %r
        }";
    let moves = "split-edge<%0;%2;4>,split-edge<%0;%2;2>,split-edge<%0;%2>";
    check(
        moves,
        ir,
        expect![[r#"
        ⊘ Cannot split %0 → %2: The move names edge 4 between the two, of only 3.
        Split the critical edge %0 → %2: %0 has other successors and %2 has other predecessors, so code for this edge alone needs a block of its own.
        Split the edges %0 → %2: The 2 edges between the two now pass through one new block.
    "#]],
    );
    assert!(audited(moves, ir).contains("i32 1, label %._crit_edge\n"));
}

#[test]
fn any_name_survives_the_pipelines_text() {
    for name in ["a b", "a,b;c", "<(a)>", "it's", r"\\20", r"\22", "7", "é", "a$b"] {
        let ir = format!(
            "define void @\"{name}\"() {{\n  br label %\"{name}\"\n\"{name}\":\n  br label %7\n7:\n  ret void\n}}"
        );
        let module = backedge_ir::read(&ir).unwrap();
        let (body, blocks) = (&module.bodies[0], module.bodies[0].blocks().collect::<Vec<_>>());
        let text =
            Invocation::of_move(Move::SplitEdge, Place::of(&module.context, body, &blocks[1..], None)).to_string();
        assert_eq!(Pipeline::parse(&text).unwrap().to_string(), text);
        assert_eq!(run(&text, &ir).timelines().next().unwrap().step_count(), 1, "{text}");
    }
}

#[test]
fn a_move_without_a_proper_place_is_an_error() {
    for text in
        ["split-edge", "split-edge<%a>", "split-edge<%a;%b;0>", "close-loop<%a;1>", "close-loop<a>", "close-loop<%>"]
    {
        assert!(Pipeline::parse(text).unwrap_err().message.starts_with("expected a place"), "{text}");
    }
    assert!(Pipeline::parse("close-loop<%\"a b\">").unwrap_err().message.ends_with(r"write a space as \20"));
}

#[test]
fn random_moves_pass_every_check_and_give_what_they_promise() {
    let mut made = BTreeSet::new();
    for seed in seeds(40) {
        let (mut rng, ir, mut pipeline) = (Rng::with_seed(seed), random_cfg(seed), "mem2reg".to_owned());
        let record = |text: &str| {
            backedge_timeline::Recording::new(backedge_ir::read(&ir).unwrap(), &Pipeline::parse(text).unwrap())
        };
        for _ in 0..4 {
            let recording = record(&pipeline);
            let (context, body) = (recording.context(), recording.timelines().next().unwrap().output());
            let mut add = |kind, blocks: &[_], only| {
                pipeline += &format!(",{}", Invocation::of_move(kind, Place::of(context, body, blocks, only)));
            };
            let edges: Vec<_> = body.blocks().flat_map(|block| body.edges_from(block)).collect();
            let &(edge, to) = rng.choice(&edges).unwrap();
            add(Move::SplitEdge, &[edge.from, to], rng.bool().then_some(1));
            let loops: Vec<_> = LoopForest::new(body, &Dominators::new(body)).loops().collect();
            let Some(&of) = rng.choice(&loops) else { continue };
            let mut moves = Move::ON_LOOPS;
            rng.shuffle(&mut moves[..4]);
            moves.iter().filter(|_| rng.u8(0..8) > 0).for_each(|&(kind, _)| add(kind, &[of.header], None));
        }
        let recording = run(&pipeline, &ir);
        let timeline = recording.timelines().next().unwrap();
        for step in 1..=timeline.step_count() {
            let (frame, remark) = (timeline.frame(step), timeline.remark(timeline.entry_of_step(step)));
            let dominators = Dominators::new(&frame.after);
            let forest = LoopForest::new(&frame.after, &dominators);
            let named = |of: &backedge_analysis::Loop| {
                backedge_ir::Printer::new(frame.context, &frame.after).value(of.header) == remark.site
            };
            let form = forest
                .loops()
                .find(named)
                .map(|of| LoopForm::new(frame.context, &frame.after, &dominators, &forest, of));
            match remark.pass {
                "insert-preheader" => assert!(form.unwrap().preheader.is_some(), "seed {seed}: {pipeline}"),
                "merge-latches" => assert!(form.unwrap().has_single_latch, "seed {seed}: {pipeline}"),
                _ => {}
            }
            made.insert(remark.pass);
        }
    }
    assert!(backedge_pipeline::MOVES.iter().all(|pass| made.contains(pass.name)), "{made:?}");
}
