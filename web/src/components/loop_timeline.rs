//! The foot of the page: for each loop, a lane for each property across all steps.

use std::rc::Rc;

use backedge_protocol::{Cell, Column, Cursor, Lane, LoopReport, LoopTimeline};
use yew::prelude::*;

use super::findings::mention;
use super::prose::count;
use crate::action::{Action, Dispatch, Move, on};

/// With more, a column has room for its step's number only.
const MOST_TITLED_COLUMNS: usize = 5;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub report: Rc<LoopReport>,
    pub step: u32,
    pub dispatch: Dispatch,
}

#[component]
pub fn LoopTimelines(Props { report, step, dispatch }: &Props) -> Html {
    html! {
        <>
            { for report.timelines.iter().map(|timeline| table(timeline, *step, dispatch)) }
            if report.states_left > 0 {
                <p class="placeholder">{ format!("Examining the loops: {} to go…", count(report.states_left, "step")) }</p>
            } else if report.timelines.is_empty() {
                <p class="placeholder">{ "This function has no loop, so there is no loop form to check." }</p>
            } else if report.omitted > 0 {
                <p class="placeholder">{ count(report.omitted, "more loop") }{ " not listed" }</p>
            }
        </>
    }
}

fn table(LoopTimeline { header, fate, columns, lanes }: &LoopTimeline, step: u32, dispatch: &Dispatch) -> Html {
    let go_to = |column: &Column| on(dispatch, Action::Move(Move::To(Cursor::at_step(column.first))));
    let kind = |column: &Column| {
        classes!(
            (column.first..=column.last).contains(&step).then_some("current"),
            (column.first < column.last).then_some("span")
        )
    };
    html! {
        <table style={format!("--states: {}", columns.len())}>
            <thead>
                <tr>
                    <th scope="col" class="subject" title={header.clone()}>{ "loop " }<code>{ header }</code></th>
                    for column in columns {
                        <th scope="col" class={classes!("state", kind(column))}>
                            <button tabindex="-1" title={column.title.clone()} onclick={go_to(column)}>
                                { heading(column, columns.len() <= MOST_TITLED_COLUMNS) }
                            </button>
                        </th>
                    }
                    <th scope="col" class="remark">
                        <span class="unseen">{ "Changed by" }</span>
                        { for fate.iter().map(|it| mention(it, dispatch)) }
                    </th>
                </tr>
            </thead>
            <tbody>
                for lane in lanes {
                    <tr class={is_steady(lane).then_some("steady")}>
                        <th scope="row" title={format!("{}. {}", lane.name, lane.meaning)}>{ &lane.name }</th>
                        for (index, column) in columns.iter().enumerate() {
                            { cell(lane, index, kind(column), go_to(column)) }
                        }
                        <td class="remark">{ for lane.mentions.iter().map(|it| mention(it, dispatch)) }</td>
                    </tr>
                }
                { steady_summary(lanes, columns.len()) }
            </tbody>
        </table>
    }
}

/// Whether a lane is the same at every step at which there is such a loop.
fn is_steady(lane: &Lane) -> bool {
    let has = |cell| lane.cells.contains(&cell);
    lane.mentions.is_empty() && !has(Cell::Varies) && has(Cell::Holds) != has(Cell::Fails)
}

/// On a low screen, this row takes the place of the steady lanes.
fn steady_summary(lanes: &[Lane], columns: usize) -> Html {
    let word = |lane: &Lane| {
        let (class, sign) = if lane.cells.contains(&Cell::Holds) { ("always", "✓ ") } else { ("never", "✕ ") };
        html! { <span {class} title={lane.meaning.clone()}>{ sign }{ &lane.name }</span> }
    };
    html! {
        if lanes.iter().any(is_steady) {
            <tr class="steady-summary">
                <th scope="row">{ "Throughout" }</th>
                <td colspan={(columns + 1).to_string()}>{ for lanes.iter().filter(|lane| is_steady(lane)).map(word) }</td>
            </tr>
        }
    }
}

fn heading(&Column { first, last, ref title }: &Column, has_room: bool) -> String {
    match first {
        0 => title.clone(),
        _ if first < last => format!("{first}–{last}"),
        _ if has_room => format!("{first} {title}"),
        _ => first.to_string(),
    }
}

fn cell(lane: &Lane, index: usize, kind: Classes, onclick: Callback<MouseEvent>) -> Html {
    let has_room = kind.contains("current");
    let earlier = &lane.cells[..index];
    let (class, text) = match (earlier.last(), lane.cells[index]) {
        (_, Cell::Absent) => ("absent", "–"),
        (_, Cell::Varies) => ("varies", "✓✕"),
        (Some(Cell::Fails), Cell::Holds) if !has_room => ("holds changed", "✓"),
        (Some(Cell::Fails), Cell::Holds) if earlier.contains(&Cell::Holds) => ("holds changed", "✓ restored"),
        (Some(Cell::Fails), Cell::Holds) => ("holds changed", "✓ gained"),
        (Some(Cell::Holds), Cell::Fails) => ("fails changed", if has_room { "✕ broken" } else { "✕" }),
        (_, Cell::Holds) => ("holds", "✓"),
        (_, Cell::Fails) => ("fails", "✕"),
    };
    html! { <td class={classes!(class, kind)} {onclick}>{ text }</td> }
}
