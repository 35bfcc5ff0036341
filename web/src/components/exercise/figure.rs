//! One graph of an exercise.

use std::rc::Rc;

use backedge_protocol::Board;
use web_sys::Element;
use yew::prelude::*;

use super::work::Deed;
use crate::action::when;
use crate::widgets::{part_of_figure, show_figure};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub board: Rc<Board>,
    /// Which of the board's figures this is.
    pub index: usize,
    /// How the whole figure looks, if it is a choice.
    pub state: Option<&'static str>,
    /// How each block or edge that can be pointed at looks, by its id.
    pub parts: Vec<(String, &'static str)>,
    pub on_deed: Callback<Deed>,
}

#[component]
pub fn ExerciseFigure(Props { board, index, state, parts, on_deed }: &Props) -> Html {
    let (figure, frame) = (&board.figures[*index], use_node_ref());
    use_effect_with((figure.svg.clone(), parts.clone()), {
        let frame = frame.clone();
        move |(svg, parts)| {
            let states = js_sys::Map::new();
            parts.iter().for_each(|(id, state)| _ = states.set(&id.into(), &(*state).into()));
            frame.cast::<Element>().iter().for_each(|frame| show_figure(frame, svg, &states));
        }
    });
    let (value, is_live) = (figure.value.clone(), *index == 0);
    let onclick = when(on_deed, move |event: MouseEvent| {
        let part = || part_of_figure(&event.target_unchecked_into()).filter(|_| is_live);
        value.clone().map(Deed::Choose).or_else(|| part().map(Deed::Point))
    });
    let class = classes!(figure.value.is_some().then_some("choice"), (!board.places.is_empty()).then_some("movable"));
    html! {
        <figure {class} data-state={*state} aria-label={figure.caption.clone()} tabindex="0" {onclick}>
            <figcaption class="caption">{ &figure.caption }</figcaption>
            <div class="frame" ref={frame} />
            <p class="unseen">{ &figure.text }</p>
        </figure>
    }
}
