//! Lessons, as the page draws them. `docs/course.md` describes their files.

use serde::{Deserialize, Serialize};

use crate::{Case, Cursor, Id, Trial, View};

/// The longest lesson that is read, in bytes.
pub const MAX_LESSON_BYTES: usize = 200_000;

/// What the page asks about the course. None of it depends on the last run, or changes it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CourseRequest {
    /// Read the Markdown of the list of lessons.
    ReadContents(String),
    /// Read the Markdown of a lesson.
    Read(String),
    /// Find a paragraph's step in a case, which the learner may have edited, and check its claims there.
    Stage(Box<(Case, Cue)>),
}

/// The reply to the [`CourseRequest`] in the same position.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CourseReply {
    Contents(Result<Vec<Chapter>, LessonError>),
    Read(Result<Lesson, LessonError>),
    Staged(Staging),
}

/// What is wrong in a lesson's file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LessonError {
    /// From 1.
    pub line: u32,
    pub message: String,
}

/// Some lessons under a heading of the contents.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Chapter {
    pub heading: String,
    pub lessons: Vec<Listed>,
}

/// A lesson in the contents.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listed {
    /// Its file, without `.md`.
    pub name: String,
    pub title: String,
    pub summary: String,
}

/// One file of the course.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lesson {
    pub title: String,
    /// There is at least one.
    pub specimens: Vec<Specimen>,
    /// There is at least one.
    pub passages: Vec<Passage>,
}

/// One `llvm` block of a lesson.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Specimen {
    /// The word after `llvm`, if there is one.
    pub name: String,
    /// The line of the lesson on which the IR starts.
    pub line: u32,
    pub ir: String,
}

/// A paragraph or a few, and what the playground shows beside them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Passage {
    pub text: Vec<Prose>,
    /// A position among the lesson's specimens.
    pub specimen: usize,
    /// Without its IR; see [`Lesson::case`].
    pub settings: Case,
    pub view: View,
    /// The panels to open: `ir`, `steps` or `timeline`.
    pub panels: Vec<String>,
    pub cue: Cue,
    /// The first line and the body of each `exercise` block.
    pub exercises: Vec<(u32, String)>,
}

impl Lesson {
    /// What `passage` is about.
    pub fn case(&self, passage: &Passage) -> Case {
        Case { ir: self.specimens[passage.specimen].ir.clone(), ..passage.settings.clone() }
    }
}

/// Where in a run a passage stands, and what it says is so there.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cue {
    /// The line that names the step, or else the first of the `show` block.
    pub line: u32,
    pub landmark: Landmark,
    /// What the Run view calls the function with.
    pub trial: Trial,
    /// The name of a block or value.
    pub select: Option<String>,
    /// Names, and edges such as `%a → %b`.
    pub highlight: Vec<String>,
    /// What the text has in backquotes that may be such a name or edge.
    pub mentions: Vec<String>,
    pub claims: Vec<Claim>,
}

/// A place in a run, named so that it survives other steps coming and going.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Landmark {
    #[default]
    Input,
    Last,
    /// An empty `site` stands for any. `occurrence` is how many earlier ones match as well.
    Entry {
        is_decline: bool,
        pass: String,
        site: String,
        occurrence: u32,
    },
}

/// Something that a passage says is so.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    pub line: u32,
    pub about: About,
    pub text: String,
}

/// What a [`Claim`] is checked against.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum About {
    /// The function after the passage's step.
    After,
    Before,
    /// The function when the pipeline has run.
    End,
    /// Likewise on the other side of the comparison.
    Rival,
    /// The step's title, reason and findings, which must contain the text.
    Words,
    /// The output of LLVM's `opt` with these arguments.
    Llvm(String),
}

/// A [`Cue`] as found in one run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Staging {
    /// `None` if the run has no such step.
    pub cursor: Option<Cursor>,
    pub select: Option<Id>,
    pub highlight: Vec<Id>,
    /// Those of the mentions that the step has.
    pub mentions: Vec<(String, Id)>,
    /// What the cue names and the run does not have.
    pub missing: Vec<String>,
    /// One for each claim.
    pub rulings: Vec<Ruling>,
}

/// Whether a claim is so.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ruling {
    Holds,
    /// With what is so instead, if there is more to say than that.
    Fails(String),
    /// It is about real LLVM, which is not at hand.
    Unchecked,
}

/// A piece of a lesson's text. It holds no markup, and nests only a few levels deep.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Prose {
    Text(String),
    Code(String),
    /// One of a fixed few HTML elements, by its tag.
    Element(String, Vec<Prose>),
    /// To an `http`, `https` or `mailto` address.
    Link(String, Vec<Prose>),
    /// To another lesson, by its path from this one.
    Lesson(String, Vec<Prose>),
    /// Words with a name and a definition behind them.
    Term {
        name: String,
        meaning: String,
        words: Vec<Prose>,
    },
}
