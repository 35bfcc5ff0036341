//! Draws a scene as SVG. Everything that comes from the user's IR goes through `escape`.

use std::fmt::{Display, Formatter, Result};

use backedge_layout::{Drawing, Layout, Outline, Point, Rect, Route};
use backedge_protocol::Fold;
use html_escape::encode_double_quoted_attribute as escape;
use rustc_hash::FxHashMap;

use super::{
    fit::width,
    links::Id,
    measure::{
        CODE_INSET, HANDLE_WIDTH, LINE_HEIGHT, NAME_INSET, PILL_GAP, TITLE_HEIGHT, code_width, pill_width, row_bands,
        shown_count, shown_name, words_width,
    },
    notes,
    scene::{Arrow, ArrowKind, BlockBox, BoxKind, Change, Heat, Region, Row, Scene},
    window::Window,
};
use crate::token::{Class, Link, Token};

const STYLE: &str = include_str!("picture.css");
const CORNER_RADIUS: i32 = 7;
const TIP_LENGTH: i32 = 8;
const PILL_HEIGHT: i32 = 16;
/// From the top of a line of text, or of a pill, to the baseline.
const BASELINE: i32 = 12;
/// Tints add up, so regions nested deeper than this get only a border.
const DEEPEST_TINT: usize = 4;

/// One pane, which displays as an `<svg>` element.
pub(super) struct Pane<'a> {
    pub scenes: &'a [Scene; 2],
    pub layout: &'a Layout,
    pub side: usize,
    pub window: Window,
}

impl Display for Pane<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let (scene, drawing) = self.parts(self.side);
        let Layout { width, height, .. } = self.layout;
        write!(out, r#"<svg xmlns="http://www.w3.org/2000/svg" class="cfg" role="img" "#)?;
        write!(out, r#"aria-label="Control-flow graph of {}" "#, escape(&scene.function))?;
        write!(out, r#"width="{width}" height="{height}" viewBox="0 0 {width} {height}"><style>"#)?;
        STYLE.lines().try_for_each(|line| out.write_str(line))?;
        out.write_str("</style>\n")?;
        for (region, outline) in scene.regions.iter().zip(&drawing.regions) {
            if self.window.shows(outline.bounds) {
                write_region(out, scene, region, outline)?;
            }
        }
        let mut arrows = self.window.arrows(scene, drawing);
        // Edges to one block share a line, so the ones that say most are drawn last.
        tiny_sort::stable::sort_by_key(&mut arrows, |&index| {
            let Arrow { heat, change, kind, .. } = scene.arrows[index];
            let rank = if kind == ArrowKind::Distant { 0 } else { 1 + u8::from(kind != ArrowKind::Forward) };
            (heat.map(|heat| (heat.is_current, heat.level)), change.is_some(), rank)
        });
        let mut drawn = FxHashMap::default();
        for index in arrows {
            let arrow = &scene.arrows[index];
            let twins = drawn.entry((arrow.from, arrow.to)).and_modify(|twins| *twins += 1).or_insert(0);
            write_arrow(out, scene, arrow, *twins, &drawing.edges[index])?;
        }
        for (block, &rect) in scene.blocks.iter().zip(&drawing.nodes).filter(|(_, rect)| self.window.shows(**rect)) {
            write_block(out, block, rect)?;
        }
        self.write_split_notes(out)?;
        out.write_str("</svg>")
    }
}

impl Pane<'_> {
    fn parts(&self, side: usize) -> (&Scene, &Drawing) {
        (&self.scenes[side], &self.layout.panes[side])
    }

    /// Names each split, on its edge.
    fn write_split_notes(&self, out: &mut Formatter<'_>) -> Result {
        let ((scene, drawing), (other, other_drawing)) = (self.parts(self.side), self.parts(1 - self.side));
        let canvas = Rect { x: 0, y: 0, width: self.layout.width, height: self.layout.height };
        let mut splits: Vec<_> =
            (scene.arrows.iter().zip(&drawing.edges)).filter_map(|(a, r)| Some((a.split?, r))).collect();
        tiny_sort::stable::sort_by_key(&mut splits, |(note, _)| note.block);
        splits.dedup_by_key(|(note, _)| note.block);
        for (block, &room) in other.blocks.iter().zip(&other_drawing.nodes) {
            let Ok(found) = splits.binary_search_by_key(&block.key, |(note, _)| note.block) else { continue };
            let (note, route) = splits[found];
            if !route.segments().any(|segment| self.window.shows(segment)) {
                continue;
            }
            let size = Rect { x: 0, y: 0, width: words_width(note.words) + 14, height: PILL_HEIGHT };
            let Some(tag) = notes::place(size, route, room, drawing, canvas) else { continue };
            write!(out, r#"<g class="split-note" data-id="n{}" data-change="split" data-note="split">"#, block.key)?;
            write_tag(out, tag, r#" class="tag""#, note.words)?;
            out.write_str("</g>\n")?;
        }
        Ok(())
    }
}

fn write_region(out: &mut Formatter<'_>, scene: &Scene, region: &Region, outline: &Outline) -> Result {
    let mut ancestors = std::iter::successors(region.parent, |&parent| scene.regions[parent].parent);
    let deep = if ancestors.nth(DEEPEST_TINT - 1).is_some() { " deep" } else { "" };
    write!(out, r#"<g class="region{deep}" data-id="{}" "#, Id::Region(region.fold))?;
    match region.header {
        Some(header) => write!(out, r#"data-loop="{}">"#, escape(&scene.blocks[header].name))?,
        None => out.write_str(r#"data-cycle="irreducible">"#)?,
    }
    let Rect { x, y, .. } = outline.caption;
    write!(out, r#"<rect {} rx="10"/><g class="handle"{}>"#, Bounds(outline.bounds), Folds(region.fold))?;
    write!(out, r#"<rect {}/><path d="M{} {}l3.5 3.5 3.5-3.5"/>"#, Bounds(outline.caption), x + 1, y + 6)?;
    let (x, y) = (x + HANDLE_WIDTH, y + BASELINE);
    writeln!(out, r#"<text class="words" x="{x}" y="{y}">{}</text></g></g>"#, escape(&region.caption))
}

/// `twins` counts the arrows with the same ends that came before.
fn write_arrow(out: &mut Formatter<'_>, scene: &Scene, arrow: &Arrow, twins: usize, route: &Route) -> Result {
    let ends = [arrow.from, arrow.to].map(|block| &scene.blocks[block]);
    let [from, to] = ends.map(|block| escape(&block.name));
    let kind: &str = arrow.kind.into();
    write!(out, r#"<g class="edge" data-id="b{}-b{}{}" "#, ends[0].key, ends[1].key, "+".repeat(twins))?;
    write!(out, r#"data-edge="{kind}" data-from="{from}" data-to="{to}"{}"#, Changed(arrow.change))?;
    write_heat(out, arrow.heat)?;
    if let Some(note) = arrow.split {
        write!(out, r#" data-split="{}""#, note.words)?;
    }
    let sigil = |block: &BlockBox| if block.block().is_some() { "%" } else { "" };
    write!(out, "><title>{}{from} → {}{to}", sigil(ends[0]), sigil(ends[1]))?;
    if arrow.kind == ArrowKind::Distant {
        out.write_str(", through blocks that are not shown")?;
    }
    if let Some(label) = &arrow.full_label {
        write!(out, ": {}", escape(label))?;
    }
    out.write_str("</title>")?;
    write_line(out, &route.points)?;
    if route.through_label && !arrow.label.is_empty() {
        write_tag(out, route.label, r#" class="tag""#, &arrow.label)?;
    } else if !arrow.label.is_empty() {
        let Rect { x, y, .. } = route.label;
        write!(out, r#"<text class="words" x="{}" y="{}">{}</text>"#, x + 1, y + BASELINE - 1, escape(&arrow.label))?;
    }
    out.write_str("</g>\n")
}

/// A line with rounded corners and an arrowhead.
fn write_line(out: &mut Formatter<'_>, points: &[Point]) -> Result {
    let distance = |a: Point, b: Point| (a.x - b.x).abs() + (a.y - b.y).abs();
    let towards = |from: Point, to: Point, by: i32| Point {
        x: from.x + (to.x - from.x).signum() * by,
        y: from.y + (to.y - from.y).signum() * by,
    };
    let &[.., last_corner, tip] = points else { return Ok(()) };
    let base = towards(tip, last_corner, TIP_LENGTH);
    // Drawn from the tip, the dashes of edges that share a line fall on each other and do not fill each other's gaps.
    write!(out, r#"<path class="line" d="M{}"#, At(towards(base, tip, 1)))?;
    for &[to, corner, from] in points.array_windows().rev() {
        let radius = CORNER_RADIUS.min(distance(from, corner) / 2).min(distance(corner, to) / 2);
        write!(out, "L{}Q{} {}", At(towards(corner, from, radius)), At(corner), At(towards(corner, to, radius)))?;
    }
    let wing =
        |side: i32| At(Point { x: base.x + side * (tip.y - base.y) / 2, y: base.y + side * (tip.x - base.x) / 2 });
    write!(out, r#"L{}"/><path class="tip" d="M{}L{}L{}Z"/>"#, At(points[0]), At(tip), wing(1), wing(-1))
}

/// A few words in a rounded box.
fn write_tag(out: &mut Formatter<'_>, rect: Rect, attributes: &str, words: &str) -> Result {
    let (x, y) = (rect.x + rect.width / 2, rect.y + BASELINE);
    write!(out, r#"<rect{attributes} {} rx="{}"/>"#, Bounds(rect), rect.height / 2)?;
    write!(out, r#"<text class="words centred" x="{x}" y="{y}">{}</text>"#, escape(words))
}

fn write_block(out: &mut Formatter<'_>, block: &BlockBox, rect: Rect) -> Result {
    let roles: Vec<&str> = block.roles.iter().map(<&str>::from).collect();
    let class = match block.kind {
        BoxKind::Full => "block",
        BoxKind::Ghost => "block ghost",
        BoxKind::External => "block external",
        BoxKind::Folded(_) => "block folded",
        BoxKind::Stub(_) => "stub",
    };
    write!(out, r#"<g class="{class}" data-id="b{}""#, block.key)?;
    if let BoxKind::Stub(hidden) = &block.kind {
        let keys: Vec<String> = hidden.iter().map(|block| block.as_u32().to_string()).collect();
        write!(out, r#" data-opens="{}""#, keys.join(" "))?;
    } else {
        write!(out, r#" data-block="{}" data-roles="{}""#, escape(&block.name), roles.join(" "))?;
    }
    match block.kind {
        BoxKind::Ghost => write!(out, r#" data-opens="{}""#, block.key)?,
        BoxKind::Folded(fold) => Folds(fold).fmt(out)?,
        BoxKind::Full | BoxKind::External | BoxKind::Stub(_) => {}
    }
    write_heat(out, block.heat)?;
    write!(out, r#"{} transform="translate({} {})">"#, Changed(block.change), rect.x, rect.y)?;
    if let BoxKind::Folded(_) = block.kind {
        write!(out, r#"<rect class="box beneath" {} rx="6"/>"#, Bounds(Rect { x: 4, y: 4, ..rect }))?;
    }
    write!(out, r#"<rect class="box" width="{}" height="{}" rx="6"/>"#, rect.width, rect.height)?;
    if block.heat.is_some() {
        let band = Rect { x: 2, y: 2, width: rect.width - 4, height: TITLE_HEIGHT - 3 };
        write!(out, r#"<rect class="heat" {} rx="4"/>"#, Bounds(band))?;
    }

    let top = (TITLE_HEIGHT - PILL_HEIGHT) / 2 + 1;
    let name = shown_name(block);
    write!(out, r#"<text class="name" x="{NAME_INSET}" y="{}">{}"#, top + BASELINE, escape(&name))?;
    out.write_str(&shown_count(block))?;
    write_title(out, (name != block.name).then_some(&block.name))?;
    out.write_str("</text>")?;
    let mut x = rect.width - 2 - block.roles.iter().map(|&role| pill_width(role) + PILL_GAP).sum::<i32>();
    for (&role, id) in block.roles.iter().zip(roles) {
        write!(out, r#"<g data-role="{id}"><title>{}</title>"#, role.meaning())?;
        write_tag(out, Rect { x, y: top, width: pill_width(role), height: PILL_HEIGHT }, "", role.word())?;
        out.write_str("</g>")?;
        x += pill_width(role) + PILL_GAP;
    }

    for (row, band) in row_bands(block) {
        match row.inst {
            Some(inst) => {
                write!(out, r#"<g class="row" data-id="{}"{}>"#, Id::Value(inst.into()), Changed(row.change))?
            }
            None if block.kind == BoxKind::Full => write!(out, r#"<g class="row note" data-opens="{}">"#, block.key)?,
            None => out.write_str(r#"<g class="row note">"#)?,
        }
        write_row(out, row, Rect { x: 1, y: band.start, width: rect.width - 2, height: band.end - band.start })?;
        out.write_str("</g>")?;
    }
    out.write_str("</g>\n")
}

fn write_heat(out: &mut Formatter<'_>, heat: Option<Heat>) -> Result {
    let Some(Heat { count, level, is_current }) = heat else { return Ok(()) };
    write!(out, r#" data-count="{count}" data-heat="{level}"{}"#, if is_current { r#" data-current="""# } else { "" })
}

fn write_title(out: &mut Formatter<'_>, title: Option<&String>) -> Result {
    title.map_or(Ok(()), |title| write!(out, "<title>{}</title>", escape(title).replace('\n', "&#10;")))
}

fn write_row(out: &mut Formatter<'_>, row: &Row, band: Rect) -> Result {
    let lines = || (band.y..).step_by(LINE_HEIGHT as usize).zip(&row.lines);
    write_title(out, row.full_text.as_ref())?;
    write!(out, r#"<rect class="band" {}/>"#, Bounds(band))?;
    if let Some(change) = row.change {
        for (y, line) in lines() {
            write_emphasis(out, line, y)?;
        }
        let sign = match change {
            Change::Removed => '−',
            Change::Added => '+',
            Change::Moved | Change::Edited | Change::Split => '~',
        };
        write!(out, r#"<text class="sign" x="4" y="{}">{sign}</text>"#, band.y + BASELINE)?;
    }
    for (y, line) in lines() {
        write!(out, r#"<text x="{CODE_INSET}" y="{}">"#, y + BASELINE)?;
        line.iter().try_for_each(|token| write_token(out, token))?;
        out.write_str("</text>")?;
    }
    Ok(())
}

fn write_token(out: &mut Formatter<'_>, token: &Token<'_>) -> Result {
    let class = style_class(token.class);
    if class.is_none() && token.link == Link::default() {
        return out.write_str(&escape(&token.text));
    }
    out.write_str("<tspan")?;
    if let Some(class) = class {
        write!(out, r#" class="{class}""#)?;
    }
    for (name, value) in [("value", token.link.value), ("incoming", token.link.incoming.map(Into::into))] {
        if let Some(value) = value {
            write!(out, r#" data-{name}="{}""#, Id::Value(value))?;
        }
    }
    write!(out, ">{}</tspan>", escape(&token.text))
}

fn write_emphasis(out: &mut Formatter<'_>, line: &[Token<'_>], y: i32) -> Result {
    let mut column = 0;
    for run in line.chunk_by(|a, b| a.emphasized == b.emphasized) {
        if run[0].emphasized {
            let x = CODE_INSET + code_width(column) - 1;
            let rect = Rect { x, y: y + 1, width: code_width(width(run)) + 2, height: LINE_HEIGHT - 2 };
            write!(out, r#"<rect class="emphasis" {} rx="2"/>"#, Bounds(rect))?;
        }
        column += width(run);
    }
    Ok(())
}

fn style_class(class: Class) -> Option<&'static str> {
    match class {
        Class::Opcode => Some("opcode"),
        Class::Type => Some("type"),
        Class::Literal | Class::Global => Some("literal"),
        Class::Metadata => Some("metadata"),
        Class::Local | Class::Word | Class::Space | Class::Punctuation => None,
    }
}

/// A point in a path.
struct At(Point);

impl Display for At {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        write!(out, "{} {}", self.0.x, self.0.y)
    }
}

/// The attributes that place a `<rect>`.
struct Bounds(Rect);

impl Display for Bounds {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let Rect { x, y, width, height } = self.0;
        write!(out, r#"x="{x}" y="{y}" width="{width}" height="{height}""#)
    }
}

/// The `data-fold` attribute of what folds or unfolds at a click.
struct Folds(Fold);

impl Display for Folds {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        write!(out, r#" data-fold="{}""#, Id::Region(self.0))
    }
}

/// The `data-change` attribute, if there is a change.
struct Changed(Option<Change>);

impl Display for Changed {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        self.0.map_or(Ok(()), |change| write!(out, r#" data-change="{}""#, <&str>::from(change)))
    }
}
