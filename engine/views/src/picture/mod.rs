//! The control-flow graphs before and after a step.
//!
//! `compose` turns the two states into scenes, which hold everything that is said but no coordinates. `measure` gives
//! their sizes to the layout, and `svg` draws them; `dot` leaves the layout to Graphviz.

mod arrows;
mod compose;
mod dot;
mod fit;
mod focus;
mod heat;
mod measure;
mod rows;
mod scene;
mod sheet;
mod svg;

use backedge_layout::{Graph, lay_out};
use backedge_protocol::Picture;
use backedge_timeline::Frame;
pub(crate) use heat::Trail;
use scene::Scene;
pub use sheet::Sheet;

/// Draws both states of a step on one canvas.
pub fn picture(frame: &Frame<'_>) -> Picture {
    draw(&compose::scenes(frame), false)
}

/// Like [`picture`], with the counts of a run on each side. If `follows_walk`, the focus is on where the runs are.
pub(crate) fn picture_with_heat(frame: &Frame<'_>, trails: [Trail<'_>; 2], follows_walk: bool) -> Picture {
    let mut scenes = compose::scenes(frame);
    heat::apply(&mut scenes, [&frame.before, &frame.after], &trails);
    draw(&scenes, follows_walk)
}

fn draw(scenes: &[Scene; 2], follows_walk: bool) -> Picture {
    let [before, after] = scenes.each_ref().map(measure::graph);
    let layout = lay_out(&before, &after);
    let [before, after] = [0, 1].map(|side| svg::Pane { scenes, layout: &layout, side }.to_string());
    let (width, height) = (layout.width.unsigned_abs(), layout.height.unsigned_abs());
    let focus =
        focus::on_walk(scenes, &layout).filter(|_| follows_walk).unwrap_or_else(|| focus::focus(scenes, &layout));
    Picture { before, after, width, height, focus }
}

/// The graphs that [`picture`] lays out, for checking and measuring the layout on real functions.
pub fn graphs(frame: &Frame<'_>) -> [Graph; 2] {
    compose::scenes(frame).each_ref().map(measure::graph)
}

/// The word and the meaning of the role that a pill's `data-role` names.
pub(crate) fn role_meaning(name: &str) -> Option<(&'static str, &'static str)> {
    name.parse().ok().map(|role: scene::Role| (role.word(), role.meaning()))
}
