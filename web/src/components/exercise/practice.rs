//! Endless practice on random functions. The address names the exercise, as `?practice=latches&level=2&seed=7`.

use backedge_protocol::{ExerciseKind, HIGHEST_LEVEL};
use gloo::events::EventListener;
use gloo::utils::window;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::dialog::ExerciseDialog;
use crate::action::when;
use crate::widgets::{copy, query_value, write_query};

const KEYS: [&str; 3] = ["practice", "level", "seed"];
/// Tells the view that the address has changed.
const OPENED: &str = "backedge-practice";
/// A first seed is short enough to be read out.
const FIRST_SEEDS: f64 = 9999.0;
const LEVELS: [&str; HIGHEST_LEVEL as usize] = ["Easy", "Medium", "Hard"];

#[derive(Clone, Copy, PartialEq)]
struct Drill {
    kind: ExerciseKind,
    level: u32,
    seed: u32,
}

impl Drill {
    fn fresh() -> Self {
        Self { kind: ExerciseKind::default(), level: 1, seed: 1 + (js_sys::Math::random() * FIRST_SEEDS) as u32 }
    }

    /// What the address leaves out or garbles is chosen afresh.
    fn in_address() -> Option<Self> {
        let ([kind, level, seed], fresh) = (KEYS.map(query_value), Self::fresh());
        let number = |text: Option<String>| text?.parse::<u32>().ok();
        Some(Self {
            kind: ExerciseKind::named(&kind?).unwrap_or(fresh.kind),
            level: number(level).unwrap_or(fresh.level).clamp(1, HIGHEST_LEVEL),
            seed: number(seed).unwrap_or(fresh.seed),
        })
    }

    fn values(self) -> Vec<String> {
        vec![self.kind.word().into(), self.level.to_string(), self.seed.to_string()]
    }

    fn link(self) -> String {
        let pairs: Vec<_> = KEYS.iter().zip(self.values()).map(|(key, value)| format!("{key}={value}")).collect();
        let home = crate::address::home();
        format!("{}?{}", home.split('?').next().unwrap_or_default(), pairs.join("&"))
    }
}

fn write_address(drill: Option<Drill>, is_new_entry: bool) {
    write_query(KEYS.map(Into::into).into(), drill.map(Drill::values).unwrap_or_default(), is_new_entry);
}

/// Opens the view on a new exercise. Back closes it.
pub fn open_practice() {
    write_address(Some(Drill::fresh()), true);
    window().dispatch_event(&Event::new(OPENED).expect("any name will do")).ok();
}

#[component]
pub fn Practice() -> Html {
    let (drill, copied) = (use_state(Drill::in_address), use_state(|| None));
    let solved = use_state(Vec::<String>::new);
    use_effect_with((), {
        let drill = drill.setter();
        move |()| {
            let listeners = ["popstate", OPENED].map(|name| {
                let drill = drill.clone();
                EventListener::new(&window(), name, move |_| drill.set(Drill::in_address()))
            });
            move || drop(listeners)
        }
    });
    use_effect_with(*drill, |&drill| {
        if drill.is_some() || Drill::in_address().is_some() {
            write_address(drill, false);
        }
    });
    let Some(current @ Drill { kind, level, seed }) = *drill else { return Html::default() };
    let set = Callback::from(move |wanted| drill.set(wanted));
    // A select has a value just as an input does.
    let on_change = |change: fn(Drill, &str) -> Option<Drill>| {
        when(&set, move |event: Event| {
            change(current, &event.target_unchecked_into::<HtmlInputElement>().value()).map(Some)
        })
    };
    let description = kind.random(level, seed);
    let on_solved = {
        let (solved, description) = (solved.clone(), description.clone());
        move |()| solved.set(solved.iter().filter(|it| **it != description).chain([&description]).cloned().collect())
    };
    let copy_link = {
        let copied = copied.setter();
        move |_| {
            let copied = copied.clone();
            yew::platform::spawn_local(
                async move { copied.set(Some((current, copy(&current.link()).await.is_truthy()))) },
            );
        }
    };
    let on_another = Some(set.reform(move |()| Some(Drill { seed: seed.wrapping_add(1), ..current })));
    html! {
        <ExerciseDialog name="Practice" {description} {on_another} {on_solved} on_close={set.reform(|()| None)}>
            <select aria-label="Exercise" onchange={on_change(|drill, word| Some(Drill { kind: ExerciseKind::named(word)?, ..drill }))}>
                for (each, word, title) in ExerciseKind::ALL { <option value={word} selected={each == kind}>{ title }</option> }
            </select>
            <select aria-label="Level" onchange={on_change(|drill, text| Some(Drill { level: text.parse().ok()?, ..drill }))}>
                for (each, word) in (1..).zip(LEVELS) { <option value={each.to_string()} selected={each == level}>{ word }</option> }
            </select>
            <label>
                { "Seed" }
                <input
                    class="field"
                    type="number"
                    min="0"
                    max={u32::MAX.to_string()}
                    value={seed.to_string()}
                    onchange={on_change(|drill, text| Some(Drill { seed: text.parse().ok()?, ..drill }))}
                />
            </label>
            <button class="button copy" onclick={copy_link}>
                { match copied.filter(|&(drill, _)| drill == current) {
                    None => "Copy the link",
                    Some((_, true)) => "Copied",
                    Some((_, false)) => "Copy it from the address bar",
                } }
            </button>
            if !solved.is_empty() { <span class="score">{ format!("{} solved", solved.len()) }</span> }
        </ExerciseDialog>
    }
}
