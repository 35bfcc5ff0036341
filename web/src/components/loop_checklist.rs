//! The foot of the page: each loop's form at this step and the steps around it.

use std::rc::Rc;

use backedge_protocol::{Checklist, ChecklistRow, Cursor, FormColumn, Scene};
use yew::prelude::*;

use super::prose::{count, prose};
use crate::action::{Action, Dispatch, Move, on};

/// With more, a column has room for its step's number only.
const MOST_TITLED_COLUMNS: usize = 5;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub scene: Rc<Scene>,
    pub dispatch: Dispatch,
}

#[component]
pub fn LoopChecklist(Props { scene, dispatch }: &Props) -> Html {
    let form = &scene.loop_form;
    if form.loops.is_empty() {
        return html! { <p class="placeholder">{ "This function has no loop, so there is no loop form to check." }</p> };
    }
    let current = form.columns.iter().position(|column| column.step == scene.bookmark.cursor.step);
    html! {
        <>
            { for form.loops.iter().map(|checklist| table(checklist, &form.columns, current, dispatch)) }
            if form.omitted > 0 { <p class="placeholder">{ count(form.omitted, "more loop") }{ " not listed" }</p> }
        </>
    }
}

fn table(checklist: &Checklist, columns: &[FormColumn], current: Option<usize>, dispatch: &Dispatch) -> Html {
    let go_to = |column: &FormColumn| on(dispatch, Action::Move(Move::To(Cursor::at_step(column.step))));
    let is_current = |index| (current == Some(index)).then_some("current");
    html! {
        <table style={format!("--states: {}", columns.len())}>
            <thead>
                <tr>
                    <th scope="col" class="subject" title={checklist.header.clone()}>
                        { "loop " }<code>{ &checklist.header }</code>
                        if checklist.depth > 1 { <span class="depth">{ format!(" depth {}", checklist.depth) }</span> }
                    </th>
                    for (index, column) in columns.iter().enumerate() {
                        <th scope="col" class={classes!("state", is_current(index))}>
                            <button tabindex="-1" title={column.title.clone()} onclick={go_to(column)}>
                                { heading(column, columns.len() <= MOST_TITLED_COLUMNS) }
                            </button>
                        </th>
                    }
                    <th scope="col"><span class="unseen">{ "Remark" }</span></th>
                </tr>
            </thead>
            <tbody>
                for row in &checklist.rows {
                    <tr>
                        <th scope="row" title={row.meaning.clone()}>{ &row.name }</th>
                        for (index, column) in columns.iter().enumerate() {
                            { cell(row, index, is_current(index), go_to(column)) }
                        }
                        <td class="remark" title={row.remark.clone()}>{ prose(&row.remark) }</td>
                    </tr>
                }
            </tbody>
        </table>
    }
}

fn heading(column: &FormColumn, has_room: bool) -> String {
    match column.step {
        0 => column.title.clone(),
        step if has_room => format!("{step} {}", column.title),
        step => step.to_string(),
    }
}

fn cell(row: &ChecklistRow, index: usize, current: Option<&'static str>, onclick: Callback<MouseEvent>) -> Html {
    let earlier = index.checked_sub(1).and_then(|earlier| row.cells[earlier]);
    let (class, text) = match (earlier, row.cells[index]) {
        (_, None) => ("absent", "–"),
        (Some(false), Some(true)) if current.is_none() => ("holds changed", "✓"),
        (Some(false), Some(true)) if row.cells[..index].contains(&Some(true)) => ("holds changed", "✓ restored"),
        (Some(false), Some(true)) => ("holds changed", "✓ gained"),
        (Some(true), Some(false)) => ("fails changed", if current.is_some() { "✕ broken" } else { "✕" }),
        (_, Some(true)) => ("holds", "✓"),
        (_, Some(false)) => ("fails", "✕"),
    };
    html! { <td class={classes!(class, current)} {onclick}>{ text }</td> }
}
