//! The output: whole-pixel coordinates, with y growing downwards.

/// Two drawings on one canvas.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The width of the canvas.
    pub width: i32,
    /// The height of the canvas.
    pub height: i32,
    /// The graph before, then the graph after.
    pub panes: [Drawing; 2],
}

/// Where the parts of one graph go, indexed as in the graph.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Drawing {
    /// The box of each node.
    pub nodes: Vec<Rect>,
    /// The line of each edge.
    pub edges: Vec<Route>,
    /// The rectangle of each region.
    pub regions: Vec<Outline>,
}

/// The line of an edge.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Route {
    /// The two ends, on the borders of the boxes, and the corners between. Segments are horizontal or vertical.
    pub points: Vec<Point>,
    /// The room kept for the label.
    pub label: Rect,
    /// Whether the line runs through the label, as it does for the cases of a switch, and not beside it.
    pub through_label: bool,
}

impl Route {
    /// The straight pieces of the line, each without width or without height.
    pub fn segments(&self) -> impl Iterator<Item = Rect> {
        let dot = |&Point { x, y }: &Point| Rect { x, y, width: 0, height: 0 };
        self.points.array_windows().map(move |[from, to]| dot(from).union(dot(to)))
    }
}

/// The place of a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outline {
    /// The whole region.
    pub bounds: Rect,
    /// The room kept for its caption.
    pub caption: Rect,
}

/// A position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Point {
    /// The distance from the left.
    pub x: i32,
    /// The distance from the top.
    pub y: i32,
}

/// A rectangle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    /// The left side.
    pub x: i32,
    /// The top side.
    pub y: i32,
    /// The horizontal extent.
    pub width: i32,
    /// The vertical extent.
    pub height: i32,
}

impl Rect {
    /// The right side.
    pub fn right(self) -> i32 {
        self.x + self.width
    }

    /// The bottom side.
    pub fn bottom(self) -> i32 {
        self.y + self.height
    }

    /// The smallest rectangle around both.
    pub fn union(self, other: Rect) -> Rect {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        Rect { x, y, width: self.right().max(other.right()) - x, height: self.bottom().max(other.bottom()) - y }
    }

    /// Whether the insides meet. A segment is a rectangle without width or without height.
    pub fn overlaps(self, other: Rect) -> bool {
        self.x < other.right() && other.x < self.right() && self.y < other.bottom() && other.y < self.bottom()
    }

    pub(crate) fn within(self, outer: Rect) -> Rect {
        Rect { x: outer.x + self.x, y: outer.y + self.y, ..self }
    }
}
