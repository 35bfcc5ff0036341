//! The list of steps and declines. Only the rows on screen exist in the page.

use std::rc::Rc;

use backedge_protocol::{Cursor, GroupKind, Heading, Listing, Row, RowWindow};
use yew::prelude::*;

use super::prose::{count, prose};
use super::window::use_window;
use crate::action::{Action, Dispatch, Move, on};

const ROW_HEIGHT: u32 = 26;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub window: Rc<RowWindow>,
    pub listing: Listing,
    /// The steps that changed the function's behaviour, in order.
    pub miscompiled: Vec<u32>,
    pub cursor: Cursor,
    pub dispatch: Dispatch,
}

#[component]
pub fn StepList(Props { window: rows, listing, miscompiled, cursor, dispatch }: &Props) -> Html {
    let window = use_window(ROW_HEIGHT, dispatch.reform(Action::ScrollRows));
    use_effect_with((listing.row, listing.length), {
        let window = window.clone();
        move |&(row, _)| window.reveal(row, 3, 2)
    });
    html! {
        <div class="step-list" role="group" aria-label="Step list" tabindex="0" ref={&window.node} onscroll={window.onscroll()}>
            <ol style={window.style(rows.start, listing.length)}>
                for (index, (_, row)) in rows.rows.iter().enumerate() {
                    <Line
                        key={rows.start as usize + index}
                        {rows}
                        {index}
                        is_current={stop_of(row) == Some(*cursor)}
                        is_miscompiled={stop_of(row).is_some_and(|stop| miscompiled.binary_search(&stop.step).is_ok())}
                        {dispatch}
                    />
                }
            </ol>
        </div>
    }
}

/// Where the page is when `row` is the current one.
fn stop_of(row: &Row) -> Option<Cursor> {
    match *row {
        Row::Input => Some(Cursor::INPUT),
        Row::Heading(Heading { first, is_stop, .. }) => first.filter(|_| is_stop),
        Row::Silent(_) => None,
        Row::Step { cursor, .. } | Row::Reason { cursor, .. } | Row::Decline { cursor, .. } => Some(cursor),
    }
}

#[derive(PartialEq, Properties)]
struct LineProps {
    rows: Rc<RowWindow>,
    index: usize,
    is_current: bool,
    is_miscompiled: bool,
    dispatch: Dispatch,
}

/// A component, so that a step draws only the two rows that it changes.
#[component]
fn Line(&LineProps { ref rows, index, is_current, is_miscompiled, ref dispatch }: &LineProps) -> Html {
    let (depth, content) = &rows.rows[index];
    html! {
        <li aria-level={(depth + 1).to_string()} style={format!("--depth: {depth}")}>
            { row(content, is_current.then_some("step"), is_miscompiled, dispatch) }
        </li>
    }
}

/// `current` is its `aria-current`.
fn row(row: &Row, current: Option<&'static str>, is_miscompiled: bool, dispatch: &Dispatch) -> Html {
    let button = |class: &'static str, cursor, text: String, marks: Html| {
        let onclick = on(dispatch, Action::Move(Move::To(cursor)));
        html! {
            <button {class} tabindex="-1" aria-current={current} title={text.clone()} {onclick}>
                <span class="title">{ prose(&text) }</span>{ marks }
            </button>
        }
    };
    match row {
        Row::Input => button("start", Cursor::INPUT, "Input".into(), Html::default()),
        Row::Heading(group) => heading(group, current, dispatch),
        Row::Silent(names) => html! {
            <div class="group silent" title={names.join(", ")}>
                <code class="title">{ names.join(", ") }</code><span class="tally">{ "no change" }</span>
            </div>
        },
        Row::Step { cursor, title, broke, restored } => {
            let marks = html! {
                <>
                    if is_miscompiled {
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

fn heading(
    &Heading { kind, ref name, steps, first, is_closed, .. }: &Heading,
    current: Option<&'static str>,
    dispatch: &Dispatch,
) -> Html {
    let (class, title) = match kind {
        GroupKind::Manager => {
            ("manager", format!("{name}: runs all its passes on one loop before the next, innermost first"))
        }
        GroupKind::Loop => ("loop", format!("The manager's visit to the loop at {name}")),
        GroupKind::Pass => ("pass", name.clone()),
        GroupKind::ImpliedPass => ("pass", format!("Loop passes need this form, so {name} ran unasked")),
    };
    let content = html! {
        <>
            <span class="title">if kind == GroupKind::Loop { { "loop " } }<code>{ name }</code></span>
            <span class="tally">
                if kind == GroupKind::ImpliedPass { { "implied · " } }
                if steps == 0 { { "no change" } } else { { count(steps, "step") } }
            </span>
        </>
    };
    let class = classes!("group", class, is_closed.then_some("closed"), (steps == 0).then_some("silent"));
    let Some(first) = first else { return html! { <div {class} {title}>{ content }</div> } };
    let onclick = on(dispatch, Action::Move(Move::To(first)));
    html! { <button {class} {title} tabindex="-1" aria-current={current} {onclick}>{ content }</button> }
}

fn mark(verb: &'static str, sign: &str, properties: u32) -> Html {
    html! {
        if properties > 0 {
            <span class={verb} role="img" aria-label={format!("{verb} {properties}")}>{ sign }{ properties }</span>
        }
    }
}
