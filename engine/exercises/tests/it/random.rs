//! What holds for every random exercise.

use std::collections::BTreeSet;

use backedge_exercises::Exercise;
use backedge_protocol::{Attempt, Board, Case, ExerciseKind as Kind, HIGHEST_LEVEL, Judgement, Wish};

/// `SEEDS=500` tries more.
fn each_of(kinds: &[Kind], mut check: impl FnMut(&Exercise, Board, &str)) {
    let seeds = std::env::var("SEEDS").map_or(6, |text| text.parse().unwrap());
    for (&kind, level) in kinds.iter().flat_map(|kind| (1..=HIGHEST_LEVEL).map(move |level| (kind, level))) {
        for seed in 0..seeds {
            let description = kind.random(level, seed);
            let exercise =
                Exercise::set(&description, &Case::default()).unwrap_or_else(|why| panic!("{description}{why}"));
            let board = exercise.board(&Attempt::default());
            let context = format!("{description}{}", board.case.ir);
            let revealed = exercise.board(&Attempt { wish: Wish::Reveal, ..Attempt::default() });
            assert!(revealed.marking.is_some_and(|it| it.is_right && !it.notes.is_empty()), "{context}");
            assert!(!exercise.mark(&board.answer).is_right, "it is solved from the start: {context}");
            check(&exercise, board, &context);
        }
    }
}

fn picking_kinds() -> Vec<Kind> {
    Kind::ALL.iter().map(|row| row.0).take_while(|&kind| kind != Kind::NextGraph).collect()
}

#[test]
fn one_block_or_edge_more_or_less_is_wrong_and_is_named() {
    each_of(&picking_kinds(), |exercise, board, context| {
        for choice in &board.choices {
            let mut answer = exercise.solution();
            let expected = if answer.contains(&choice.value) { Judgement::Missed } else { Judgement::Wrong };
            answer.retain(|value| *value != choice.value);
            answer.extend((expected == Judgement::Wrong).then(|| choice.value.clone()));
            let marking = exercise.mark(&answer);
            assert!(!marking.is_right && marking.notes[0].text.starts_with(&choice.label), "{marking:?} {context}");
            assert_eq!((marking.notes[0].judgement, &marking.notes[0].value), (expected, &Some(choice.value.clone())));
        }
    });
}

#[test]
fn a_graph_to_pick_from_says_nothing_of_loops() {
    each_of(&picking_kinds(), |_, board, context| {
        let [figure] = &board.figures[..] else { panic!("{context}") };
        let drawn = format!("{} {}", figure.svg.split_once("</style>").unwrap().1, figure.text);
        for word in ["loop", "latch", "header", "exit", "back", "critical", "irreducible", "region", "data-role="] {
            assert!(!drawn.contains(word), "{word} in {drawn}");
        }
        assert!(
            board.choices.iter().all(|it| drawn.contains(&format!("data-id=\"{}\"", it.element.as_ref().unwrap())))
        );
    });
}

#[test]
fn of_the_graphs_or_steps_just_one_is_right_and_it_is_not_always_the_same() {
    for kind in [Kind::NextGraph, Kind::LostHint] {
        let mut solutions = BTreeSet::new();
        each_of(&[kind], |exercise, board, context| {
            let values = board.choices.iter().map(|choice| choice.value.clone());
            let right: Vec<_> = values.filter(|value| exercise.mark(std::slice::from_ref(value)).is_right).collect();
            assert_eq!(right, exercise.solution(), "{context}");
            let graphs: BTreeSet<_> = board.figures.iter().map(|figure| &figure.text).collect();
            assert!(board.choices.len() >= 3 && graphs.len() == board.figures.len(), "{context}");
            solutions.insert(right);
        });
        assert!(solutions.len() >= 3);
    }
}

#[test]
fn the_moves_are_wrong_until_the_last() {
    each_of(&[Kind::LoopForm], |exercise, _, context| {
        let solution = exercise.solution();
        assert!((0..solution.len()).all(|made| !exercise.mark(&solution[..made]).is_right), "{context}");
    });
}

#[test]
fn hoisting_first_is_wrong() {
    each_of(&[Kind::PassOrder], |exercise, _, context| {
        let mut order = exercise.solution();
        order.sort_by_key(|pass| pass != "licm");
        assert!(!exercise.mark(&order).is_right && !exercise.mark(&order[..1]).is_right, "{context}");
    });
}

#[test]
fn seeds_differ_and_each_keeps_its_exercise() {
    let ir = |seed| {
        Exercise::set(&Kind::Latches.random(1, seed), &Case::default()).unwrap().board(&Attempt::default()).case.ir
    };
    assert!((0..20).map(ir).collect::<BTreeSet<_>>().len() >= 18);
    // A lecturer may have handed this one out.
    expect_test::expect![[r#"
        define i1 @f() {
        entry:
          call void @work()
          br label %A
        A:
          call void @work()
          br label %B
        B:
          %b.test = call i1 @test()
          br i1 %b.test, label %C, label %A
        C:
          %c.test = call i1 @test()
          br i1 %c.test, label %D, label %E
        D:
          call void @work()
          br label %E
        E:
          ret i1 %b.test
        }

        declare i1 @test()
        declare void @work()
    "#]]
    .assert_eq(&ir(1));
}
