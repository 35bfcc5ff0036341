//! The list of lessons, with how far the learner has come.

use std::rc::Rc;

use backedge_protocol::{Chapter, Listed};
use yew::prelude::*;

use super::{Glossary, corner, link};
use crate::action::Dispatch;
use crate::course::{Route, Source, memory};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub contents: Option<Result<Rc<[Chapter]>, String>>,
    pub dispatch: Dispatch,
}

#[component]
pub fn ContentsPanel(Props { contents, dispatch }: &Props) -> Html {
    html! {
        <aside class="lesson" aria-label="Course">
            <div class="lesson-head"><span class="caption">{ "Learn" }</span>{ corner(dispatch) }</div>
            { match contents {
                None => html! { <p class="placeholder working">{ "Fetching the lessons…" }</p> },
                Some(Err(why)) => html! { <p class="placeholder" role="alert">{ "The list of lessons is missing. " }{ why }</p> },
                Some(Ok(chapters)) => list(chapters, dispatch),
            } }
            <Glossary {dispatch} />
        </aside>
    }
}

fn list(chapters: &[Chapter], dispatch: &Dispatch) -> Html {
    let all = || chapters.iter().flat_map(|chapter| &chapter.lessons);
    let is_read = |lesson: &&Listed| memory::progress(&lesson.name) == 100;
    let (read, next) = (all().filter(is_read).count(), all().find(|lesson| !is_read(lesson)));
    let start = |lesson: &Listed| Route::Lesson(Source(lesson.name.clone()), 0);
    let item = |lesson: &Listed| {
        let number = all().position(|other| other == lesson).unwrap_or_default() + 1;
        let percent = memory::progress(&lesson.name);
        let words = html! {
            <>
                <span class="dial" style={format!("--read: {percent}%")} aria-hidden="true">
                    if percent == 100 { { "✓" } } else { { number } }
                </span>
                <strong>{ &lesson.title }</strong>
                <span class="summary">{ &lesson.summary }</span>
                if percent > 0 { <span class="unseen">{ format!("{percent}% read") }</span> }
            </>
        };
        html! { <li>{ link(start(lesson), classes!("listed", (percent == 100).then_some("read")), words, dispatch) }</li> }
    };
    html! {
        <div class="lesson-text contents">
            <h2>{ "How compilers shape loops" }</h2>
            <p>{ "Short lessons on a live optimizer. Each paragraph takes the graph to the step it speaks of, and you can edit the IR at any point." }</p>
            <p class="resume">
                if let Some(next) = next {
                    { link(start(next), classes!("button", "primary"), html! { if read == 0 { { "Start the course" } } else { { "Continue" } } }, dispatch) }
                }
                <span>{ format!("{read} of {} read", all().count()) }</span>
            </p>
            for chapter in chapters {
                <h3 class="caption">{ &chapter.heading }</h3>
                <ol aria-label={chapter.heading.clone()}>{ for chapter.lessons.iter().map(item) }</ol>
            }
            <h3 class="caption">{ "On your own" }</h3>
            <button class="listed" onclick={|_| crate::components::open_practice()}>
                <span class="dial" style="--read: 0%" aria-hidden="true">{ "∞" }</span>
                <strong>{ "Practice" }</strong>
                <span class="summary">{ "Every kind of exercise, on random graphs" }</span>
            </button>
            <p class="own">{ "A lesson is one Markdown file. To teach your own, drop it on this page." }</p>
        </div>
    }
}
