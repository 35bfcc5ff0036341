//! The Share button and what it offers.

use std::rc::Rc;

use backedge_link::MAX_ADDRESS_LENGTH;
use backedge_protocol::{ExportWish, Outcome};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::action::{Action, Dispatch, on};
use crate::app::Repro;

/// What came of the last press of Share.
#[derive(Clone, Default, PartialEq)]
pub struct Sharing {
    /// The link, unless the case is too long for one.
    pub url: Option<AttrValue>,
    /// Whether it is on the clipboard, once that is known.
    pub copied: Option<bool>,
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub sharing: Sharing,
    pub outcome: Option<Rc<Outcome>>,
    pub dispatch: Dispatch,
    /// What else the menu holds, at its end.
    pub children: Html,
}

#[component]
pub fn ShareButton(Props { sharing, outcome, dispatch, children }: &Props) -> Html {
    let onfocus = |event: FocusEvent| event.target_unchecked_into::<HtmlInputElement>().select();
    let log = outcome.as_ref().and_then(|outcome| outcome.log.as_ref());
    let (contents, less, shorten) = match log {
        Some(_) => ("this function's dumps", "Keep only this step", Action::Log(crate::logs::LogAction::Narrow)),
        None => ("the IR, the passes, the target", "Keep only this function", Action::Isolate),
    };
    let has_steps = outcome.as_ref().is_some_and(|outcome| !outcome.shows_diff());
    let has_module = has_steps && log.is_none();
    let has_others = has_module && outcome.as_ref().is_some_and(|outcome| outcome.functions.len() > 1);
    let export = Action::Repro(Repro::Export(ExportWish::default()));
    html! {
        <>
            <button class="button primary" popovertarget="share" onclick={on(dispatch, Action::Share)}>{ "Share" }</button>
            <div id="share" class="menu" popover="auto">
                if let Some(url) = &sharing.url {
                    <strong role="status">{ if sharing.copied == Some(true) { "Link copied" } else { "Copy this link" } }</strong>
                    <input class="field" aria-label="Link" readonly=true value={url} {onfocus} />
                    <p>{ format!("The link has {} characters, which hold {contents} and this step. Nothing is uploaded.", url.len()) }</p>
                } else {
                    <strong role="status">{ "This case is too long for a link" }</strong>
                    <p>{ format!("Links stop at {MAX_ADDRESS_LENGTH} characters. A saved file opens here on the same step.") }</p>
                }
                <div class="actions">
                    if has_others || has_steps && sharing.url.is_none() {
                        <button class="button" popovertarget="share" onclick={on(dispatch, shorten)}>
                            { less }
                        </button>
                    }
                    if log.is_none_or(|log| log.excerpt.is_some()) {
                        <button class="button" onclick={on(dispatch, Action::SaveFile)}>{ "Save as a file" }</button>
                    }
                    if has_module {
                        <button class="button" popovertarget="share" title="As IR, a lit test, an opt command, a Compiler Explorer link or Markdown" onclick={on(dispatch, export)}>
                            { "Export…" }
                        </button>
                    }
                </div>
                { children.clone() }
            </div>
        </>
    }
}
