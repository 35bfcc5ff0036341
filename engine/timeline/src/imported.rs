//! A recording of steps that somebody else took.

use backedge_ir::{Body, Context};
use backedge_rewrite::Log;

use crate::{Recording, history::History};

impl Recording {
    /// The steps of one function. Replaying the journal of `log` on `input` must give `output`.
    pub fn imported(context: Context, input: Body, output: Body, log: Log) -> Self {
        Self { context, histories: vec![History::new(input, output, Log { is_imported: true, ..log })] }
    }
}
