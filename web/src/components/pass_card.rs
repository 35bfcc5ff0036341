//! One entry of the pipeline, with its options.

use std::cell::RefCell;
use std::rc::Rc;

use backedge_protocol::{Catalog, ParameterEntry, Setting, pipeline_text};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::action::when;

/// An edit to the pipeline's list of entries.
#[derive(Clone)]
pub enum Change {
    Append(String),
    Replace(usize, String),
    Remove(usize),
    Move { from: usize, to: usize },
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub catalog: Rc<Catalog>,
    pub entry: AttrValue,
    pub index: usize,
    /// How many entries the pipeline has.
    pub length: usize,
    /// The index of the card that is being dragged.
    pub dragged: Rc<RefCell<Option<usize>>>,
    pub on_change: Callback<Change>,
}

#[component]
pub fn PassCard(props: &Props) -> Html {
    let &Props { ref catalog, ref entry, index, length, ref dragged, ref on_change } = props;
    let name = pipeline_text::name(entry);
    let pass = catalog.passes.iter().find(|pass| pass.name == name);
    let parameters = pass.map_or(&[][..], |pass| &pass.parameters);
    let is_open = use_state(|| false);
    let toggle = {
        let is_open = is_open.clone();
        move |_| is_open.set(!*is_open)
    };

    let (picked_up, put_down, hovering, dropped) = (dragged.clone(), dragged.clone(), dragged.clone(), dragged.clone());
    let ondragstart = move |_| *picked_up.borrow_mut() = Some(index);
    let ondragend = move |_| *put_down.borrow_mut() = None;
    let ondragover = move |event: DragEvent| hovering.borrow().iter().for_each(|_| event.prevent_default());
    let ondrop = when(on_change, move |_| dropped.take().map(|from| Change::Move { from, to: index }));

    let button = |text, label: String, change: Option<Change>| {
        let disabled = change.is_none();
        let onclick = when(on_change, move |_| change.clone());
        html! { <button class="icon" title={label.clone()} aria-label={label} {disabled} {onclick}>{ text }</button> }
    };
    let move_to = |to: Option<usize>| to.filter(|&to| to < length).map(|to| Change::Move { from: index, to });
    html! {
        <li class="card" {ondragover} {ondrop}>
            <div class="card-head" draggable="true" {ondragstart} {ondragend}>
                <code title={entry}>{ entry }</code>
                <span class="card-tools">
                    { button("↑", format!("Move {name} up"), move_to(index.checked_sub(1))) }
                    { button("↓", format!("Move {name} down"), move_to(Some(index + 1))) }
                    { button("×", format!("Remove {name}"), Some(Change::Remove(index))) }
                </span>
                if !parameters.is_empty() {
                    <button
                        class="icon opens"
                        title="Options"
                        aria-label={format!("Options of {name}")}
                        aria-expanded={is_open.to_string()}
                        onclick={toggle}
                    />
                }
            </div>
            if let Some(pass) = pass { <p title={pass.summary.clone()}>{ &pass.summary }</p> }
            if *is_open { { for parameters.iter().map(|parameter| option(props, parameter)) } }
        </li>
    }
}

fn option(props: &Props, parameter: &ParameterEntry) -> Html {
    let onchange = when(&props.on_change, {
        let (entry, index, parameter) = (props.entry.clone(), props.index, parameter.clone());
        move |event: Event| {
            // A select has a value just as an input does.
            let input: HtmlInputElement = event.target_unchecked_into();
            let value = match parameter.default {
                Setting::Flag(_) => Setting::Flag(input.checked()),
                Setting::Number(_) => Setting::Number(input.value().parse().ok()?),
                Setting::Choice(_) => Setting::Choice(input.value().parse().ok()?),
            };
            Some(Change::Replace(index, pipeline_text::with_setting(&entry, &parameter, value)))
        }
    });
    let input = match pipeline_text::setting(&props.entry, parameter) {
        Setting::Flag(checked) => html! { <input type="checkbox" {checked} {onchange} /> },
        Setting::Number(number) => html! { <input type="number" min="0" value={number.to_string()} {onchange} /> },
        Setting::Choice(chosen) => html! {
            <select {onchange}>
                for (index, choice) in parameter.choices.iter().enumerate() {
                    <option value={index.to_string()} selected={index == chosen}>{ choice }</option>
                }
            </select>
        },
    };
    html! { <label class="option"><code>{ &parameter.name }</code>{ input }<span>{ &parameter.summary }</span></label> }
}
