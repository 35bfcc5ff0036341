//! The sizes of things on the canvas, in pixels. They go with the fonts in `picture.css`.

use std::ops::Range;

use backedge_layout as layout;

use super::{
    fit::{abbreviate, width},
    scene::{BlockBox, Estimate, Role, Row, Scene},
};

pub(super) const TITLE_HEIGHT: i32 = 26;
pub(super) const LINE_HEIGHT: i32 = 16;
/// From a block's left side to its code; the sign of a change goes in between.
pub(super) const CODE_INSET: i32 = 14;
pub(super) const NAME_INSET: i32 = 9;
pub(super) const PILL_GAP: i32 = 4;
/// The room before a region's caption, for the handle that folds it.
pub(super) const HANDLE_WIDTH: i32 = 12;
const BOTTOM_PADDING: i32 = 5;
const LONGEST_NAME: usize = 36;

/// The width of some characters of code, which is set at 11.5 px in a font that is 0.6 em wide.
pub(super) fn code_width(characters: usize) -> i32 {
    (characters as i32 * 69 + 5) / 10
}

/// An upper estimate of the width of a few words in the small sans-serif font.
pub(super) fn words_width(words: &str) -> i32 {
    let tenths = |character| match character {
        'i' | 'l' | 'j' | '.' | ',' | ' ' | '·' => 32,
        't' | 'r' | 'f' => 44,
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '…' => 104,
        'A'..='Z' => 76,
        _ => 66,
    };
    (words.chars().map(tenths).sum::<i32>() + 9) / 10
}

pub(super) fn pill_width(role: Role) -> i32 {
    words_width(role.word()) + 13
}

pub(super) fn shown_name(block: &BlockBox) -> String {
    abbreviate(&block.name, LONGEST_NAME)
}

/// What follows the name of a block that has a count, such as ` · 12×`.
pub(super) fn shown_count(block: &BlockBox) -> String {
    block.heat.map_or_else(String::new, |heat| format!(" · {}×", heat.count))
}

/// Each row with its top and bottom, from the top of its block.
pub(super) fn row_bands(block: &BlockBox) -> impl Iterator<Item = (&Row, Range<i32>)> {
    block.rows.iter().scan(TITLE_HEIGHT, |bottom, row| {
        let top = std::mem::replace(bottom, *bottom + row.lines.len() as i32 * LINE_HEIGHT);
        Some((row, top..*bottom))
    })
}

/// The scene as boxes of known sizes.
pub(super) fn graph(scene: &Scene) -> layout::Graph {
    let edges = scene.arrows.iter().map(|arrow| layout::Edge {
        from: arrow.from,
        to: arrow.to,
        label_width: if arrow.label.is_empty() { 0 } else { words_width(&arrow.label) + 6 },
    });
    let regions = scene.regions.iter().map(|region| layout::Region {
        parent: region.parent,
        header: region.header,
        caption_width: HANDLE_WIDTH + region.caption_room.unwrap_or_else(|| words_width(&region.caption)),
    });
    layout::Graph { nodes: scene.blocks.iter().map(node).collect(), edges: edges.collect(), regions: regions.collect() }
}

fn node(block: &BlockBox) -> layout::Node {
    let lines = block.rows.iter().flat_map(|row| &row.lines);
    let pills: i32 = block.roles.iter().map(|&role| pill_width(role) + PILL_GAP).sum();
    let characters = shown_name(block).chars().chain(shown_count(block).chars()).count();
    let title = 2 * NAME_INSET + code_width(characters + 1) + pills;
    let Estimate { columns, lines: least_lines } = block.estimate.unwrap_or(Estimate { columns: 0, lines: 0 });
    let code = CODE_INSET + code_width(lines.clone().map(|line| width(line)).fold(columns, usize::max)) + 7;
    let height = match lines.count().max(least_lines) as i32 {
        0 => TITLE_HEIGHT + 2,
        lines => TITLE_HEIGHT + lines * LINE_HEIGHT + BOTTOM_PADDING,
    };
    layout::Node { key: block.key, width: title.max(code), height, region: block.region }
}
