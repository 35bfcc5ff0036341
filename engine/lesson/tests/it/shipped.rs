//! The lessons that come with the page.

use std::{fs, path::PathBuf};

use backedge_lesson::{Llvm, audit, read, read_contents};
use backedge_protocol::{About, GLOSSARY, Landmark, Lesson, Prose};
use backedge_testing::Tool;

fn folder() -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "../../web/lessons"].iter().collect()
}

fn text_of(name: &str) -> String {
    fs::read_to_string(folder().join(format!("{name}.md"))).unwrap_or_else(|_| panic!("there is no lesson {name}"))
}

/// Each with its name, in the order of the contents.
fn lessons() -> Vec<(String, Lesson)> {
    let listed = read_contents(&text_of("contents")).unwrap().into_iter().flat_map(|chapter| chapter.lessons);
    listed.map(|it| (it.name.clone(), read(&text_of(&it.name)).expect(&it.name))).collect()
}

/// Gives how many claims hold, and how many were not checked.
fn require_true(lessons: &[(String, Lesson)], llvm: Option<Llvm<'_>>) -> (usize, usize) {
    let (mut faults, mut held, mut unchecked) = (Vec::new(), 0, 0);
    for (name, lesson) in lessons {
        let report = audit(lesson, llvm).expect(name);
        faults.extend(report.faults.iter().map(|fault| format!("{name}.md:{}: {}", fault.line, fault.message)));
        (held, unchecked) = (held + report.held, unchecked + report.unchecked);
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    (held, unchecked)
}

#[test]
fn every_paragraph_finds_its_step_and_every_claim_holds() {
    assert!(require_true(&lessons(), None).0 > 0);
}

#[test]
fn what_they_say_of_llvm_22_is_so() {
    let Some(opt) = Tool::find("opt-22") else { return };
    let llvm = |arguments: &str, ir: &str| {
        let output = opt.run(&arguments.split(' ').chain(["-S"]).collect::<Vec<_>>(), ir);
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    };
    let mut lessons = lessons();
    for (_, lesson) in &mut lessons {
        lesson.passages.retain(|passage| passage.cue.claims.iter().any(|claim| matches!(claim.about, About::Llvm(_))));
    }
    let (held, unchecked) = require_true(&lessons, Some(&llvm));
    assert!(held > 0 && unchecked == 0);
}

#[test]
fn a_paragraph_about_a_step_or_about_llvm_22_has_a_claim() {
    for (name, lesson) in lessons() {
        for passage in &lesson.passages {
            let (cue, place) = (&passage.cue, format!("{name}.md:{}", passage.cue.line));
            assert!(cue.landmark == Landmark::Input || !cue.claims.is_empty(), "{place}");
            let has_llvm_claim = cue.claims.iter().any(|claim| matches!(claim.about, About::Llvm(_)));
            assert!(has_llvm_claim || !format!("{:?}", passage.text).contains("LLVM 22"), "{place}");
        }
    }
}

#[test]
fn the_contents_list_each_file_and_links_and_terms_lead_somewhere() {
    let lessons = lessons();
    assert_eq!(fs::read_dir(folder()).unwrap().count(), lessons.len() + 1);
    let exists = |wanted: &str| lessons.iter().any(|(name, _)| name == wanted);
    GLOSSARY.iter().for_each(|term| assert!(exists(term.lesson), "{}", term.name()));
    for (name, lesson) in &lessons {
        let mut left: Vec<_> = lesson.passages.iter().flat_map(|passage| &passage.text).collect();
        while let Some(piece) = left.pop() {
            match piece {
                Prose::Lesson(path, _) => assert!(exists(path.trim_end_matches(".md")), "{name}: {path}"),
                Prose::Text(text) => assert!(!text.contains('['), "{name} has a term that the glossary lacks"),
                Prose::Element(tag, children) if tag != "pre" => left.extend(children),
                _ => {}
            }
        }
    }
}

#[test]
fn every_kind_of_exercise_is_set() {
    let passages = lessons().into_iter().flat_map(|(_, lesson)| lesson.passages);
    let bodies: String = passages.flat_map(|passage| passage.exercises).map(|(_, body)| body).collect();
    for (_, word, _) in backedge_protocol::ExerciseKind::ALL {
        assert!(bodies.contains(&format!("ask: {word}\n")), "{word}");
    }
}

#[test]
fn a_pass_that_acts_otherwise_makes_its_lesson_fail() {
    let text =
        text_of("rotation").replace("passes: loop-rotate,licm", "passes: loop-rotate<no-header-duplication>,licm");
    let faults = audit(&read(&text).unwrap(), None).unwrap().faults;
    assert!(faults.iter().any(|fault| fault.message == "loop-rotate has no step here"), "{faults:?}");
}
