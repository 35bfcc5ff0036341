//! Line icons, on a grid of 16. Fonts differ too much in their arrows and symbols.

use yew::prelude::*;

pub const FIRST: &str = "M3 3.5v9M13 8H6m3-3.5L5.5 8 9 11.5";
pub const PREVIOUS: &str = "M13 8H3.5m4-4-4 4 4 4";
pub const NEXT: &str = "M3 8h9.5m-4-4 4 4-4 4";
pub const LAST: &str = "M13 3.5v9M3 8h7M7 4.5 10.5 8 7 11.5";
pub const PLAY: &str = "M5 3v10l8-5z";
pub const PAUSE: &str = "M5.5 3.5v9m5-9v9";
pub const FILTER: &str = "M2.5 4h11M4.5 8h7M6.5 12h3";
pub const SCREEN: &str = "M1.5 2.5h13M2.5 2.5v8h11v-8M8 10.5V12m-2.5 2L8 12l2.5 2";
pub const SLIDERS: &str = "M2 5h6m4 0h2M2 11h2m4 0h6M8 5a2 2 0 1 0 4 0 2 2 0 1 0-4 0M4 11a2 2 0 1 0 4 0 2 2 0 1 0-4 0";

pub fn icon(path: &'static str) -> Html {
    html! { <svg class="glyph" viewBox="0 0 16 16" aria-hidden="true"><path d={path} /></svg> }
}
