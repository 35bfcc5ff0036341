//! The middle of the page: what the step did, in words and as a picture or a diff.

use std::rc::Rc;

use backedge_protocol::{Aim, Behaviour, CheckReport, Drawing, Effect, Finding, LoopReport, Scene, Side, Trial, View};
use yew::prelude::*;

use super::comparison::Rivals;
use super::course::with_terms;
use super::diff::TextDiff;
use super::execution::RunView;
use super::findings::{chip_with, mention, tone};
use super::graph_link::GraphLink;
use super::graphs::Graphs;
use super::lookout::Lookout;
use super::move_menu::MoveMenu;
use super::prose::prose;
use super::reduce::reduce_button;
use super::trees::Trees;
use super::verdict::{difference, verdict_chip};
use crate::action::{Action, Dispatch, on};

/// The tabs, in the order of their keys.
pub const VIEWS: [(&str, View); 5] = [
    ("Graph", View::Graph),
    ("Diff", View::Diff),
    ("Dominators", View::Dominators),
    ("Loops", View::Loops),
    ("Run", View::Run),
];

#[derive(PartialEq, Properties)]
pub struct Props {
    pub scene: Rc<Scene>,
    pub lookout: Lookout,
    pub loops: Rc<LoopReport>,
    pub checks: Rc<CheckReport>,
    pub trial: Trial,
    /// The side that is shown, if two are compared.
    pub side: Option<Side>,
    pub function: AttrValue,
    pub view: View,
    pub can_run: bool,
    pub dispatch: Dispatch,
}

#[component]
pub fn Stage(Props { scene, lookout, loops, checks, trial, side, function, view, can_run, dispatch }: &Props) -> Html {
    let tab = |label, shows| {
        let onclick = on(dispatch, Action::ChooseView(shows));
        html! { <button role="tab" aria-selected={(*view == shows).to_string()} {onclick}>{ label }</button> }
    };
    let views = VIEWS.into_iter().filter(|&(_, view)| *can_run || view != View::Run);
    let has_agreed = checks.verdict.as_ref().is_some_and(|verdict| verdict.behaviour == Behaviour::Same);
    let checked_step = checks.step.filter(|_| has_agreed);
    let kind = match scene.drawing {
        Drawing::Comparison(Ok(_)) => Some("of-rivals"),
        Drawing::Execution(_) => Some("of-a-run"),
        _ => None,
    };
    html! {
        <>
            <div class={classes!("story", kind)} aria-live="polite">{ story(scene, loops, checks, *side, dispatch) }</div>
            <div role="tablist" aria-label="View">
                for (label, view) in views { { tab(label, view) } }
                if side.is_some() { { tab("Compare A/B", View::Comparison) } }
            </div>
            <div class="drawing" role="tabpanel" aria-label="The step">
                { match &scene.drawing {
                    // The key gives each function a camera of its own.
                    Drawing::Graph(_) => html! {
                        <Graphs key={function.as_str()} {scene} dispatch={dispatch.clone()}>
                            if lookout.card.as_ref().is_some_and(|card| card.has_moves) { <MoveMenu moves={lookout.moves.clone()} {dispatch} /> }
                        </Graphs>
                    },
                    Drawing::Diff(_) => html! { <TextDiff {scene} lookout={lookout.clone()} {dispatch} /> },
                    Drawing::Trees(_) => html! { <Trees {scene} lookout={lookout.clone()} {dispatch} /> },
                    Drawing::Execution(_) => html! { <RunView key={function.as_str()} {scene} trial={trial.clone()} {checked_step} {dispatch} /> },
                    Drawing::Comparison(_) => html! { <Rivals key={function.as_str()} {scene} {dispatch} /> },
                } }
            </div>
            if let Drawing::Graph(_) | Drawing::Execution(_) = scene.drawing { <GraphLink lookout={lookout.clone()} {dispatch} /> }
        </>
    }
}

fn story(scene: &Scene, loops: &LoopReport, checks: &CheckReport, side: Option<Side>, dispatch: &Dispatch) -> Html {
    if let Drawing::Comparison(Ok(comparison)) = &scene.drawing {
        let reduce = (comparison.partings != [None, None]).then(|| reduce_button(Aim::Parting, dispatch));
        return html! { <><div class="headline"><h2>{ &comparison.title }</h2>{ reduce }</div><p>{ &comparison.sentence }</p></> };
    }
    let cursor = scene.bookmark.cursor;
    let chip = |finding: &Finding| {
        let reduce =
            (finding.effect == Effect::Broke).then(|| reduce_button(Aim::Finding(cursor, finding.clone()), dispatch));
        chip_with(finding, loops.timelines.len() > 1, reduce.unwrap_or_default())
    };
    let side = side.map(|side| format!("side {}", side.letter()));
    let tag: Vec<&str> =
        side.iter().chain([&scene.bookmark.pass]).map(String::as_str).filter(|word| !word.is_empty()).collect();
    html! {
        <>
            <div class="headline">
                <h2>{ prose(&scene.title) }</h2>
                if !tag.is_empty() { <code class="pass-tag">{ tag.join(" · ") }</code> }
                if cursor.is_decline() { { reduce_button(Aim::Entry(cursor), dispatch) } }
            </div>
            <p>{ with_terms(&scene.sentence) }</p>
            <ul class="findings">
                { for loops.findings.iter().map(chip) }
                if let Some(cause) = &loops.cause { <li class={tone(cause.effect)}>{ "← " }{ mention(cause, dispatch) }</li> }
                // A verdict is about one step.
                if scene.span.is_none() { { verdict_chip(checks) } }
            </ul>
            { difference(checks, dispatch) }
        </>
    }
}
