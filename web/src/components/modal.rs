//! A modal dialog that is open for as long as it is drawn.

use web_sys::HtmlDialogElement;
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub id: &'static str,
    pub title: &'static str,
    /// For Escape and the cross.
    pub onclose: Callback<Event>,
    pub children: Html,
}

#[component]
pub fn Modal(Props { id, title, onclose, children }: &Props) -> Html {
    let node = use_node_ref();
    use_effect_with(node.clone(), |node| _ = node.cast::<HtmlDialogElement>().map(|dialog| dialog.show_modal()));
    html! {
        <dialog ref={node} id={*id} class="modal" aria-label={*title} {onclose}>
            <form method="dialog">
                <h2>{ *title }</h2>
                <button class="icon" aria-label="Close">{ "×" }</button>
            </form>
            { children.clone() }
        </dialog>
    }
}
