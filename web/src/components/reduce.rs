//! Reducing a case. It has a worker of its own, which can be stopped at any moment without losing the run on screen.

use std::rc::Rc;

use backedge_protocol::{Aim, Case, Cursor, ReductionReport, Reply, ReproReply, ReproRequest, Request};
use yew::prelude::*;

use super::modal::Modal;
use super::prose::{count, prose};
use crate::action::{Action, Dispatch, on};
use crate::app::Repro;
use crate::engine::{Answer, Engine};

/// Goes beside what it keeps.
pub fn reduce_button(aim: Aim, dispatch: &Dispatch) -> Html {
    let title = match aim {
        Aim::Lack { .. } => "Shrink the input for as long as the loop ends without this",
        _ => "Shrink the input for as long as this still happens",
    };
    html! { <button class="reduce" {title} onclick={on(dispatch, Action::Repro(Repro::Reduce(aim)))}>{ "Reduce" }</button> }
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub request: Rc<ReproRequest>,
    /// Whether Back could return to the case.
    pub is_kept: bool,
    pub dispatch: Dispatch,
}

pub enum Message {
    Engine(Answer),
    Cancel,
    Open,
}

pub struct ReduceDialog {
    /// `None` once the reduction has ended, in whichever way.
    engine: Option<Engine>,
    /// Why it ended before its time.
    trouble: Option<String>,
    report: Option<ReductionReport>,
    best: Option<(Box<Case>, Cursor)>,
    start: f64,
    seconds: f64,
}

impl Component for ReduceDialog {
    type Message = Message;
    type Properties = Props;

    fn create(context: &Context<Self>) -> Self {
        let started = Engine::start(context.link().callback(Message::Engine));
        let trouble = started.as_ref().err().map(|reason| format!("The optimizer did not start. {reason}"));
        Self { engine: started.ok(), trouble, report: None, best: None, start: js_sys::Date::now(), seconds: 0.0 }
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message {
            Message::Engine(answer) => self.receive(answer, context.props()),
            Message::Cancel if self.best.is_none() => context.props().dispatch.emit(Action::Repro(Repro::Close)),
            Message::Cancel => self.engine = None,
            Message::Open => self.open(context.props()),
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (Props { is_kept, dispatch, .. }, link) = (context.props(), context.link());
        let activity = self.report.as_ref().map_or(Some("running the passes"), |report| report.activity.as_deref());
        let status = match (&self.engine, activity, &self.best) {
            (Some(_), activity, _) => format!("Now {}…", activity.unwrap_or_default()),
            (None, Some(_), Some(_)) => "Stopped. The best case so far shows the finding too.".into(),
            (None, None, None) => "Nothing can be taken from this case.".into(),
            (None, None, Some(_)) => "Done.".into(),
            (None, Some(_), None) => String::new(),
        };
        let close = Action::Repro(Repro::Close);
        html! {
            <Modal id="reduce" title="Reduce" onclose={on(dispatch, close.clone())}>
                if let Some(ReductionReport { finding, instructions: [before, now], .. }) = &self.report {
                    <p class="kept">{ prose(finding) }</p>
                    // Sizes fall by halves, so the bar counts those.
                    <progress aria-label="Shrinkage" max={f64::from(*before).ln().max(1.0).to_string()} value={(f64::from(*before) / f64::from(*now)).ln().to_string()} />
                    <p>{ self.figures() }</p>
                }
                if let Some(trouble) = &self.trouble { <p role="alert">{ prose(trouble) }</p> }
                <p class="status" role={self.engine.is_none().then_some("status")}>{ status }</p>
                if !is_kept && self.engine.is_none() && self.best.is_some() {
                    <p role="alert">{ "Your case fits neither a draft nor a link, so Back cannot return to it. Save it first." }</p>
                }
                <div class="actions">
                    if self.engine.is_some() {
                        <button class="button" onclick={link.callback(|_| Message::Cancel)}>{ "Cancel" }</button>
                    } else {
                        <button class="button" onclick={on(dispatch, close)}>{ "Keep my text" }</button>
                        if self.best.is_some() {
                            if !is_kept { <button class="button" onclick={on(dispatch, Action::SaveFile)}>{ "Save my case as a file" }</button> }
                            <button class="button primary" onclick={link.callback(|_| Message::Open)}>
                                { if activity.is_some() { "Open the best so far" } else { "Open the result" } }
                            </button>
                        }
                    }
                </div>
            </Modal>
        }
    }
}

impl ReduceDialog {
    fn receive(&mut self, answer: Answer, props: &Props) {
        let Some(mut engine) = self.engine.take() else { return };
        let next = match answer {
            Ok(Reply::Ready(_)) => Ok(Some((*props.request).clone())),
            Ok(Reply::Repro(reply)) => match *reply {
                ReproReply::Reducing(Ok(report)) => Ok(self.take(report).then_some(ReproRequest::Advance)),
                ReproReply::Reducing(Err(why)) => Err(format!("This cannot be reduced: {why}.")),
                ReproReply::Exported(..) => unreachable!("this worker is asked for no export"),
            },
            Ok(_) => unreachable!("this worker is asked only to reduce"),
            Err(reason) => Err(format!("The optimizer stopped. {reason}")),
        };
        match next {
            Ok(Some(request)) => {
                engine.send(&Request::Repro(request), None);
                self.engine = Some(engine);
            }
            Ok(None) if props.is_kept => self.open(props),
            Ok(None) => {}
            Err(trouble) => self.trouble = Some(trouble),
        }
    }

    /// Tells whether there is more to do.
    fn take(&mut self, mut report: ReductionReport) -> bool {
        self.best = report.best.take().or(self.best.take());
        self.seconds = (js_sys::Date::now() - self.start) / 1000.0;
        self.report.insert(report).activity.is_some()
    }

    fn figures(&self) -> String {
        let Some(ReductionReport { instructions: [before, now], runs, .. }) = &self.report else {
            return String::new();
        };
        format!(
            "From {before} to {} in {} of the passes, {:.1} s.",
            count(*now, "instruction"),
            count(*runs, "run"),
            self.seconds
        )
    }

    fn open(&mut self, props: &Props) {
        if let Some((case, cursor)) = self.best.clone() {
            let back = if props.is_kept { " The browser's Back returns to your text." } else { "" };
            let words = format!("Reduced. {}{back}", self.figures());
            props.dispatch.emit(Action::Repro(Repro::OpenReduced(case, cursor, words)));
        }
    }
}
