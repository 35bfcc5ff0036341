//! What the user has chosen in the Run view.

use backedge_protocol::{InputSource, Trial};

/// Something that the user did there.
#[derive(Clone, PartialEq)]
pub enum Run {
    Type {
        position: usize,
        text: String,
    },
    /// Take the next generated input.
    Generate,
    /// Take the input that the check of this step found.
    TakeFromCheck(u32),
    WalkTo(u32),
}

/// The input, and the place in the walk.
#[derive(Clone, Default, PartialEq)]
pub struct Running {
    pub trial: Trial,
    pub moment: u32,
}

impl Running {
    /// Another input starts the walk again.
    pub fn apply(&mut self, wish: Run) {
        self.moment = 0;
        let generated = |source| Trial { source, arguments: Vec::new() };
        match (wish, self.trial.source) {
            (Run::Type { position, text }, _) => {
                let arguments = &mut self.trial.arguments;
                arguments.resize(arguments.len().max(position + 1), String::new());
                arguments[position] = text;
            }
            (Run::Generate, InputSource::Sample(index)) => {
                self.trial = generated(InputSource::Sample(index.wrapping_add(1)));
            }
            (Run::Generate, InputSource::Check(_)) => self.trial = Trial::default(),
            (Run::TakeFromCheck(step), _) => self.trial = generated(InputSource::Check(step)),
            (Run::WalkTo(moment), _) => self.moment = moment,
        }
    }
}
