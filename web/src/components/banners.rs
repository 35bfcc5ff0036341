//! Errors and notices, above the stage.

use std::rc::Rc;

use backedge_protocol::{Outcome, Place, Problem, Subject};
use yew::prelude::*;

use super::prose::prose;
use crate::action::{Action, Dispatch, on};
use crate::state::{Notice, Progress};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub notice: Option<Notice>,
    pub progress: Progress,
    pub outcome: Option<Rc<Outcome>>,
    pub dispatch: Dispatch,
}

#[component]
pub fn Banners(Props { notice, progress, outcome, dispatch }: &Props) -> Html {
    let about_run = match progress {
        Progress::Refused(problem) => problem_banner(problem, dispatch),
        Progress::Failed(reason) => banner(
            Tone::Error,
            html! { <><strong>{ "The optimizer stopped. " }</strong>{ "Your text is unchanged. " }{ reason }</> },
            button("Try again", Action::Retry, dispatch),
        ),
        _ => outcome.as_ref().map(|outcome| outcome_banners(outcome, dispatch)).unwrap_or_default(),
    };
    html! { <div class="banners">{ notice.as_ref().map(|notice| notice_banner(notice, dispatch)) }{ about_run }</div> }
}

#[derive(Clone, Copy)]
pub(super) enum Tone {
    Error,
    Warning,
    Note,
}

pub(super) fn banner(tone: Tone, words: Html, buttons: Html) -> Html {
    let (class, role) = match tone {
        Tone::Error => ("banner error", "alert"),
        Tone::Warning => ("banner warning", "status"),
        Tone::Note => ("banner", "status"),
    };
    html! { <div {class} {role}><div class="words">{ words }</div>{ buttons }</div> }
}

pub(super) fn button(label: &str, action: Action, dispatch: &Dispatch) -> Html {
    html! { <button class="button" onclick={on(dispatch, action)}>{ label }</button> }
}

fn outcome_banners(outcome: &Outcome, dispatch: &Dispatch) -> Html {
    let optnone = html! {
        <>
            <strong>{ "This function is " }<code>{ "optnone" }</code>{ ", which blocks the passes. " }</strong>
            { "Clang adds it at -O0, and opt skips such functions without a word." }
        </>
    };
    let offers = html! {
        <>
            { button("Remove optnone", Action::RemoveOptnone { add_mem2reg: false }, dispatch) }
            if !outcome.expanded_pipeline.contains("mem2reg") {
                { button("Remove it and run mem2reg", Action::RemoveOptnone { add_mem2reg: true }, dispatch) }
            }
        </>
    };
    html! {
        <>
            if outcome.optnone {
                { banner(Tone::Warning, optnone, offers) }
            }
            if let Some(reason) = &outcome.cut_short {
                { banner(Tone::Warning, prose(reason), Html::default()) }
            }
        </>
    }
}

fn problem_banner(problem: &Problem, dispatch: &Dispatch) -> Html {
    let heading = match (problem.subject, &problem.place) {
        (Subject::NoFunction, _) => return empty(&problem.message, dispatch),
        (Subject::Ir, Some(place)) => format!("Line {}, column {}: ", place.line, place.column),
        (Subject::Ir, None) => "In the IR: ".into(),
        (Subject::NotIr, _) => "Not textual IR: ".into(),
        (Subject::Pipeline, _) => "In the pipeline: ".into(),
        (Subject::Target, _) => "In the target: ".into(),
    };
    let words = html! {
        <><strong>{ heading }</strong>{ prose(&problem.message) }{ problem.place.as_ref().map(excerpt) }</>
    };
    let is_in_editor = problem.subject == Subject::Ir && problem.place.is_some();
    banner(Tone::Error, words, html! { if is_in_editor { { button("Go to it", Action::GoToProblem, dispatch) } } })
}

fn empty(message: &str, dispatch: &Dispatch) -> Html {
    html! {
        <div class="empty">
            <p role="status">{ message }</p>
            <p>{ "For C or C++: " }<code>{ "clang -S -emit-llvm -O2 -Xclang -disable-llvm-passes -fno-discard-value-names" }</code></p>
            <p>{ "For Rust: " }<code>{ "rustc --emit=llvm-ir -O -C no-prepopulate-passes" }</code></p>
            { button("Open an example", Action::OpenExample(0), dispatch) }
        </div>
    }
}

/// The source line, with a caret under the place.
fn excerpt(place: &Place) -> Html {
    let indent: String = place.before.chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
    html! { <pre>{ &place.before }{ &place.after }<span aria-hidden="true">{ format!("\n{indent}^") }</span></pre> }
}

fn notice_banner(notice: &Notice, dispatch: &Dispatch) -> Html {
    const DIFFERS: &str = "This is no longer the result that was shared.";
    let (tone, words) = match notice {
        Notice::NotOpened(reason) => (Tone::Error, reason.clone()),
        Notice::ResultChanged => {
            (Tone::Warning, format!("{DIFFERS} This release takes the same step, but the function after it differs."))
        }
        Notice::StepMissing(bookmark) => {
            let step = format!("{} at {}", bookmark.pass, bookmark.site);
            (Tone::Warning, format!("{DIFFERS} The link's step ({step}) is not taken any more; this is the nearest."))
        }
        Notice::DraftKept(_) => (Tone::Note, "You opened a link. Your own draft is kept, under Examples.".into()),
        Notice::Continued(step) => {
            (Tone::Note, format!("The editor holds the IR after step {step}. The browser's Back returns to your text."))
        }
        Notice::Reduced(words) => (Tone::Note, words.clone()),
        Notice::DraftNotSaved => (
            Tone::Warning,
            "The browser cannot store this text, so its draft ends with this tab. Share can save it as a file.".into(),
        ),
    };
    let buttons = html! {
        <>
            if let Notice::DraftKept(id) = notice {
                { button("Return to my draft", Action::OpenDraft(id.clone()), dispatch) }
            }
            <button class="icon" aria-label="Dismiss" onclick={on(dispatch, Action::DismissNotice)}>{ "×" }</button>
        </>
    };
    banner(tone, prose(&words), buttons)
}
