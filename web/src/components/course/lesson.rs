//! A lesson's text beside the graph, with the paragraph that the graph shows marked.

use std::rc::Rc;

use backedge_protocol::{Chapter, Lesson, Listed, Passage, Staging, View};
use web_sys::Element;
use yew::prelude::*;

use super::claims::claims;
use super::text::{POINTED, Typesetter};
use super::{Glossary, corner, learn, link};
use crate::action::{Action, Dispatch, on, when};
use crate::components::ExerciseCard;
use crate::components::icons::{NEXT, PREVIOUS, icon};
use crate::course::{Learn, Route, Source};
use crate::preferences::{Panel, Prefer, Preferences};
use crate::widgets::{copy, highlight, show_passage};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub source: Source,
    pub lesson: Rc<Lesson>,
    pub at: usize,
    pub staging: Option<Rc<Staging>>,
    /// Whether the learner has stepped away from the paragraph's step.
    pub has_strayed: bool,
    pub is_edited: bool,
    pub has_shelved_edit: bool,
    pub contents: Rc<[Chapter]>,
    pub preferences: Preferences,
    pub dispatch: Dispatch,
}

#[component]
pub fn LessonPanel(props: &Props) -> Html {
    let Props { source, lesson, at, staging, contents, dispatch, .. } = props;
    let text = use_node_ref();
    use_effect_with((source.clone(), *at), {
        let text = text.clone();
        move |_| text.cast::<Element>().iter().for_each(show_passage)
    });
    let lit = staging.as_ref().filter(|_| !props.has_strayed).map(|staging| staging.highlight.clone());
    use_effect_with(lit.unwrap_or_default(), |lit| {
        highlight("lesson", lit.clone());
        || ["lesson", POINTED].into_iter().for_each(|layer| highlight(layer, Vec::new()))
    });
    let listed: Vec<_> = contents.iter().flat_map(|chapter| &chapter.lessons).collect();
    let position = listed.iter().position(|listed| listed.name == source.0);
    html! {
        <aside class="lesson" aria-label="Lesson">
            <div class="lesson-head">
                { link(Route::Contents, classes!("quiet"), html! { <>{ icon(PREVIOUS) }{ "Contents" }</> }, dispatch) }
                <CopyLink route={Route::Lesson(source.clone(), *at)} />
                { corner(dispatch) }
            </div>
            <div class="lesson-text" ref={text}>
                <header>
                    if let Some(position) = position { <p class="caption">{ format!("Lesson {} of {}", position + 1, listed.len()) }</p> }
                    <h2>{ &lesson.title }</h2>
                </header>
                { for lesson.passages.iter().enumerate().map(|(index, it)| passage(props, index, it)) }
            </div>
            { edit_notice(props) }
            { foot(props, position.and_then(|position| listed.get(position + 1).copied())) }
            <Glossary {dispatch} />
        </aside>
    }
}

fn passage(props: &Props, index: usize, passage: &Passage) -> Html {
    let Props { source, lesson, at, staging, has_strayed, dispatch, .. } = props;
    let is_current = index == *at;
    let staging = staging.as_ref().filter(|_| is_current);
    let typesetter = Typesetter { source, mentions: staging.map_or(&[], |staging| &staging.mentions), dispatch };
    let show = learn(dispatch, Learn::Show(index));
    let onclick = when(dispatch, move |_: MouseEvent| (!is_current).then_some(Action::Learn(Learn::Show(index))));
    html! {
        <section class={classes!("passage", is_current.then_some("current"))} {onclick}>
            <button class="number" aria-label={format!("Paragraph {}", index + 1)} aria-current={is_current.then_some("step")} onclick={&show}>
                { index + 1 }
            </button>
            { typesetter.set(&passage.text) }
            for (line, body) in &passage.exercises {
                <ExerciseCard key={format!("{} {line}", lesson.title)} body={body.clone()} case={Rc::new(lesson.case(passage))} />
            }
            if let Some(staging) = staging { { claims(&passage.cue.claims, staging) } }
            if is_current && *has_strayed { <button class="mention return" onclick={show}>{ "Show this paragraph’s step again" }</button> }
        </section>
    }
}

#[derive(PartialEq, Properties)]
struct CopyLinkProps {
    route: Route,
}

#[component]
fn CopyLink(CopyLinkProps { route }: &CopyLinkProps) -> Html {
    let (copied, url) = (use_state(String::new), format!("{}{}", crate::address::home(), route.fragment()));
    let label = if *copied == url { "Copied" } else { "Copy link" };
    let onclick = move |_| {
        let (copied, url) = (copied.clone(), url.clone());
        wasm_bindgen_futures::spawn_local(async move {
            if copy(&url).await.is_truthy() {
                copied.set(url);
            }
        });
    };
    html! { <button class="quiet" title="Copy a link to this paragraph" aria-live="polite" {onclick}>{ label }</button> }
}

#[derive(PartialEq, Properties)]
struct FlipProps {
    is_comparison: bool,
}

/// On a phone there is room for one of the two graphs. The styles show the one whose button is pressed.
#[component]
fn Flip(&FlipProps { is_comparison }: &FlipProps) -> Html {
    let shown = use_state(|| usize::from(!is_comparison));
    let button = |(side, label): (usize, &str)| {
        let (is_shown, shown) = (*shown == side, shown.setter());
        html! { <button aria-pressed={is_shown.to_string()} onclick={move |_| shown.set(side)}>{ label }</button> }
    };
    let labels = if is_comparison { ["A", "B"] } else { ["Before", "After"] };
    html! { <div class="segments flip" role="group" aria-label="Graph">{ for labels.into_iter().enumerate().map(button) }</div> }
}

fn edit_notice(&Props { is_edited, has_shelved_edit, ref dispatch, .. }: &Props) -> Html {
    html! {
        if is_edited {
            <p class="edited">
                { "You have edited the IR." }
                <button class="mention" onclick={learn(dispatch, Learn::Restore)}>{ "Return to the lesson’s IR" }</button>
            </p>
        } else if has_shelved_edit {
            <p class="edited" role="status">{ "Your version is kept as a draft, under Examples." }</p>
        }
    }
}

fn foot(Props { lesson, at, preferences, dispatch, .. }: &Props, following: Option<&Listed>) -> Html {
    let toggle = |label, panel| {
        let (is_shown, onclick) = (preferences.shows(panel), on(dispatch, Action::Prefer(Prefer::Toggle(panel))));
        html! { <button class={classes!("quiet", is_shown.then_some("active"))} aria-pressed={is_shown.to_string()} {onclick}>{ label }</button> }
    };
    let (label, wish) = match following {
        _ if at + 1 < lesson.passages.len() => ("Continue", Learn::Next),
        Some(next) => ("Next lesson", Learn::Open(Route::Lesson(Source(next.name.clone()), 0))),
        None => ("Finish", Learn::Open(Route::Contents)),
    };
    html! {
        <div class="lesson-foot" style={format!("--read: {}%", (at + 1) * 100 / lesson.passages.len())}>
            <div class="panels" role="group" aria-label="Panels">
                { toggle("Edit IR", Panel::Input) }{ toggle("Steps", Panel::Steps) }{ toggle("Timeline", Panel::Foot) }
            </div>
            <div class="flipper"><Flip key={*at} is_comparison={lesson.passages[*at].view == View::Comparison} /></div>
            <button class="button" aria-label="Previous paragraph" title="Previous paragraph ([ or Page Up)" disabled={*at == 0} onclick={learn(dispatch, Learn::Previous)}>
                { icon(PREVIOUS) }
            </button>
            <button class="button primary" title="] or Page Down" onclick={learn(dispatch, wish)}>{ label }{ icon(NEXT) }</button>
        </div>
    }
}
