//! One entry of the pipeline, with its options.

use std::cell::RefCell;
use std::rc::Rc;

use backedge_protocol::{Catalog, ParameterEntry, Setting, pipeline_text};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::pass_cards::PassCards;
use crate::action::when;

/// What is nested deeper is edited as text.
const DEEPEST_CARDS: usize = 6;

const HISTORIC_BUG: &str = "A historic LLVM bug is switched on";
const FIX: &str = "Switch the fix on";

/// The passes of the pipeline that only LLVM has.
#[derive(Clone, PartialEq)]
pub struct Skipped(pub Vec<String>);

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
    /// How many adaptors the entry is in.
    pub depth: usize,
    /// The index of the card that is being dragged.
    pub dragged: Rc<RefCell<Option<usize>>>,
    pub on_change: Callback<Change>,
}

#[component]
pub fn PassCard(props: &Props) -> Html {
    let &Props { ref catalog, ref entry, index, length, depth, ref dragged, ref on_change } = props;
    let name = pipeline_text::name(entry);
    let made_by_hand = catalog.moves.iter().find(|it| it.name == name);
    let pass = catalog.passes.iter().find(|pass| pass.name == name).or(made_by_hand);
    let parameters = pass.map_or(&[][..], |pass| &pass.parameters);
    let adaptor = pipeline_text::adaptor(entry).filter(|_| depth < DEEPEST_CARDS);
    let is_open = use_state(|| false);
    let toggle = {
        let is_open = is_open.clone();
        move |_| is_open.set(!*is_open)
    };

    let is_options = name == "options";
    let is_skipped = use_context::<Skipped>().is_some_and(|skipped| skipped.0.iter().any(|it| it == name));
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
    // A choice that is not the default says which variant this is, so it is always in sight.
    let is_shown = |parameter: &&ParameterEntry| {
        *is_open
            || (is_options && entry == name)
            || matches!(pipeline_text::setting(entry, parameter), Setting::Choice(1..))
    };
    html! {
        <li class={classes!("card", is_options.then_some("historic"), is_skipped.then_some("lacking"), made_by_hand.map(|_| "move"))} {ondragover} {ondrop}>
            <div class="card-head" draggable="true" {ondragstart} {ondragend}>
                <code title={pass.map_or(entry.to_string(), |pass| format!("{entry}\n{}", pass.summary))}>{ adaptor.map_or(if is_options { name } else { entry }, |(head, _)| head) }</code>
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
            if let Some(pass) = pass.filter(|_| !is_options) { <p title={pass.summary.clone()}>{ &pass.summary }</p> }
            { for parameters.iter().filter(is_shown).map(|parameter| option(props, parameter, *is_open)) }
            if is_options { { options_remark(props) } }
            if let Some((head, inner)) = adaptor { { inner_cards(props, head, inner) } }
            if let Some(preset) = catalog.preset(entry) {
                { remark(&preset.summary, "Write it out", on_change, Change::Replace(index, preset.pipeline.clone())) }
            }
        </li>
    }
}

fn inner_cards(props: &Props, head: &str, inner: &str) -> Html {
    let (index, label, head) = (props.index, format!("Passes in {head}"), head.to_owned());
    let on_edit = props.on_change.reform(move |text: String| {
        if text.is_empty() { Change::Remove(index) } else { Change::Replace(index, format!("{head}({text})")) }
    });
    html! { <PassCards catalog={&props.catalog} {label} text={inner.to_owned()} depth={props.depth + 1} {on_edit} /> }
}

fn options_remark(Props { catalog, entry, index, on_change, .. }: &Props) -> Html {
    let is_bug = |option: &&str| catalog.historic_bugs.iter().any(|bug| bug == option);
    let (bugs, others): (Vec<_>, Vec<_>) = pipeline_text::options(entry).partition(is_bug);
    let (text, button, change) = match (bugs.is_empty(), others.is_empty()) {
        (true, true) => return Html::default(),
        (true, false) => ("A variant from an LLVM review is switched on", "Use the defaults", Change::Remove(*index)),
        (false, true) => (HISTORIC_BUG, FIX, Change::Remove(*index)),
        (false, false) => (HISTORIC_BUG, FIX, Change::Replace(*index, format!("options<{}>", others.join(";")))),
    };
    remark(text, button, on_change, change)
}

fn remark(text: &str, button: &str, on_change: &Callback<Change>, change: Change) -> Html {
    let onclick = on_change.reform(move |_| change.clone());
    html! { <div class="card-remark">{ text }{ " " }<button class="mention" {onclick}>{ button }</button></div> }
}

fn option(props: &Props, parameter: &ParameterEntry, is_explained: bool) -> Html {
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
            // Once the user has chosen, only a new element shows another choice.
            <select key={chosen} {onchange}>
                for (index, choice) in parameter.choices.iter().enumerate() {
                    <option value={index.to_string()} selected={index == chosen}>{ choice }</option>
                }
            </select>
        },
    };
    html! {
        <label class="option" title={parameter.summary.clone()}>
            <code>{ &parameter.name }</code>
            { input }
            if is_explained { <span>{ &parameter.summary }</span> }
        </label>
    }
}
