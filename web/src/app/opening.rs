//! The ways in and out for a whole case: links, examples, drafts and files.

use backedge_link::{CASE_FILE_ENDING, Permalink};
use backedge_protocol::{Case, MAX_IR_BYTES};
use gloo::events::{EventListener, EventListenerOptions};
use gloo::file::File;
use wasm_bindgen::JsCast;
use web_sys::DragEvent;

use super::{App, Message};
use crate::action::{Action, Dispatch};
use crate::address::{self, Arrival};
use crate::components::Sharing;
use crate::drafts::{self, Draft, Version};
use crate::examples::EXAMPLES;
use crate::state::Notice;
use crate::widgets;

impl App {
    /// Opens whatever the address bar and the history entry say.
    pub(super) fn arrive(&mut self) {
        match address::arrival() {
            Arrival::Home => self.open_home(),
            Arrival::Return(link, draft) => self.open(link, draft),
            Arrival::Link(link) => {
                let other_draft = newest_draft().filter(|draft| draft.case.ir != link.case.ir);
                self.open_from_outside(link);
                self.state.notice = self.state.notice.take().or(other_draft.map(|it| Notice::DraftKept(it.version.id)));
            }
            Arrival::Broken(error) => {
                self.open_home();
                self.state.notice = Some(Notice::NotOpened(error.to_string()));
            }
        }
    }

    pub(super) fn open_home(&mut self) {
        match newest_draft() {
            Some(draft) => self.resume(draft),
            None => self.open(EXAMPLES[0].link(), None),
        }
    }

    pub(super) fn open_example(&mut self, index: usize) {
        self.push_history();
        self.open(EXAMPLES[index].link(), None);
    }

    pub(super) fn open_draft(&mut self, id: &str) {
        match drafts::load(id) {
            Some(draft) => {
                self.push_history();
                self.resume(draft);
            }
            None => self.state.notice = Some(Notice::NotOpened("That draft has been deleted.".into())),
        }
    }

    pub(super) fn open_isolated(&mut self, ir: String) {
        let mut link = self.state.link_without_ir();
        link.case.ir = ir;
        // The step is the same, but metadata is numbered anew: there is nothing to compare it with.
        link.expanded_pipeline.clear();
        self.push_history();
        self.open_from_outside(link);
    }

    pub(super) fn read_file(&mut self, file: File) {
        let name = file.name();
        if file.size() > MAX_IR_BYTES as u64 {
            return self.open_text(&name, Err(format!("It is over the limit of {} MB.", MAX_IR_BYTES >> 20)));
        }
        let scope = self.scope.clone();
        self.file_reader = Some(gloo::file::callbacks::read_as_text(&file, move |text| {
            scope.send_message(Message::FileRead { name, text: text.map_err(|error| error.to_string()) });
        }));
    }

    pub(super) fn open_text(&mut self, name: &str, text: Result<String, String>) {
        if let Ok(text) = &text
            && crate::course::is_lesson(name, text)
        {
            return self.open_lesson(text.clone());
        }
        let link = text.and_then(|text| {
            if name.ends_with(CASE_FILE_ENDING) {
                return Permalink::open(&text).map_err(|error| error.to_string());
            }
            if text.contains('\0') {
                return Err("It is not UTF-8 text. If it is bitcode, run `llvm-dis file.bc` to make a .ll file.".into());
            }
            let case = Case { ir: text, pipeline: self.state.case.pipeline.clone(), ..Case::default() };
            Ok(Permalink { case, ..Permalink::default() })
        });
        match link {
            Ok(link) => {
                self.push_history();
                self.open(link, None);
                self.state.diff.is_pipeline_left_over = !name.ends_with(CASE_FILE_ENDING);
                // Megabytes take as long to store as to open, so each gets a task of its own.
                self.after(0, Message::FileOpened).forget();
            }
            Err(reason) => self.state.notice = Some(Notice::NotOpened(format!("{name} was not opened. {reason}"))),
        }
    }

    fn resume(&mut self, draft: Draft) {
        self.open(Permalink { case: draft.case, caption: draft.caption, ..Permalink::default() }, Some(draft.version));
    }

    /// A case that is too long for the address bar has to be kept elsewhere to survive a reload.
    fn open_from_outside(&mut self, link: Permalink) {
        self.open(link, None);
        if self.url().is_none() {
            self.draft = drafts::keep_visited(&self.state.case, &self.state.caption);
            self.write_address();
        }
    }

    pub(super) fn open(&mut self, link: Permalink, draft: Option<Version>) {
        self.course.close();
        self.editor().open(&link.case.ir);
        self.address.forget_ir();
        self.dialog = Default::default();
        self.state.open(link);
        self.show_title();
        self.draft = draft;
    }

    pub(super) fn push_history(&mut self) {
        self.write_address();
        self.address.push();
    }

    pub(super) fn url(&mut self) -> Option<String> {
        self.address.url(&self.state.link_without_ir(), self.state.linked_text()?)
    }

    pub(super) fn share(&mut self) {
        self.write_address();
        self.sharing = Sharing { url: self.url().map(Into::into), copied: None };
        if let Some(url) = self.sharing.url.clone() {
            self.scope.send_future(async move { Message::Copied(widgets::copy(&url).await.is_truthy()) });
        }
    }

    pub(super) fn save_file(&self) {
        let mut link = self.state.link_without_ir();
        link.case.ir = self.state.linked_text().unwrap_or(&self.state.case.ir).into();
        widgets::download(&format!("case{CASE_FILE_ENDING}"), &format!("{}#{}\n", address::home(), link.fragment()));
    }
}

fn newest_draft() -> Option<Draft> {
    drafts::all().next()
}

/// Opens a file that is dropped anywhere on the page.
pub(super) fn listen_for_drops(dispatch: Dispatch) -> [EventListener; 2] {
    let window = gloo::utils::window();
    let options = EventListenerOptions::enable_prevent_default();
    let carried = |event: &web_sys::Event| event.unchecked_ref::<DragEvent>().data_transfer();
    [
        EventListener::new_with_options(&window, "dragover", options, move |event| {
            if carried(event).is_some_and(|data| data.types().includes(&"Files".into(), 0)) {
                event.prevent_default();
            }
        }),
        EventListener::new_with_options(&window, "drop", options, move |event| {
            if let Some(file) = carried(event).and_then(|data| data.files()?.get(0)) {
                event.prevent_default();
                dispatch.emit(Action::OpenFile(file));
            }
        }),
    ]
}
