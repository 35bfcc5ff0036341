//! Ties the graph panes to exploring: they tell what is pointed at, and light up what the cards name.

use backedge_protocol::{Card, Layer};
use wasm_bindgen::{JsValue, closure::Closure};
use yew::prelude::*;

use super::lookout::{Lookout, layer_word};
use crate::action::{Action, Dispatch};
use crate::exploring::{Explore, Origin, Selection};
use crate::widgets::{GraphWatch, highlight_side, reveal};

/// Where two apply to a block that is too small for both, the later shows.
const LAYERS: [Layer; 5] = [Layer::Dominator, Layer::Frontier, Layer::Use, Layer::Incoming, Layer::Definition];

#[derive(PartialEq, Properties)]
pub struct Props {
    pub lookout: Lookout,
    pub dispatch: Dispatch,
}

#[component]
pub fn GraphLink(Props { lookout, dispatch }: &Props) -> Html {
    use_effect_with(dispatch.clone(), |dispatch| {
        let explore = dispatch.reform(Action::Explore);
        let hovered = explore.reform(|hover| Explore::Hover(serde_wasm_bindgen::from_value(hover).ok()));
        let picked = move |id: Option<String>, side| {
            explore.emit(
                id.map_or(Explore::Deselect, |id| Explore::Select(Selection { id, side, origin: Origin::Stage })),
            );
        };
        let watch = GraphWatch::new(
            &Closure::<dyn Fn(JsValue)>::new(move |hover| hovered.emit(hover)).into_js_value(),
            &Closure::<dyn Fn(Option<String>, u8)>::new(picked).into_js_value(),
        );
        move || {
            watch.stop();
            light("", None);
            light("hover-", None);
        }
    });
    use_effect_with(lookout.card.clone(), |card| light("", card.as_deref()));
    use_effect_with(lookout.glance.clone(), |card| light("hover-", card.as_deref()));
    let card = lookout.card.clone();
    use_effect_with(lookout.reveals, move |_| {
        let marks = card.iter().flat_map(|card| card.marks.iter().flatten());
        let mut selected = marks.filter(|(layer, _)| *layer == Layer::Definition).flat_map(|(_, ids)| ids);
        // An argument has no place in the graph.
        selected.find(|id| !id.starts_with('a')).into_iter().for_each(|id| reveal(id));
    });
    Html::default()
}

fn light(prefix: &str, card: Option<&Card>) {
    for (side, layer) in [0, 1].into_iter().flat_map(|side| LAYERS.map(|layer| (side, layer))) {
        let marks = card.and_then(|card| card.marks[usize::from(side)].iter().find(|mark| mark.0 == layer));
        highlight_side(
            &format!("{prefix}{}", layer_word(layer)),
            marks.map(|mark| mark.1.clone()).unwrap_or_default(),
            side,
        );
    }
}
