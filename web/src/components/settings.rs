//! The menu of what the page shows, and in which colours.

use backedge_protocol::Spelling;
use yew::prelude::*;

use super::icons::{SLIDERS, icon};
use crate::action::{Action, Dispatch, on};
use crate::preferences::{Panel, Prefer, Preferences};
use crate::widgets;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub preferences: Preferences,
    pub dispatch: Dispatch,
}

#[component]
pub fn Settings(Props { preferences, dispatch }: &Props) -> Html {
    let theme = use_state(widgets::chosen_theme);
    let theme_button = |(label, word): (&'static str, &'static str)| {
        let onclick = {
            let theme = theme.clone();
            move |_| {
                widgets::choose_theme(word);
                theme.set(word.into());
            }
        };
        html! { <button aria-pressed={(*theme == word).to_string()} {onclick}>{ label }</button> }
    };
    let part = |label, field: fn(&mut Spelling) -> &mut bool| {
        let mut spelling = preferences.spelling;
        *field(&mut spelling) ^= true;
        checkbox(label, !*field(&mut spelling), on(dispatch, Action::Prefer(Prefer::Spell(spelling))))
    };
    let panel = |panel: Panel| {
        checkbox(panel.label(), preferences.shows(panel), on(dispatch, Action::Prefer(Prefer::Toggle(panel))))
    };
    html! {
        <>
            <button class="icon tool" popovertarget="settings" aria-label="Settings" title="Settings">{ icon(SLIDERS) }</button>
            <div id="settings" class="menu" popover="auto">
                <div class="segments" role="group" aria-label="Theme">
                    { for [("System", "system"), ("Light", "light"), ("Dark", "dark")].map(theme_button) }
                </div>
                <fieldset>
                    <legend class="caption">{ "In instructions" }</legend>
                    { part("Types", |it| &mut it.types) }
                    { part("Attributes and metadata", |it| &mut it.attributes) }
                    { part("Debug info", |it| &mut it.debug) }
                    { part("Demangled names", |it| &mut it.demangled) }
                    <p>{ "Loop hints are always shown." }</p>
                </fieldset>
                <fieldset class="panels">
                    <legend class="caption">{ "Panels" }</legend>
                    { for Panel::AROUND.map(panel) }
                </fieldset>
            </div>
        </>
    }
}

pub fn checkbox(label: &str, checked: bool, onchange: Callback<Event>) -> Html {
    html! { <label class="check"><input type="checkbox" {checked} {onchange} />{ label }</label> }
}
