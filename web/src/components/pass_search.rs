//! The box that finds a pass by its name or by what it does.

use std::rc::Rc;

use backedge_protocol::Catalog;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, HtmlInputElement};
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub catalog: Rc<Catalog>,
    pub on_pick: Callback<String>,
}

/// The list while it is open.
#[derive(Clone, Default)]
struct Search {
    query: String,
    highlighted: usize,
}

#[component]
pub fn PassSearch(Props { catalog, on_pick }: &Props) -> Html {
    let search = use_state(|| None::<Search>);
    let Search { query, highlighted } = (*search).clone().unwrap_or_default();
    let is_open = search.is_some();
    let found = catalog.search(&query);
    use_effect_with((highlighted, is_open), |&(highlighted, _)| {
        reveal(highlighted);
    });
    let set = Callback::from(move |new| search.set(new));
    let pick = set.reform({
        let on_pick = on_pick.clone();
        move |name| {
            on_pick.emit(name);
            None
        }
    });

    let typed = |input: HtmlInputElement| Some(Search { query: input.value(), highlighted: 0 });
    let onkeydown = {
        let (set, pick, query, length) = (set.clone(), pick.clone(), query.clone(), found.len().max(1));
        // What matches no single pass may be a piece of pipeline; if not, the engine names the nearest pass.
        let choice = found.get(highlighted).map_or_else(|| query.clone(), |pass| pass.name.clone());
        move |event: KeyboardEvent| {
            let highlight = |index| set.emit(Some(Search { query: query.clone(), highlighted: index % length }));
            match event.key().as_str() {
                "ArrowDown" => highlight(if is_open { highlighted + 1 } else { 0 }),
                "ArrowUp" => highlight(highlighted + length - 1),
                "Enter" if is_open => pick.emit(choice.clone()),
                "Escape" => set.emit(None),
                _ => return,
            }
            event.prevent_default();
        }
    };
    html! {
        <div class="pass-search">
            <input
                role="combobox"
                aria-label="Add a pass"
                aria-controls="found-passes"
                aria-expanded={is_open.to_string()}
                aria-activedescendant={(is_open && !found.is_empty()).then(|| format!("found-pass-{highlighted}"))}
                placeholder="+ add a pass"
                autocomplete="off"
                spellcheck="false"
                value={query}
                onclick={set.reform(move |event: MouseEvent| typed(event.target_unchecked_into()))}
                oninput={set.reform(move |event: InputEvent| typed(event.target_unchecked_into()))}
                onblur={set.reform(|_| None)}
                {onkeydown}
            />
            // Pressing the list must not take the focus from the box, which would close it before the click.
            <div class="menu" hidden={!is_open} onmousedown={|event: MouseEvent| event.prevent_default()}>
                <ul id="found-passes" role="listbox" aria-label="Passes found">
                    for (index, pass) in found.iter().enumerate() {
                        <li
                            id={format!("found-pass-{index}")}
                            class="menu-item"
                            role="option"
                            aria-selected={(index == highlighted).to_string()}
                            onclick={pick.reform({ let name = pass.name.clone(); move |_| name.clone() })}
                        >
                            <code>{ &pass.name }</code><span>{ &pass.summary }</span>
                        </li>
                    }
                </ul>
                if found.is_empty() { <p>{ "No pass matches. Enter adds the text as it is." }</p> }
            </div>
        </div>
    }
}

/// Scrolls the list just far enough to show the row that the arrow keys have reached.
fn reveal(index: usize) -> Option<()> {
    let row: HtmlElement =
        gloo::utils::document().get_element_by_id(&format!("found-pass-{index}"))?.dyn_into().ok()?;
    let list = row.parent_element()?;
    let lowest = row.offset_top() + row.offset_height() - list.client_height();
    list.set_scroll_top(list.scroll_top().max(lowest).min(row.offset_top()));
    Some(())
}
