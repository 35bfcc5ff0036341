//! What the user does with the repairs and offers of their text.

use backedge_protocol::{Outcome, RunOffer};

use super::App;

/// Something that the user did in those banners.
#[derive(Clone, PartialEq)]
pub enum Pasting {
    GoToLine(u32),
    Follow(RunOffer),
    /// Set the pipeline aside, so that a diff's two sides are shown.
    ShowDiff,
    /// Bring that pipeline back.
    RunPasses,
    /// Put this text in the editor, with the pipeline that was set aside.
    Replace(String),
}

/// A diff is shown as before and after only while there are no passes.
#[derive(Default)]
pub struct DiffState {
    /// Whether the text is newer than the pipeline, which was then chosen for another text.
    pub is_pipeline_left_over: bool,
    pub set_aside: String,
}

impl App {
    pub(super) fn act_on_paste(&mut self, wish: Pasting) {
        match wish {
            Pasting::GoToLine(line) => self.editor().go_to(line, 1),
            Pasting::Follow(RunOffer { pipeline, target, .. }) => {
                self.edit_settings(|case| (case.pipeline, case.target) = (pipeline, target));
            }
            Pasting::ShowDiff => {
                self.state.diff.set_aside = self.state.case.pipeline.clone();
                self.edit_settings(|case| case.pipeline.clear());
            }
            Pasting::RunPasses => self.bring_back_pipeline(),
            Pasting::Replace(text) => self.editor().replace(&text),
        }
    }

    fn bring_back_pipeline(&mut self) {
        let pipeline = std::mem::take(&mut self.state.diff.set_aside);
        self.edit_settings(|case| case.pipeline = pipeline);
    }

    /// A diff that has just been pasted shows its own change, and the next text gets the passes back. Tells whether
    /// the pipeline has changed, which outdates `outcome`.
    pub(super) fn suit_pipeline_to_text(&mut self, outcome: &Outcome) -> bool {
        let is_diff = |outcome: &Outcome| outcome.paste.side_after.is_some();
        let state = &mut self.state;
        let is_left_over = std::mem::take(&mut state.diff.is_pipeline_left_over);
        let has_passes = !state.case.pipeline.trim().is_empty();
        if is_diff(outcome) && has_passes && is_left_over && !state.outcome.as_deref().is_some_and(is_diff) {
            self.act_on_paste(Pasting::ShowDiff);
        } else if !is_diff(outcome) && !has_passes && !state.diff.set_aside.is_empty() {
            self.bring_back_pipeline();
        } else {
            return false;
        }
        true
    }
}
