//! Pictures that hold something back, for exercises.

use std::rc::Rc;

use backedge_analysis::hint_on;
use backedge_ir::{Block, Body, Context, Printer};
use backedge_layout::Planner;
use backedge_timeline::Frame;

use super::{
    Composer, Window, measure,
    scene::{Arrow, ArrowKind, BlockBox, BoxKind, Change, Estimate, Role, Scene},
    svg, whole,
};

/// A box with a short name is still wide enough for its edges to be told apart.
const LEAST_ROOM: Estimate = Estimate { columns: 4, lines: 0 };

/// Named boxes and arrows. It knows nothing of loops, so its picture cannot give them away.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagram {
    /// The entry first, each with its name without the `%`.
    pub blocks: Vec<(Block, String)>,
    /// Of many edges between the same two blocks, two.
    pub edges: Vec<(Block, Block)>,
}

impl Diagram {
    /// The control-flow graph of `body`, which should be small.
    pub fn of(context: &Context, body: &Body) -> Self {
        let printer = Printer::new(context, body);
        let mut edges = Vec::new();
        for (edge, to) in body.blocks().flat_map(|block| body.edges_from(block)) {
            if edges.iter().filter(|&&ends| ends == (edge.from, to)).count() < 2 {
                edges.push((edge.from, to));
            }
        }
        Self { blocks: body.blocks().map(|block| (block, printer.label(block))).collect(), edges }
    }

    /// An `<svg>` element, in which what `earlier` lacks is marked as new.
    pub fn svg(&self, earlier: &Self) -> String {
        let [_, svg] = draw([self.scene(earlier), self.scene(earlier)]);
        svg
    }

    fn position(&self, block: Block) -> Option<usize> {
        self.blocks.iter().position(|&(known, _)| known == block)
    }

    fn scene(&self, earlier: &Self) -> Scene {
        let block_box = |(block, name): &(Block, String)| BlockBox {
            key: block.as_u32(),
            name: name.clone(),
            roles: earlier.position(*block).is_none().then_some(Role::New).into_iter().collect(),
            change: None,
            kind: BoxKind::Full,
            rows: Rc::default(),
            estimate: Some(LEAST_ROOM),
            kin: None,
            region: None,
            heat: None,
        };
        let arrow = |ends @ &(from, to): &(Block, Block)| {
            let plain = Arrow::plain(self.position(from)?, self.position(to)?, ArrowKind::Forward);
            Some(Arrow { change: (!earlier.edges.contains(ends)).then_some(Change::Added), ..plain })
        };
        let (blocks, arrows) =
            (self.blocks.iter().map(block_box).collect(), self.edges.iter().filter_map(arrow).collect());
        Scene { function: "the exercise".into(), blocks, arrows, regions: Vec::new() }
    }
}

/// What the boxes of an [`outline`] hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Names,
    /// The branches that carry `!llvm.loop`.
    Hints,
    Code,
}

/// The graphs before and after a step, with their loops and roles, but with no word on whose a hint is.
pub fn outline(frame: &Frame<'_>, detail: Detail) -> [String; 2] {
    let lens = whole();
    let composer = Composer::new(frame, &lens, &[], &mut Vec::new());
    let mut scenes = composer.scenes();
    composer.write_rows(&mut scenes, |_, _| true);
    for (scene, body) in scenes.iter_mut().zip([&frame.before, &frame.after]) {
        for drawn in &mut scene.blocks {
            drawn.roles.retain(|&role| role != Role::StrandedHint);
            let has_hint = drawn.block().is_some_and(|block| hint_on(frame.context, body, block).is_some());
            let first_row = match detail {
                Detail::Code => 0,
                Detail::Hints if has_hint => drawn.rows.len() - 1,
                Detail::Hints | Detail::Names => drawn.rows.len(),
            };
            (drawn.rows, drawn.estimate) = (drawn.rows[first_row..].into(), Some(LEAST_ROOM));
        }
        for region in &mut scene.regions {
            if let Some(header) = region.header {
                (region.caption, region.caption_room) =
                    (format!("loop %{}", measure::shown_name(&scene.blocks[header])), None);
            }
        }
    }
    draw(scenes)
}

fn draw(scenes: [Scene; 2]) -> [String; 2] {
    let [before, after] = scenes.each_ref().map(measure::graph);
    let layout = Planner::default().lay_out(&before, &after);
    [0, 1].map(|side| svg::Pane { scenes: &scenes, layout: &layout, side, window: Window::new(None) }.to_string())
}

/// The layout is made for loops that have regions, and a diagram's have none.
#[test]
fn a_diagram_keeps_the_promises_of_the_layout() {
    for seed in 0..100 {
        let module = backedge_ir::read(&backedge_testing::random_cfg(seed)).unwrap();
        let diagram = Diagram::of(&module.context, &module.bodies[0]);
        let graph = measure::graph(&diagram.scene(&diagram));
        let layout = backedge_layout::lay_out(&graph, &graph);
        backedge_layout::audit::check([&graph, &graph], &layout).unwrap_or_else(|fault| panic!("seed {seed}: {fault}"));
    }
}
