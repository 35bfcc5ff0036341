//! The box that finds a block or value in the graphs.

use backedge_protocol::{Match, Spot};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::action::{Action, Dispatch};
use crate::looking::Look;
use crate::widgets::{highlight, reveal};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub matches: Vec<Match>,
    pub dispatch: Dispatch,
}

#[component]
pub fn GraphSearch(Props { matches, dispatch }: &Props) -> Html {
    let (input, text, chosen) = (use_node_ref(), use_state(String::new), use_state(|| 0));
    // The matches may still be those of fewer letters, and Enter must not go to one that no longer fits.
    let sought = lowercase(text.trim().trim_matches(['%', ':']));
    let matches: Vec<&Match> = matches.iter().filter(|found| lowercase(&found.name).contains(&sought)).collect();
    use_effect_with((), |()| || highlight("found", Vec::new()));
    let search = Callback::from({
        let (text, chosen, dispatch) = (text.clone(), chosen.clone(), dispatch.clone());
        move |typed: String| {
            text.set(typed.clone());
            chosen.set(0);
            dispatch.emit(Action::Look(Look::Search(typed)));
        }
    });
    let leave = Callback::from({
        let input = input.clone();
        move |spot: Option<Spot>| {
            let id = spot.map(|spot| match spot {
                Spot::Block(block) => format!("b{block}"),
                Spot::Inst(inst) => format!("i{inst}"),
            });
            id.iter().for_each(|id| reveal(id));
            highlight("found", id.into_iter().collect());
            input.cast::<HtmlInputElement>().map(|input| input.blur());
        }
    });
    let onkeydown = {
        let (chosen, leave) = (chosen.clone(), leave.clone());
        let spots: Vec<Spot> = matches.iter().map(|found| found.spot).collect();
        move |event: KeyboardEvent| {
            match event.key().as_str() {
                "ArrowDown" if !spots.is_empty() => chosen.set((*chosen + 1) % spots.len()),
                "ArrowUp" if !spots.is_empty() => chosen.set((*chosen + spots.len() - 1) % spots.len()),
                "Enter" if *chosen < spots.len() => leave.emit(Some(spots[*chosen])),
                "Escape" => leave.emit(None),
                _ => return,
            }
            event.prevent_default();
        }
    };
    let option = |(index, Match { name, detail, spot }): (usize, &Match)| {
        let spot = *spot;
        // Unlike a click, a press comes before the box loses the focus and its list.
        let onmousedown = leave.reform(move |_| Some(spot));
        html! {
            <li id={format!("match-{index}")} class="menu-item" role="option" aria-selected={(index == *chosen).to_string()} {onmousedown}>
                <code>{ name }</code>
                <span>{ detail }</span>
            </li>
        }
    };
    let has_list = !text.is_empty() && !matches.is_empty();
    html! {
        <div class="graph-search">
            <input
                ref={input}
                role="combobox"
                aria-label="Find a block or value"
                aria-keyshortcuts="/"
                aria-controls="matches"
                aria-expanded={has_list.to_string()}
                aria-activedescendant={has_list.then(|| format!("match-{}", *chosen))}
                placeholder="Find a block or value  /"
                spellcheck="false"
                autocomplete="off"
                value={(*text).clone()}
                oninput={search.reform(|event: InputEvent| event.target_unchecked_into::<HtmlInputElement>().value())}
                onblur={search.reform(|_| String::new())}
                {onkeydown}
            />
            if has_list {
                <ul id="matches" class="menu" role="listbox" aria-label="Matches">{ for matches.into_iter().enumerate().map(option) }</ul>
            } else if !text.is_empty() {
                <p class="menu" role="status">{ "No block or value has that name at this step." }</p>
            }
        </div>
    }
}

/// The browser has the tables for this, so the page need not.
fn lowercase(text: &str) -> String {
    js_sys::JsString::from(text).to_lower_case().into()
}
