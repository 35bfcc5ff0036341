//! Exercises on loop form. None has a stored answer: the analyses and the passes set each one, and mark it.
//!
//! A `description` says what is asked, and of which function: a given one, or one that `random` makes up. `pick`,
//! `predict`, `form`, `order` and `hint` each know one way of asking.

mod description;
mod dice;
mod facts;
mod form;
mod hint;
mod order;
mod pick;
mod predict;
mod random;
mod subject;

use backedge_protocol::{Attempt, Board, Case, ExerciseKind, Judgement, Marking, Note, Wish};
use description::Description;
use subject::Subject;

/// One way of asking. An answer is a list of the values of choices.
trait Task {
    fn question(&self) -> String;
    /// What one has to know in order to answer.
    fn reminder(&self) -> &'static str;
    fn solution(&self) -> Vec<String>;
    /// The answer is right if all of these are.
    fn notes(&self, answer: &[String]) -> Vec<Note>;
    /// Adds the figures and choices to `board`, which has its answer, and its marking if it is to have one.
    fn draw(&self, board: &mut Board, attempt: &Attempt);
    /// Whether it is worth asking at `level`.
    fn suits(&self, level: u32) -> bool;
}

/// A question that has an answer.
pub struct Exercise {
    kind: ExerciseKind,
    case: Case,
    task: Box<dyn Task>,
}

impl Exercise {
    /// Sets the exercise that the `key: value` lines of `description` ask for, on `case` unless it is a random one.
    ///
    /// The error says what is wrong with the lines, or why the question has no answer.
    pub fn set(description: &str, case: &Case) -> Result<Self, String> {
        let description = Description::read(description)?;
        match description.level {
            Some(level) => random::exercise(description.kind, level, description.seed),
            None => Self::on(Subject::read(case)?, &description),
        }
    }

    fn on(subject: Subject, description: &Description) -> Result<Self, String> {
        let kind = description.kind;
        let subject = match description.step {
            Some(step @ 1..) if kind != ExerciseKind::NextGraph => subject.after(step)?,
            _ => subject,
        };
        let case = subject.case.clone();
        let task: Box<dyn Task> = match kind {
            ExerciseKind::NextGraph => Box::new(predict::Predict::set(&subject, description)?),
            ExerciseKind::LoopForm => Box::new(form::Form::set(subject, &description.goal)?),
            ExerciseKind::PassOrder => Box::new(order::Order::set(subject, description)?),
            ExerciseKind::LostHint => Box::new(hint::LostHint::set(&subject)?),
            _ => Box::new(pick::Pick::set(subject, description)?),
        };
        Ok(Self { kind, case, task })
    }

    /// What is asked, in a sentence or two.
    pub fn question(&self) -> String {
        self.task.question()
    }

    /// A right answer. There may be others.
    pub fn solution(&self) -> Vec<String> {
        self.task.solution()
    }

    /// Whether `answer` is right, and why.
    pub fn mark(&self, answer: &[String]) -> Marking {
        let mut notes = self.task.notes(answer);
        tiny_sort::stable::sort_by_key(&mut notes, |note| note.judgement);
        Marking { is_right: notes.iter().all(|note| note.judgement == Judgement::Right), notes }
    }

    /// What to show for the answer, wish and focus of `attempt`.
    pub fn board(&self, attempt: &Attempt) -> Board {
        let answer = if attempt.wish == Wish::Reveal { self.solution() } else { attempt.answer.clone() };
        let mut board = Board {
            kind: self.kind,
            question: self.question(),
            reminder: self.task.reminder().into(),
            marking: (attempt.wish != Wish::Work).then(|| self.mark(&answer)),
            answer,
            case: self.case.clone(),
            ..Board::default()
        };
        self.task.draw(&mut board, attempt);
        board
    }
}

/// Answers the page, and sets an exercise only once for all the attempts at it.
#[derive(Default)]
pub struct Tutor {
    last: Option<(String, Case, Exercise)>,
}

impl Tutor {
    /// The error says why the exercise cannot be set.
    pub fn answer(&mut self, attempt: &Attempt) -> Result<Board, String> {
        let Attempt { description, case, .. } = attempt;
        let last = match self.last.take().filter(|last| (&last.0, &last.1) == (description, case)) {
            Some(last) => last,
            None => (description.clone(), case.clone(), Exercise::set(description, case)?),
        };
        Ok(self.last.insert(last).2.board(attempt))
    }
}

fn note(judgement: Judgement, value: Option<&str>, text: String) -> Note {
    Note { judgement, value: value.map(Into::into), text }
}

/// Which of `count` choices, numbered from 1, the answer is.
fn one_of(count: usize, noun: &str, answer: &[String]) -> Result<usize, Note> {
    let chosen = if let [only] = answer { only.parse().ok().filter(|it| (1..=count).contains(it)) } else { None };
    chosen.ok_or_else(|| note(Judgement::Missed, None, format!("Choose one {noun}, from 1 to {count}.")))
}
