//! The graphs before and after, side by side.

use std::rc::Rc;

use backedge_protocol::Scene;
use yew::prelude::*;

use crate::widgets::LinkedPanes;

const ZOOM_STEP: f64 = 1.25;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub scene: Rc<Scene>,
    #[prop_or(["Before", "After"])]
    pub names: [&'static str; 2],
}

#[component]
pub fn Graphs(Props { scene, names }: &Props) -> Html {
    let (before, after) = (use_node_ref(), use_node_ref());
    let panes = use_mut_ref(|| None::<LinkedPanes>);
    use_effect_with((before.clone(), after.clone()), {
        let panes = panes.clone();
        move |(before, after)| {
            panes.replace(before.cast().zip(after.cast()).map(|(before, after)| LinkedPanes::new(&before, &after)));
            move || panes.take().iter().for_each(LinkedPanes::destroy)
        }
    });
    use_effect_with(scene.clone(), {
        let panes = panes.clone();
        move |scene| {
            if let (Some(panes), Some(picture)) = (&*panes.borrow(), scene.drawing.picture()) {
                panes.show(&serde_wasm_bindgen::to_value(picture).expect("a picture is strings and small numbers"));
            }
        }
    });
    let control = |text, label, act: fn(&LinkedPanes)| {
        let panes = panes.clone();
        let onclick = move |_| panes.borrow().iter().for_each(act);
        html! { <button class="icon" aria-label={label} title={label} {onclick}>{ text }</button> }
    };
    let pane = |name, viewport: &NodeRef| {
        html! {
            <section class="pane" aria-label={name}>
                <h3 class="caption">{ name }</h3>
                <div class="viewport" ref={viewport} />
            </section>
        }
    };
    html! {
        <div class="graphs">
            <div class="zoom">
                { control("−", "Zoom out", |panes| panes.zoom_by(1.0 / ZOOM_STEP)) }
                { control("+", "Zoom in", |panes| panes.zoom_by(ZOOM_STEP)) }
                { control("Fit", "Fit the whole graph", LinkedPanes::fit) }
            </div>
            { pane(names[0], &before) }
            { pane(names[1], &after) }
        </div>
    }
}
