//! The controls by which an answer is given, and what is said of it. A click on a figure does the same as these.

use backedge_protocol::{Board, Choice, Judgement, Note, Wish};
use yew::prelude::*;

use super::work::{Deed, Manner, Work, told};
use crate::action::when;
use crate::components::focus::focus;
use crate::components::prose::prose;

/// A handler that does `deed`, whatever the event.
pub fn does<Event: 'static>(on_deed: &Callback<Deed>, deed: Deed) -> Callback<Event> {
    on_deed.reform(move |_| deed.clone())
}

pub fn controls(work: &Work, board: &Board, on_deed: &Callback<Deed>) -> Html {
    let input = |kind: &'static str, choice: &Choice| {
        let onchange = does(on_deed, Deed::Choose(choice.value.clone()));
        html! {
            <label data-state={work.state_of(choice)}>
                <input type={kind} name="answer" checked={work.attempt.answer.contains(&choice.value)} {onchange} />
                <span>{ prose(&choice.label) }</span>
            </label>
        }
    };
    let is_wordy = board.choices.iter().any(|choice| choice.element.is_none() && choice.label.contains('%'));
    let inputs = |kind, legend| {
        html! {
            <fieldset class={classes!("chips", is_wordy.then_some("wordy"))}>
                <legend class="caption">{ legend }</legend>
                { for board.choices.iter().map(|choice| input(kind, choice)) }
            </fieldset>
        }
    };
    match Manner::of(board.kind) {
        Manner::Some => inputs("checkbox", "Click in the graph, or choose here"),
        Manner::One => inputs("radio", "Your answer"),
        Manner::Moves => moves(work, board, on_deed),
        Manner::Order => order(&work.attempt.answer, on_deed),
    }
}

fn moves(work: &Work, board: &Board, on_deed: &Callback<Deed>) -> Html {
    let place = |Choice { value, label, .. }: &Choice| {
        let checked = work.attempt.focus.as_ref() == Some(value);
        html! {
            <label key={value.clone()} data-state={checked.then_some("chosen")}>
                <input type="radio" name="place" {checked} onchange={does(on_deed, Deed::Point(value.clone()))} />
                <span>{ prose(label) }</span>
            </label>
        }
    };
    html! {
        <>
            <fieldset class="chips">
                <legend class="caption">{ "Click a block or an edge, or choose here" }</legend>
                <>{ for board.places.iter().map(place) }</>
            </fieldset>
            if !board.choices.is_empty() {
                <div class="offers" role="group" aria-label="Moves">
                    for Choice { value, label, .. } in &board.choices {
                        <button class="menu-item" onclick={does(on_deed, Deed::Choose(value.clone()))}><strong>{ prose(label) }</strong></button>
                    }
                </div>
            }
            <div role="log" aria-label="Moves made">{ notes(board.story.iter(), "story-of-moves") }</div>
        </>
    }
}

/// The buttons stay where they are while the passes move, so the focus is sent after the pass.
fn order(answer: &[String], on_deed: &Callback<Deed>) -> Html {
    let item = |(index, entry): (usize, &String)| {
        let button = |arrow, direction, to: Option<usize>| {
            let to = to.filter(|&to| to < answer.len());
            let onclick = when(on_deed, move |_| {
                focus(&format!(".exercise .order li:nth-child({}) .{direction}", to? + 1));
                Some(Deed::Reorder { from: index, to: to? })
            });
            let (label, disabled) = (format!("Move {entry} {direction}"), to.is_none().to_string());
            html! { <button class={classes!("icon", direction)} aria-label={label} aria-disabled={disabled} {onclick}>{ arrow }</button> }
        };
        let ondragstart =
            move |event: DragEvent| _ = event.data_transfer().map(|data| data.set_data(PLACE, &index.to_string()));
        let ondrop = when(on_deed, move |event: DragEvent| {
            Some(Deed::Reorder { from: event.data_transfer()?.get_data(PLACE).ok()?.parse().ok()?, to: index })
        });
        html! {
            <li draggable="true" {ondragstart} ondragover={|event: DragEvent| event.prevent_default()} {ondrop}>
                <code>{ entry }</code>
                { button("↑", "up", index.checked_sub(1)) }
                { button("↓", "down", Some(index + 1)) }
            </li>
        }
    };
    html! { <ol class="order" aria-label="Passes, first to last">{ for answer.iter().enumerate().map(item) }</ol> }
}

/// The type under which a dragged pass carries its place in the list.
const PLACE: &str = "application/x-backedge-place";

pub fn verdict(work: &Work) -> Html {
    let Some(marking) = &work.marking else { return Html::default() };
    let (class, headline) = match (work.current_marking(), work.attempt.wish) {
        (None, _) => ("earlier", "Your last answer"),
        (_, Wish::Reveal) => ("shown", "The answer"),
        _ if marking.is_right => ("right", "Right"),
        _ => ("wrong", "Not yet"),
    };
    let (told, kept_back) = told(marking);
    let more = Note {
        judgement: Judgement::Missed,
        value: None,
        text: format!("{kept_back} more {} missing.", if kept_back == 1 { "is" } else { "are" }),
    };
    let (mistakes, others): (Vec<_>, Vec<_>) = told.into_iter().partition(|note| note.judgement != Judgement::Right);
    html! {
        <>
            <h3 {class}>{ headline }</h3>
            { notes(mistakes.into_iter().chain((kept_back > 0).then_some(&more)).chain(others), "notes") }
        </>
    }
}

fn notes<'a>(notes: impl Iterator<Item = &'a Note>, class: &'static str) -> Html {
    html! {
        <ul {class}>
            for Note { judgement, text, .. } in notes { <li data-state={judgement.word()}>{ prose(text) }</li> }
        </ul>
    }
}
