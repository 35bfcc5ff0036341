//! What stands in the place of the passes when the steps are real LLVM's, and the other parts that only logs have.

use std::rc::Rc;

use backedge_protocol::{Agreement, Cursor, FunctionEntry, Outcome, TroubledFunction};
use yew::prelude::*;

use super::prose::{count, prose};
use super::toolbar::Picker;
use crate::action::{Action, Dispatch, on};
use crate::logs::{LogAction, LogFile, Replayed};

/// The rest are reached through the function picker.
const MOST_FUNCTIONS: usize = 50;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub file: Option<LogFile>,
    pub outcome: Option<Rc<Outcome>>,
    pub percent: u32,
    pub troubled: Rc<[TroubledFunction]>,
    pub cursor: Cursor,
    pub refusal: Option<(Cursor, String)>,
    pub dispatch: Dispatch,
}

#[component]
pub fn LogPanel(Props { file, outcome, percent, troubled, cursor, refusal, dispatch }: &Props) -> Html {
    let act = |action| on(dispatch, Action::Log(action));
    let heading = html! {
        <div class="log-head">
            <h3>{ file.as_ref().map_or("A log of LLVM's passes".into(), |log| log.file.name()) }</h3>
            if file.is_some() { <button class="icon" aria-label="Close the log" onclick={act(LogAction::Close)}>{ "×" }</button> }
        </div>
    };
    let Some((outcome, log)) = outcome.as_ref().and_then(|outcome| Some((outcome, outcome.log.as_ref()?))) else {
        let read = file.as_ref().map_or(0, |log| 100 * u64::from(log.fed) / u64::from(log.size().max(1)));
        return html! { <section class="log" aria-label="Log">{ heading }{ progress("Reading the log", read as u32) }</section> };
    };
    let function = |troubled: &TroubledFunction| {
        let label = outcome.functions.iter().find(|it| it.name == troubled.name).map_or(&troubled.name, |it| &it.label);
        let step = |(at, pass, findings): &(Cursor, String, Vec<String>)| {
            let is_current = at == cursor && troubled.name == outcome.function;
            html! {
                <button aria-current={is_current.then_some("step")} onclick={act(LogAction::Visit(troubled.name.clone(), *at))}>
                    <strong>{ format!("✕ {pass}, step {}", at.step) }</strong>
                    for finding in findings { <span>{ prose(finding) }</span> }
                </button>
            }
        };
        html! { <li><h4>{ label }</h4>{ for troubled.steps.iter().map(step) }</li> }
    };
    html! {
        <section class="log" aria-label="Log" tabindex="0">
            { heading }
            <p>{ format!("{} of {}.", count(log.survey.dumps, "dump"), count(outcome.functions.len() as u32, "function")) }</p>
            <button
                class="button"
                title="Run Backedge's pass of this name on the same input, to see its small steps"
                disabled={cursor.step == 0}
                onclick={act(LogAction::Replay)}
            >
                { "Replay in Backedge" }
            </button>
            if let Some((_, why)) = refusal.as_ref().filter(|(at, _)| at == cursor) { <p role="alert">{ why }</p> }
            if log.dumps_left > 0 {
                <p role="status">{ format!("{} of this function are still being read.", count(log.dumps_left, "later dump")) }</p>
            }
            if *percent < 100 {
                { progress("Looking for hints that came to harm", *percent) }
            } else if troubled.is_empty() {
                <p role="status">{ "✓ No hint was lost, stranded or moved." }</p>
            }
            if !troubled.is_empty() {
                <ul class="troubles" aria-label="Hints lost, stranded or moved">
                    { for troubled.iter().take(MOST_FUNCTIONS).map(function) }
                    if troubled.len() > MOST_FUNCTIONS { <li>{ "The function picker has the rest." }</li> }
                </ul>
            }
            for gap in &log.gaps { <p class="gap">{ "? " }{ gap }</p> }
        </section>
    }
}

fn progress(label: &str, percent: u32) -> Html {
    html! { <label class="log-progress">{ label }<progress max="100" value={percent.to_string()} /></label> }
}

#[derive(PartialEq, Properties)]
pub struct PickerProps {
    pub outcome: Option<Rc<Outcome>>,
    pub troubled: Rc<[TroubledFunction]>,
    pub dispatch: Dispatch,
}

/// Leads with the functions that have findings.
#[component]
pub fn LogFunctionPicker(PickerProps { outcome, troubled, dispatch }: &PickerProps) -> Html {
    let counts: std::collections::HashMap<_, _> = troubled.iter().map(|it| (&it.name, it.count)).collect();
    let mut functions: Vec<&FunctionEntry> = outcome.iter().flat_map(|outcome| &outcome.functions).collect();
    tiny_sort::stable::sort_by_key(&mut functions, |function| !counts.contains_key(&function.name));
    let options = functions.iter().map(|function| {
        let label = match counts.get(&function.name) {
            Some(&findings) => format!("✕ {} · {}", function.label, count(findings, "finding")),
            None => function.label.clone(),
        };
        (label, Action::ChooseFunction(function.name.clone()))
    });
    let selected = outcome.as_ref().and_then(|outcome| functions.iter().position(|it| it.name == outcome.function));
    html! { <Picker label="Function" options={options.collect::<Rc<[_]>>()} {selected} {dispatch} /> }
}

#[derive(PartialEq, Properties)]
pub struct ReplayProps {
    pub replayed: Rc<Replayed>,
    pub dispatch: Dispatch,
}

#[component]
pub fn ReplayBanner(ReplayProps { replayed, dispatch }: &ReplayProps) -> Html {
    let (sign, tone) = match replayed.agreement {
        Agreement::Same => ("✓ ", None),
        Agreement::SameGraph | Agreement::Different => ("≠ ", Some("warning")),
        Agreement::Unknown => ("? ", None),
    };
    html! {
        <div class="banners">
            <div class={classes!("banner", tone)} role="status">
                <div class="words">{ sign }{ &replayed.text }</div>
                <button class="button" onclick={on(dispatch, Action::Log(LogAction::Return))}>{ "Back to the log" }</button>
            </div>
        </div>
    }
}
