//! The controls above the step list: steps or whole passes, and the filter.

use std::rc::Rc;

use backedge_protocol::{Sieve, Sifted};
use yew::prelude::*;

use super::icons::{FILTER, icon};
use super::prose::count;
use super::settings::checkbox;
use super::toolbar::Picker;
use crate::action::{Action, Dispatch, on};
use crate::exploring::Explore;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub sieve: Sieve,
    pub sifted: Rc<Sifted>,
    pub dispatch: Dispatch,
}

#[component]
pub fn StepFilter(props @ Props { sieve, sifted, dispatch }: &Props) -> Html {
    let is_open = use_state(|| false);
    let toggle = {
        let is_open = is_open.clone();
        move |_| is_open.set(!*is_open)
    };
    let stride = |label, title, whole_passes: bool| {
        let onclick = on(dispatch, sift(Sieve { whole_passes, ..sieve.clone() }));
        html! { <button aria-pressed={(sieve.whole_passes == whole_passes).to_string()} {title} {onclick}>{ label }</button> }
    };
    let matches = match sifted.stops.as_ref().filter(|_| sifted.sieve.is_narrow()).map(|stops| stops.len() as u32) {
        Some(0) => Some("No step matches.".into()),
        Some(stops) => {
            Some(format!("Only {}.", count(stops, if sifted.sieve.whole_passes { "pass run" } else { "step" })))
        }
        None => sieve.hides_declines.then(|| "Without declines.".into()),
    };
    let clear = on(dispatch, sift(Sieve { whole_passes: sieve.whole_passes, ..Sieve::default() }));
    html! {
        <div class="step-filter">
            <div class="bar">
                <div class="segments" role="group" aria-label="Go by">
                    { stride("Steps", "One transform at a time", false) }
                    { stride("Passes", "All that a pass did, as one step (p)", true) }
                </div>
                <button class={classes!("quiet", matches.is_some().then_some("active"))} aria-expanded={is_open.to_string()} onclick={toggle}>
                    { icon(FILTER) }{ "Filter" }
                </button>
            </div>
            if *is_open { { fields(props) } }
            if let Some(matches) = matches {
                <p role="status">{ matches }{ " " }<button class="mention" onclick={clear}>{ "Show all" }</button></p>
            }
        </div>
    }
}

fn sift(sieve: Sieve) -> Action {
    Action::Explore(Explore::Sift(sieve))
}

fn fields(Props { sieve, sifted, dispatch }: &Props) -> Html {
    let picker = |label, all: &str, others: Vec<(String, Sieve)>, none: Sieve| {
        let choices = [(all.to_owned(), none)].into_iter().chain(others);
        let options: Rc<[_]> = choices.map(|(text, choice)| (text, sift(choice))).collect();
        let selected = options.iter().position(|(_, action)| *action == sift(sieve.clone()));
        html! { <Picker {label} {options} {selected} {dispatch} /> }
    };
    let with_pass = |pass| Sieve { pass, ..sieve.clone() };
    let with_loop = |in_loop| Sieve { in_loop, ..sieve.clone() };
    let passes = sifted.passes.iter().map(|(name, steps)| (format!("{name} · {steps}"), with_pass(Some(name.clone()))));
    let loops = sifted.loops.iter().map(|(id, header)| (header.clone(), with_loop(Some(*id))));
    let flag = |label, field: fn(&mut Sieve) -> &mut bool| {
        let mut sieve = sieve.clone();
        *field(&mut sieve) ^= true;
        checkbox(label, !*field(&mut sieve), on(dispatch, sift(sieve.clone())))
    };
    html! {
        <div class="fields">
            { picker("Pass", "Any pass", passes.collect(), with_pass(None)) }
            { picker("Loop", "Anywhere", loops.collect(), with_loop(None)) }
            { flag("Changes the CFG", |it| &mut it.changes_cfg) }
            { flag("Has a loop finding", |it| &mut it.has_finding) }
            { flag("Hide declines", |it| &mut it.hides_declines) }
        </div>
    }
}
