//! Exercises: what the learner has done so far, and what there is to show for it.

use serde::{Deserialize, Serialize};

use crate::{Case, Id};

/// The hardest level of a random exercise. The easiest is 1.
pub const HIGHEST_LEVEL: u32 = 3;

/// What an exercise asks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ExerciseKind {
    Dominators,
    Headers,
    BackEdges,
    #[default]
    Latches,
    LoopBlocks,
    ExitingBlocks,
    ExitBlocks,
    Preheaders,
    CriticalEdges,
    NextGraph,
    LoopForm,
    PassOrder,
    LostHint,
}

impl ExerciseKind {
    /// Each kind, in the order of the enum, with its word in a lesson or an address, and its title.
    pub const ALL: [(Self, &'static str, &'static str); 13] = [
        (Self::Dominators, "dominators", "Find the dominators"),
        (Self::Headers, "headers", "Find the headers"),
        (Self::BackEdges, "back-edges", "Find the back edges"),
        (Self::Latches, "latches", "Find the latches"),
        (Self::LoopBlocks, "loop-blocks", "Find the blocks of a loop"),
        (Self::ExitingBlocks, "exiting-blocks", "Find the exiting blocks"),
        (Self::ExitBlocks, "exit-blocks", "Find the exit blocks"),
        (Self::Preheaders, "preheaders", "Find the preheaders"),
        (Self::CriticalEdges, "critical-edges", "Find the critical edges"),
        (Self::NextGraph, "next-graph", "Predict the next graph"),
        (Self::LoopForm, "loop-form", "Put a loop into form by hand"),
        (Self::PassOrder, "pass-order", "Order the passes"),
        (Self::LostHint, "lost-hint", "Find the step that lost the hint"),
    ];

    /// The kind whose word is `word`.
    pub fn named(word: &str) -> Option<Self> {
        Self::ALL.iter().find(|row| row.1 == word).map(|row| row.0)
    }

    /// Such as `critical-edges`.
    pub fn word(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    /// Such as "Find the critical edges".
    pub fn title(self) -> &'static str {
        Self::ALL[self as usize].2
    }

    /// The description of a random exercise of this kind.
    pub fn random(self, level: u32, seed: u32) -> String {
        format!("ask: {}\nlevel: {level}\nseed: {seed}\n", self.word())
    }
}

/// The `key: value` lines of an exercise's description. A line without a colon is a key without a value.
pub fn exercise_fields(description: &str) -> impl Iterator<Item = (&str, &str)> {
    let lines = description.lines().filter(|line| !line.trim().is_empty());
    lines.map(|line| line.split_once(':').unwrap_or((line, ""))).map(|(key, value)| (key.trim(), value.trim()))
}

/// An exercise, and how far the learner is with it. The engine keeps nothing of one attempt for the next.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attempt {
    /// The `key: value` lines that describe the exercise.
    pub description: String,
    /// What the exercise is about, unless it is random.
    pub case: Case,
    /// The values of some [`Choice`]s.
    pub answer: Vec<String>,
    pub wish: Wish,
    /// The block or edge whose moves are wanted.
    pub focus: Option<Id>,
    /// Whether blocks are drawn with their instructions, where that gives nothing away.
    pub shows_code: bool,
}

/// What is to be done with an answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Wish {
    /// Nothing yet.
    #[default]
    Work,
    Mark,
    /// Put the engine's own in its place, and mark that.
    Reveal,
}

/// An exercise, ready to draw.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Board {
    pub kind: ExerciseKind,
    pub question: String,
    /// What one has to know in order to answer.
    pub reminder: String,
    pub figures: Vec<Figure>,
    /// The IR of the functions that the figures call, if it matters.
    pub callees: String,
    /// Whether [`Attempt::shows_code`] makes a difference.
    pub has_code: bool,
    /// What an answer is made of: blocks, edges, graphs, moves, passes or steps.
    pub choices: Vec<Choice>,
    /// The blocks on which moves can be made.
    pub places: Vec<Choice>,
    /// The answer as the engine took it, without a move that it declined.
    pub answer: Vec<String>,
    /// The moves that have been made, in words, and then why the last was declined if it was.
    pub story: Vec<Note>,
    pub marking: Option<Marking>,
    /// What to open in the playground in order to look into it.
    pub case: Case,
}

/// A graph.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Figure {
    pub caption: String,
    pub svg: String,
    /// The same graph in words.
    pub text: String,
    /// The value of the choice that it stands for, if any.
    pub value: Option<String>,
}

/// Something that can be part of an answer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    /// What an answer calls it.
    pub value: String,
    pub label: String,
    /// Its `data-id` in the figures, if it is drawn there.
    pub element: Option<Id>,
}

/// What the engine makes of an answer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Marking {
    pub is_right: bool,
    /// Mistakes first.
    pub notes: Vec<Note>,
}

/// A remark on one part of an answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    pub judgement: Judgement,
    /// The value of the choice that it is about, if any.
    pub value: Option<String>,
    pub text: String,
}

/// How a part of an answer stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Judgement {
    Wrong,
    /// It belongs in the answer, and is not there.
    Missed,
    Right,
}

impl Judgement {
    /// Such as `wrong`.
    pub fn word(self) -> &'static str {
        match self {
            Self::Wrong => "wrong",
            Self::Missed => "missed",
            Self::Right => "right",
        }
    }
}

#[test]
fn each_kind_has_its_own_row() {
    assert!(ExerciseKind::ALL.iter().all(|&(kind, word, _)| kind.word() == word));
}
