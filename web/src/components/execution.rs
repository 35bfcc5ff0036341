//! The Run view: the arguments, and both results above the graphs with their counts.

use std::rc::Rc;

use backedge_protocol::{Drawing, Parameter, RunResult, Scene, Trial};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::graphs::Graphs;
use super::prose::prose;
use crate::action::{Action, Dispatch, on};
use crate::running::Run;

#[derive(PartialEq, Properties)]
pub struct Props {
    /// Its drawing is an execution.
    pub scene: Rc<Scene>,
    pub trial: Trial,
    /// The step, if its check has an input to offer.
    pub checked_step: Option<u32>,
    pub dispatch: Dispatch,
}

#[component]
pub fn RunView(Props { scene, trial, checked_step, dispatch }: &Props) -> Html {
    let Drawing::Execution(execution) = &scene.drawing else { return Html::default() };
    let run = |wish| on(dispatch, Action::Run(wish));
    html! {
        <div class="execution">
            <div class="arguments" role="group" aria-label="Arguments">
                for (position, parameter) in execution.parameters.iter().enumerate() {
                    { field(position, parameter, trial, dispatch) }
                }
                if execution.parameters.is_empty() { <span>{ "No arguments" }</span> }
                <button class="button" title="Other arguments, and other contents of memory" onclick={run(Run::Generate)}>
                    { "Generate another" }
                </button>
                if let Some(step) = *checked_step {
                    <button class="button" title="Take an input that the check of this step found" onclick={run(Run::TakeFromCheck(step))}>
                        { "Reach the change" }
                    </button>
                }
            </div>
            <div class="results">
                { match &execution.runs {
                    Ok(runs) => html! {
                        <>
                            if !runs.given.is_empty() { <p class="given">{ "Given: " }{ prose(&runs.given.join("; ")) }</p> }
                            { result("before", &runs.results[0]) }
                            { result("after", &runs.results[1]) }
                        </>
                    },
                    Err(problem) => html! { <p class="result unfinished" role="alert">{ prose(problem) }</p> },
                } }
            </div>
            <Graphs {scene} dispatch={dispatch.clone()} />
        </div>
    }
}

fn field(
    position: usize,
    Parameter { name, generated, is_invalid }: &Parameter,
    trial: &Trial,
    dispatch: &Dispatch,
) -> Html {
    let value = trial.arguments.get(position).cloned().unwrap_or_default();
    let style = format!("--characters: {}", value.len().max(generated.len()));
    let oninput = dispatch.reform(move |event: InputEvent| {
        Action::Run(Run::Type { position, text: event.target_unchecked_into::<HtmlInputElement>().value() })
    });
    html! {
        <label>
            <code>{ name }</code>
            <input
                class="field"
                spellcheck="false"
                autocomplete="off"
                placeholder={generated.clone()}
                aria-invalid={is_invalid.to_string()}
                {value}
                {style}
                {oninput}
            />
        </label>
    }
}

fn result(side: &str, RunResult { ending, has_finished, events, output }: &RunResult) -> Html {
    let class = classes!("result", (!has_finished).then_some("unfinished"));
    html! {
        <div {class} role="group" aria-label={format!("Result {side}")} tabindex="0">
            <strong>{ prose(ending) }</strong>
            if !events.is_empty() { <p>{ prose(&events.join("; ")) }</p> }
            if !output.is_empty() { <pre>{ output }</pre> }
        </div>
    }
}
