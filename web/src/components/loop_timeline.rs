//! The foot of the page: for each loop, a lane for each property across all steps.

use std::rc::Rc;

use backedge_protocol::{Cell, Column, Cursor, Lane, LoopReport, LoopTimeline, Scene};
use gloo::timers::callback::Timeout;
use yew::prelude::*;

use super::course::term;
use super::findings::mention;
use super::prose::count;
use super::reduce::reduce_button;
use crate::action::{Action, Dispatch, Move, on};

/// With more, a column has room for its step's number only.
const MOST_TITLED_COLUMNS: usize = 5;
/// The foot has room for fewer, and each table has a hundred cells to draw again at every step.
const LISTED_AT_FIRST: usize = 3;
/// Tables are slow to lay out, so they follow a step or an edit by this much and let its graphs be painted first.
const LAG_MS: u32 = 40;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub report: Rc<LoopReport>,
    pub scene: Rc<Scene>,
    pub dispatch: Dispatch,
}

#[component]
pub fn LoopTimelines(Props { report, scene, dispatch }: &Props) -> Html {
    let due = use_state_eq(|| scene.clone());
    use_effect_with(scene.clone(), {
        let due = due.setter();
        move |scene| {
            let scene = scene.clone();
            let lag = Timeout::new(LAG_MS, move || due.set(scene));
            move || drop(lag)
        }
    });
    let drawn = use_mut_ref(|| report.clone());
    if *due == *scene {
        drawn.replace(report.clone());
    }
    let report = drawn.borrow().clone();
    html! { <Tables {report} step={due.bookmark.cursor.step} {dispatch} /> }
}

#[derive(PartialEq, Properties)]
struct TablesProps {
    report: Rc<LoopReport>,
    step: u32,
    dispatch: Dispatch,
}

#[component]
fn Tables(TablesProps { report, step, dispatch }: &TablesProps) -> Html {
    let lists_all = use_state_eq(|| false);
    let listed = if *lists_all { report.timelines.len() } else { report.timelines.len().min(LISTED_AT_FIRST) };
    let put_away = (report.timelines.len() - listed) as u32;
    html! {
        <>
            for timeline in &report.timelines[..listed] {
                <Table
                    timeline={timeline.clone()}
                    current={timeline.columns.iter().position(|column| (column.first..=column.last).contains(step))}
                    {dispatch}
                />
            }
            if report.timelines.len() > LISTED_AT_FIRST {
                <button class="quiet" onclick={let lists_all = lists_all.clone(); move |_| lists_all.set(!*lists_all)}>
                    if *lists_all { { "Show fewer loops" } } else { { "Show " }{ count(put_away, "more loop") } }
                </button>
            }
            if report.states_left > 0 {
                <p class="placeholder">{ format!("Examining the loops: {} to go…", count(report.states_left, "step")) }</p>
            } else if report.timelines.is_empty() {
                <p class="placeholder">{ "This function has no loop, so there is no loop form to check." }</p>
            } else if report.omitted > 0 && put_away == 0 {
                <p class="placeholder">{ count(report.omitted, "more loop") }{ " not listed" }</p>
            }
        </>
    }
}

#[derive(PartialEq, Properties)]
struct TableProps {
    timeline: LoopTimeline,
    /// The column that holds the step on screen. Most steps change neither it nor the timeline.
    current: Option<usize>,
    dispatch: Dispatch,
}

#[component]
fn Table(TableProps { timeline, current, dispatch }: &TableProps) -> Html {
    let LoopTimeline { header, fate, columns, lanes } = timeline;
    let current = current.map(|index| columns[index].first);
    let digits = columns.last().map_or(1, |column| column.last.to_string().len());
    let go_to = |column: &Column| on(dispatch, Action::Move(Move::To(Cursor::at_step(column.first))));
    let kind = |column: &Column| {
        classes!((Some(column.first) == current).then_some("current"), (column.first < column.last).then_some("span"))
    };
    html! {
        <table style={format!("--states: {}; --digits: {digits}", columns.len())}>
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
                        <th scope="row">{ lane_name(lane) }</th>
                        for (index, column) in columns.iter().enumerate() {
                            { cell(lane, index, kind(column), go_to(column)) }
                        }
                        <td class="remark">
                            { for lane.mentions.iter().map(|it| mention(it, dispatch)) }
                            { reduce_lack(lane, dispatch) }
                        </td>
                    </tr>
                }
                { steady_summary(lanes, columns.len(), dispatch) }
            </tbody>
        </table>
    }
}

fn lane_name(lane: &Lane) -> Html {
    term(&lane.name, &lane.meaning, (&lane.name).into())
}

fn reduce_lack(lane: &Lane, dispatch: &Dispatch) -> Option<Html> {
    lane.lack.clone().map(|aim| reduce_button(aim, dispatch))
}

/// Whether a lane is the same at every step at which there is such a loop.
fn is_steady(lane: &Lane) -> bool {
    let has = |cell| lane.cells.contains(&cell);
    lane.mentions.is_empty() && !has(Cell::Varies) && has(Cell::Holds) != has(Cell::Fails)
}

/// On a low screen, this row takes the place of the steady lanes.
fn steady_summary(lanes: &[Lane], columns: usize, dispatch: &Dispatch) -> Html {
    let word = |lane: &Lane| {
        let (class, sign) = if lane.cells.contains(&Cell::Holds) { ("always", "✓ ") } else { ("never", "✕ ") };
        html! { <span {class}>{ sign }{ lane_name(lane) }{ reduce_lack(lane, dispatch) }</span> }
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
