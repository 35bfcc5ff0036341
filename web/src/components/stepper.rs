//! The buttons and the scrubber that move from step to step.

use backedge_protocol::Cursor;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::prose::count;
use crate::action::{Action, Dispatch, Move, on};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub cursor: Cursor,
    pub steps: u32,
    pub enabled: bool,
    pub dispatch: Dispatch,
}

#[component]
pub fn Stepper(&Props { cursor, steps, enabled, ref dispatch }: &Props) -> Html {
    let position = match cursor {
        Cursor::INPUT => format!("Input · {}", count(steps, "step")),
        Cursor { step, decline: 0 } => format!("Step {step} of {steps}"),
        Cursor { step, .. } => format!("Declined · {step} of {steps} taken"),
    };
    let button = |text, label, to, can_move: bool| {
        let onclick = on(dispatch, Action::Move(to));
        // Only the ends look disabled, so that the buttons do not blink with every edit.
        let class = classes!("button", (!can_move).then_some("at-end"));
        html! { <button {class} aria-label={label} title={label} disabled={!(enabled && can_move)} {onclick}>{ text }</button> }
    };
    let oninput = dispatch.reform(|event: InputEvent| {
        let step = event.target_unchecked_into::<HtmlInputElement>().value_as_number();
        Action::Move(Move::To(Cursor::at_step(step as u32)))
    });
    let scrubber = use_node_ref();
    // Set after `max`, which would otherwise clamp it.
    use_effect({
        let scrubber = scrubber.clone();
        move || scrubber.cast::<HtmlInputElement>().iter().for_each(|it| it.set_value_as_number(cursor.step.into()))
    });
    let (has_earlier, has_later) = (cursor != Cursor::INPUT, cursor.step < steps);
    html! {
        <div class="stepper">
            <h2 class="caption">{ &position }</h2>
            <div class="actions">
                { button("⇤", "Go to the input", Move::First, has_earlier) }
                { button("← Previous", "Previous step", Move::PreviousStep, has_earlier) }
                { button("Next →", "Next step", Move::NextStep, has_later) }
                { button("⇥", "Go to the end", Move::Last, has_later) }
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
