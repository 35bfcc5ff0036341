//! Reading a lesson, and the list of lessons.

mod markdown;
mod show;

use backedge_protocol::{Chapter, Cue, Lesson, LessonError, Listed, Passage, Prose, Specimen};
use markdown::{Content, Piece, pieces, plain, walk};

/// Each has its own copy of the settings, and is run when the lesson is checked.
const MOST_PASSAGES: usize = 200;

/// Reads a lesson. Its IR is not looked into until it is run.
pub fn read(text: &str) -> Result<Lesson, LessonError> {
    let pieces = pieces(text)?;
    let mut lesson = Lesson { specimens: specimens(&pieces)?, ..Lesson::default() };
    // What is being read. It starts as the passage before it left the playground.
    let mut next = Passage::default();
    let mut specimens_passed = 0;
    for Piece { line, content } in pieces {
        let refuse = |message: &str| Err(LessonError { line, message: message.into() });
        match content {
            Content::Title(title) if lesson.title.is_empty() => lesson.title = title,
            Content::Title(_) => return refuse("a lesson has one title; use ## for its sections"),
            Content::Prose(_) if lesson.passages.len() == MOST_PASSAGES => {
                return refuse(&format!("a lesson has at most {MOST_PASSAGES} show blocks"));
            }
            Content::Prose(prose) => next.text.push(prose),
            Content::Fence { kind: "llvm", name, .. } => {
                if name.is_empty() {
                    (next.specimen, next.settings.function, next.cue) = (specimens_passed, None, Cue::default());
                }
                specimens_passed += 1;
            }
            Content::Fence { kind: "show", .. } if next.text.is_empty() => {
                return refuse("a show block comes after the paragraph that it is about");
            }
            Content::Fence { kind: "show", body, .. } => {
                show::apply(&body, line + 1, &lesson.specimens, &mut next)?;
                lesson.passages.push(finish(&mut next));
            }
            Content::Fence { body, .. } => match lesson.passages.last_mut() {
                Some(last) if next.text.is_empty() && next.specimen == last.specimen => {
                    last.exercises.push((line + 1, body));
                }
                _ => {
                    next.exercises.push((line + 1, body));
                    lesson.passages.push(finish(&mut next));
                }
            },
        }
    }
    if !next.text.is_empty() {
        lesson.passages.push(finish(&mut next));
    }
    let lacks = [
        (lesson.title.is_empty(), "a lesson starts with its title, as `# Title`"),
        (lesson.specimens.is_empty(), "a lesson needs its IR, in a block that is fenced as `llvm`"),
        (lesson.passages.is_empty(), "a lesson needs a paragraph"),
    ];
    lacks.iter().find(|lack| lack.0).map_or(Ok(lesson), |lack| Err(LessonError { line: 1, message: lack.1.into() }))
}

/// They are read first, since a paragraph may name one that comes after it.
fn specimens(pieces: &[Piece]) -> Result<Vec<Specimen>, LessonError> {
    let mut specimens = Vec::<Specimen>::new();
    for &Piece { line, ref content } in pieces {
        let Content::Fence { kind: "llvm", name, body } = content else { continue };
        if !name.is_empty() && specimens.iter().any(|earlier| earlier.name == *name) {
            return Err(LessonError { line, message: format!("two llvm blocks are called `{name}`") });
        }
        specimens.push(Specimen { name: name.clone(), line: line + 1, ir: body.clone() });
    }
    Ok(specimens)
}

/// Gives the passage that has been read, and leaves what the next one starts with.
fn finish(next: &mut Passage) -> Passage {
    let (text, exercises) = (std::mem::take(&mut next.text), std::mem::take(&mut next.exercises));
    let claims = std::mem::take(&mut next.cue.claims);
    let mut mentions = Vec::new();
    walk(&text, &mut |piece| match piece {
        Prose::Code(name) if name.starts_with('%') => mentions.push(name.clone()),
        _ => {}
    });
    Passage { text, exercises, cue: Cue { claims, mentions, ..next.cue.clone() }, ..next.clone() }
}

/// Reads the list of lessons: headings, and under them items such as `- [Title](file.md): summary`.
pub fn read_contents(text: &str) -> Result<Vec<Chapter>, LessonError> {
    let mut chapters = Vec::<Chapter>::new();
    for Piece { line, content } in pieces(text)? {
        let Content::Prose(Prose::Element(tag, children)) = content else { continue };
        if tag == "h3" {
            chapters.push(Chapter { heading: plain(&children), lessons: Vec::new() });
        } else if tag == "ul" || tag == "ol" {
            let lessons: Option<Vec<_>> = children.iter().map(listed).collect();
            let message = "a list stands under a ## heading, and each item reads `[Title](file.md): summary`".into();
            let (chapter, lessons) = chapters.last_mut().zip(lessons).ok_or(LessonError { line, message })?;
            chapter.lessons.extend(lessons);
        }
    }
    Ok(chapters)
}

fn listed(item: &Prose) -> Option<Listed> {
    let Prose::Element(_, children) = item else { return None };
    // With blank lines between the items, each holds a paragraph.
    let words = if let [Prose::Element(_, words)] = &children[..] { words } else { children };
    let [Prose::Lesson(file, title), summary @ ..] = &words[..] else { return None };
    let summary = plain(summary).trim_start_matches([':', ' ']).into();
    Some(Listed { name: file.strip_suffix(".md")?.into(), title: plain(title), summary })
}
