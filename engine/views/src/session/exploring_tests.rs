use backedge_protocol::{Answer, Card, GroupKind, Outlook, Pointee, Question, Row, Scene, Sieve, Sifted, TreeChange};
use expect_test::expect;

use super::*;

const NEST: &str = "
declare void @use(i32)

define void @nest(i32 %a, i1 %c) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
  %same = mul i32 %a, 3
  %copy = add i32 %same, 0
  call void @use(i32 %copy)
  %j.next = add nuw nsw i32 %j, 1
  %more = icmp ult i32 %j.next, 12
  br i1 %more, label %inner, label %latch
latch:
  %i.next = add i32 %i, 4
  %twice = add i32 %i.next, 0
  call void @use(i32 %twice)
  br i1 %c, label %outer, label %exit
exit:
  ret void
}
";

struct Explorer(Session);

impl Explorer {
    fn new(ir: &str, pipeline: &str) -> Self {
        let mut session = Session::default();
        session.run(Case { ir: ir.into(), pipeline: pipeline.into(), ..Case::default() }, None).unwrap();
        Self(session)
    }

    fn ask(&mut self, question: Question) -> Answer {
        let Reply::Explored(answer) = self.0.answer(Request::Explore(question)) else { panic!("no answer") };
        *answer
    }

    fn sift(&mut self, sieve: Sieve) -> Sifted {
        let Answer::Adopted(sifted) = self.ask(Question::Adopt(Outlook { sieve, ..Outlook::default() })) else {
            panic!()
        };
        sifted
    }

    fn show(&mut self, step: u32, view: View) -> Scene {
        let Reply::Shown(scene) =
            self.0.answer(Request::Show { cursor: Cursor::at_step(step), view, lens: Default::default() })
        else {
            panic!()
        };
        *scene
    }

    fn list(&mut self) -> String {
        let Reply::Rows(window) = self.0.answer(Request::Rows(0..u32::MAX)) else { panic!("no rows") };
        let line = |(depth, row): &(u8, Row)| {
            let text = match row {
                Row::Input => "input".into(),
                Row::Heading(it) => {
                    let implied = if it.kind == GroupKind::ImpliedPass { "*" } else { "" };
                    format!("{}{implied}: {}{}", it.name, it.steps, if it.is_closed { " …" } else { "" })
                }
                Row::Silent(names) => format!("silent: {}", names.join(" ")),
                Row::Step { cursor, title, broke, restored } => format!("{} {title} -{broke} +{restored}", cursor.step),
                Row::Decline { title, .. } => format!("⊘ {title}"),
                Row::Reason { .. } => "because".into(),
            };
            format!("{}{text}\n", "  ".repeat((*depth).into()))
        };
        window.rows.iter().map(line).collect()
    }

    /// What the line of `NEST` that starts with `start` defines.
    fn id(&mut self, start: &str) -> String {
        let line = NEST.lines().position(|line| line.trim_start().starts_with(start)).unwrap() as u32 + 1;
        let Answer::AtLine(id) = self.ask(Question::AtLine(line)) else { panic!() };
        id.unwrap()
    }

    fn inspect(&mut self, step: u32, start: &str) -> String {
        let id = self.id(start);
        let Answer::Inspected(card) = self.ask(Question::Inspect { cursor: Cursor::at_step(step), side: 1, id }) else {
            panic!()
        };
        in_words(&card.unwrap())
    }

    fn glance(&mut self, at: Pointee) -> Option<Card> {
        let Answer::Glanced(card) = self.ask(Question::Glance { cursor: Cursor::INPUT, side: 1, at }) else { panic!() };
        card
    }

    fn trees(&mut self, step: u32, view: View) -> String {
        let Drawing::Trees(trees) = self.show(step, view).drawing else { panic!("no trees") };
        let mut text = String::new();
        for row in trees.iter().flatten() {
            let sign = row.change.map_or(' ', |change| if change == TreeChange::Moved { '~' } else { '!' });
            let (indent, kind) = ("  ".repeat(row.depth as usize), if row.is_loop { "loop " } else { "" });
            text += format!("{sign}|{indent}{kind}{} {}", row.name, row.note).trim_end();
            text += "\n";
        }
        text
    }
}

fn in_words(card: &Card) -> String {
    let mut lines = vec![format!("{} {}", card.kind, card.name), card.definition.clone(), card.sentence.clone()];
    for fact in &card.facts {
        let words: Vec<_> = fact.links.iter().map(|link| &*link.1).chain([&*fact.text]).collect();
        lines.push(format!("{}: {}", fact.label, words.join(" ").trim_end()));
    }
    lines.extend(card.marks[1].iter().map(|(layer, ids)| format!("{layer:?} {ids:?}")));
    lines.extend(card.history.iter().map(|it| format!("{} {}", it.step, it.text)));
    lines.extend(card.source_line.map(|line| format!("line {line}")));
    lines.into_iter().filter(|line| !line.is_empty()).map(|line| line + "\n").collect()
}

#[test]
fn one_manager_takes_each_loop_through_all_its_passes() {
    expect![[r#"
        input
        loop(loop-instsimplify,licm): 4
          %inner: 2
            loop-instsimplify: 1
              1 Replace %copy with %same -0 +0
            licm: 1
              2 Hoist %same into %outer -0 +0
          %outer: 2
            loop-instsimplify: 1
              3 Replace %twice with %i.next -0 +0
            licm: 1
              4 Hoist %same into %entry -0 +0
    "#]]
    .assert_eq(&Explorer::new(NEST, "loop(loop-instsimplify,licm)").list());
}

#[test]
fn two_managers_take_each_pass_through_all_the_loops() {
    expect![[r#"
        input
        loop(loop-instsimplify): 2
          %inner: 1
            1 Replace %copy with %same -0 +0
          %outer: 1
            2 Replace %twice with %i.next -0 +0
        loop(licm): 2
          %inner: 1
            3 Hoist %same into %outer -0 +0
          %outer: 1
            4 Hoist %same into %entry -0 +0
    "#]]
    .assert_eq(&Explorer::new(NEST, "loop(loop-instsimplify),loop(licm)").list());
}

#[test]
fn passes_that_did_nothing_are_listed_and_many_share_a_row() {
    expect![[r#"
        input
        mem2reg: 0
        break-crit-edges: 2
          1 Split the critical edge %inner → %inner -1 +0
          2 Split the critical edge %latch → %outer -1 +0
        loop(loop-rotate): 2
          %inner: 1
            3 Fold the latch %inner.inner_crit_edge into %inner -0 +1
            ⊘ %inner is already rotated
            because
          %outer: 1
            4 Fold the latch %latch.outer_crit_edge into %latch -0 +1
            ⊘ %outer is already rotated
            because
        silent: dce sroa adce
    "#]]
    .assert_eq(&Explorer::new(NEST, "mem2reg,loop-vectorize,break-crit-edges,loop-rotate,dce,sroa,adce").list());
}

#[test]
fn a_long_list_opens_only_around_the_current_step() {
    let slots: String = (0..200).map(|n| format!("%slot{n} = alloca i32\nstore i32 1, ptr %slot{n}\n")).collect();
    let mut explorer = Explorer::new(&NEST.replace("entry:\n", &format!("entry:\n{slots}")), "mem2reg,instsimplify");
    let (early, late) = (explorer.show(200, View::Diff).listing, explorer.show(202, View::Diff).listing);
    assert_eq!((early.row, early.length, late.row, late.length), (201, 203, 4, 5));
    assert_ne!(early.edition, late.edition);
    expect![[r#"
        input
        mem2reg: 200 …
        instsimplify: 2
          201 Replace %copy with %same -0 +0
          202 Replace %twice with %i.next -0 +0
    "#]]
    .assert_eq(&explorer.list());
}

#[test]
fn each_filter_keeps_its_steps() {
    let mut explorer = Explorer::new(NEST, "instsimplify,break-crit-edges,licm");
    expect![[r#"
        input
        instsimplify: 2
          1 Replace %copy with %same -0 +0
          2 Replace %twice with %i.next -0 +0
        break-crit-edges: 2
          3 Split the critical edge %inner → %inner -1 +0
          4 Split the critical edge %latch → %outer -1 +0
        loop(licm): 2
          %inner: 1
            5 Hoist %same into %outer -0 +0
          %outer: 1
            6 Hoist %same into %entry -0 +0
    "#]]
    .assert_eq(&explorer.list());
    let all = explorer.sift(Sieve::default());
    assert_eq!((all.stops, all.loops), (None, vec![(0, "%outer".into()), (1, "%inner".into())]));
    let mut stops = |sieve| explorer.sift(sieve).stops;
    let found = [
        stops(Sieve { pass: Some("instsimplify".into()), ..Sieve::default() }),
        stops(Sieve { pass: Some("gvn".into()), ..Sieve::default() }),
        stops(Sieve { changes_cfg: true, ..Sieve::default() }),
        stops(Sieve { has_finding: true, ..Sieve::default() }),
        stops(Sieve { in_loop: Some(0), ..Sieve::default() }),
        stops(Sieve { in_loop: Some(1), ..Sieve::default() }),
        stops(Sieve { in_loop: Some(1), changes_cfg: true, ..Sieve::default() }),
    ];
    expect!["[Some([1, 2]), None, Some([3, 4]), Some([3, 4]), Some([1, 2, 3, 4, 5, 6]), Some([1, 3, 5]), Some([3])]"]
        .assert_eq(&format!("{found:?}"));
    expect![[r#"
        input
        break-crit-edges: 1
          3 Split the critical edge %inner → %inner -1 +0
    "#]]
    .assert_eq(&explorer.list());
}

#[test]
fn a_whole_pass_is_one_step() {
    let mut explorer = Explorer::new(NEST, "instsimplify,break-crit-edges");
    assert_eq!(explorer.sift(Sieve { whole_passes: true, ..Sieve::default() }).stops, Some(vec![2, 4]));
    let scene = explorer.show(4, View::Loops);
    assert_eq!((scene.span, scene.previous, scene.next), (Some(2), Some(Cursor::at_step(2)), None));
    assert_eq!((&*scene.title, scene.listing.row), ("All 2 steps of break-crit-edges", 2));
    expect![[r#"
         |%entry preheader
         |loop %outer not countable
         |  %outer header · preheader
         |  loop %inner 12 trips
         |    %inner header · latch · exiting
         |  %latch latch · exiting · exit
         |%exit exit
         |%entry preheader
         |loop %outer not countable
         |  %outer header · preheader
         |  loop %inner 12 trips
         |    %inner header · exiting
        !|    %inner.inner_crit_edge latch
         |  %latch exiting · exit
        !|  %latch.outer_crit_edge latch
         |%exit exit
    "#]]
    .assert_eq(&explorer.trees(4, View::Loops));
}

#[test]
fn the_dominator_tree_marks_what_a_step_changed() {
    expect![[r#"
         |%entry
         |  %outer frontier %outer
         |    %inner frontier %outer, %inner
         |      %latch frontier %outer
         |        %exit
         |%entry
         |  %outer frontier %outer
         |    %inner frontier %outer, %inner
        !|      %inner.inner_crit_edge frontier %inner
         |      %latch frontier %outer
         |        %exit
    "#]]
    .assert_eq(&Explorer::new(NEST, "simplifycfg,break-crit-edges").trees(1, View::Dominators));
}

#[test]
fn a_value_has_its_uses_range_and_recurrence() {
    expect![[r#"
        instruction %j.next
        %j.next = add nuw nsw i32 %j, 1
        In: %inner
        Used by: %j %more
        Range: 1 to 12
        Recurrence: `{1,+,1}<nuw><nsw><%inner>`
        Definition ["i7"]
        Use ["i3", "i8"]
        0 in the input
        line 15
    "#]]
    .assert_eq(&Explorer::new(NEST, "").inspect(0, "%j.next ="));
}

#[test]
fn a_block_has_its_dominators_and_frontier() {
    expect![[r#"
        block %inner
        From: %outer %inner
        To: %latch %inner
        Loop: %inner 12 trips
        Dominators: %outer %entry
        Frontier: %outer %inner
        Post-dom.: %latch
        Holds: %j %same %copy call %j.next %more br
        Definition ["b3"]
        Dominator ["b1", "b0"]
        Frontier ["b1", "b3"]
        0 in the input
        1 given other successors by break-crit-edges
        line 10
    "#]]
    .assert_eq(&Explorer::new(NEST, "break-crit-edges").inspect(0, "inner:"));
}

#[test]
fn a_history_names_the_steps_that_moved_and_deleted() {
    let mut explorer = Explorer::new(NEST, "licm,instsimplify");
    expect![[r#"
        instruction %copy
        The function does not have it at this step.
        0 in the input
        2 moved from %inner to %outer by licm
        4 moved from %outer to %entry by licm
        5 deleted by instsimplify
        line 13
    "#]]
    .assert_eq(&explorer.inspect(99, "%copy ="));
    expect![[r#"
        instruction call
        call void @use(i32 %copy)
        In: %inner
        Definition ["i6"]
        Use []
        0 in the input
        5 changed by instsimplify
        line 14
    "#]]
    .assert_eq(&explorer.inspect(0, "call void @use(i32 %copy)"));
}

#[test]
fn a_phi_input_has_its_edge_and_a_role_its_meaning() {
    let mut explorer = Explorer::new(NEST, "");
    let (phi, from) = (explorer.id("%i ="), explorer.id("latch:"));
    expect![[r#"
        phi input %i.next
        %i.next = add i32 %i, 4
        %i takes it when control comes along the back edge %latch → %outer.
        In: %latch
        Used by: %i %twice
        Range: any i32
        Recurrence: `{4,+,4}<%outer>`
        Definition ["i10"]
        Incoming ["b2-b1"]
    "#]]
    .assert_eq(&in_words(&explorer.glance(Pointee::Incoming { phi, from }).unwrap()));
    assert!(explorer.glance(Pointee::Role("latch".into())).unwrap().sentence.contains("header"));
    for id in ["", "i999", "b999", "a2", "é1", "i-1"] {
        assert_eq!(explorer.glance(Pointee::Value(id.into())), None);
    }
}

#[test]
fn continuing_from_a_step_takes_the_steps_that_were_left() {
    let mut explorer = Explorer::new(NEST, "break-crit-edges");
    let Answer::Continued(ir) = explorer.ask(Question::Continue(Cursor::at_step(1))) else { panic!() };
    assert_eq!(Explorer::new(&ir, "break-crit-edges").show(1, View::Diff).title, explorer.show(2, View::Diff).title);
}

#[test]
fn all_through_a_level_everything_has_a_card_and_every_state_continues() {
    let ir = include_str!("../../../../e2e/fixtures/clangxx-invoke.ll");
    for ir in [NEST, ir] {
        let mut explorer = Explorer::new(ir, "default<O2>");
        let stops = explorer.sift(Sieve { whole_passes: true, ..Sieve::default() }).stops.unwrap();
        assert!(stops.len() > 3);
        for cursor in stops.into_iter().map(Cursor::at_step) {
            let Answer::Continued(text) = explorer.ask(Question::Continue(cursor)) else { panic!() };
            backedge_verify::read_verified(&text).unwrap();
            let Drawing::Diff(diff) = explorer.show(cursor.step, View::Diff).drawing else { panic!("no diff") };
            for (row, id) in (diff.start..).zip(diff.lines).filter_map(|(row, line)| Some((row, line.id?))) {
                let Answer::Inspected(Some(card)) = explorer.ask(Question::Inspect { cursor, side: 1, id }) else {
                    panic!("row {row} has no card")
                };
                assert!(card.diff_row.is_some_and(|first| first <= row) && !card.history.is_empty(), "{card:?}");
                // Exactly what was in the input has a line there.
                assert_eq!(card.source_line.is_some(), card.history[0].step == 0, "{card:?}");
            }
        }
    }
}
