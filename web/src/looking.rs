//! What the user has chosen in the graph panes.

use backedge_protocol::{Area, Cursor, Fold, Lens, Scope, Spot};
use serde::Deserialize;

/// Something that the user did there. `web/ts/graph/protocol.ts` sends some of these.
#[derive(Clone, PartialEq, Deserialize)]
pub enum Look {
    Scope(Scope),
    Fold(Fold),
    Unfold(Fold),
    Open(Vec<u32>),
    Spot(Spot),
    Window(Area),
    Search(String),
}

/// The lens, and the step and moment of a walk that its passing parts belong to.
#[derive(Default)]
pub struct Looking {
    pub lens: Lens,
    at: (Cursor, u32),
}

impl Looking {
    pub fn apply(&mut self, wish: Look) {
        let lens = &mut self.lens;
        if !matches!(wish, Look::Search(_)) {
            lens.window = None;
        }
        match wish {
            Look::Scope(scope) => lens.scope = scope,
            Look::Fold(fold) => {
                // No fold hides the spot, so the folded block takes its place in the picture.
                if lens.spot.take().is_some() {
                    let (Fold::Loop(block) | Fold::Cycle(block) | Fold::Arms(block)) = fold;
                    lens.opened.push(block);
                }
                lens.folds.retain(|&other| other != fold);
                lens.folds.push(fold);
            }
            Look::Unfold(fold) => lens.folds.retain(|&other| other != fold),
            Look::Open(blocks) => lens.opened.extend(blocks),
            Look::Spot(spot) => (lens.spot, lens.search) = (Some(spot), String::new()),
            Look::Window(area) => lens.window = Some(area),
            Look::Search(text) => lens.search = text,
        }
    }

    /// At another step, the picture is about its change again.
    pub fn follow(&mut self, cursor: Cursor, moment: u32) {
        if std::mem::replace(&mut self.at, (cursor, moment)) != self.at {
            self.leave_step();
        }
    }

    /// After another run, ids may mean other blocks.
    pub fn leave_run(&mut self) {
        self.leave_step();
        self.lens.folds.clear();
    }

    fn leave_step(&mut self) {
        (self.lens.spot, self.lens.window, self.lens.opened) = Default::default();
    }
}
