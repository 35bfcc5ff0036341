//! A unified diff, with or without its headers, as the two texts that it compares.

use backedge_ir::Diagnostic;

use crate::{
    lines::{Line, code, is_instruction, is_ir, is_top_level, lines, starts_function},
    notes::Notes,
    source::{Rewriting, Source},
};

/// Whether a line of IR, or a comment, is marked as added or removed.
pub(crate) fn is_diff(text: &str) -> bool {
    let mut changed = text.lines().filter_map(|line| line.strip_prefix(['+', '-']));
    changed.any(|line| is_ir(line) || line.trim_start().starts_with("; "))
}

/// The whole functions and other definitions of the side before and of the side after.
pub(crate) fn sides<'a>(source: &Source<'a>, notes: &mut Notes) -> Result<[Source<'a>; 2], Diagnostic> {
    let sides = ['+', '-'].map(|other_sign| Side::of(source.text(), other_sign));
    let cuts = || sides.iter().flat_map(|side| &side.cuts);
    let cut = cuts().find(|line| starts_function(line.text)).or(cuts().next());
    if let Some(cut) = cut {
        if sides.iter().any(|side| side.functions == 0 && !side.cuts.is_empty()) {
            let message = "this diff stops short of a whole function; paste the function, or a diff with all of its \
                           lines, as `git diff -U9999` prints it";
            return Err(source.error(cut.start..cut.start + cut.text.trim_end().len(), message.into()));
        }
        notes.add(source, cut.start, "Left out the lines where the diff stops short of a whole function.");
    }
    Ok(sides.map(|side| {
        let mut side = source.then(side.kept);
        side.is_excerpt = true;
        side
    }))
}

struct Side<'a> {
    kept: Rewriting<'a>,
    functions: usize,
    /// The lines of the function that has begun.
    open: Vec<Line<'a>>,
    /// The `define` of each function that is cut short, and the instructions that have no `define`.
    cuts: Vec<Line<'a>>,
}

impl<'a> Side<'a> {
    fn of(text: &'a str, other_sign: char) -> Self {
        let mut side = Self { kept: Rewriting::of(text), functions: 0, open: Vec::new(), cuts: Vec::new() };
        for line in lines(text) {
            if ["@@ ", "--- ", "+++ ", "diff "].iter().any(|header| line.text.starts_with(header)) {
                side.cut_short();
            } else if !line.text.starts_with([other_sign, '\\']) {
                let sign = usize::from(line.text.starts_with([' ', '+', '-']));
                side.add(Line { start: line.start + sign, text: &line.text[sign..] });
            }
        }
        side.cut_short();
        side
    }

    fn add(&mut self, line: Line<'a>) {
        if starts_function(line.text) {
            self.cut_short();
        } else if self.open.is_empty() {
            if is_top_level(line.text) || code(line.text).is_empty() {
                self.kept.keep(line.range());
            } else if is_instruction(line.text) {
                self.cuts.push(line);
            }
            return;
        }
        self.open.push(line);
        let code = code(line.text);
        if code == "}" || self.open.len() == 1 && code.ends_with('}') {
            self.open.drain(..).for_each(|line| self.kept.keep(line.range()));
            self.functions += 1;
        }
    }

    fn cut_short(&mut self) {
        self.cuts.extend(self.open.drain(..).next());
    }
}
