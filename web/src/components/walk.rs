//! The foot of the Run view: both runs block by block, and how much each of them did.

use std::rc::Rc;

use backedge_protocol::{Drawing, Execution, Measure, Scene, Visit, WalkWindow};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::findings::tone;
use super::prose::prose;
use crate::action::{Action, Dispatch, on};
use crate::running::Run;

const SIDES: [&str; 2] = ["Before", "After"];

#[derive(PartialEq, Properties)]
pub struct Props {
    /// Its drawing is an execution.
    pub scene: Rc<Scene>,
    /// The moment that was asked for, which the scene may not show yet.
    pub moment: u32,
    pub dispatch: Dispatch,
}

#[component]
pub fn Walk(Props { scene, moment, dispatch }: &Props) -> Html {
    let Drawing::Execution(execution) = &scene.drawing else { return Html::default() };
    let Execution { runs: Ok(runs), .. } = &**execution else {
        return html! { <p class="placeholder">{ "Nothing has run." }</p> };
    };
    let walk = &runs.walk;
    html! {
        <>
            { path(walk, dispatch) }
            for (side, visited) in SIDES.into_iter().zip(&walk.visits) { { visit(side, visited.as_ref()) } }
            { controls(walk, *moment, dispatch) }
            { work(&runs.work) }
        </>
    }
}

fn controls(walk: &WalkWindow, wanted: u32, dispatch: &Dispatch) -> Html {
    let last = walk.moments.saturating_sub(1);
    let wanted = wanted.min(last);
    let button = |label, text, to: u32| {
        // Not `disabled`, which would take the keyboard's focus away.
        let (is_at_end, onclick) = ((to == wanted).to_string(), on(dispatch, Action::Run(Run::WalkTo(to))));
        html! { <button class="button" aria-label={label} aria-disabled={is_at_end} {onclick}>{ text }</button> }
    };
    let oninput = dispatch.reform(|event: InputEvent| {
        Action::Run(Run::WalkTo(event.target_unchecked_into::<HtmlInputElement>().value_as_number() as u32))
    });
    let of = if walk.is_cut_short { "of the first" } else { "of" };
    html! {
        <div class="walker">
            <h2 class="caption">{ format!("Block {} {of} {}", walk.moment + 1, walk.moments) }</h2>
            <div class="actions">
                { button("Previous block", "←", wanted.saturating_sub(1)) }
                { button("Next block", "Next block →", last.min(wanted + 1)) }
                <input type="range" aria-label="Place in the run" min="0" max={last.to_string()} value={wanted.to_string()} {oninput} />
            </div>
        </div>
    }
}

/// The blocks that both runs go through, one above the other.
fn path(walk: &WalkWindow, dispatch: &Dispatch) -> Html {
    let column = |(moment, blocks): (u32, &[Option<String>; 2])| {
        let names = blocks.each_ref().map(|block| block.as_deref().unwrap_or("–"));
        html! {
            <button
                class={classes!((blocks[0] != blocks[1]).then_some("differs"))}
                title={format!("Before: {}. After: {}", names[0], names[1])}
                aria-current={(moment == walk.moment).then_some("true")}
                onclick={on(dispatch, Action::Run(Run::WalkTo(moment)))}
            >
                for name in names { <code>{ name }</code> }
            </button>
        }
    };
    html! {
        <div class="path" role="group" aria-label="Path">
            <div>for side in SIDES { <span class="caption">{ side }</span> }</div>
            { for (walk.start..).zip(&walk.columns).map(column) }
        </div>
    }
}

fn visit(side: &str, visit: Option<&Visit>) -> Html {
    html! {
        <div class="visit" role="group" aria-label={format!("Values {}", side.to_ascii_lowercase())} tabindex="0">
            if let Some(Visit { heading, lines }) = visit {
                <h3><span class="caption">{ side }</span>{ prose(heading) }</h3>
                <dl>
                    for line in lines {
                        <div>
                            <dt>{ &line.code }if !line.taken.is_empty() { <mark>{ &line.taken }</mark> }{ &line.rest }</dt>
                            <dd>{ &line.result }</dd>
                        </div>
                    }
                </dl>
            } else {
                <h3><span class="caption">{ side }</span>{ "enters no block here" }</h3>
            }
        </div>
    }
}

fn work(rows: &[Measure]) -> Html {
    html! {
        <div class="work">
            <table aria-label="Executed">
                <thead>
                    <tr>
                        <th scope="col" title="Callees are not counted">{ "In this function" }</th>
                        for side in SIDES { <th scope="col">{ side }</th> }
                    </tr>
                </thead>
                <tbody>
                    for Measure { name, readings } in rows {
                        <tr>
                            <th scope="row">{ name }</th>
                            for reading in readings { <td class={tone(reading.effect)}>{ &reading.text }</td> }
                        </tr>
                    }
                </tbody>
            </table>
        </div>
    }
}
