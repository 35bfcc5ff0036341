//! The worker, seen from the page: one request at a time, under a watchdog.

use backedge_protocol::{Reply, Request, wire};
use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use js_sys::{Array, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{ErrorEvent, MessageEvent, Worker};
use yew::Callback;

use crate::widgets;

/// Starting includes a download.
const START_SECONDS: u32 = 120;
const ANSWER_SECONDS: u32 = 20;
/// How long a request that nobody waits for may hold up a newer one.
const GRACE_SECONDS: u32 = 1;

/// A reply, or why the worker will give no more.
pub type Answer = Result<Reply, String>;

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Starting,
    Idle,
    Working,
    /// Working on a case that has since been edited.
    Outdated,
}

/// A running worker. Dropping it stops the worker, whatever it is doing.
pub struct Engine {
    worker: Worker,
    phase: Phase,
    on_answer: Callback<Answer>,
    watchdog: Option<Timeout>,
    _listeners: [EventListener; 2],
}

impl Engine {
    pub fn start(on_answer: Callback<Answer>) -> Result<Self, String> {
        let worker = widgets::start_worker().map_err(|_| "The browser refused to start it.")?;
        let (on_message, on_error) = (on_answer.clone(), on_answer.clone());
        let listeners = [
            EventListener::new(&worker, "message", move |event| on_message.emit(read(event.unchecked_ref()))),
            EventListener::new(&worker, "error", move |event| {
                on_error.emit(Err(match event.dyn_ref::<ErrorEvent>() {
                    Some(error) => format!("It crashed: {}", error.message()),
                    None => "It could not be downloaded.".into(),
                }));
            }),
        ];
        let mut engine = Self { worker, phase: Phase::Starting, on_answer, watchdog: None, _listeners: listeners };
        engine.allow(START_SECONDS);
        Ok(engine)
    }

    pub fn is_idle(&self) -> bool {
        self.phase == Phase::Idle
    }

    pub fn is_outdated(&self) -> bool {
        self.phase == Phase::Outdated
    }

    /// `slices` of a file go with the request as they are, for the worker to read.
    pub fn send(&mut self, request: &Request, slices: Option<[web_sys::Blob; 2]>) {
        let bytes = Uint8Array::from(&wire::encode(request)[..]);
        let message: JsValue =
            slices.map_or(bytes.clone().into(), |[head, slice]| Array::of3(&bytes, &head, &slice).into());
        self.worker.post_message_with_transfer(&message, &Array::of1(&bytes.buffer())).expect("bytes can be posted");
        self.phase = Phase::Working;
        self.allow(ANSWER_SECONDS);
    }

    /// Notes that a reply has arrived.
    pub fn answered(&mut self) {
        self.phase = Phase::Idle;
        self.watchdog = None;
    }

    /// Notes that the request in progress, if there is one, no longer matters.
    pub fn outdate(&mut self) {
        if self.phase == Phase::Working {
            self.phase = Phase::Outdated;
            self.allow(GRACE_SECONDS);
        }
    }

    fn allow(&mut self, seconds: u32) {
        let on_answer = self.on_answer.clone();
        let give_up = move || on_answer.emit(Err(format!("It gave no answer for {seconds} seconds.")));
        self.watchdog = Some(Timeout::new(seconds * 1000, give_up));
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}

/// A worker that panics says why, as text.
fn read(message: &MessageEvent) -> Answer {
    let message = message.data();
    match message.as_string() {
        Some(panic) => Err(format!("It crashed: {panic}")),
        None => {
            wire::decode(&message.unchecked_into::<Uint8Array>().to_vec()).ok_or("Its answer could not be read.".into())
        }
    }
}
