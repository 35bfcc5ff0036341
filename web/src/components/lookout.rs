//! What the views of the stage need in order to be explored: what is lit up, and what the pointer is on.

use std::rc::Rc;

use backedge_protocol::{Card, Diff, Layer, Moves, Pointee};
use web_sys::Element;
use yew::prelude::*;

use crate::action::{Action, Dispatch, when};
use crate::exploring::{Anchor, Explore, Exploring, Hover, Origin, Selection};

#[derive(Clone, PartialEq)]
pub struct Lookout {
    /// Of what the pointer rests on.
    pub glance: Option<Rc<Card>>,
    /// Of what is selected.
    pub card: Option<Rc<Card>>,
    pub moves: Option<Rc<Moves>>,
    /// Changes when the view is to scroll to the selection.
    pub reveals: u32,
    pub diff: Rc<Diff>,
    pub whole_diff: bool,
}

impl Lookout {
    pub fn of(Exploring { glance, card, moves, reveals, diff, outlook, .. }: &Exploring) -> Self {
        Self {
            glance: glance.clone(),
            card: card.clone(),
            moves: moves.clone(),
            reveals: *reveals,
            diff: diff.clone(),
            whole_diff: outlook.whole_diff,
        }
    }

    /// The classes by which the selection lights up `id` on `side`.
    pub fn layers(&self, side: usize, id: &str) -> Classes {
        let marks = self.card.iter().flat_map(|card| &card.marks[side]);
        marks.filter(|(_, ids)| ids.iter().any(|it| it == id)).map(|mark| layer_word(mark.0)).collect()
    }

    /// Whether the pointer rests on `id`, or it is selected.
    pub fn is_subject(&self, id: &str) -> bool {
        let mut marks = self.glance.iter().chain(&self.card).flat_map(|card| card.marks.iter().flatten());
        marks.any(|(layer, ids)| *layer == Layer::Definition && ids.iter().any(|it| it == id))
    }
}

/// The word for `layer` in the styles.
pub fn layer_word(layer: Layer) -> &'static str {
    match layer {
        Layer::Definition => "selected",
        Layer::Use => "use",
        Layer::Incoming => "incoming",
        Layer::Dominator => "dominator",
        Layer::Frontier => "frontier",
    }
}

/// For an element in which names have `data-value`, and rows `data-id`, inside something with `data-side`.
pub fn on_hover(dispatch: &Dispatch) -> Callback<MouseEvent> {
    dispatch.reform(|event: MouseEvent| {
        let hover = around(&event, "data-value").filter(|_| event.type_() == "mouseover").map(|(element, id)| {
            let rect = element.get_bounding_client_rect();
            let anchor = Anchor { x: rect.right(), top: rect.top(), bottom: rect.bottom(), leftwards: false };
            Hover { at: Pointee::Value(id), side: side(&event), anchor }
        });
        Action::Explore(Explore::Hover(hover))
    })
}

/// For the same element as [`on_hover`].
pub fn on_pick(dispatch: &Dispatch) -> Callback<MouseEvent> {
    when(dispatch, |event: MouseEvent| {
        let (_, id) = around(&event, "data-value").or_else(|| around(&event, "data-id"))?;
        Some(Action::Explore(Explore::Select(Selection { id, side: side(&event), origin: Origin::Stage })))
    })
}

fn side(event: &MouseEvent) -> u8 {
    around(event, "data-side").map_or(1, |(_, side)| u8::from(side != "0"))
}

/// The nearest element that has `attribute`, and its value.
fn around(event: &MouseEvent, attribute: &str) -> Option<(Element, String)> {
    let element = event.target_dyn_into::<Element>()?.closest(&format!("[{attribute}]")).ok()??;
    let value = element.get_attribute(attribute)?;
    Some((element, value))
}
