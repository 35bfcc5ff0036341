//! Writes scenes in Graphviz's language. Labels are HTML-like, so one kind of escaping keeps the user's text text.

use std::fmt::{Display, Formatter, Result};

use html_escape::encode_double_quoted_attribute;

use super::scene::{Arrow, ArrowKind, BlockBox, Change, Scene};

/// Scenes side by side, each with its caption.
pub(super) struct Digraph<'a> {
    pub title: &'a str,
    pub panes: Vec<(&'static str, &'a Scene)>,
}

impl Display for Digraph<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        writeln!(out, "digraph cfg {{")?;
        writeln!(out, "  graph [label=<{}>, labelloc=t, newrank=true, fontname=Helvetica];", escape(self.title))?;
        writeln!(out, "  node [shape=plain, fontname=Courier, fontsize=11];")?;
        writeln!(out, "  edge [fontname=Helvetica, fontsize=10];")?;
        for &(caption, scene) in &self.panes {
            writeln!(out, "  subgraph cluster_{caption} {{\n    label={caption}; labeljust=l; color=lightgray;")?;
            write_blocks(out, caption, scene)?;
            for arrow in &scene.arrows {
                write_arrow(out, caption, arrow)?;
            }
            writeln!(out, "  }}")?;
        }
        writeln!(out, "}}")
    }
}

/// Graphviz expands sequences such as `\N` even in HTML-like labels, and LLVM's escapes begin with a backslash too.
fn escape(text: &str) -> String {
    encode_double_quoted_attribute(text).replace('\\', "\\\\")
}

/// Writes the blocks, within a cluster for each region.
fn write_blocks(out: &mut Formatter<'_>, pane: &str, scene: &Scene) -> Result {
    enum Part {
        Block(usize),
        Region(usize),
        End,
    }
    // The last entry is for what lies in no region.
    let mut contents: Vec<Vec<Part>> = (0..=scene.regions.len()).map(|_| Vec::new()).collect();
    let regions = scene.regions.iter().enumerate().map(|(index, region)| (region.parent, Part::Region(index)));
    let blocks = scene.blocks.iter().enumerate().map(|(index, block)| (block.region, Part::Block(index)));
    for (within, part) in blocks.chain(regions).rev() {
        contents[within.unwrap_or(scene.regions.len())].push(part);
    }
    let mut stack = contents.pop().unwrap_or_default();
    while let Some(part) = stack.pop() {
        match part {
            Part::Block(index) => write_block(out, pane, index, &scene.blocks[index])?,
            Part::Region(index) => {
                let caption = escape(&scene.regions[index].caption);
                writeln!(out, "    subgraph cluster_{pane}_{index} {{")?;
                writeln!(out, "    label=<{caption}>; style=rounded; color=royalblue; bgcolor=aliceblue;")?;
                stack.push(Part::End);
                stack.append(&mut contents[index]);
            }
            Part::End => writeln!(out, "    }}")?,
        }
    }
    Ok(())
}

fn write_block(out: &mut Formatter<'_>, pane: &str, index: usize, block: &BlockBox) -> Result {
    write!(out, r#"    {pane}_{index} [label=<<table cellborder="0" cellspacing="0" bgcolor="white">"#)?;
    write!(out, r#"<tr><td align="left"><b>{}</b>"#, escape(&block.name))?;
    for role in &block.roles {
        write!(out, " ({})", role.word())?;
    }
    out.write_str("</td></tr>")?;
    for row in block.rows.iter() {
        let (sign, colour) = match row.change {
            None => (' ', "white"),
            Some(Change::Removed) => ('-', "mistyrose"),
            Some(Change::Added) => ('+', "honeydew"),
            Some(_) => ('~', "cornsilk"),
        };
        for line in &row.lines {
            let text: String = line.iter().map(|token| &*token.text).collect();
            write!(out, r#"<tr><td align="left" bgcolor="{colour}">{sign} {}</td></tr>"#, escape(&text))?;
        }
    }
    writeln!(out, "</table>>];")
}

fn write_arrow(out: &mut Formatter<'_>, pane: &str, arrow: &Arrow) -> Result {
    let colour = match (arrow.change, arrow.kind) {
        (Some(Change::Split), _) => "magenta3",
        (Some(Change::Removed), _) => "firebrick",
        (_, ArrowKind::Back) => "darkorange3",
        (Some(_), _) => "forestgreen",
        (None, ArrowKind::Irreducible) => "purple",
        (None, ArrowKind::Forward | ArrowKind::Unwind | ArrowKind::Distant) => "slategray",
    };
    // Written from header to latch, a back edge leaves Graphviz no cycle to break in the wrong place.
    if arrow.kind == ArrowKind::Back {
        write!(out, "    {pane}_{} -> {pane}_{} [dir=back, color={colour}", arrow.to, arrow.from)?;
    } else {
        write!(out, "    {pane}_{} -> {pane}_{} [color={colour}", arrow.from, arrow.to)?;
    }
    if arrow.split.is_some() || arrow.change == Some(Change::Removed) {
        out.write_str(", style=dashed")?;
    } else if matches!(arrow.kind, ArrowKind::Unwind | ArrowKind::Distant) {
        out.write_str(", style=dotted")?;
    }
    let label = format!("{} {}", arrow.label, arrow.split.map_or("", |note| note.words));
    if !label.trim().is_empty() {
        write!(out, ", label=<{}>", escape(label.trim()))?;
    }
    writeln!(out, "];")
}
