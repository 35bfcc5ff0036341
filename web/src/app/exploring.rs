//! The page's part in looking around: answers that reach the editor, and playing the steps.

use backedge_link::Permalink;
use backedge_protocol::{Answer, Case, pipeline_text};

use super::{App, Message};
use crate::action::Move;
use crate::exploring::{Explore, Origin, Selection};
use crate::state::{Notice, Progress};

/// How long a step stays on screen when they are played.
const PLAY_INTERVAL_MS: u32 = 1400;

impl App {
    pub(super) fn explore(&mut self, wish: Explore) {
        if wish == Explore::Deselect {
            self.editor().mark_line(None, false);
        }
        self.state.exploring.apply(wish, self.state.cursor);
    }

    pub(super) fn explored(&mut self, answer: Answer) {
        match answer {
            Answer::Adopted(sifted) => self.state.adopted(sifted),
            Answer::DiffRows(diff) => self.state.exploring.diff = diff.into(),
            Answer::Glanced(card) => self.state.exploring.glanced(card),
            Answer::Inspected(card) => {
                let line = card.as_ref().and_then(|card| card.source_line);
                if let Some(origin) = self.state.exploring.inspected(card) {
                    self.editor().mark_line(line, origin != Origin::Editor);
                }
            }
            Answer::Moves(moves) => self.state.exploring.moves = Some(moves.into()),
            Answer::AtLine(Some(id)) => {
                self.explore(Explore::Select(Selection { id, side: 1, origin: Origin::Editor }))
            }
            Answer::AtLine(None) => self.explore(Explore::Deselect),
            Answer::Continued(ir) => self.continue_with(ir),
        }
    }

    /// The IR becomes a draft of its own, so the text that it came from is one Back away.
    fn continue_with(&mut self, ir: String) {
        let (Permalink { case, view, .. }, step) = (self.state.link_without_ir(), self.state.cursor.step);
        // Moves name blocks of the old text, in which an unnamed one may have had another number.
        let is_move = |entry: &&str| self.state.catalog.moves.iter().any(|it| it.name == pipeline_text::name(entry));
        let (moves, passes): (Vec<_>, Vec<_>) = pipeline_text::entries(&case.pipeline).into_iter().partition(is_move);
        let pipeline = if moves.is_empty() { case.pipeline.clone() } else { passes.join(",") };
        self.push_history();
        self.open(Permalink { case: Case { ir, pipeline, ..case }, view, ..Permalink::default() }, None);
        self.state.notice = Some(Notice::Continued(step));
        self.save_draft();
    }

    /// From the last step, playing starts again at the input.
    pub(super) fn toggle_play(&mut self) {
        if self.playing.take().is_none() && self.state.progress == Progress::Ran {
            self.state.go(if self.state.next_step().is_some() { Move::NextStep } else { Move::First });
            self.wait_for_next_step();
        }
    }

    pub(super) fn play_on(&mut self) {
        // A step that is slow to draw is not skipped.
        if self.state.scene.as_ref().is_some_and(|scene| scene.bookmark.cursor == self.state.cursor) {
            self.state.go(Move::NextStep);
        }
        self.wait_for_next_step();
    }

    fn wait_for_next_step(&mut self) {
        let goes_on = self.state.progress == Progress::Ran && self.state.next_step().is_some();
        self.playing = goes_on.then(|| self.after(PLAY_INTERVAL_MS, Message::Played));
    }
}
