//! A link's title and note, the ways into and out of each mode, and their part of Share.

use backedge_link::{Caption, Mode};
use web_sys::{Element, HtmlInputElement, HtmlTextAreaElement};
use yew::prelude::*;

use super::icons::{SCREEN, icon};
use super::share::Sharing;
use crate::action::{Action, Dispatch, on};
use crate::address;
use crate::app::Lectern;

/// The title and the note, above the stage.
pub fn caption(Caption { title, note }: &Caption) -> Html {
    let (title, note) = (title.trim(), note.trim());
    html! {
        if !(title.is_empty() && note.is_empty()) {
            <section class="author" aria-label="Title and note" tabindex="0">
                if !title.is_empty() { <h2 dir="auto">{ title }</h2> }
                if !note.is_empty() { <p dir="auto">{ note }</p> }
            </section>
        }
    }
}

pub fn present_button(dispatch: &Dispatch) -> Html {
    let onclick = on(dispatch, Action::Lectern(Lectern::TogglePresenting));
    html! { <button class="icon tool present" aria-label="Present" title="Present (z)" {onclick}>{ icon(SCREEN) }</button> }
}

/// What leads from `mode` to the whole playground.
pub fn way_out(mode: Option<Mode>, dispatch: &Dispatch) -> Html {
    match mode {
        None => Html::default(),
        Some(Mode::Present) => {
            let onclick = on(dispatch, Action::Lectern(Lectern::StopPresenting));
            html! { <button class="quiet way-out" {onclick}>{ "Leave (Esc)" }</button> }
        }
        Some(Mode::Embed) => {
            // The address may have caught up with the step since this was drawn.
            let onclick = |event: MouseEvent| {
                event.target_unchecked_into::<Element>().set_attribute("href", &address::without_mode()).ok();
            };
            let href = address::without_mode();
            html! { <a class="quiet way-out" {href} target="_blank" rel="noopener" {onclick}>{ "Open in Backedge" }</a> }
        }
    }
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub caption: Caption,
    pub sharing: Sharing,
    pub dispatch: Dispatch,
}

/// The part of Share that is for a talk or an article.
#[component]
pub fn ForAudience(Props { caption, sharing, dispatch }: &Props) -> Html {
    let edit = |change: fn(&mut Caption, InputEvent)| {
        let caption = caption.clone();
        dispatch.reform(move |event| {
            let mut caption = caption.clone();
            change(&mut caption, event);
            Action::Lectern(Lectern::EditCaption(caption))
        })
    };
    let on_title = edit(|it, event| it.title = event.target_unchecked_into::<HtmlInputElement>().value());
    let on_note = edit(|it, event| it.note = event.target_unchecked_into::<HtmlTextAreaElement>().value());
    let onfocus = |event: FocusEvent| event.target_unchecked_into::<HtmlInputElement>().select();
    let Caption { title, note } = caption.clone();
    let snippet = sharing.url.as_ref().map(|url| backedge_link::iframe(url, &title));
    html! {
        <details class="for-audience">
            <summary>{ "Title, note and embedding" }</summary>
            <label>
                { "Title" }
                <input class="field" maxlength={Caption::LONGEST_TITLE.to_string()} value={title} oninput={on_title} />
            </label>
            <label>
                { "Note" }
                <textarea class="field" rows="3" maxlength={Caption::LONGEST_NOTE.to_string()} value={note} oninput={on_note} />
            </label>
            if let Some(snippet) = snippet {
                <button class="button" onclick={on(dispatch, Action::Share)}>{ "Copy the link again" }</button>
                <label>{ "HTML for a page or slide" }<input class="field" readonly=true value={snippet} {onfocus} /></label>
            }
        </details>
    }
}
