//! The edge of a panel, by which it is resized with the pointer or the arrow keys.

use web_sys::Element;
use yew::prelude::*;

use crate::action::{Action, Dispatch, on, when};
use crate::preferences::{Panel, Prefer};

const KEY_STEP: f64 = 24.0;
/// The styles have their own limits, which go by the size of the window.
const LARGEST: f64 = 4000.0;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub panel: Panel,
    pub size: Option<u32>,
    pub dispatch: Dispatch,
}

#[component]
pub fn Divider(&Props { panel, size, ref dispatch }: &Props) -> Html {
    let node = use_node_ref();
    use_effect_with((node.clone(), size), move |(node, _)| {
        if let (Some(divider), Some((extent, _))) = (node.cast::<Element>(), measure(panel)) {
            divider.set_attribute("aria-valuenow", &extent.round().to_string()).ok();
        }
    });
    let is_upright = matches!(panel, Panel::Input | Panel::Steps);
    // Only the input grows to the right.
    let direction = if panel == Panel::Input { 1.0 } else { -1.0 };
    let resize = move |size: f64| Action::Prefer(Prefer::Resize(panel, Some(size.clamp(0.0, LARGEST) as u32)));
    let onpointerdown = |event: PointerEvent| {
        event.prevent_default();
        event.target_unchecked_into::<Element>().set_pointer_capture(event.pointer_id()).ok();
    };
    let onpointermove = when(dispatch, move |event: PointerEvent| {
        let is_held = event.target_unchecked_into::<Element>().has_pointer_capture(event.pointer_id());
        let (_, fixed_edge) = is_held.then(|| measure(panel))??;
        let pointer = if is_upright { event.client_x() } else { event.client_y() };
        Some(resize((f64::from(pointer) - fixed_edge) * direction))
    });
    let reset = Action::Prefer(Prefer::Resize(panel, None));
    let ondblclick = on(dispatch, reset.clone());
    let onkeydown = when(dispatch, move |event: KeyboardEvent| {
        let shift = match event.key().as_str() {
            "ArrowLeft" | "ArrowUp" => -KEY_STEP,
            "ArrowRight" | "ArrowDown" => KEY_STEP,
            "Enter" => return Some(reset.clone()),
            _ => return None,
        };
        event.prevent_default();
        Some(resize(measure(panel)?.0 + shift * direction))
    });
    html! {
        <div
            class={classes!("divider", format!("of-{}", panel.word()))}
            ref={node}
            role="separator"
            tabindex="0"
            aria-label={format!("Resize: {}", panel.label())}
            aria-orientation={if is_upright { "vertical" } else { "horizontal" }}
            aria-valuemax={LARGEST.to_string()}
            {onpointerdown}
            {onpointermove}
            {ondblclick}
            {onkeydown}
        />
    }
}

/// The panel's extent, and where its other edge is.
fn measure(panel: Panel) -> Option<(f64, f64)> {
    let element = gloo::utils::document().query_selector(&format!("main .{}", panel.word())).ok()??;
    let rect = element.get_bounding_client_rect();
    Some(match panel {
        Panel::Input => (rect.width(), rect.left()),
        Panel::Steps => (rect.width(), rect.right()),
        Panel::Foot | Panel::Passes => (rect.height(), rect.bottom()),
    })
}
