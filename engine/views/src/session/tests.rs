use backedge_protocol::{Drawing, Found, Scene, Subject, View};
use expect_test::expect;

use super::*;

const COUNTDOWN: &str = "
define void @straight() {
  ret void
}

define i32 @countdown(i32 %n) {
entry:
  br label %loop
loop:
  %left = phi i32 [ %n, %entry ], [ %next, %loop ]
  %next = add i32 %left, -1
  %more = icmp ne i32 %next, 0
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %left
}
";

fn case(ir: &str, pipeline: &str) -> Case {
    Case { ir: ir.into(), pipeline: pipeline.into(), ..Case::default() }
}

fn ran(ir: &str, pipeline: &str) -> (Session, Outcome) {
    let mut session = Session::default();
    let outcome = session.run(case(ir, pipeline), None).unwrap();
    (session, outcome)
}

fn scene(session: &mut Session, cursor: Cursor) -> Scene {
    let Reply::Shown(scene) = session.answer(Request::Show { cursor, view: View::Diff, lens: Default::default() })
    else {
        panic!("no scene")
    };
    *scene
}

fn refusal(ir: &str, pipeline: &str) -> Problem {
    Session::default().run(case(ir, pipeline), None).unwrap_err()
}

#[test]
fn it_opens_on_the_users_own_function_with_a_loop() {
    let spin = |name: &str| format!("define void @{name}() {{\n  br label %l\nl:\n  br label %l\n}}\n");
    let ir = spin("_ZN4core3ptr4spin17h0123456789abcdefE") + "define void @f() {\n  ret void\n}\n" + &spin("_Z4minei");
    let (mut session, outcome) = ran(&ir, "");
    let listed: Vec<_> = outcome.functions.iter().map(|it| (it.label.as_str(), it.loops)).collect();
    assert_eq!(listed, [("core::ptr::spin", 1), ("@f", 0), ("mine(int)", 1)]);
    assert_eq!(outcome.function, "_Z4minei");
    let mut choose = |name: &str| session.run(Case { function: Some(name.into()), ..case(&ir, "") }, None).unwrap();
    assert_eq!(choose("f").function, "f");
    assert_eq!(choose("gone").function, "_Z4minei");
    assert_eq!(ran(&(spin("main") + &spin("kernel")), "").1.function, "kernel");
}

#[test]
fn every_step_and_decline_is_found_again_by_its_bookmark() {
    let pipeline = "loop-rotate,loop-rotate,break-crit-edges,simplifycfg,break-crit-edges";
    let (mut session, outcome) = ran(COUNTDOWN, pipeline);
    let (mut next, mut seen) = (Some(Cursor::INPUT), Vec::new());
    while let Some(cursor) = next {
        let scene = scene(&mut session, cursor);
        let again = Session::default().run(case(COUNTDOWN, pipeline), Some(&scene.bookmark)).unwrap();
        assert_eq!((again.cursor, again.found), (cursor, Some(Found::Same)));
        next = scene.next;
        seen.push(scene.bookmark);
    }
    assert_eq!(seen.last().unwrap().cursor.step, outcome.steps);
    assert!(seen.iter().any(|it| it.occurrence > 0), "the case must take one step twice");
}

#[test]
fn a_bookmark_notices_a_step_that_moved_changed_or_went() {
    let bookmark = ran(COUNTDOWN, "break-crit-edges").0.bookmark(1).unwrap();
    let look = |pipeline| {
        let outcome = Session::default().run(case(COUNTDOWN, pipeline), Some(&bookmark)).unwrap();
        (outcome.cursor.step, outcome.found.unwrap())
    };
    assert_eq!(look("dce,break-crit-edges"), (1, Found::Same));
    assert_eq!(look("lcssa,break-crit-edges"), (2, Found::Changed));
    assert_eq!(look("lcssa"), (1, Found::Missing));
    assert_eq!(look(""), (0, Found::Missing));
}

#[test]
fn a_cursor_past_the_end_shows_the_last_step() {
    let (mut session, _) = ran(COUNTDOWN, "lcssa");
    let last = scene(&mut session, Cursor { step: 99, decline: 7 });
    assert_eq!((last.bookmark.cursor, last.previous, last.next), (Cursor::at_step(1), Some(Cursor::INPUT), None));
    assert!(matches!(last.drawing, Drawing::Diff(_)));
    assert_eq!(session.bookmark(2), None);
}

#[test]
fn optnone_is_noticed_and_removed_from_the_users_own_text() {
    let ir = COUNTDOWN.replace("%n) {", "%n) noinline optnone { ; mine");
    let (mut session, outcome) = ran(&ir, "lcssa");
    assert_eq!((outcome.optnone, outcome.steps), (true, 0));
    let Reply::WithoutOptnone(text) = session.answer(Request::RemoveOptnone) else { panic!("not removed") };
    assert!(text.contains("; mine"));
    let (_, outcome) = ran(&text, "lcssa");
    assert_eq!((outcome.optnone, outcome.steps), (false, 1));
}

#[test]
fn problems_say_where_they_are() {
    let padding = "é".repeat(200);
    let problem = refusal(&format!("\n@\"{padding}\" = global i32 nonsense ; {padding}"), "");
    let place = problem.place.unwrap();
    assert_eq!((problem.subject, place.line, place.column), (Subject::Ir, 2, 218));
    assert!(place.before.starts_with('…') && place.before.ends_with("i32 "));
    assert!(place.after.starts_with("nonsense") && place.after.ends_with('…'));

    let problem = refusal(COUNTDOWN, "dce,lcsa");
    assert_eq!((problem.subject, problem.place.unwrap().after.as_str()), (Subject::Pipeline, "lcsa"));
    assert_eq!(refusal("declare void @f()", "").subject, Subject::NoFunction);
}

#[test]
fn nothing_of_an_earlier_case_is_shown_after_a_refusal() {
    let (mut session, _) = ran(COUNTDOWN, "lcssa");
    assert!(session.run(case("nonsense", "lcssa"), None).is_err());
    assert!(matches!(session.answer(Request::Rows(0..9)), Reply::Refused(_)));
}

#[test]
fn isolating_keeps_only_what_the_function_leads_to() {
    let ir = r#"
        %Used = type { i32 }
        %Unused = type { i64 }
        $f = comdat any
        $"un used" = comdat any
        @table = constant %Used { i32 7 }
        @unused = global %Unused zeroinitializer, comdat($"un used")
        @alias = alias void (), ptr @helper
        define linkonce_odr void @f() comdat {
          br label %loop
        loop:
          %x = load i32, ptr @table
          call void @alias()
          br label %loop, !llvm.loop !0
        }
        define internal void @helper() nounwind {
          ret void
        }
        define void @other() cold {
          ret void
        }
        !0 = distinct !{!0}"#;
    let Reply::Isolated(text) = ran(ir, "").0.answer(Request::Isolate) else { panic!("not isolated") };
    expect![[r#"
        %Used = type { i32 }

        $f = comdat any

        @table = constant %Used { i32 7 }

        declare void @alias() #0

        define linkonce_odr void @f() comdat {
          br label %loop

        loop:                                             ; preds = %loop, %0
          %x = load i32, ptr @table, align 4
          call void @alias()
          br label %loop, !llvm.loop !0
        }

        attributes #0 = { nounwind }

        !0 = distinct !{!0}
    "#]]
    .assert_eq(&text);
}
