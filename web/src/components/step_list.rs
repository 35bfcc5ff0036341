//! The list of steps and declines. Only the rows on screen exist in the page.

use std::rc::Rc;

use backedge_protocol::{Cursor, Row, RowWindow};
use gloo::events::EventListener;
use web_sys::Element;
use yew::prelude::*;

use super::prose::{count, prose};
use crate::action::{Action, Dispatch, Move, on, when};

const ROW_HEIGHT: u32 = 28;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub window: Rc<RowWindow>,
    /// How many rows the whole list has.
    pub length: u32,
    /// The steps that changed the function's behaviour, in order.
    pub miscompiled: Vec<u32>,
    pub cursor: Cursor,
    pub current_row: Option<u32>,
    pub dispatch: Dispatch,
}

#[component]
pub fn StepList(Props { window, length, miscompiled, cursor, current_row, dispatch }: &Props) -> Html {
    let list = use_node_ref();
    let report_rows = when(dispatch, {
        let list = list.clone();
        move |()| {
            let list = list.cast::<Element>()?;
            let first = list.scroll_top().max(0) as u32 / ROW_HEIGHT;
            Some(Action::ScrollRows(first..first + list.client_height() as u32 / ROW_HEIGHT + 2))
        }
    });
    use_effect_with(*current_row, {
        let (list, report_rows) = (list.clone(), report_rows.clone());
        move |row| {
            if let (Some(list), Some(row)) = (list.cast(), *row) {
                reveal(&list, row);
            }
            report_rows.emit(());
        }
    });
    use_effect_with((), {
        let report_rows = report_rows.clone();
        move |()| {
            let listener = EventListener::new(&gloo::utils::window(), "resize", move |_| report_rows.emit(()));
            move || drop(listener)
        }
    });
    let style = format!(
        "--row-height: {ROW_HEIGHT}px; height: {}px; padding-top: {}px",
        length * ROW_HEIGHT,
        window.start * ROW_HEIGHT
    );
    html! {
        <div class="step-list" role="group" aria-label="Step list" tabindex="0" ref={list} onscroll={report_rows.reform(drop)}>
            <ol {style}>
                for (content, index) in window.rows.iter().zip(window.start..) {
                    <li key={index}>{ row(content, *cursor, miscompiled, dispatch) }</li>
                }
            </ol>
        </div>
    }
}

/// Scrolls as little as it takes to show `row` and its neighbours.
fn reveal(list: &Element, row: u32) {
    let highest = (row.saturating_sub(1) * ROW_HEIGHT) as i32;
    let lowest = ((row + 3) * ROW_HEIGHT) as i32 - list.client_height();
    list.set_scroll_top(list.scroll_top().max(lowest).min(highest));
}

fn row(row: &Row, current: Cursor, miscompiled: &[u32], dispatch: &Dispatch) -> Html {
    let button = |class: &'static str, cursor, text: String, marks: Html| {
        let onclick = on(dispatch, Action::Move(Move::To(cursor)));
        html! {
            <button {class} tabindex="-1" aria-current={(cursor == current).then_some("step")} title={text.clone()} {onclick}>
                <span class="title">{ prose(&text) }</span>{ marks }
            </button>
        }
    };
    match row {
        Row::Input => button("start", Cursor::INPUT, "Input".into(), Html::default()),
        Row::Pass { name, is_implied, steps } => {
            let tally = if *steps == 0 { "no change".into() } else { count(*steps, "step") };
            html! {
                <div class="pass" title={is_implied.then_some("A loop pass needs this form, so this ran unasked.")}>
                    <code class="title">{ name }</code>
                    <span class="tally">if *is_implied { { "implied · " } }{ tally }</span>
                </div>
            }
        }
        Row::Step { cursor, title, broke, restored } => {
            let marks = html! {
                <>
                    if miscompiled.binary_search(&cursor.step).is_ok() {
                        <span class="miscompiled" role="img" aria-label="changed behaviour">{ "≠" }</span>
                    }
                    { mark("broke", "✕", *broke) }{ mark("restored", "✓", *restored) }
                </>
            };
            button("step", *cursor, title.clone(), marks)
        }
        Row::Reason { cursor, sentence } => button("reason", *cursor, sentence.clone(), Html::default()),
        Row::Decline { cursor, title } => button("decline", *cursor, format!("⊘ {title}"), Html::default()),
    }
}

fn mark(verb: &'static str, sign: &str, properties: u32) -> Html {
    html! {
        if properties > 0 {
            <span class={verb} role="img" aria-label={format!("{verb} {properties}")}>{ sign }{ properties }</span>
        }
    }
}
