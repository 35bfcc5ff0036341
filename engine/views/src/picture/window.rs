//! The part of a large canvas that is drawn in detail.

use backedge_layout::{Drawing, Rect};
use backedge_protocol::Area;
use rustc_hash::FxHashSet;

use super::scene::Scene;

/// How far around the focus a window reaches: as far as a pane that shows the focus is likely to.
const REACH: (u32, u32) = (700, 900);

pub(super) fn around(focus: Area) -> Area {
    let (x, y) = (focus.x.saturating_sub(REACH.0), focus.y.saturating_sub(REACH.1));
    Area { x, y, width: focus.x + focus.width + REACH.0 - x, height: focus.y + focus.height + REACH.1 - y }
}

/// `None` is the whole canvas.
#[derive(Clone, Copy)]
pub(super) struct Window(Option<Rect>);

impl Window {
    pub fn new(area: Option<Area>) -> Window {
        Window(area.map(|Area { x, y, width, height }| {
            let [x, y, width, height] = [x, y, width, height].map(|pixels| pixels.min(1 << 29) as i32);
            Rect { x, y, width, height }
        }))
    }

    pub fn shows(self, rect: Rect) -> bool {
        self.0.is_none_or(|it| {
            rect.x <= it.right() && it.x <= rect.right() && rect.y <= it.bottom() && it.y <= rect.bottom()
        })
    }

    /// The indices of the arrows to draw. Of those that come from outside along the same lines, such as the back
    /// edges of a thousand latches, one is enough.
    pub fn arrows(self, scene: &Scene, drawing: &Drawing) -> Vec<usize> {
        let Some(window) = self.0 else { return (0..scene.arrows.len()).collect() };
        let mut seen = FxHashSet::default();
        let adds_something = |&index: &usize| {
            let (arrow, route) = (&scene.arrows[index], &drawing.edges[index]);
            let mut is_new = self.shows(route.label);
            for [a, b] in route.points.array_windows() {
                let [a, b] = [a, b].map(|end| Rect { x: end.x, y: end.y, width: 0, height: 0 });
                if self.shows(a.union(b)) {
                    let ends = [a, b]
                        .map(|end| (end.x.clamp(window.x, window.right()), end.y.clamp(window.y, window.bottom())));
                    is_new |= seen.insert((ends, arrow.kind as u8, arrow.change.is_some()));
                }
            }
            is_new
        };
        (0..scene.arrows.len()).filter(adds_something).collect()
    }
}
