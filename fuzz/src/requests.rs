//! What the page might ask about a case. Each input gets a few requests, chosen by its text, so that it stays cheap.

use backedge_link::Permalink;
use backedge_pipeline::Pipeline;
use backedge_protocol::{
    Aim, Answer, Case, Cursor, Export, ExportForm, ExportWish, Fold, Format, InputSource, Lens, LogRequest, Outcome,
    Outlook, Pointee, Question, Reply, ReproRequest, Request, Scope, Sieve, Spelling, Spot, Trial, View,
};
use backedge_views::session::Session;
use fastrand::Rng;

const REQUESTS: usize = 6;

const VIEWS: [View; 5] = [View::Graph, View::Diff, View::Dominators, View::Loops, View::Comparison];

const FORMS: [ExportForm; 5] =
    [ExportForm::Ir, ExportForm::LitTest, ExportForm::OptCommand, ExportForm::CompilerExplorer, ExportForm::Markdown];

/// Asks what the page asks on opening `link`, and then looks around.
pub fn visit(link: Permalink, rng: &mut Rng) {
    let mut session = Session::default();
    let Ok(outcome) = session.run(link.case.clone(), link.bookmark.as_ref()) else { return };
    let (cursor, lens) = (outcome.cursor, Lens::default());
    session.answer(match link.view {
        View::Run => Request::Execute { cursor, trial: link.trial, moment: 0, lens },
        view => Request::Show { cursor, view, lens },
    });
    let case = Case { function: Some(outcome.function.clone()), ..link.case };
    for _ in 0..REQUESTS {
        let reply = session.answer(request(&case, &outcome, rng));
        follow_up(&mut session, reply);
    }
}

/// What a reply hands to the user has to be of use.
fn follow_up(session: &mut Session, reply: Reply) {
    match reply {
        Reply::Repro(_) => _ = session.answer(Request::Repro(ReproRequest::Advance)),
        Reply::Explored(answer) => {
            let Answer::Moves(moves) = *answer else { return };
            for made in moves.offers.iter().flat_map(|offer| &offer.result) {
                assert!(Pipeline::parse(&made.pipeline).is_ok(), "a move cannot be read: {}", made.pipeline);
            }
        }
        _ => {}
    }
}

fn request(case: &Case, outcome: &Outcome, rng: &mut Rng) -> Request {
    let cursor = Cursor { step: rng.u32(..=outcome.steps), decline: rng.u32(..6).saturating_sub(3) };
    let (lens, side, case) = (lens(rng), rng.u8(..2), Box::new(case.clone()));
    match rng.u8(..if outcome.log.is_some() { 22 } else { 18 }) {
        0..3 => Request::Show { cursor, view: pick(VIEWS, rng), lens },
        3 => {
            let export = Export { format: pick([Format::Svg, Format::Dot], rng), paired: rng.bool() };
            Request::Export { cursor, lens, export }
        }
        4 => Request::Examine(cursor),
        5 => Request::Check(cursor),
        6 => {
            let source = pick([InputSource::Sample(rng.u32(..9)), InputSource::Check(cursor.step)], rng);
            Request::Execute { cursor, trial: Trial { source, arguments: Vec::new() }, moment: rng.u32(..9), lens }
        }
        7 => Request::Rows(rng.u32(..4)..50),
        8 => Request::Explore(Question::Adopt(outlook(rng))),
        9 => {
            let at = [Pointee::Value(id(rng)), Pointee::Incoming { phi: id(rng), from: id(rng) }];
            Request::Explore(Question::Glance { cursor, side, at: pick(at, rng) })
        }
        10 | 11 => Request::Explore(Question::Inspect { cursor, side, id: id(rng) }),
        12 | 13 => Request::Explore(Question::Moves { cursor, side, id: id(rng) }),
        14 => {
            let questions = [Question::DiffRows(0..20), Question::AtLine(rng.u32(..30)), Question::Continue(cursor)];
            Request::Explore(pick(questions, rng))
        }
        15 => {
            let aim = pick([Aim::Entry(cursor), Aim::FailedCheck(cursor), Aim::Parting], rng);
            let reduce = Request::Repro(ReproRequest::Reduce { case, aim, pass: String::new() });
            pick([Request::RemoveOptnone, Request::Isolate, reduce], rng)
        }
        16 | 17 => {
            let wish = ExportWish { form: pick(FORMS, rng), pass_only: rng.bool() };
            Request::Repro(ReproRequest::Export { case, cursor, wish, link: None })
        }
        _ => {
            let function = rng.choice(&outcome.functions).map(|function| function.name.clone());
            let (open, step) = (LogRequest::Open { function, bookmark: None }, cursor.step);
            Request::Log(pick([open, LogRequest::Survey, LogRequest::Replay(step), LogRequest::Narrow(step)], rng))
        }
    }
}

fn id(rng: &mut Rng) -> String {
    let (block, other) = (rng.u8(..6), rng.u8(..6));
    let ids =
        [format!("i{}", rng.u8(..20)), format!("a{}", block / 2), format!("b{block}"), format!("b{block}-b{other}")];
    pick(ids, rng)
}

fn lens(rng: &mut Rng) -> Lens {
    let block = rng.u32(..8);
    Lens {
        scope: pick([Scope::Automatic, Scope::Whole, Scope::Change], rng),
        folds: (0..rng.u8(..3)).map(|_| pick([Fold::Loop, Fold::Cycle, Fold::Arms], rng)(rng.u32(..8))).collect(),
        opened: vec![block],
        spot: pick([None, Some(Spot::Block(block)), Some(Spot::Inst(rng.u32(..20)))], rng),
        window: None,
        search: pick(["", "e", "%1"], rng).into(),
        spelling: spelling(rng),
    }
}

fn outlook(rng: &mut Rng) -> Outlook {
    let [in_loop, changes_cfg, has_finding, hides_declines] = [(); 4].map(|()| rng.u8(..4) == 0);
    let (in_loop, whole_passes) = (in_loop.then(|| rng.u32(..3)), rng.bool());
    let sieve = Sieve { pass: None, in_loop, changes_cfg, has_finding, hides_declines, whole_passes };
    Outlook { sieve, spelling: spelling(rng), whole_diff: rng.bool() }
}

fn spelling(rng: &mut Rng) -> Spelling {
    Spelling { debug: rng.bool(), attributes: rng.bool(), types: rng.bool(), demangled: rng.bool() }
}

fn pick<T, const N: usize>(choices: [T; N], rng: &mut Rng) -> T {
    rng.choice(choices).expect("there is a choice")
}
