//! The graphs of a step as a file.

use backedge_protocol::{Cursor, Export, Format, Lens, Reply};

use super::run::Run;
use crate::Sheet;

/// The most characters of a function's name that go into a file's.
const LONGEST_NAME: usize = 60;

impl Run {
    pub fn export(&mut self, cursor: Cursor, lens: &Lens, Export { format, paired }: Export) -> Reply {
        let mut easel = std::mem::take(&mut self.easel);
        let frame = self.frame(cursor);
        let function = frame.context.global_text(frame.after.function());
        let (title, sentence) = frame.remark.as_ref().map_or((&*function, ""), |it| (&it.title, &it.sentence));
        let sheet = Sheet { frame: &frame, title, sentence, paired };
        let text = match format {
            Format::Svg | Format::Png => sheet.svg_through(&mut easel, lens),
            Format::Dot => sheet.dot_through(&mut easel, lens),
        };
        self.easel = easel;
        Reply::Exported { name: format!("{}-step-{}", file_stem(&function), cursor.step), format, text }
    }
}

/// As much of a function's name as is safe in a file's.
pub(super) fn file_stem(function: &str) -> String {
    function.chars().filter(|&c| c.is_ascii_alphanumeric() || c == '_').take(LONGEST_NAME).collect()
}
