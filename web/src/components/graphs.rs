//! The graphs before and after, side by side, with their controls.

use std::rc::Rc;

use backedge_protocol::{Coverage, Cursor, Drawing, Export, Format, Picture, Scene, Scope, Spot};
use wasm_bindgen::{JsValue, closure::Closure};
use yew::prelude::*;

use super::graph_search::GraphSearch;
use crate::action::{Action, Dispatch, on};
use crate::looking::Look;
use crate::widgets::LinkedPanes;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub scene: Rc<Scene>,
    #[prop_or(["Before", "After"])]
    pub names: [&'static str; 2],
    /// Without it, the graphs can be moved but not folded, narrowed or searched.
    #[prop_or_default]
    pub dispatch: Option<Dispatch>,
    /// What lies over the panes.
    #[prop_or_default]
    pub children: Html,
}

#[component]
pub fn Graphs(Props { scene, names, dispatch, children }: &Props) -> Html {
    let (before, after) = (use_node_ref(), use_node_ref());
    let panes = use_mut_ref(|| None::<LinkedPanes>);
    use_effect_with((before.clone(), after.clone()), {
        let (panes, dispatch) = (panes.clone(), dispatch.clone());
        move |(before, after)| {
            let on_look = dispatch.map_or(JsValue::UNDEFINED, look_handler);
            let viewports = before.cast().zip(after.cast());
            panes.replace(viewports.map(|(before, after)| LinkedPanes::new(&before, &after, &on_look)));
            move || panes.take().iter().for_each(LinkedPanes::destroy)
        }
    });
    use_effect_with(scene.clone(), {
        let panes = panes.clone();
        move |scene| {
            if let (Some(panes), Some(picture)) = (&*panes.borrow(), scene.drawing.picture()) {
                let value = serde_wasm_bindgen::to_value(picture).expect("a picture is strings and small numbers");
                panes.show(&value, &occasion(scene, picture));
            }
        }
    });
    let control = |text, label, act: fn(&LinkedPanes)| {
        let panes = panes.clone();
        let onclick = move |_| panes.borrow().iter().for_each(act);
        html! { <button class="icon" aria-label={label} title={label} {onclick}>{ text }</button> }
    };
    let pane = |side: usize, viewport: &NodeRef| {
        html! {
            <section class="pane" aria-label={names[side]}>
                <h3 class="caption">{ names[side] }</h3>
                <div
                    class="viewport"
                    ref={viewport}
                    data-side={side.to_string()}
                    tabindex="0"
                    role="application"
                    aria-label="Graph. Up and down follow its edges, H and L go sideways, F folds"
                />
            </section>
        }
    };
    let adjustable = dispatch.as_ref().zip(scene.drawing.picture());
    html! {
        <div class="graphs">
            <div class="zoom">
                { control("−", "Zoom out", LinkedPanes::zoom_out) }
                { control("+", "Zoom in", LinkedPanes::zoom_in) }
                { control("Fit", "Fit the whole graph", LinkedPanes::fit) }
                if let (Some(dispatch), Drawing::Graph(_)) = (dispatch, &scene.drawing) { { export_menu(dispatch) } }
            </div>
            if let Some((dispatch, picture)) = adjustable {
                <GraphSearch matches={picture.matches.clone()} {dispatch} />
                { scope_switch(picture.coverage, dispatch) }
            }
            { pane(0, &before) }
            { pane(1, &after) }
            { children.clone() }
        </div>
    }
}

fn look_handler(dispatch: Dispatch) -> JsValue {
    let read = |look| serde_wasm_bindgen::from_value(look).expect("the panes send only looks");
    Closure::<dyn Fn(JsValue)>::new(move |look| dispatch.emit(Action::Look(read(look)))).into_js_value()
}

/// Changes when the camera should go to the picture's focus.
fn occasion(scene: &Scene, picture: &Picture) -> String {
    let Cursor { step, decline } = scene.bookmark.cursor;
    let spot = match picture.spot {
        Some(Spot::Block(block)) => format!("b{block}"),
        Some(Spot::Inst(inst)) => format!("i{inst}"),
        None => String::new(),
    };
    format!("{step}.{decline} {spot} {}", picture.coverage == Coverage::Whole)
}

fn scope_switch(coverage: Coverage, dispatch: &Dispatch) -> Html {
    let (count, label, scope) = match coverage {
        Coverage::Unchanged => return Html::default(),
        Coverage::Whole => (String::new(), "Just the change", Scope::Change),
        Coverage::Excerpt { shown, of } => (format!("{shown} of {of} blocks"), "Show all", Scope::Whole),
    };
    let onclick = on(dispatch, Action::Look(Look::Scope(scope)));
    html! { <div class="scope"><span>{ count }</span><button aria-keyshortcuts="w" {onclick}>{ label }</button></div> }
}

fn export_menu(dispatch: &Dispatch) -> Html {
    let choices = |words: &'static str, paired| {
        html! {
            <div role="group" aria-label={words}>
                <span>{ words }</span>
                for (name, format) in [("SVG", Format::Svg), ("PNG", Format::Png), ("DOT", Format::Dot)] {
                    <button class="button" popovertarget="export" onclick={on(dispatch, Action::Export(Export { format, paired }))}>
                        { name }
                    </button>
                }
            </div>
        }
    };
    html! {
        <>
            <button class="icon export" popovertarget="export">{ "Export" }</button>
            <div id="export" class="menu" popover="auto">
                { choices("Both graphs", true) }
                { choices("The result only", false) }
                <p>{ "The file is folded and narrowed as the panes are." }</p>
            </div>
        </>
    }
}
