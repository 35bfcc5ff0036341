//! A lesson's prose as HTML.

use backedge_protocol::{Id, Prose};
use yew::prelude::*;

use super::{link, term};
use crate::action::Dispatch;
use crate::course::{Route, Source};
use crate::widgets::highlight;

/// The layer of marks for the name that the pointer rests on.
pub(super) const POINTED: &str = "lesson-pointed";

pub(super) struct Typesetter<'a> {
    pub source: &'a Source,
    /// The names that light up in the graph.
    pub mentions: &'a [(String, Id)],
    pub dispatch: &'a Dispatch,
}

impl Typesetter<'_> {
    pub fn set(&self, prose: &[Prose]) -> Html {
        prose.iter().map(|piece| self.piece(piece)).collect()
    }

    fn piece(&self, piece: &Prose) -> Html {
        match piece {
            Prose::Text(text) => text.into(),
            Prose::Code(code) => self.code(code),
            Prose::Element(tag, children) if children.is_empty() => html! { <@{tag.clone()} /> },
            Prose::Element(tag, children) => html! { <@{tag.clone()}>{ self.set(children) }</@> },
            Prose::Link(href, words) => {
                html! { <a href={href.clone()} target="_blank" rel="noreferrer">{ self.set(words) }</a> }
            }
            Prose::Lesson(path, words) => {
                link(Route::Lesson(self.source.beside(path), 0), Classes::new(), self.set(words), self.dispatch)
            }
            Prose::Term { name, meaning, words } => term(name, meaning, self.set(words)),
        }
    }

    fn code(&self, code: &str) -> Html {
        let Some((_, id)) = self.mentions.iter().find(|mention| mention.0 == code).cloned() else {
            return html! { <code>{ code }</code> };
        };
        let onmouseenter = move |_| highlight(POINTED, vec![id.clone()]);
        html! { <code class="live" {onmouseenter} onmouseleave={|_| highlight(POINTED, Vec::new())}>{ code }</code> }
    }
}
