//! Offering the moves on what is selected: each is tried, on the function as it is where the move would be made.

use std::cell::Cell;

use backedge_ir::{Body, Context};
use backedge_pipeline::{Invocation, Pipeline, Stage};
use backedge_protocol::{Cursor, MoveOffer, MoveResult, Moves};
use backedge_timeline::{Frame, Recording, Timeline};

use super::run::Run;
use crate::moves::{moves_at, with_move};

/// The pipeline to which moves are added. A log, a diff and a fragment have none.
pub(super) struct Workbench {
    text: String,
    pipeline: Pipeline,
    /// A copy of the module's tables, which all trials share.
    scratch: Cell<Option<Context>>,
}

/// The first place, from some step on, at which the pipeline can take another entry.
#[derive(Default)]
struct Gap {
    /// How many passes come before it.
    position: usize,
    /// The last step of those.
    step: usize,
    /// The entry before it.
    entry: String,
}

impl Workbench {
    pub fn new(text: String, pipeline: Pipeline) -> Self {
        Self { text, pipeline, scratch: Cell::default() }
    }

    fn gap_after(&self, timeline: Timeline<'_>, step: usize) -> Gap {
        let position_of = |step| timeline.runs()[timeline.entry_of_step(step).run].position;
        let mut gap = Gap::default();
        for stage in self.pipeline.stages.iter().flat_map(Stage::parts).filter(|_| step > 0) {
            gap.position += stage.invocations().count();
            if gap.position > position_of(step) {
                let later = (step + 1..=timeline.step_count()).take_while(|&it| position_of(it) < gap.position);
                return Gap { step: step + later.count(), entry: stage.to_string(), ..gap };
            }
        }
        gap
    }

    /// How many steps `candidate` takes on `body`, or why it takes none.
    fn trial(&self, context: &Context, body: &Body, candidate: &Invocation) -> Result<usize, String> {
        let alone =
            Pipeline { options: self.pipeline.options.clone(), stages: vec![Stage::Function(candidate.clone())] };
        let scratch = self.scratch.take().unwrap_or_else(|| context.clone());
        let recording = Recording::of_function(scratch, std::slice::from_ref(body), body, &alone);
        let timeline = crate::only_timeline(&recording);
        let result = match timeline.step_count() {
            0 => Err(timeline.entries().next().map(|entry| timeline.remark(entry).sentence).unwrap_or_default()),
            steps => Ok(steps),
        };
        self.scratch.set(Some(recording.into_context()));
        result
    }
}

impl Run {
    /// The moves on `id`, as it is on `side` of the step at `cursor`, or on the other side if only that has any.
    pub(super) fn offers(&self, cursor: Cursor, side: usize, id: &str) -> Option<Moves> {
        let (bench, timeline) = (self.exploring.workbench.as_ref()?, self.timeline());
        let Frame { context, before, after, .. } = self.frame(cursor);
        let mut sides = [side, 1 - side].into_iter().map(|it| (it, moves_at(context, [&before, &after][it], id)));
        let (side, candidates) = sides.find(|(_, moves)| !moves.is_empty())?;
        let (stop, cursor) = self.resolve(cursor);
        let step = match cursor.step as usize {
            step if side == 1 || cursor.is_decline() => step,
            step => self.list.span(stop).map_or(step, |steps| steps.start).saturating_sub(1),
        };
        let gap = bench.gap_after(timeline, step);
        let body = timeline.state(gap.step);
        let offer = |(title, candidate): (String, Invocation)| MoveOffer {
            title,
            result: bench.trial(timeline.context, &body, &candidate).map(|steps| MoveResult {
                pipeline: with_move(&bench.text, &bench.pipeline, gap.position, &candidate),
                step: (gap.step + steps) as u32,
            }),
        };
        Some(Moves { offers: candidates.into_iter().map(offer).collect(), note: note(&gap, step) })
    }
}

fn note(Gap { step: last, entry, .. }: &Gap, seen: usize) -> String {
    match *last {
        0 => "A move here is made on the input, before any pass.".into(),
        last if last == seen => format!("A move here is made after step {last}, the last of `{entry}`."),
        last => format!(
            "`{entry}` is still at work here, so a move is made when it ends, after step {last}. To make one sooner, use Continue from here."
        ),
    }
}

#[cfg(test)]
mod tests {
    use backedge_protocol::{Answer, Case, Question, Reply, Request};

    use super::*;
    use crate::session::Session;

    const IR: &str = "
        declare i1 @test()
        define void @f(i1 %skip) {
        entry:
          br i1 %skip, label %out, label %head
        head:
          %more = call i1 @test()
          br i1 %more, label %body, label %out
        body:
          %stop = call i1 @test()
          br label %head
        out:
          ret void
        }";
    /// Blocks are numbered as the reader meets them.
    const HEAD: &str = "b2";

    fn ask(pipeline: &str, question: Question) -> Answer {
        let mut session = Session::default();
        session.run(Case { ir: IR.into(), pipeline: pipeline.into(), ..Case::default() }, None).unwrap();
        let Reply::Explored(answer) = session.answer(Request::Explore(question)) else { panic!() };
        *answer
    }

    fn moves(pipeline: &str, step: u32, side: u8, id: &str) -> Moves {
        let question = Question::Moves { cursor: Cursor::at_step(step), side, id: id.into() };
        let Answer::Moves(moves) = ask(pipeline, question) else { panic!() };
        moves
    }

    fn split(pipeline: &str, step: u32, side: u8) -> MoveResult {
        let offers = moves(pipeline, step, side, HEAD).offers;
        offers.into_iter().find(|offer| offer.title == "Split the edge %head → %body").unwrap().result.unwrap()
    }

    #[test]
    fn each_move_on_a_block_is_offered_or_explained() {
        let line =
            |MoveOffer { title, result }| format!("{title}: {}\n", result.map_or_else(|why| why, |it| it.pipeline));
        let offers = moves("", 0, 1, HEAD).offers;
        expect_test::expect![[r#"
            Insert a preheader for %head: insert-preheader<@f;%head>
            Merge the latches of %head: The only back edge comes from %body.
            Give %head dedicated exits: dedicate-exits<@f;%head>
            Close the loop at %head for LCSSA: No value of the loop is used outside it, but through a phi in an exit block.
            Rotate the loop at %head: The loop has no preheader.
            Split the edge %head → %body: split-edge<@f;%head;%body>
            Split the edge %head → %out: split-edge<@f;%head;%out>
        "#]].assert_eq(&offers.into_iter().map(line).collect::<String>());
    }

    #[test]
    fn an_edge_has_a_card_with_its_split() {
        let question = Question::Inspect { cursor: Cursor::INPUT, side: 1, id: "b0-b2".into() };
        let Answer::Inspected(Some(card)) = ask("", question) else { panic!() };
        assert!(card.has_moves);
        assert_eq!((&*card.name, &*card.kind), ("%entry → %head", "critical edge"));
        assert_eq!(moves("", 0, 1, "b0-b2").offers[0].result.as_ref().unwrap().pipeline, "split-edge<@f;%entry;%head>");
    }

    #[test]
    fn a_move_goes_where_the_entry_that_is_at_work_ends() {
        let pipeline = "loop-simplify,dce";
        let expected = MoveResult { pipeline: "loop-simplify,split-edge<@f;%head;%body>,dce".into(), step: 3 };
        assert_eq!(
            [split(pipeline, 1, 1), split(pipeline, 2, 0), split(pipeline, 2, 1)],
            [(); 3].map(|()| expected.clone())
        );
        assert!(moves(pipeline, 1, 1, HEAD).note.contains("still at work"));
        assert_eq!(
            split(pipeline, 1, 0),
            MoveResult { pipeline: format!("split-edge<@f;%head;%body>,{pipeline}"), step: 1 }
        );
    }

    #[test]
    fn a_move_keeps_the_spelling_of_a_pipeline_and_always_its_meaning() {
        for (pipeline, expected) in [
            ("options<hints=keep>,loop-simplify,O2", "options<hints=keep>,loop-simplify,MOVE,O2"),
            ("licm,indvars", "loop(licm,indvars),MOVE"),
            ("inline,loop-simplify,dce", "inline,loop-simplify,MOVE,dce"),
            ("inline,loop-simplify", "cgscc(inline,loop-simplify),MOVE"),
            ("repeat<2>(loop-simplify)", "loop-simplify,MOVE,loop-simplify"),
        ] {
            assert_eq!(split(pipeline, 2, 1).pipeline, expected.replace("MOVE", "split-edge<@f;%head;%body>"));
        }
    }
}
