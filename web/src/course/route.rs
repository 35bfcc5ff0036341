//! A place in the course, as the address holds it: `#/learn`, `#/learn/NAME` or `#/learn/NAME/3`.

use backedge_link::Permalink;
use backedge_protocol::Case;

const PREFIX: &str = "#/learn";
const ENDING: &str = ".md";

#[derive(Clone, PartialEq)]
pub enum Route {
    Contents,
    /// With a position among its passages.
    Lesson(Source, usize),
}

/// Where a lesson comes from: the name of one that is shipped, the path of a `.md` file, or its packed text.
#[derive(Clone, PartialEq)]
pub struct Source(pub String);

/// How to get at a lesson's text.
pub enum Whereabouts {
    Url(String),
    Here(Result<String, String>),
}

impl Route {
    /// `None` if the fragment is not about the course.
    pub fn parse(fragment: &str) -> Option<Self> {
        let rest = match fragment.strip_prefix(PREFIX)? {
            "" | "/" => return Some(Self::Contents),
            rest => rest.strip_prefix('/')?,
        };
        let numbered = rest.rsplit_once('/').and_then(|(source, number)| Some((source, number.parse::<usize>().ok()?)));
        let (source, number) = numbered.unwrap_or((rest, 1));
        Some(Self::Lesson(Source(source.into()), number.saturating_sub(1)))
    }

    pub fn fragment(&self) -> String {
        match self {
            Self::Contents => PREFIX.into(),
            Self::Lesson(Source(source), 0) => format!("{PREFIX}/{source}"),
            Self::Lesson(Source(source), passage) => format!("{PREFIX}/{source}/{}", passage + 1),
        }
    }
}

impl Source {
    /// A lesson that travels in the link, where a case has its IR.
    pub fn holding(text: String) -> Self {
        Self(Permalink { case: Case { ir: text, ..Case::default() }, ..Permalink::default() }.fragment())
    }

    pub fn whereabouts(&self) -> Whereabouts {
        if self.is_path() {
            Whereabouts::Url(self.0.clone())
        } else if self.is_packed() {
            Whereabouts::Here(Permalink::open(&self.0).map(|link| link.case.ir).map_err(|error| error.to_string()))
        } else {
            Whereabouts::Url(shipped_url(&self.0))
        }
    }

    /// What a link to the file `path` in this lesson leads to.
    pub fn beside(&self, path: &str) -> Self {
        if !self.is_path() {
            return Self(path.trim_end_matches(ENDING).into());
        }
        Self(format!("{}{path}", &self.0[..self.0.rfind('/').map_or(0, |slash| slash + 1)]))
    }

    /// What to call it in a message.
    pub fn label(&self) -> String {
        if self.is_packed() { "The lesson".into() } else { format!("The lesson {}", self.0) }
    }

    /// What the learner's progress and edits are kept under. A lesson in a link goes by its `title`.
    pub fn key<'a>(&'a self, title: &'a str) -> &'a str {
        if self.is_packed() { title } else { &self.0 }
    }

    fn is_path(&self) -> bool {
        self.0.ends_with(ENDING)
    }

    fn is_packed(&self) -> bool {
        !self.is_path() && self.0.contains('.')
    }
}

/// Whether a file is meant as a lesson. Other Markdown, such as a bug report, is searched for IR like any paste.
pub fn is_lesson(name: &str, text: &str) -> bool {
    let opens_block =
        |line: &str| line.starts_with(['`', '~']) && matches!(line.trim_matches(['`', '~', ' ']), "show" | "exercise");
    name.ends_with(ENDING) && text.lines().any(opens_block)
}

pub fn shipped_url(name: &str) -> String {
    crate::widgets::site_url(&format!("lessons/{name}{ENDING}"))
}
