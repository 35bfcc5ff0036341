//! The window of an exercise. It has a worker of its own, so the playground's run stays as it is.

use std::rc::Rc;

use backedge_link::Permalink;
use backedge_protocol::{Board, Case, Choice, Reply, Request, Wish};
use gloo::utils::{body, document, window};
use web_sys::{Element, HtmlDialogElement};
use yew::prelude::*;

use super::answer::{controls, does, verdict};
use super::figure::ExerciseFigure;
use super::work::{Deed, Manner, Work};
use crate::components::focus::focus;
use crate::components::prose::prose;
use crate::engine::{Answer, Engine};

/// The body's attribute while a dialog that is not modal lies over it.
const COVERED: &str = "data-covered";

#[derive(PartialEq, Properties)]
pub struct Props {
    /// Its accessible name, and its heading.
    pub name: &'static str,
    pub description: AttrValue,
    #[prop_or_default]
    pub case: Rc<Case>,
    /// What stands beside the heading.
    pub children: Html,
    /// Only a random exercise has another like it.
    pub on_another: Option<Callback<()>>,
    #[prop_or_default]
    pub on_solved: Callback<()>,
    pub on_close: Callback<()>,
}

pub enum Message {
    Learner(Deed),
    Engine(Answer),
    Retry,
}

pub struct ExerciseDialog {
    work: Work,
    engine: Option<Engine>,
    /// Outside whatever holds the component, whose styles would otherwise apply.
    host: Element,
    dialog: NodeRef,
    has_had_board: bool,
    /// Whether a marking has been asked for, and has yet to be brought into view.
    awaits_verdict: bool,
}

impl Component for ExerciseDialog {
    type Message = Message;
    type Properties = Props;

    fn create(context: &Context<Self>) -> Self {
        let host = document().create_element("div").expect("div is a valid name");
        body().append_child(&host).expect("the body takes a div");
        let work = Work::new(&context.props().description, &context.props().case);
        let mut this =
            Self { work, engine: None, host, dialog: NodeRef::default(), has_had_board: false, awaits_verdict: false };
        this.feed_engine(context);
        this
    }

    fn changed(&mut self, context: &Context<Self>, old: &Props) -> bool {
        let Props { description, case, .. } = context.props();
        if (description, case) != (&old.description, &old.case) {
            self.work = Work::new(description, case);
            self.feed_engine(context);
        }
        true
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message {
            Message::Learner(deed) => {
                self.awaits_verdict = matches!(deed, Deed::Wish(_));
                self.work.apply(deed);
            }
            Message::Retry => self.work = Work::new(&context.props().description, &context.props().case),
            Message::Engine(Err(reason)) => self.lose_engine(&reason),
            Message::Engine(Ok(reply)) => {
                self.engine.iter_mut().for_each(Engine::answered);
                if let Reply::Exercise(board) = reply
                    && self.work.receive(board)
                {
                    context.props().on_solved.emit(());
                }
            }
        }
        self.feed_engine(context);
        true
    }

    fn rendered(&mut self, _: &Context<Self>, first_render: bool) {
        let Some(dialog) = self.dialog.cast::<HtmlDialogElement>() else { return };
        let has_focus = document().has_focus().unwrap_or(false);
        if first_render && crate::address::is_embedded() && !has_focus {
            // Showing it would take the focus from the page around the frame, and scroll that.
            dialog.set_open(true);
            body().toggle_attribute_with_force(COVERED, true).ok();
        } else if first_render {
            dialog.show_modal().ok();
        }
        let is_first_board = self.work.board.is_some() && !std::mem::replace(&mut self.has_had_board, true);
        if !self.work.is_busy() && std::mem::take(&mut self.awaits_verdict) {
            crate::widgets::reveal_verdict();
        }
        // The control that had the focus may have gone with the last board.
        let is_lost = document().active_element().is_none_or(|active| active == *body() || active == **dialog);
        if (is_first_board || is_lost) && dialog.open() && has_focus {
            focus(".exercise .question");
        }
    }

    fn destroy(&mut self, _: &Context<Self>) {
        self.host.remove();
        body().remove_attribute(COVERED).ok();
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let Props { name, children, on_close, .. } = context.props();
        let close = {
            let dialog = self.dialog.clone();
            move |_| dialog.cast::<HtmlDialogElement>().iter().for_each(HtmlDialogElement::close)
        };
        // The playground's keys would act behind the dialog.
        let onkeydown = |event: KeyboardEvent| event.stop_propagation();
        let busy = self.work.is_busy().to_string();
        let dialog = html! {
            <dialog class="exercise" ref={&self.dialog} aria-label={*name} aria-busy={busy} onclose={on_close.reform(drop)} {onkeydown}>
                <div class="exercise-bar">
                    <h2>{ name }</h2>
                    { children.clone() }
                    <button class="button close" onclick={close}>{ "Close" }</button>
                </div>
                if let Some(problem) = &self.work.problem {
                    <div class="placeholder">
                        <p role="alert">{ prose(problem) }</p>
                        if self.engine.is_none() {
                            <button class="button" onclick={context.link().callback(|_| Message::Retry)}>{ "Try again" }</button>
                        }
                    </div>
                } else if let Some(board) = &self.work.board {
                    { self.board(context, board) }
                } else {
                    <p class="placeholder working" role="status">{ "Setting the exercise…" }</p>
                }
            </dialog>
        };
        create_portal(dialog, self.host.clone())
    }
}

impl ExerciseDialog {
    fn feed_engine(&mut self, context: &Context<Self>) {
        match &mut self.engine {
            None if self.work.problem.is_some() => {}
            None => match Engine::start(context.link().callback(Message::Engine)) {
                Ok(engine) => self.engine = Some(engine),
                Err(reason) => self.lose_engine(&reason),
            },
            Some(engine) if engine.is_idle() => {
                if let Some(attempt) = self.work.next_attempt() {
                    engine.send(&Request::Exercise(attempt.into()), None);
                }
            }
            Some(_) => {}
        }
    }

    fn lose_engine(&mut self, reason: &str) {
        (self.engine, self.work.problem) = (None, Some(format!("The optimizer stopped. {reason}")));
    }

    fn board(&self, context: &Context<Self>, board: &Rc<Board>) -> Html {
        let (work, on_deed) = (&self.work, &context.link().callback(Message::Learner));
        let (is_right, is_unanswered) = (work.is_right(), work.attempt.answer.is_empty());
        let button = |label, deed, is_primary: bool| {
            html! { <button class={classes!("button", is_primary.then_some("primary"))} onclick={does(on_deed, deed)}>{ label }</button> }
        };
        html! {
            <div class="exercise-board">
                <div class="task">
                    <h3 class="question" tabindex="-1">{ prose(&board.question) }</h3>
                    <details><summary>{ "Reminder" }</summary><p>{ prose(&board.reminder) }</p></details>
                </div>
                <div class={classes!("figures", board.figures.iter().any(|figure| figure.value.is_some()).then_some("to-choose"))}>{ for (0..board.figures.len()).map(|index| self.figure(board, index, on_deed)) }</div>
                <div class="answer">
                    { controls(work, board, on_deed) }
                    <div class="actions">
                        { button("Check", Deed::Wish(Wish::Mark), !is_right) }
                        { button("Show the answer", Deed::Wish(Wish::Reveal), false) }
                        if Manner::of(board.kind) == Manner::Moves && !is_unanswered { { button("Undo", Deed::Undo, false) } }
                        if Manner::of(board.kind) != Manner::One && !is_unanswered { { button("Start again", Deed::Clear, false) } }
                        if let Some(on_another) = &context.props().on_another {
                            <button class={classes!("button", is_right.then_some("primary"))} onclick={on_another.reform(drop)}>{ "Another" }</button>
                        }
                    </div>
                    <div class="verdict" role="status">{ verdict(work) }</div>
                    if !board.callees.is_empty() { <pre>{ &board.callees }</pre> }
                    if board.has_code {
                        <label class="check">
                            <input type="checkbox" checked={work.attempt.shows_code} onchange={does(on_deed, Deed::ToggleCode)} />
                            { "Show the instructions" }
                        </label>
                    }
                    if is_right { <a href={link_to(&board.case)} target="_blank">{ "Open it in the playground" }</a> }
                </div>
            </div>
        }
    }

    fn figure(&self, board: &Rc<Board>, index: usize, on_deed: &Callback<Deed>) -> Html {
        let is_whole = |choice: &&Choice| board.figures[index].value.as_ref() == Some(&choice.value);
        let state = board.choices.iter().find(is_whole).and_then(|choice| self.work.state_of(choice));
        let part = |choice: &Choice| Some((choice.element.clone()?, self.work.state_of(choice).unwrap_or("open")));
        let focus = self.work.attempt.focus.clone().map(|id| (id, "chosen"));
        let parts: Vec<_> = board.choices.iter().filter_map(part).chain(focus).filter(|_| index == 0).collect();
        html! { <ExerciseFigure {board} {index} {state} {parts} {on_deed} /> }
    }
}

fn link_to(case: &Case) -> String {
    let link = Permalink { case: case.clone(), ..Permalink::default() };
    format!("{}#{}", window().location().pathname().unwrap_or_default(), link.fragment())
}
