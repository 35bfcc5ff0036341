//! How the user is looking around in a run: the filter, what the pointer rests on, and what is selected.
//!
//! As in [`State`](crate::state::State), what is wanted is compared with what was asked, so the newest wish wins.

use std::ops::Range;
use std::rc::Rc;

use backedge_protocol::{Card, Cursor, Diff, Id, Moves, Outlook, Pointee, Question, Sieve, Sifted};
use serde::Deserialize;

/// Rows of the diff fetched on either side of those on screen.
const DIFF_MARGIN: u32 = 40;

/// Something that the user did to look around.
#[derive(Clone, PartialEq)]
pub enum Explore {
    Sift(Sieve),
    ToggleWholePasses,
    ToggleWholeDiff,
    /// The diff now has these rows on screen.
    ScrollDiff(Range<u32>),
    Hover(Option<Hover>),
    Select(Selection),
    /// Select what this line of the editor defines.
    SelectLine(u32),
    Deselect,
    /// List the moves on what is selected.
    ListMoves,
    /// Put the IR of this step in the editor.
    Continue,
}

/// What the pointer rests on.
#[derive(Clone, PartialEq, Deserialize)]
pub struct Hover {
    pub at: Pointee,
    /// 0 before the step, 1 after it.
    pub side: u8,
    pub anchor: Anchor,
}

/// Where in the window a card goes: below `bottom`, or above `top` if there is more room there.
#[derive(Clone, Copy, PartialEq, Deserialize)]
pub struct Anchor {
    pub x: f64,
    pub top: f64,
    pub bottom: f64,
    /// Whether the card ends at `x`, rather than starts there.
    pub leftwards: bool,
}

#[derive(Clone, PartialEq)]
pub struct Selection {
    pub id: Id,
    pub side: u8,
    pub origin: Origin,
}

/// Where something was selected. The other places scroll to it.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Editor,
    /// The graph, the diff or a tree.
    Stage,
    Card,
}

#[derive(Default)]
pub struct Exploring {
    pub outlook: Outlook,
    pub sifted: Rc<Sifted>,
    pub hover: Option<Hover>,
    /// The card of `hover`, once it has come.
    pub glance: Option<Rc<Card>>,
    pub selection: Option<Selection>,
    /// The card of `selection`; it stays while the next is on its way.
    pub card: Option<Rc<Card>>,
    /// The moves on `selection`, once they have been asked for. They go with its card.
    pub moves: Option<Rc<Moves>>,
    /// Goes up when the stage is to scroll to the selection.
    pub reveals: u32,
    pub diff: Rc<Diff>,
    diff_on_screen: Range<u32>,
    errand: Option<Question>,
    adopted: Option<Outlook>,
    asked_glance: Option<Question>,
    asked_card: Option<Question>,
    is_newly_selected: bool,
    is_newly_sifted: bool,
}

impl Exploring {
    pub fn apply(&mut self, wish: Explore, cursor: Cursor) {
        match wish {
            Explore::Sift(sieve) => (self.outlook.sieve, self.is_newly_sifted) = (sieve, true),
            Explore::ToggleWholePasses => {
                self.outlook.sieve.whole_passes ^= true;
                self.is_newly_sifted = true;
            }
            Explore::ToggleWholeDiff => self.outlook.whole_diff ^= true,
            Explore::ScrollDiff(rows) => self.diff_on_screen = rows,
            Explore::Hover(hover) if hover == self.hover => {}
            Explore::Hover(hover) => (self.hover, self.glance, self.asked_glance) = (hover, None, None),
            Explore::Select(selection) => {
                (self.selection, self.asked_card, self.is_newly_selected) = (Some(selection), None, true);
                self.moves = None;
            }
            Explore::SelectLine(line) => self.errand = Some(Question::AtLine(line)),
            Explore::Deselect => (self.selection, self.card, self.hover, self.glance) = Default::default(),
            Explore::ListMoves => {
                self.errand =
                    self.selection.clone().map(|Selection { id, side, .. }| Question::Moves { cursor, side, id });
            }
            Explore::Continue => self.errand = Some(Question::Continue(cursor)),
        }
    }

    pub fn edited(&mut self) {
        self.errand = None;
    }

    /// Ids mean something else in another run, and a new run knows nothing of the outlook.
    pub fn ran(&mut self) {
        (self.selection, self.card, self.hover, self.glance, self.adopted) = Default::default();
        // A line that was picked since the last edit is one of this run's text.
        self.errand.take_if(|question| !matches!(question, Question::AtLine(_)));
    }

    /// The filters that go by the loops' examination have more to go by now.
    pub fn examined(&mut self) {
        self.adopted = None;
    }

    pub fn shown(&mut self, diff: Diff) {
        self.diff = diff.into();
        (self.hover, self.glance, self.asked_card) = Default::default();
    }

    /// Another view has come up, and is to show the selection.
    pub fn switched_view(&mut self) {
        if let Some(selection) = &mut self.selection {
            (selection.origin, self.is_newly_selected) = (Origin::Editor, true);
        }
    }

    /// What has to be answered before the scene is drawn.
    pub fn urgent_question(&mut self) -> Option<Question> {
        if self.adopted.as_ref() == Some(&self.outlook) {
            return self.errand.take();
        }
        self.adopted = Some(self.outlook.clone());
        Some(Question::Adopt(self.outlook.clone()))
    }

    /// What is missing around the scene at `cursor`.
    pub fn missing(&self, cursor: Cursor) -> Option<Question> {
        let Range { start, end } = self.diff_on_screen;
        let held = self.diff.start..self.diff.start + self.diff.lines.len() as u32;
        let end = end.min(self.diff.length);
        let rows = (start < end && (start < held.start || end > held.end))
            .then(|| Question::DiffRows(start.saturating_sub(DIFF_MARGIN)..end + DIFF_MARGIN));
        let glance = self.hover.clone().map(|Hover { at, side, .. }| Question::Glance { cursor, side, at });
        let card = self.selection.clone().map(|Selection { id, side, .. }| Question::Inspect { cursor, side, id });
        rows.or(card.filter(|_| self.asked_card.is_none())).or(glance.filter(|_| self.asked_glance.is_none()))
    }

    /// Whether anything is still to be asked.
    pub fn is_wanting(&self, cursor: Cursor) -> bool {
        self.adopted.as_ref() != Some(&self.outlook) || self.errand.is_some() || self.missing(cursor).is_some()
    }

    pub fn next_question(&mut self, cursor: Cursor) -> Option<Question> {
        let question = self.missing(cursor);
        match question {
            Some(Question::Glance { .. }) => self.asked_glance.clone_from(&question),
            Some(Question::Inspect { .. }) => self.asked_card.clone_from(&question),
            _ => {}
        }
        question
    }

    /// Gives where to stand instead of `cursor`, if the user has just filtered that out.
    pub fn adopted(&mut self, sifted: Sifted, cursor: Cursor) -> Cursor {
        if let Some(adopted) = self.adopted.as_mut().filter(|adopted| **adopted == self.outlook) {
            adopted.sieve = sifted.sieve.clone();
            self.outlook.sieve = sifted.sieve.clone();
        }
        self.sifted = sifted.into();
        if std::mem::take(&mut self.is_newly_sifted) { self.stop_from(cursor) } else { cursor }
    }

    /// The first stop from `cursor` on, or else the last.
    pub fn stop_from(&self, cursor: Cursor) -> Cursor {
        let stops = self.sifted.stops.as_deref().filter(|_| cursor != Cursor::INPUT).unwrap_or_default();
        let stop = stops.get(stops.partition_point(|&stop| stop < cursor.step)).or(stops.last());
        stop.map_or(cursor, |&step| Cursor::at_step(step))
    }

    /// The step that comes after `cursor`, of `steps` in all.
    pub fn step_after(&self, cursor: Cursor, steps: u32) -> Option<Cursor> {
        let step = match &self.sifted.stops {
            Some(stops) => stops.get(stops.partition_point(|&stop| stop <= cursor.step)).copied(),
            None => (cursor.step < steps).then_some(cursor.step + 1),
        };
        step.map(Cursor::at_step)
    }

    /// The step that comes before `cursor`, or the input.
    pub fn step_before(&self, cursor: Cursor) -> Cursor {
        let limit = cursor.step + u32::from(cursor.is_decline());
        Cursor::at_step(match &self.sifted.stops {
            Some(stops) => stops[..stops.partition_point(|&stop| stop < limit)].last().copied().unwrap_or(0),
            None => limit.saturating_sub(1),
        })
    }

    pub fn glanced(&mut self, card: Option<Card>) {
        self.glance = card.filter(|_| self.asked_glance.is_some() && self.hover.is_some()).map(Rc::new);
    }

    /// Gives where the selection was made, if this is its first card.
    pub fn inspected(&mut self, card: Option<Card>) -> Option<Origin> {
        let origin = self.selection.as_ref().filter(|_| self.asked_card.is_some())?.origin;
        (self.card, self.moves) = (card.map(Rc::new), None);
        let is_new = std::mem::take(&mut self.is_newly_selected);
        self.reveals += u32::from(is_new && origin != Origin::Stage);
        is_new.then_some(origin)
    }
}
