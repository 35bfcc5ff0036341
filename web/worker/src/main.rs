//! The worker: hands each request to a [`Session`] and posts its reply.

use backedge_protocol::Reply;
use backedge_views::session::{self, Session};
use gloo::events::EventListener;
use wasm_bindgen::JsCast;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

fn main() {
    std::panic::set_hook(Box::new(|panic| {
        console_error_panic_hook::hook(panic);
        post(&Reply::Panicked(panic.to_string()));
    }));
    let mut session = Session::default();
    EventListener::new(&scope(), "message", move |event| {
        let message = event.unchecked_ref::<MessageEvent>().data();
        let request = serde_wasm_bindgen::from_value(message).expect("the page sends only requests");
        post(&session.answer(request));
    })
    .forget();
    post(&Reply::Ready(session::catalog()));
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn post(reply: &Reply) {
    let message = serde_wasm_bindgen::to_value(reply).expect("replies hold no number too large for JavaScript");
    scope().post_message(&message).expect("replies are plain data");
}
