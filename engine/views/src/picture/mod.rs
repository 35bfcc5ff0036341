//! The control-flow graphs before and after a step.
//!
//! `folds` and `excerpt` choose the boxes, and `compose` turns the two states into scenes, which hold everything that
//! is said but no coordinates. `measure` gives their sizes to the layout, `svg` draws what is in the `window`, and
//! `chart` gives the bare geometry of the rest; `dot` leaves the layout to Graphviz.

mod arrows;
mod chart;
mod compose;
mod diagram;
mod dot;
mod excerpt;
mod fit;
mod focus;
mod folds;
mod heat;
mod links;
mod measure;
mod nesting;
mod notes;
mod rim;
mod rows;
mod scene;
mod search;
mod sheet;
mod study;
mod svg;
mod window;

use backedge_ir::Block;
use backedge_layout::{Graph, Planner};
use backedge_protocol::{Lens, Picture, Scope};
use backedge_timeline::Frame;
use compose::Composer;
pub use diagram::{Detail, Diagram, outline};
pub(crate) use heat::Trail;
use scene::Scene;
pub use sheet::Sheet;
use window::Window;

/// Draws both states of a step on one canvas, whole and afresh.
pub fn picture(frame: &Frame<'_>) -> Picture {
    Easel::default().draw_all(frame, &whole())
}

/// The graphs that [`picture`] lays out, for checking and measuring the layout on real functions.
pub fn graphs(frame: &Frame<'_>) -> [Graph; 2] {
    Easel::default().graphs(frame, &whole())
}

fn whole() -> Lens {
    Lens { scope: Scope::Whole, ..Lens::default() }
}

/// Draws the steps of one function, and keeps each picture as like the last as it can.
#[derive(Default)]
pub struct Easel {
    planner: Planner,
    /// The blocks that the last excerpt showed in full.
    excerpt: Vec<Block>,
}

impl Easel {
    /// Draws both states of a step on one canvas. Of a large canvas, only the lens's window is drawn in detail.
    pub fn draw(&mut self, frame: &Frame<'_>, lens: &Lens) -> Picture {
        let composer = Composer::new(frame, lens, &[], &mut self.excerpt);
        self.paint(&composer, composer.scenes(), true)
    }

    /// Like [`Easel::draw`], with all of the canvas in detail.
    pub fn draw_all(&mut self, frame: &Frame<'_>, lens: &Lens) -> Picture {
        let composer = Composer::new(frame, lens, &[], &mut self.excerpt);
        self.paint(&composer, composer.scenes(), false)
    }

    /// Like [`Easel::draw`], with the counts of a run on each side. If `follows_walk`, it is about where the runs are.
    pub(crate) fn draw_with_heat(
        &mut self,
        frame: &Frame<'_>,
        lens: &Lens,
        trails: &[Trail<'_>; 2],
        follows_walk: bool,
    ) -> Picture {
        let visits = trails.iter().filter_map(|trail| trail.visit).filter(|_| follows_walk);
        let walk: Vec<Block> = visits.map(|visit| visit.block).collect();
        let composer = Composer::new(frame, lens, &walk, &mut self.excerpt);
        let mut scenes = composer.scenes();
        heat::apply(&mut scenes, trails);
        self.paint(&composer, scenes, true)
    }

    /// The graphs that [`Easel::draw`] would lay out.
    pub fn graphs(&mut self, frame: &Frame<'_>, lens: &Lens) -> [Graph; 2] {
        Composer::new(frame, lens, &[], &mut self.excerpt).scenes().each_ref().map(measure::graph)
    }

    fn written_scenes(&mut self, frame: &Frame<'_>, lens: &Lens) -> [Scene; 2] {
        let composer = Composer::new(frame, lens, &[], &mut self.excerpt);
        let mut scenes = composer.scenes();
        composer.write_rows(&mut scenes, |_, _| true);
        composer.write_captions(&mut scenes, |_, _| true);
        scenes
    }

    fn paint(&mut self, composer: &Composer<'_>, mut scenes: [Scene; 2], is_windowed: bool) -> Picture {
        let [before, after] = scenes.each_ref().map(measure::graph);
        let layout = self.planner.lay_out(&before, &after);
        let (focus, anchor) = focus::focus(&scenes, &layout, &composer.subject);
        let window = (is_windowed && composer.is_large).then(|| composer.lens.window.unwrap_or(window::around(focus)));
        let view = Window::new(window);
        composer.write_rows(&mut scenes, |side, index| view.shows(layout.panes[side].nodes[index]));
        composer.write_captions(&mut scenes, |side, index| view.shows(layout.panes[side].regions[index].caption));
        let [before, after] =
            [0, 1].map(|side| svg::Pane { scenes: &scenes, layout: &layout, side, window: view }.to_string());
        Picture {
            before,
            after,
            charts: [0, 1].map(|side| chart::json(&scenes[side], &layout.panes[side])),
            width: layout.width.unsigned_abs(),
            height: layout.height.unsigned_abs(),
            focus,
            anchor,
            spot: composer.lens.spot,
            window,
            coverage: composer.coverage(),
            matches: search::matches(composer.frame, &composer.lens.search),
        }
    }
}

/// The word and the meaning of the role that a pill's `data-role` names.
pub(crate) fn role_meaning(name: &str) -> Option<(&'static str, &'static str)> {
    name.parse().ok().map(|role: scene::Role| (role.word(), role.meaning()))
}
