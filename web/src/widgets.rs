//! The parts of the page that are written in TypeScript, under `web/ts`.

use wasm_bindgen::prelude::*;
use web_sys::{Element, Worker};

#[wasm_bindgen(raw_module = "./widgets.js")]
extern "C" {
    /// The address of one of this build's files.
    #[wasm_bindgen(js_name = siteUrl)]
    pub fn site_url(path: &str) -> String;
    #[wasm_bindgen(js_name = startWorker, catch)]
    pub fn start_worker() -> Result<Worker, JsValue>;
    #[wasm_bindgen(js_name = divertPastes)]
    pub fn divert_pastes(longest: u32, head: u32, wants: &JsValue, open: &JsValue);
    #[wasm_bindgen(js_name = fillScreen)]
    pub fn fill_screen(is_on: bool);
    pub fn download(name: &str, text: &str);
    pub async fn copy(text: &str) -> JsValue;

    #[wasm_bindgen(js_name = wasReloaded)]
    pub fn was_reloaded() -> bool;
    #[wasm_bindgen(js_name = readStored)]
    pub fn read_stored(area: &str, key: &str) -> JsValue;
    #[wasm_bindgen(js_name = writeStored)]
    pub fn write_stored(area: &str, key: &str, value: &JsValue) -> bool;
    #[wasm_bindgen(js_name = storedKeys)]
    pub fn stored_keys(area: &str) -> Vec<String>;

    #[wasm_bindgen(js_name = fetchText, catch)]
    pub async fn fetch_text(path: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(js_name = showPassage)]
    pub fn show_passage(text: &Element);

    #[wasm_bindgen(js_name = chosenTheme)]
    pub fn chosen_theme() -> String;
    #[wasm_bindgen(js_name = chooseTheme)]
    pub fn choose_theme(theme: &str);

    #[wasm_bindgen(js_name = highlight)]
    pub fn highlight_side(layer: &str, ids: Vec<String>, side: u8);

    pub type GraphWatch;
    #[wasm_bindgen(constructor)]
    pub fn new(hovered: &JsValue, picked: &JsValue) -> GraphWatch;
    #[wasm_bindgen(method)]
    pub fn stop(this: &GraphWatch);

    pub type Editor;
    #[wasm_bindgen(constructor)]
    pub fn new(parent: &Element, on_change: &JsValue, on_pick: &JsValue) -> Editor;
    #[wasm_bindgen(method)]
    pub fn open(this: &Editor, text: &str);
    #[wasm_bindgen(method)]
    pub fn replace(this: &Editor, text: &str);
    #[wasm_bindgen(method, js_name = markError)]
    pub fn mark_error(this: &Editor, line: u32, column: u32, message: &str);
    #[wasm_bindgen(method, js_name = clearError)]
    pub fn clear_error(this: &Editor);
    #[wasm_bindgen(method, js_name = markLine)]
    pub fn mark_line(this: &Editor, line: Option<u32>, scrolls: bool);
    #[wasm_bindgen(method, js_name = goTo)]
    pub fn go_to(this: &Editor, line: u32, column: u32);
    #[wasm_bindgen(method, js_name = revealFunction)]
    pub fn reveal_function(this: &Editor, name: &str);

    pub fn highlight(layer: &str, ids: Vec<String>);
    pub fn reveal(id: &str);
    #[wasm_bindgen(js_name = saveGraph)]
    pub fn save_graph(name: &str, extension: &str, text: &str);

    #[wasm_bindgen(js_name = showFigure)]
    pub fn show_figure(parent: &Element, svg: &str, states: &js_sys::Map);
    #[wasm_bindgen(js_name = partOfFigure)]
    pub fn part_of_figure(target: &Element) -> Option<String>;
    #[wasm_bindgen(js_name = revealVerdict)]
    pub fn reveal_verdict();
    #[wasm_bindgen(js_name = queryValue)]
    pub fn query_value(key: &str) -> Option<String>;
    #[wasm_bindgen(js_name = writeQuery)]
    pub fn write_query(keys: Vec<String>, values: Vec<String>, is_new_entry: bool);

    pub type LinkedPanes;
    #[wasm_bindgen(constructor)]
    pub fn new(before: &Element, after: &Element, on_look: &JsValue) -> LinkedPanes;
    #[wasm_bindgen(method)]
    pub fn show(this: &LinkedPanes, picture: &JsValue, occasion: &str);
    #[wasm_bindgen(method, js_name = zoomIn)]
    pub fn zoom_in(this: &LinkedPanes);
    #[wasm_bindgen(method, js_name = zoomOut)]
    pub fn zoom_out(this: &LinkedPanes);
    #[wasm_bindgen(method)]
    pub fn fit(this: &LinkedPanes);
    #[wasm_bindgen(method)]
    pub fn destroy(this: &LinkedPanes);
}
