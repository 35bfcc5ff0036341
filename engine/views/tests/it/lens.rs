//! Excerpts, folds, windows and search.

use backedge_layout::{Planner, audit};
use backedge_protocol::{Area, Coverage, Fold, Lens, Picture, Scope, Spot};
use backedge_testing::random_cfg;
use backedge_timeline::Frame;
use backedge_views::Easel;
use expect_test::expect;
use fastrand::Rng;
use roxmltree::Document;

use crate::inputs::{WHILE, first, record};
use crate::picture::{corner, outline, rows};

fn draw(frame: &Frame<'_>, lens: &Lens) -> Picture {
    Easel::default().draw(frame, lens)
}

fn spot_of(frame: &Frame<'_>, name: &str) -> Spot {
    draw(frame, &Lens { search: name.into(), ..Lens::default() }).matches[0].spot
}

fn key_of(frame: &Frame<'_>, name: &str) -> u32 {
    let Spot::Block(key) = spot_of(frame, name) else { panic!("{name} is no block") };
    key
}

/// A loop around a chain of `length` blocks, with two dead instructions in the middle.
fn long_loop(length: usize) -> String {
    let dead =
        |n| if [length / 2, length / 2 + 1].contains(&n) { format!("%dead{n} = add i32 %x, 1\n") } else { "".into() };
    let block = |n| format!("b{n}:\n {} store volatile i32 {n}, ptr %p\n br label %b{}\n", dead(n), n + 1);
    let chain: String = (0..length).map(block).collect();
    format!(
        "define void @f(ptr %p, i32 %x, i1 %c) {{\nentry:\n br label %b0\n{chain}\
         b{length}:\n br i1 %c, label %b0, label %exit\nexit:\n ret void\n}}"
    )
}

#[test]
fn a_large_function_opens_on_the_change_within_its_loop() {
    let recording = record(&long_loop(200), "dce");
    let picture = draw(&first(&recording).frame(1), &Lens::default());
    assert_eq!(picture.coverage, Coverage::Excerpt { shown: 6, of: 203 });
    expect![[r#"
        loop=b0 loop %b0
        edge=distant from=b0 to=b98
        edge=forward from=b98 to=b99
        edge=forward from=b99 to=b100
        edge=forward from=b100 to=b101
        edge=forward from=b101 to=b102
        block=b0 roles=header
        block=b98
        block=b99
        block=b100 change=edited
        block=b101
        block=b102
    "#]]
    .assert_eq(&outline(&picture.before));
    assert_eq!(draw(&first(&recording).frame(0), &Lens::default()).coverage, Coverage::Unchanged);
}

#[test]
fn an_excerpt_keeps_its_blocks_while_the_steps_stay_inside() {
    let recording = record(&long_loop(200), "dce");
    let mut easel = Easel::default();
    let pictures = [1, 2].map(|step| easel.draw(&first(&recording).frame(step), &Lens::default()));
    let full = |svg: &str| svg.matches(r#"class="block""#).count();
    assert_eq!(pictures.each_ref().map(|picture| full(&picture.after)), [3, 4]);
    assert_eq!(easel.draw(&first(&recording).frame(2), &Lens::default()), pictures[1]);
}

#[test]
fn a_crowd_of_neighbours_is_one_stub() {
    let cases: String = (0..50).map(|n| format!("i32 {n}, label %c{n} ")).collect();
    let blocks: String = (0..50).map(|n| format!("c{n}:\n br label %head\n")).collect();
    let ir = format!(
        "define void @f(i32 %x) {{\nentry:\n br label %head\nhead:\n %dead = add i32 %x, 1\n \
         switch i32 %x, label %c0 [{cases}]\n{blocks}}}"
    );
    let recording = record(&ir, "dce");
    expect![[r#"
        loop=head loop %head
        edge=distant from=50 more successors to=50 more latches
        edge=forward from=1 more predecessor to=head
        edge=forward from=head to=50 more successors
        edge=back from=50 more latches to=head
        block=head roles=header change=edited
         1 more predecessor
         50 more latches
         50 more successors
    "#]]
    .assert_eq(&outline(&draw(&first(&recording).frame(1), &Lens::default()).after));
}

#[test]
fn a_large_picture_is_drawn_a_window_at_a_time() {
    let recording = record(&long_loop(2000), "dce");
    let frame = first(&recording).frame(1);
    let whole = Lens { scope: Scope::Whole, ..Lens::default() };
    let picture = draw(&frame, &whole);
    assert!(picture.before.contains("%dead") && !picture.before.contains(r#"data-block="b3""#));
    assert!(picture.before.lines().count() < 100 && picture.charts[0].contains(r#""b3""#));

    let top = draw(&frame, &Lens { window: Some(Area { x: 0, y: 0, width: 900, height: 900 }), ..whole });
    assert_eq!(rows(&top.before, "b3"), "b3\nstore volatile i32 3, ptr %p\nbr label %b4\n");
    assert_eq!((top.height, top.focus), (picture.height, picture.focus));
}

#[test]
fn no_block_moves_when_a_step_only_removes_an_instruction() {
    let recording = record(&long_loop(8), "dce");
    let mut easel = Easel::default();
    let [one, two] = [1, 2].map(|step| easel.draw(&first(&recording).frame(step), &Lens::default()));
    for name in ["entry", "b4", "b5", "b6", "exit"] {
        assert_eq!(corner(&one.after, name), corner(&two.after, name), "{name}");
    }
}

#[test]
fn a_folded_loop_is_one_box_until_something_in_it_is_sought() {
    let recording = record(WHILE, "");
    let frame = first(&recording).frame(0);
    let lens = Lens { folds: vec![Fold::Loop(key_of(&frame, "test"))], ..Lens::default() };
    let folded = draw(&frame, &lens).after;
    expect![[r#"
        edge=forward from=entry to=test
        edge=forward from=test to=exit
        block=entry roles=preheader
        block=test roles=folded
        block=exit roles=exit
        test
        loop %test · smax(0, %n) + 1 trips
        2 blocks
    "#]]
    .assert_eq(&(outline(&folded) + &rows(&folded, "test")));
    let sought = draw(&frame, &Lens { spot: Some(spot_of(&frame, "%next")), ..lens });
    assert_eq!(sought.anchor, key_of(&frame, "body"));
}

#[test]
fn the_arms_of_a_branch_fold_up_to_their_join() {
    let ir = "define void @f(i1 %c) {
        fork:  br i1 %c, label %left, label %right
        left:  br label %more
        more:  br label %join
        right: br label %join
        join:  ret void
        }";
    let recording = record(ir, "");
    let frame = first(&recording).frame(0);
    let folded = draw(&frame, &Lens { folds: vec![Fold::Arms(key_of(&frame, "fork"))], ..Lens::default() }).after;
    expect![[r#"
        edge=forward from=fork to=join
        block=fork roles=folded
        block=join
        fork
        4 blocks
    "#]]
    .assert_eq(&(outline(&folded) + &rows(&folded, "fork")));
}

#[test]
fn search_puts_whole_names_first_and_finds_what_the_step_removed() {
    let recording = record(&long_loop(22), "dce");
    let found = |text: &str| {
        let matches = draw(&first(&recording).frame(2), &Lens { search: text.into(), ..Lens::default() }).matches;
        matches.iter().map(|it| format!("{} ({})", it.name, it.detail)).collect::<Vec<_>>().join(", ")
    };
    expect!["%b2 (block), %b20 (block), %b21 (block), %b22 (block)"].assert_eq(&found("%B2"));
    expect!["%x (unused parameter), %exit (block)"].assert_eq(&found("x"));
    expect!["%dead12 (add in %b12)"].assert_eq(&found("dead"));
}

#[test]
fn any_lens_on_any_step_is_drawn_soundly() {
    for seed in 0..std::env::var("SEEDS").map_or(40, |seeds| seeds.parse().unwrap()) {
        let recording = record(&random_cfg(seed), "loop-simplify,loop-rotate,break-crit-edges,simplifycfg");
        let timeline = first(&recording);
        let mut rng = Rng::with_seed(seed);
        let (mut easel, mut planner) = (Easel::default(), Planner::default());
        for step in (0..=timeline.step_count()).step_by(timeline.step_count() / 6 + 1) {
            let frame = timeline.frame(step);
            // Some of these name no block.
            let mut key = || rng.u32(..frame.after.block_id_limit() as u32 + 2);
            let lens = Lens {
                folds: [Fold::Loop(key()), Fold::Arms(key()), Fold::Cycle(key())][key() as usize % 4..].to_vec(),
                scope: if key() % 4 == 0 { Scope::Whole } else { Scope::Change },
                spot: [None, Some(Spot::Block(key())), Some(Spot::Inst(key()))][key() as usize % 3],
                opened: vec![key()],
                ..Lens::default()
            };
            let [before, after] = easel.graphs(&frame, &lens);
            audit::check([&before, &after], &planner.lay_out(&before, &after))
                .unwrap_or_else(|fault| panic!("seed {seed}, step {step}: {fault}"));
            Document::parse(&easel.draw(&frame, &lens).after).unwrap();
        }
    }
}
