//! The case as IR, a lit test, an `opt` command, a Compiler Explorer link or an issue.

use std::rc::Rc;

use backedge_protocol::{Document, ExportForm, ExportWish};
use yew::prelude::*;

use super::modal::Modal;
use super::prose::prose;
use crate::action::{Action, Dispatch, on};
use crate::app::Repro;
use crate::widgets;

/// How many bytes of a document are shown. Copy and Save take all of it.
const PREVIEW: usize = 20_000;

const FORMS: [(ExportForm, &str, &str); 5] = [
    (ExportForm::Ir, "IR", "The module, with this function as it is after this step."),
    (ExportForm::LitTest, "lit test", "The input, with checks of what Backedge's passes make of it, hints included."),
    (
        ExportForm::OptCommand,
        "opt command",
        "The same passes and target, for LLVM 22's opt. The saved lit test will do as its input.",
    ),
    (
        ExportForm::CompilerExplorer,
        "Compiler Explorer",
        "Following this link sends the IR to godbolt.org. Nothing is sent until then.",
    ),
    (
        ExportForm::Markdown,
        "Markdown",
        "For an issue: this step and its findings, the commands, the input and the link.",
    ),
];

#[derive(PartialEq, Properties)]
pub struct Props {
    pub wish: ExportWish,
    /// `None` while it is being made.
    pub document: Option<Rc<Result<Document, String>>>,
    /// That of the step on screen; empty at the input.
    pub pass: String,
    pub dispatch: Dispatch,
}

#[component]
pub fn ExportDialog(Props { wish, document, pass, dispatch }: &Props) -> Html {
    let ask = |wish| Action::Repro(Repro::Export(wish));
    let about = match FORMS.iter().find(|it| it.0 == wish.form) {
        Some((ExportForm::Ir, ..)) if wish.pass_only => "This function as the pass found it, with what it calls.",
        form => form.map_or("", |it| it.2),
    };
    html! {
        <Modal id="export-case" title="Export" onclose={on(dispatch, Action::Repro(Repro::Close))}>
            <div role="tablist" aria-label="Form">
                for (form, label, _) in FORMS {
                    <button role="tab" aria-selected={(form == wish.form).to_string()} onclick={on(dispatch, ask(ExportWish { form, ..*wish }))}>
                        { label }
                    </button>
                }
            </div>
            <p>{ about }</p>
            if !pass.is_empty() {
                <label>
                    <input type="checkbox" checked={wish.pass_only} onchange={on(dispatch, ask(ExportWish { pass_only: !wish.pass_only, ..*wish }))} />
                    { " Only " }<code>{ pass }</code>{ ", on the IR that it was given" }
                </label>
            }
            <div role="tabpanel" aria-label="The export" aria-busy={document.is_none().to_string()}>
                if let Some(document) = document { <Contents {document} is_link={wish.form == ExportForm::CompilerExplorer} /> }
            </div>
        </Modal>
    }
}

#[derive(PartialEq, Properties)]
struct ContentsProps {
    document: Rc<Result<Document, String>>,
    is_link: bool,
}

#[component]
fn Contents(ContentsProps { document, is_link }: &ContentsProps) -> Html {
    let copied = use_state(|| "");
    let Document { file_name, text, notes, .. } = match &**document {
        Ok(document) => document,
        Err(why) => return html! { <p role="alert">{ prose(why) }</p> },
    };
    let (copy, save) = ((text.clone(), copied.clone()), (file_name.clone(), text.clone()));
    let copy = move |_| {
        let (text, copied) = copy.clone();
        wasm_bindgen_futures::spawn_local(async move {
            copied.set(if widgets::copy(&text).await.is_truthy() {
                "Copied"
            } else {
                "The browser did not allow copying"
            });
        });
    };
    let shown = &text[..text.floor_char_boundary(PREVIEW)];
    html! {
        <>
            <textarea aria-label="Exported text" class={classes!((text.lines().count() < 3).then_some("wrapped"))} readonly=true spellcheck="false" value={shown.to_owned()} />
            if shown.len() < text.len() { <p>{ "Only the start is shown. The buttons take all of it." }</p> }
            if !notes.is_empty() {
                <ul aria-label="Notes">for note in notes { <li>{ prose(note) }</li> }</ul>
            }
            <div class="actions">
                <span role="status">{ *copied }</span>
                <button class="button" onclick={copy}>{ "Copy" }</button>
                if *is_link {
                    <a class="button primary" href={text.trim_end().to_owned()} target="_blank" rel="noopener noreferrer">{ "Send to Compiler Explorer" }</a>
                } else {
                    <button class="button primary" onclick={move |_| widgets::download(&save.0, &save.1)}>{ "Save " }{ file_name }</button>
                }
            </div>
        </>
    }
}
