//! The worker: hands each request to a [`Session`] and posts its reply.

use backedge_exercises::Tutor;
use backedge_protocol::{LogRequest, Problem, Reply, Request, Subject, wire};
use backedge_views::session::{self, Session};
use gloo::events::EventListener;
use js_sys::{Array, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, DedicatedWorkerGlobalScope, FileReaderSync, MessageEvent};

/// Smaller and quicker than the standard one.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

fn main() {
    std::panic::set_hook(Box::new(|panic| {
        console_error_panic_hook::hook(panic);
        // Replies are bytes, so the page knows text for last words.
        scope().post_message(&panic.to_string().into()).ok();
    }));
    let (mut session, mut tutor) = (Session::default(), Tutor::default());
    EventListener::new(&scope(), "message", move |event| {
        let message = event.unchecked_ref::<MessageEvent>().data();
        post(&request_in(message).map_or_else(Reply::Refused, |request| match request {
            Request::Course(request) => Reply::Course(backedge_lesson::answer(request)),
            Request::Exercise(attempt) => Reply::Exercise(tutor.answer(&attempt).map(Box::new)),
            request => session.answer(request),
        }));
    })
    .forget();
    post(&Reply::Ready(session::catalog()));
}

/// A request to feed a log comes in an array, with the head of the file and the slice to read.
fn request_in(message: JsValue) -> Result<Request, Problem> {
    let read = |bytes: JsValue| {
        wire::decode(&bytes.unchecked_into::<Uint8Array>().to_vec()).expect("the page sends only requests")
    };
    let Some(parts) = message.dyn_ref::<Array>() else { return Ok(read(message)) };
    let mut request = read(parts.get(0));
    if let Request::Log(LogRequest::Feed { text, .. }) = &mut request {
        // The reader takes the encoding from the byte-order mark, so each slice is read after the head.
        let text_of = |blobs: Array| FileReaderSync::new()?.read_as_text(&Blob::new_with_blob_sequence(&blobs)?);
        let both = text_of(parts.slice(1, 2)).and_then(|head| Ok((head, text_of(parts.slice(1, 3))?)));
        let message = "The file could not be read. It may have changed since it was opened.".into();
        let (head, both) = both.map_err(|_| Problem { subject: Subject::NoFunction, message, place: None })?;
        *text = both;
        text.drain(..text.floor_char_boundary(head.len()));
    }
    Ok(request)
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn post(reply: &Reply) {
    let bytes = Uint8Array::from(&wire::encode(reply)[..]);
    scope().post_message_with_transfer(&bytes, &Array::of1(&bytes.buffer())).expect("bytes can be posted");
}
