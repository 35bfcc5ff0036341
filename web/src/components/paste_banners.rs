//! The repairs that the user's text needed, and what that text offers.

use std::rc::Rc;

use backedge_protocol::{Outcome, RepairNote, RunOffer, TargetChoice};
use yew::prelude::*;

use super::banners::{Tone, banner, button};
use super::prose::{count, prose};
use crate::action::{Action, Dispatch, on};
use crate::app::Pasting;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub outcome: Rc<Outcome>,
    pub has_passes: bool,
    /// The pipeline that made way for a diff's two sides.
    pub set_aside: AttrValue,
    pub dispatch: Dispatch,
}

#[component]
pub fn PasteBanners(Props { outcome, has_passes, set_aside, dispatch }: &Props) -> Html {
    let report = &outcome.paste;
    let x86 = TargetChoice { triple: "x86_64".into(), cpu: "x86-64".into(), features: String::new() };
    html! {
        <div class="banners paste">
            if !report.repairs.is_empty() {
                <details class="banner repairs" aria-label="Repairs" open=true>
                    <summary>{ format!("Read with {}", count(report.repairs.len() as u32, "repair")) }</summary>
                    <ul tabindex="0">{ for report.repairs.iter().map(|note| repair(note, dispatch)) }</ul>
                </details>
            }
            if let Some(after) = &report.side_after {
                { diff_banner(after, *has_passes, set_aside, dispatch) }
            }
            if !report.offers.is_empty() {
                <ul class="banner offers" aria-label="RUN lines">
                    { for report.offers.iter().map(|it| offer(it, dispatch)) }
                </ul>
            }
            if report.wants_x86 {
                { banner(
                    Tone::Warning,
                    prose("This pipeline's `costs` differ only on x86, and the target is another."),
                    button("Use x86-64", Action::ChooseTarget(x86), dispatch),
                ) }
            }
        </div>
    }
}

fn repair(RepairNote { line, text }: &RepairNote, dispatch: &Dispatch) -> Html {
    html! { <li>{ line_link(*line, dispatch) }<span class="words">{ prose(text) }</span></li> }
}

fn line_link(line: Option<u32>, dispatch: &Dispatch) -> Html {
    let Some(line) = line else { return html! { <span class="line" /> } };
    html! { <button class="line" onclick={on(dispatch, Action::Paste(Pasting::GoToLine(line)))}>{ format!("Line {line}") }</button> }
}

fn diff_banner(after: &str, has_passes: bool, set_aside: &str, dispatch: &Dispatch) -> Html {
    let (words, switch) = match (has_passes, set_aside) {
        (true, _) => ("The passes run on the diff's side before.", Some(("Show the diff", Pasting::ShowDiff))),
        (false, "") => ("This is the diff's own change. Choose passes to run them on its side before.", None),
        (false, _) => {
            ("This is the diff's own change.", Some(("Run my passes on the side before", Pasting::RunPasses)))
        }
    };
    let buttons = html! {
        <>
            { switch.map(|(label, wish)| button(label, Action::Paste(wish), dispatch)) }
            { button("Keep only the side after", Action::Paste(Pasting::Replace(after.into())), dispatch) }
        </>
    };
    banner(Tone::Note, html! { words }, buttons)
}

fn offer(offer: &RunOffer, dispatch: &Dispatch) -> Html {
    let RunOffer { line, pipeline, target: TargetChoice { triple, cpu, features }, left_out } = offer;
    let target = [triple, cpu, features].map(String::as_str).join(" ");
    html! {
        <li>
            { line_link(Some(*line), dispatch) }
            <span class="words">
                { "RUN asks for " }
                if pipeline.is_empty() { { "no passes" } } else { <code>{ pipeline }</code> }
                if !target.trim().is_empty() { { " on " }<code>{ target.trim() }</code> }
                if !left_out.is_empty() { { ", and for " }<code>{ left_out.join(" ") }</code>{ ", which Backedge lacks" } }
                { "." }
            </span>
            { button("Use it", Action::Paste(Pasting::Follow(offer.clone())), dispatch) }
        </li>
    }
}
