//! The buttons and the scrubber that move from step to step.

use backedge_protocol::Cursor;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::icons::{FIRST, LAST, NEXT, PAUSE, PLAY, PREVIOUS, icon};
use super::prose::count;
use crate::action::{Action, Dispatch, Move, on};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub cursor: Cursor,
    pub steps: u32,
    /// Whether the filter leaves a step after this one.
    pub has_later: bool,
    pub is_playing: bool,
    pub enabled: bool,
    pub dispatch: Dispatch,
}

#[component]
pub fn Stepper(&Props { cursor, steps, has_later, is_playing, enabled, ref dispatch }: &Props) -> Html {
    // The cursor outlives a text that was cleared.
    let cursor = if cursor.step > steps { Cursor::INPUT } else { cursor };
    let position = match cursor {
        Cursor::INPUT => format!("Input · {}", count(steps, "step")),
        Cursor { step, decline: 0 } => format!("Step {step} of {steps}"),
        Cursor { step, .. } => format!("Declined · {step} of {steps} taken"),
    };
    let button = |text: Html, label, action, can_move: bool| {
        let onclick = on(dispatch, action);
        // Only the ends look disabled, so that the buttons do not blink with every edit.
        let class = classes!("button", (!can_move).then_some("at-end"));
        html! { <button {class} aria-label={label} title={label} disabled={!(enabled && can_move)} {onclick}>{ text }</button> }
    };
    let oninput = dispatch.reform(|event: InputEvent| {
        let step = event.target_unchecked_into::<HtmlInputElement>().value_as_number();
        Action::Move(Move::Near(Cursor::at_step(step as u32)))
    });
    let scrubber = use_node_ref();
    // Set after `max`, which would otherwise clamp it.
    use_effect({
        let scrubber = scrubber.clone();
        move || scrubber.cast::<HtmlInputElement>().iter().for_each(|it| it.set_value_as_number(cursor.step.into()))
    });
    let has_earlier = cursor != Cursor::INPUT;
    let (play_icon, play_label) = if is_playing { (PAUSE, "Pause") } else { (PLAY, "Play") };
    html! {
        <div class="stepper">
            <h2 class="caption">{ &position }</h2>
            <div class="actions">
                { button(icon(FIRST), "Go to the input", Action::Move(Move::First), has_earlier) }
                { button(icon(PREVIOUS), "Previous step", Action::Move(Move::PreviousStep), has_earlier) }
                { button(html! { <>{ "Next" }{ icon(NEXT) }</> }, "Next step", Action::Move(Move::NextStep), has_later) }
                { button(icon(LAST), "Go to the end", Action::Move(Move::Last), has_later) }
                { button(icon(play_icon), play_label, Action::TogglePlay, steps > 0) }
            </div>
            <input
                type="range"
                ref={scrubber}
                aria-label="Step"
                aria-valuetext={position}
                max={steps.to_string()}
                disabled={steps == 0}
                {oninput}
            />
        </div>
    }
}
