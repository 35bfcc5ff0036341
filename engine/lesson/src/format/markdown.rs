//! Markdown as a list of pieces: prose that is safe to show, and the fenced blocks that mean something to a lesson.

use backedge_protocol::{LessonError, MAX_LESSON_BYTES, Prose, Term};
use pulldown_cmark::{BrokenLink, CodeBlockKind, CowStr, Event, HeadingLevel, Options, Parser, Tag};

/// How deeply quotes, lists and emphasis may nest. What walks the prose recurses.
const DEEPEST: usize = 16;
/// Starts the address of a link to the glossary.
const TERM: &str = "term:";
/// The first words of the fenced blocks that are not shown as text.
const FENCES: [&str; 3] = ["llvm", "show", "exercise"];

/// Something at the top level of the file, which starts on `line`.
pub(super) struct Piece {
    pub line: u32,
    pub content: Content,
}

pub(super) enum Content {
    Title(String),
    Prose(Prose),
    /// `kind` is one of [`FENCES`], and `name` the rest of the opening line.
    Fence {
        kind: &'static str,
        name: String,
        body: String,
    },
}

pub(super) fn pieces(text: &str) -> Result<Vec<Piece>, LessonError> {
    if text.len() > MAX_LESSON_BYTES {
        let message = format!("the file is over the limit of {} KB", MAX_LESSON_BYTES / 1000);
        return Err(LessonError { line: 1, message });
    }
    let text = &*backedge_paste::with_line_feeds(text.trim_start_matches('\u{feff}'));
    let line_ends: Vec<_> = text.match_indices('\n').map(|(at, _)| at).collect();
    let parser = Parser::new_with_broken_link_callback(
        text,
        Options::ENABLE_TABLES | Options::ENABLE_SMART_PUNCTUATION,
        Some(in_glossary),
    );
    let (mut pieces, mut open) = (Vec::new(), Vec::<(Tag<'_>, Vec<Prose>)>::new());
    for (event, range) in parser.into_offset_iter() {
        let line = line_ends.partition_point(|&end| end < range.start) as u32 + 1;
        let refuse = |message: String| Err(LessonError { line, message });
        let content = match event {
            Event::Start(_) if open.len() == DEEPEST => return refuse(format!("text nests over {DEEPEST} deep")),
            Event::Start(tag) => {
                open.push((tag, Vec::new()));
                continue;
            }
            Event::End(_) => {
                let (tag, children) = open.pop().expect("the parser's events are balanced");
                closed(tag, children, matches!(open.last(), Some((Tag::TableHead, _))))
            }
            Event::Code(code) => Content::Prose(Prose::Code(code.replace("->", "→"))),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => Content::Prose(Prose::Text(text.into())),
            Event::HardBreak => Content::Prose(Prose::Element("br".into(), Vec::new())),
            Event::Rule => Content::Prose(Prose::Element("hr".into(), Vec::new())),
            _ => Content::Prose(Prose::Text(" ".into())),
        };
        match (open.last_mut(), content) {
            (None, content) => pieces.push(Piece { line, content }),
            (Some((_, siblings)), Content::Prose(prose)) => siblings.push(prose),
            (Some(_), _) => return refuse("the title and this kind of block cannot be inside a list or quote".into()),
        }
    }
    Ok(pieces)
}

/// `[latch]`, with no address, is a term if the glossary has it.
fn in_glossary(link: BrokenLink<'_>) -> Option<(CowStr<'_>, CowStr<'_>)> {
    let term = Term::named(&link.reference)?;
    Some((format!("{TERM}{}", term.name()).into(), term.meaning.into()))
}

fn closed(tag: Tag<'_>, children: Vec<Prose>, is_in_table_head: bool) -> Content {
    let element = match tag {
        Tag::Heading { level: HeadingLevel::H1, .. } => return Content::Title(plain(&children)),
        Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
            let (word, name) = info.split_once(' ').unwrap_or((&info, ""));
            match FENCES.into_iter().find(|&kind| kind == word) {
                Some(kind) => return Content::Fence { kind, name: name.trim().into(), body: plain(&children) },
                None => "pre",
            }
        }
        Tag::Link { dest_url, title, .. } => return Content::Prose(link(&dest_url, &title, children)),
        Tag::Paragraph | Tag::HtmlBlock => "p",
        Tag::Heading { .. } => "h3",
        Tag::CodeBlock(_) => "pre",
        Tag::BlockQuote(_) => "blockquote",
        Tag::List(None) => "ul",
        Tag::List(Some(_)) => "ol",
        Tag::Item => "li",
        Tag::Emphasis => "em",
        Tag::Strong => "strong",
        Tag::Table(_) => "table",
        Tag::TableHead | Tag::TableRow => "tr",
        Tag::TableCell if is_in_table_head => "th",
        Tag::TableCell => "td",
        // Of an image, only the description is shown.
        _ => "span",
    };
    Content::Prose(Prose::Element(element.into(), children))
}

fn link(address: &str, title: &str, words: Vec<Prose>) -> Prose {
    if let Some(name) = address.strip_prefix(TERM).filter(|_| !title.is_empty()) {
        let name = if name.is_empty() { plain(&words) } else { name.into() };
        Prose::Term { name, meaning: title.into(), words }
    } else if ["https://", "http://", "mailto:"].iter().any(|scheme| address.starts_with(scheme)) {
        Prose::Link(address.into(), words)
    } else if address.ends_with(".md") && !address.contains(':') && !address.starts_with('/') {
        Prose::Lesson(address.into(), words)
    } else {
        Prose::Element("span".into(), words)
    }
}

/// Calls `visit` on each piece of `prose`, in reading order.
pub(super) fn walk<'a>(prose: &'a [Prose], visit: &mut impl FnMut(&'a Prose)) {
    for piece in prose {
        visit(piece);
        if let Prose::Element(_, words) | Prose::Link(_, words) | Prose::Lesson(_, words) | Prose::Term { words, .. } =
            piece
        {
            walk(words, visit);
        }
    }
}

/// The words alone.
pub(super) fn plain(prose: &[Prose]) -> String {
    let mut text = String::new();
    walk(prose, &mut |piece| {
        if let Prose::Text(words) | Prose::Code(words) = piece {
            text += words;
        }
    });
    text
}
