//! A picture as a file of its own, under a heading.

use std::fmt::{Display, Formatter, Result};

use backedge_protocol::{Lens, Picture};
use backedge_timeline::Frame;
use html_escape::encode_text as escape;

use super::{Easel, dot::Digraph, whole};

const MARGIN: u32 = 16;
const CAPTION_HEIGHT: u32 = 20;
const LINE_HEIGHT: u32 = 19;
/// Room enough for an average character of the sentence, and of the title.
const CHARACTER_WIDTH: [u32; 2] = [7, 9];
const LEAST_TEXT_WIDTH: u32 = 420;

/// What goes into an exported file.
pub struct Sheet<'a> {
    /// The step to draw.
    pub frame: &'a Frame<'a>,
    /// The heading.
    pub title: &'a str,
    /// What stands under the heading; it may be empty.
    pub sentence: &'a str,
    /// Whether to draw the state before as well as the state after.
    pub paired: bool,
}

impl Sheet<'_> {
    /// An SVG document of the whole function.
    pub fn svg(&self) -> String {
        self.svg_through(&mut Easel::default(), &whole())
    }

    /// A Graphviz document of the whole function.
    pub fn dot(&self) -> String {
        self.dot_through(&mut Easel::default(), &whole())
    }

    /// An SVG document of what `easel` draws through `lens`.
    pub fn svg_through(&self, easel: &mut Easel, lens: &Lens) -> String {
        Document { sheet: self, picture: easel.draw_all(self.frame, lens) }.to_string()
    }

    /// A Graphviz document of what `easel` draws through `lens`.
    pub fn dot_through(&self, easel: &mut Easel, lens: &Lens) -> String {
        let [before, after] = &easel.written_scenes(self.frame, lens);
        let panes = if self.paired { vec![("Before", before), ("After", after)] } else { vec![("CFG", after)] };
        Digraph { title: self.title, panes }.to_string()
    }
}

struct Document<'a> {
    sheet: &'a Sheet<'a>,
    picture: Picture,
}

impl Display for Document<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let Document { sheet, picture } = self;
        let both = [("BEFORE", &picture.before), ("AFTER", &picture.after)];
        let panes = if sheet.paired { &both[..] } else { &[("", &picture.after)] };
        let pitch = picture.width + MARGIN;
        let text_width = (pitch * panes.len() as u32 - MARGIN).max(LEAST_TEXT_WIDTH);
        let wrap = |text, character: u32| textwrap::wrap(text, (text_width / character) as usize);
        let title = wrap(sheet.title, CHARACTER_WIDTH[1]);
        let sentence = if sheet.sentence.is_empty() { Vec::new() } else { wrap(sheet.sentence, CHARACTER_WIDTH[0]) };
        let top = MARGIN + (title.len() + sentence.len()) as u32 * LINE_HEIGHT + MARGIN / 2;
        let caption_height = if sheet.paired { CAPTION_HEIGHT } else { 0 };
        let (width, height) = (text_width + 2 * MARGIN, top + caption_height + picture.height + MARGIN);

        write!(out, r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" "#)?;
        writeln!(out, r#"viewBox="0 0 {width} {height}" font-family="Inter, system-ui, sans-serif">"#)?;
        writeln!(out, r##"<rect width="{width}" height="{height}" fill="#f6f7f9"/>"##)?;
        let title = title.iter().map(|line| (line, r##"font-size="15" font-weight="700" fill="#1b2330""##));
        let sentence = sentence.iter().map(|line| (line, r##"font-size="13" fill="#55627a""##));
        for (y, (line, style)) in (MARGIN + 12..).step_by(LINE_HEIGHT as usize).zip(title.chain(sentence)) {
            writeln!(out, r#"<text x="{MARGIN}" y="{y}" {style}>{}</text>"#, escape(line))?;
        }
        for (x, (caption, svg)) in (MARGIN..).step_by(pitch as usize).zip(panes) {
            let (width, height) = (picture.width, caption_height + picture.height);
            write!(out, r#"<g transform="translate({x} {top})">"#)?;
            write!(out, r##"<rect width="{width}" height="{height}" rx="8" fill="#fff" stroke="#dfe3ea"/>"##)?;
            write!(out, r##"<text x="12" y="20" font-size="11" font-weight="600" fill="#55627a">{caption}</text>"##)?;
            writeln!(out, r#"<g transform="translate(0 {caption_height})">{svg}</g></g>"#)?;
        }
        writeln!(out, "</svg>")
    }
}
