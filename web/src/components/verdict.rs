//! What the step check found: for the step on screen, and for all of them.

use std::rc::Rc;

use backedge_protocol::{Aim, Behaviour, CheckReport, Cursor, StepVerdict};
use yew::prelude::*;

use super::prose::{count, prose};
use super::reduce::reduce_button;
use crate::action::{Action, Dispatch, Move, on};
use crate::running::Run;

/// One of the step's findings.
pub fn verdict_chip(report: &CheckReport) -> Html {
    let (class, sign, text) = match &report.verdict {
        _ if report.step.is_none() => return Html::default(),
        None => ("pending", "", "checking behaviour…"),
        Some(StepVerdict { behaviour: Behaviour::Same, text, .. }) => ("same", "✓ ", &**text),
        Some(StepVerdict { behaviour: Behaviour::Changed, text, .. }) => ("changed", "≠ ", &**text),
        Some(StepVerdict { behaviour: Behaviour::Inconclusive, text, .. }) => ("inconclusive", "? ", &**text),
    };
    let title = "The function is run before and after this step, on the same generated inputs";
    html! { <li class={classes!("verdict", class)} {title}>{ sign }{ prose(text) }</li> }
}

/// The input on which the step's two versions differ, if the check found one.
pub fn difference(report: &CheckReport, dispatch: &Dispatch) -> Html {
    let (Some(step), Some(StepVerdict { behaviour, difference: Some(difference), .. })) =
        (report.step, &report.verdict)
    else {
        return Html::default();
    };
    let label = if *behaviour == Behaviour::Changed { "Counterexample" } else { "Difference" };
    html! {
        <div class="difference" role="group" aria-label={label}>
            <dl>
                for (name, text) in difference.lines() {
                    <div><dt>{ name }</dt><dd>if name == "call" { <code>{ text }</code> } else { { prose(&text) } }</dd></div>
                }
            </dl>
            <button class="button" onclick={on(dispatch, Action::Run(Run::TakeFromCheck(step)))}>{ "Open in Run" }</button>
            if *behaviour == Behaviour::Changed { { reduce_button(Aim::FailedCheck(Cursor::at_step(step)), dispatch) } }
        </div>
    }
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub report: Rc<CheckReport>,
    pub dispatch: Dispatch,
}

/// A line under the step list.
#[component]
pub fn CheckSummary(Props { report, dispatch }: &Props) -> Html {
    let CheckReport { tally, steps_left, step, .. } = &**report;
    let steps = tally.total() + steps_left;
    let progress = match (steps_left, tally.inconclusive) {
        (1.., _) => format!("Checked {} of {}…", tally.total(), count(steps, "step")),
        (0, 0) => format!("Checked {}", count(steps, "step")),
        (0, inconclusive) => format!("Checked {}, {inconclusive} inconclusive", count(steps, "step")),
    };
    let next_changed = tally.changed.iter().find(|&&changed| Some(changed) > *step).or(tally.changed.first());
    html! {
        if steps > 0 {
            <p class="check-summary">
                { progress }
                if let Some(&changed) = next_changed {
                    <button onclick={on(dispatch, Action::Move(Move::To(Cursor::at_step(changed))))}>
                        { format!("≠ {} changed behaviour", count(tally.changed.len() as u32, "step")) }
                    </button>
                } else if *steps_left == 0 && tally.inconclusive == 0 {
                    { ": no difference" }
                }
            </p>
        }
    }
}
