//! The middle of the page: what the step did, in words and as a picture or a diff.

use std::rc::Rc;

use backedge_protocol::{Drawing, Effect, Finding, Scene, View};
use yew::prelude::*;

use super::diff::diff;
use super::graphs::Graphs;
use super::prose::prose;
use crate::action::{Action, Dispatch, on};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub scene: Rc<Scene>,
    pub function: AttrValue,
    pub view: View,
    pub dispatch: Dispatch,
}

#[component]
pub fn Stage(Props { scene, function, view, dispatch }: &Props) -> Html {
    let tab = |label, shows| {
        let onclick = on(dispatch, Action::ChooseView(shows));
        html! { <button role="tab" aria-selected={(*view == shows).to_string()} {onclick}>{ label }</button> }
    };
    let names_loops = scene.loop_form.loops.len() > 1;
    html! {
        <>
            <div class="story" aria-live="polite">
                <div class="headline">
                    <h2>{ prose(&scene.title) }</h2>
                    if !scene.bookmark.pass.is_empty() { <code class="pass-tag">{ &scene.bookmark.pass }</code> }
                </div>
                <p>{ prose(&scene.sentence) }</p>
                <ul class="findings">{ for scene.findings.iter().map(|finding| chip(finding, names_loops)) }</ul>
            </div>
            <div role="tablist" aria-label="View">{ tab("Graph", View::Graph) }{ tab("Diff", View::Diff) }</div>
            <div class="drawing" role="tabpanel" aria-label="The step">
                { match &scene.drawing {
                    // The key gives each function a camera of its own.
                    Drawing::Graph(_) => html! { <Graphs key={function.as_str()} {scene} /> },
                    Drawing::Diff(changes) => diff(changes),
                } }
            </div>
        </>
    }
}

fn chip(finding: &Finding, names_loop: bool) -> Html {
    let (class, mark) = match finding.effect {
        Effect::Broke => ("broke", "✕ "),
        Effect::Restored => ("restored", "✓ "),
        Effect::Noted => ("noted", "• "),
    };
    html! {
        <li {class}>
            { mark }
            if names_loop { <code>{ &finding.header }</code>{ ": " } }
            { prose(&finding.text) }
        </li>
    }
}
