//! Moving the focus of the keyboard.

use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

/// Gives the focus to the first element that `selector` finds.
pub(super) fn focus(selector: &str) {
    if let Ok(Some(element)) = gloo::utils::document().query_selector(selector) {
        element.unchecked_into::<HtmlElement>().focus().ok();
    }
}
