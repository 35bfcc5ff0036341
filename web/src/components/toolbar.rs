//! The toolbar's file button and pickers.

use std::rc::Rc;

use backedge_protocol::{Catalog, Outcome, TargetChoice};
use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use super::prose::count;
use crate::action::{Action, Dispatch, when};

/// A list of 300,000 functions holds the page up for seconds, so a longer one than this is shown a part at a time.
const LISTED_FUNCTIONS: usize = 5000;

#[derive(PartialEq, Properties)]
pub struct OpenButtonProps {
    pub dispatch: Dispatch,
}

#[component]
pub fn OpenButton(OpenButtonProps { dispatch }: &OpenButtonProps) -> Html {
    let dispatch = dispatch.clone();
    let onchange = move |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        if let Some(file) = input.files().and_then(|files| files.get(0)) {
            dispatch.emit(Action::OpenFile(file));
        }
        // Choosing the same file again must count as a change.
        input.set_value("");
    };
    html! { <label class="button">{ "Open a file…" }<input type="file" class="unseen" {onchange} /></label> }
}

#[derive(PartialEq, Properties)]
pub struct FunctionPickerProps {
    pub outcome: Option<Rc<Outcome>>,
    pub dispatch: Dispatch,
}

#[component]
pub fn FunctionPicker(FunctionPickerProps { outcome, dispatch }: &FunctionPickerProps) -> Html {
    let functions = outcome.as_ref().map_or(&[][..], |outcome| &outcome.functions);
    let selected = outcome.as_ref().and_then(|outcome| functions.iter().position(|it| it.name == outcome.function));
    let part = selected.unwrap_or(0) / LISTED_FUNCTIONS;
    let mut options = Vec::new();
    for (index, functions) in functions.chunks(LISTED_FUNCTIONS).enumerate() {
        let (first, choose) = (&functions[0], |name: &String| Action::ChooseFunction(name.clone()));
        if index != part {
            let label = format!("{} from {} on…", count(functions.len() as u32, "function"), first.label);
            options.push((label, choose(&first.name)));
            continue;
        }
        options.extend(functions.iter().map(|function| match function.loops {
            0 => (function.label.clone(), choose(&function.name)),
            loops => (format!("{} · {}", function.label, count(loops, "loop")), choose(&function.name)),
        }));
    }
    // Each part before this one has one option.
    let selected = selected.map(|index| part + index % LISTED_FUNCTIONS);
    html! { <Picker label="Function" options={Rc::from(options)} {selected} {dispatch} /> }
}

#[derive(PartialEq, Properties)]
pub struct TargetPickerProps {
    pub catalog: Rc<Catalog>,
    pub outcome: Option<Rc<Outcome>>,
    pub choice: TargetChoice,
    pub dispatch: Dispatch,
}

#[component]
pub fn TargetPicker(TargetPickerProps { catalog, outcome, choice, dispatch }: &TargetPickerProps) -> Html {
    let own = outcome.as_ref().map_or("Module's own".into(), |it| format!("Module's own ({})", it.module_target));
    let mut targets = vec![(own, TargetChoice::default())];
    targets.extend(catalog.targets.iter().map(|target| (target.label.clone(), target.choice.clone())));
    // A link from the command line can name any target.
    if targets.iter().all(|(_, listed)| listed != choice) {
        targets.push((format!("{} {} {}", choice.triple, choice.cpu, choice.features), choice.clone()));
    }
    let selected = targets.iter().position(|(_, listed)| listed == choice);
    let options: Rc<[_]> = targets.into_iter().map(|(label, target)| (label, Action::ChooseTarget(target))).collect();
    html! { <Picker label="Target" {options} {selected} {dispatch} /> }
}

#[derive(PartialEq, Properties)]
pub struct PickerProps {
    pub label: &'static str,
    pub options: Rc<[(String, Action)]>,
    pub selected: Option<usize>,
    pub dispatch: Dispatch,
}

#[component]
pub fn Picker(PickerProps { label, options, selected, dispatch }: &PickerProps) -> Html {
    let select = use_node_ref();
    // Once the user has chosen, the `selected` attribute no longer decides what is shown.
    use_effect({
        let (select, index) = (select.clone(), selected.map_or(-1, |index| index as i32));
        move || select.cast::<HtmlSelectElement>().into_iter().for_each(|select| select.set_selected_index(index))
    });
    let onchange = when(dispatch, {
        let options = options.clone();
        move |event: Event| {
            let index = event.target_unchecked_into::<HtmlSelectElement>().selected_index();
            options.get(index as usize).map(|(_, action)| action.clone())
        }
    });
    html! {
        <div class="picker">
            <label for={*label}>{ *label }</label>
            <select id={*label} ref={select} disabled={options.is_empty()} {onchange}>
                for (label, _) in options.iter() { <option>{ label }</option> }
            </select>
        </div>
    }
}
