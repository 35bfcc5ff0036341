//! An exercise in a lesson: a card that opens it.

use std::rc::Rc;

use backedge_protocol::{Case, ExerciseKind, exercise_fields};
use yew::prelude::*;

use super::dialog::ExerciseDialog;

#[derive(PartialEq, Properties)]
pub struct Props {
    /// The `key: value` lines of the lesson's `exercise` block.
    pub body: AttrValue,
    pub case: Rc<Case>,
    #[prop_or_default]
    pub on_solved: Callback<()>,
}

#[component]
pub fn ExerciseCard(Props { body, case, on_solved }: &Props) -> Html {
    let (is_open, later_seeds) = (use_state(|| false), use_state(|| 0u32));
    // A lesson may give the same card another exercise.
    let solved = use_state(|| None::<AttrValue>);
    let field = |wanted| exercise_fields(body).filter(|&(key, _)| key == wanted).last().map(|(_, value)| value);
    let title = field("ask").and_then(ExerciseKind::named).map_or("An exercise", ExerciseKind::title);
    let (is_random, is_solved) = (field("level").is_some(), solved.as_ref() == Some(body));
    let description = match field("seed").map_or(Ok(1u32), str::parse) {
        Ok(seed) if is_random => format!("{body}\nseed: {}", seed.wrapping_add(*later_seeds)).into(),
        _ => body.clone(),
    };
    let set_open = |open| {
        let is_open = is_open.clone();
        Callback::from(move |()| is_open.set(open))
    };
    let on_another = is_random.then(|| Callback::from(move |()| later_seeds.set(*later_seeds + 1)));
    let body = body.clone();
    let on_solved = on_solved.reform(move |()| solved.set(Some(body.clone())));
    html! {
        <div class={classes!("exercise-card", is_solved.then_some("solved"))} role="group" aria-label={format!("Exercise: {title}")}>
            <div>
                <span class="caption">{ if is_solved { "✓ Solved" } else { "Exercise" } }</span>
                <strong>{ title }</strong>
            </div>
            <button class={classes!("button", (!is_solved).then_some("primary"))} onclick={set_open(true).reform(drop)}>{ "Start" }</button>
            if *is_open {
                <ExerciseDialog name="Exercise" {description} {case} {on_another} {on_solved} on_close={set_open(false)}>
                    <span>{ title }</span>
                </ExerciseDialog>
            }
        </div>
    }
}
