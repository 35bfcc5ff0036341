//! The levels, and the presets of each review. Choosing one writes its pipeline out, to be edited like any other.

use std::rc::Rc;

use backedge_protocol::{Catalog, PresetEntry};
use web_sys::HtmlSelectElement;
use yew::prelude::*;

use super::prose::prose;
use crate::action::{Action, Dispatch};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub catalog: Rc<Catalog>,
    pub pipeline: AttrValue,
    pub dispatch: Dispatch,
}

#[component]
pub fn PresetPicker(Props { catalog, pipeline, dispatch }: &Props) -> Html {
    let select = use_node_ref();
    // Several presets can have the same pipeline, so the one that was picked has precedence.
    let picked = use_state(String::new);
    let is_current =
        |preset: &&PresetEntry| preset.pipeline == pipeline.trim() || catalog.preset(pipeline) == Some(preset);
    let current = catalog.preset(&picked).filter(is_current).or_else(|| catalog.presets.iter().find(is_current));
    use_effect({
        let (select, name) = (select.clone(), current.map(|preset| preset.name.clone()).unwrap_or_default());
        move || select.cast::<HtmlSelectElement>().into_iter().for_each(|select| select.set_value(&name))
    });
    let onchange = {
        let (catalog, dispatch) = (catalog.clone(), dispatch.clone());
        move |event: Event| {
            if let Some(preset) = catalog.preset(&event.target_unchecked_into::<HtmlSelectElement>().value()) {
                picked.set(preset.name.clone());
                dispatch.emit(Action::EditPipeline(preset.pipeline.clone()));
            }
        }
    };
    let review = |preset: &PresetEntry| {
        preset.name.split_once('/').map_or("Levels".into(), |(review, _)| review.to_ascii_uppercase())
    };
    html! {
        <>
            <div class="picker presets">
                <select aria-label="Preset" ref={select} {onchange}>
                    <option value="" disabled=true>{ "Preset…" }</option>
                    for family in catalog.presets.chunk_by(|one, other| review(one) == review(other)) {
                        <optgroup label={review(&family[0])}>
                            for preset in family {
                                <option value={preset.name.clone()} title={preset.summary.clone()}>{ &preset.name }</option>
                            }
                        </optgroup>
                    }
                </select>
            </div>
            if let Some(preset) = current { <p class="preset-summary">{ prose(&preset.summary) }</p> }
        </>
    }
}
