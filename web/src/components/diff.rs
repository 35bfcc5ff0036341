//! A step as a text diff. Only the rows on screen exist in the page.

use std::rc::Rc;

use backedge_protocol::{DiffLine, DiffLineKind, DiffSpan, Ink, Scene};
use yew::prelude::*;

use super::lookout::{Lookout, on_hover, on_pick};
use super::window::use_window;
use crate::action::{Action, Dispatch, on};
use crate::exploring::Explore;

const ROW_HEIGHT: u32 = 19;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub scene: Rc<Scene>,
    pub lookout: Lookout,
    pub dispatch: Dispatch,
}

#[component]
pub fn TextDiff(Props { scene, lookout, dispatch }: &Props) -> Html {
    let diff = &lookout.diff;
    let window = use_window(ROW_HEIGHT, dispatch.reform(|rows| Action::Explore(Explore::ScrollDiff(rows))));
    use_effect_with((scene.bookmark.cursor, diff.focus, diff.length), {
        let window = window.clone();
        move |&(_, focus, _)| window.reveal(focus, 5, 40)
    });
    use_effect_with(lookout.reveals, {
        let (window, row) = (window.clone(), lookout.card.as_ref().and_then(|card| card.diff_row));
        move |_| row.into_iter().for_each(|row| window.reveal(row, 4, 4))
    });
    let onchange = on(dispatch, Action::Explore(Explore::ToggleWholeDiff));
    html! {
        <>
            <label class="view-tools check">
                <input type="checkbox" checked={lookout.whole_diff} {onchange} />{ "Whole function" }
            </label>
            <section class="diff" aria-label="Text diff" tabindex="0" ref={&window.node} onscroll={window.onscroll()}>
                <div
                    style={window.style(diff.start, diff.length)}
                    onmouseover={on_hover(dispatch)}
                    onmouseout={on_hover(dispatch)}
                    onclick={on_pick(dispatch)}
                >
                    for (line, index) in diff.lines.iter().zip(diff.start..) { { row(index, line, lookout) } }
                </div>
            </section>
        </>
    }
}

fn row(index: u32, line: &DiffLine, lookout: &Lookout) -> Html {
    let (class, sign) = match line.kind {
        DiffLineKind::Same => ("same", ""),
        DiffLineKind::Removed => ("removed", "−"),
        DiffLineKind::Added => ("added", "+"),
        DiffLineKind::Gap => ("gap", "⋯"),
    };
    let side = usize::from(line.kind != DiffLineKind::Removed);
    let layer = line.id.as_ref().map(|id| lookout.layers(side, id));
    html! {
        <div key={index} class={classes!("line", class, layer)} data-id={line.id.clone()} data-side={side.to_string()}>
            <span class="number">{ line.before }</span>
            <span class="number">{ line.after }</span>
            <span class="sign">{ sign }</span>
            <span class="text">{ for line.spans.iter().map(|it| span(it, lookout)) }</span>
        </div>
    }
}

fn span(DiffSpan { text, emphasized, ink, value }: &DiffSpan, lookout: &Lookout) -> Html {
    let ink = match ink {
        Ink::Plain => None,
        Ink::Keyword => Some("ir-keyword"),
        Ink::Label => Some("ir-label"),
        Ink::Global => Some("ir-global"),
        Ink::Constant => Some("ir-constant"),
        Ink::Metadata => Some("ir-metadata"),
        Ink::Type => Some("ir-type"),
        Ink::Comment => Some("ir-comment"),
    };
    let class = classes!(ink, value.as_ref().is_some_and(|id| lookout.is_subject(id)).then_some("subject"));
    html! { <@{if *emphasized { "mark" } else { "span" }} {class} data-value={value.clone()}>{ text }</@> }
}
