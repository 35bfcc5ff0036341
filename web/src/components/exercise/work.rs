//! The learner's work on one exercise, and what the worker still has to be asked about it.

use std::rc::Rc;

use backedge_protocol::{Attempt, Board, Case, Choice, ExerciseKind, Judgement, Marking, Note, Wish};

/// Something that the learner did.
#[derive(Clone, PartialEq)]
pub enum Deed {
    /// Take the choice with this value: add or drop a block or edge, go to a graph or step, or make a move.
    Choose(String),
    /// Point at the block or edge with this id.
    Point(String),
    Reorder {
        from: usize,
        to: usize,
    },
    Undo,
    Clear,
    ToggleCode,
    Wish(Wish),
}

/// How an answer is put together.
#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    Some,
    One,
    Moves,
    Order,
}

impl Manner {
    pub fn of(kind: ExerciseKind) -> Self {
        match kind {
            ExerciseKind::NextGraph | ExerciseKind::LostHint => Self::One,
            ExerciseKind::LoopForm => Self::Moves,
            ExerciseKind::PassOrder => Self::Order,
            _ => Self::Some,
        }
    }
}

#[derive(Default)]
pub struct Work {
    pub attempt: Attempt,
    pub board: Option<Rc<Board>>,
    /// The last marking. That of a wrong answer stays while the answer is put right.
    pub marking: Option<Marking>,
    /// Why there is no board.
    pub problem: Option<String>,
    pub has_seen_answer: bool,
    asked: Option<Attempt>,
    is_waiting: bool,
}

impl Work {
    pub fn new(description: &str, case: &Case) -> Self {
        Self {
            attempt: Attempt { description: description.into(), case: case.clone(), ..Attempt::default() },
            ..Self::default()
        }
    }

    pub fn apply(&mut self, deed: Deed) {
        let Some(board) = self.board.clone() else { return };
        let (manner, Attempt { answer, wish, focus, shows_code, .. }) = (Manner::of(board.kind), &mut self.attempt);
        match deed {
            Deed::Point(id) if manner == Manner::Moves => return *focus = Some(id),
            Deed::Point(id) => {
                let choice = board.choices.iter().find(|choice| choice.element.as_ref() == Some(&id));
                return choice.into_iter().for_each(|choice| self.apply(Deed::Choose(choice.value.clone())));
            }
            Deed::ToggleCode => return *shows_code ^= true,
            Deed::Wish(wanted) => return *wish = wanted,
            Deed::Choose(value) if manner == Manner::One => *answer = vec![value],
            Deed::Choose(value) if manner == Manner::Some && answer.contains(&value) => {
                answer.retain(|it| *it != value)
            }
            Deed::Choose(value) => answer.push(value),
            Deed::Reorder { from, to } if from.max(to) < answer.len() => {
                let moved = answer.remove(from);
                answer.insert(to, moved);
            }
            Deed::Reorder { .. } => return,
            Deed::Undo => _ = answer.pop(),
            Deed::Clear => (*answer, self.marking) = Default::default(),
        }
        *wish = Wish::Work;
        self.marking.take_if(|marking| marking.is_right || manner == Manner::Moves);
    }

    /// The newest wish wins, as in the playground.
    pub fn next_attempt(&mut self) -> Option<Attempt> {
        let wanted =
            Some(self.attempt.clone()).filter(|it| self.problem.is_none() && self.asked.as_ref() != Some(it))?;
        (self.asked, self.is_waiting) = (Some(wanted.clone()), true);
        Some(wanted)
    }

    /// Tells whether the learner has just solved the exercise unaided.
    pub fn receive(&mut self, reply: Result<Box<Board>, String>) -> bool {
        self.is_waiting = false;
        if self.asked.as_ref() != Some(&self.attempt) {
            // The learner may yet undo what they have done since, and then needs this reply again.
            self.asked = None;
            return false;
        }
        let board = match reply {
            Ok(board) => self.board.insert(board.into()),
            Err(why) => {
                self.problem = Some(format!("This exercise cannot be set: {why}."));
                return false;
            }
        };
        self.attempt.answer.clone_from(&board.answer);
        self.asked = Some(self.attempt.clone());
        self.has_seen_answer |= self.attempt.wish == Wish::Reveal;
        self.marking = board.marking.clone().or(self.marking.take());
        self.is_right() && !self.has_seen_answer
    }

    pub fn is_busy(&self) -> bool {
        self.problem.is_none() && (self.is_waiting || self.asked.as_ref() != Some(&self.attempt))
    }

    /// The marking, if it is of the answer as it now stands.
    pub fn current_marking(&self) -> Option<&Marking> {
        self.board.as_ref()?.marking.as_ref().filter(|_| self.attempt.wish != Wish::Work)
    }

    pub fn is_right(&self) -> bool {
        self.current_marking().is_some_and(|marking| marking.is_right)
    }

    /// A word for how `choice` is to look, unless it is plain.
    pub fn state_of(&self, choice: &Choice) -> Option<&'static str> {
        let notes = self.current_marking().into_iter().flat_map(|marking| told(marking).0);
        let mut notes = notes.filter(|note| note.value.as_ref() == Some(&choice.value));
        notes.next().map(|note| note.judgement.word()).or(self
            .attempt
            .answer
            .contains(&choice.value)
            .then_some("chosen"))
    }
}

/// The notes to show, and how many are kept back: of the blocks or edges that were missed, one is given away.
pub fn told(marking: &Marking) -> (Vec<&Note>, usize) {
    let mut missed = 0;
    let is_told = |note: &&Note| {
        let is_missed = note.judgement == Judgement::Missed && note.value.is_some();
        missed += usize::from(is_missed);
        !is_missed || missed == 1
    };
    (marking.notes.iter().filter(is_told).collect(), missed.saturating_sub(1))
}
