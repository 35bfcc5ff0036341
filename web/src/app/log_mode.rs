//! The ways in and out of a log: files, long pastes and replays.

use std::rc::Rc;

use backedge_link::Permalink;
use backedge_protocol::{Case, LogReply, LogRequest, MAX_LOG_BYTES, Replay, Reply, Request};
use wasm_bindgen::closure::Closure;
use web_sys::File;

use super::{App, Message};
use crate::action::{Action, Dispatch};
use crate::logs::{LogAction, LogFile, Replayed};
use crate::state::Notice;
use crate::widgets;

/// A log of up to so many bytes goes into the editor.
const LONGEST_EDITED: u32 = 200_000;
/// How much of a longer text is looked at to tell whether it is a log.
const HEAD: u32 = 1 << 20;

/// The first dump of a long log can be longer than its head.
fn is_head_of_log(head: &str, is_all: bool) -> bool {
    if is_all { backedge_protocol::is_log(head) } else { backedge_protocol::has_banner(head) }
}

/// Opens a long log that is pasted anywhere on the page as a file, before the editor sees it.
pub(super) fn listen_for_pastes(dispatch: Dispatch) {
    let is_log = Closure::<dyn Fn(String, bool) -> bool>::new(|head: String, is_all| is_head_of_log(&head, is_all));
    let open = Closure::<dyn Fn(File)>::new(move |file| dispatch.emit(Action::OpenFile(file)));
    widgets::divert_pastes(LONGEST_EDITED, HEAD, &is_log.into_js_value(), &open.into_js_value());
}

impl App {
    /// Looks at the start of a long file, to tell a log from IR.
    pub(super) fn sniff_file(&mut self, file: File) {
        if file.size() <= f64::from(LONGEST_EDITED) {
            return self.read_file(file.into());
        }
        let (scope, head) = (self.scope.clone(), gloo::file::File::from(file.clone()).slice(0, HEAD.into()));
        self.file_reader = Some(gloo::file::callbacks::read_as_text(&head, move |head| {
            let is_log = head.is_ok_and(|head| is_head_of_log(&head, file.size() <= f64::from(HEAD)));
            scope.send_message(Message::FileSniffed { file, is_log });
        }));
    }

    pub(super) fn open_sniffed(&mut self, file: File, is_log: bool) {
        if !is_log {
            self.read_file(file.into());
        } else if file.size() > MAX_LOG_BYTES as f64 {
            let (name, limit) = (file.name(), MAX_LOG_BYTES >> 20);
            let advice = "-print-changed or -filter-print-funcs=NAME makes a shorter log.";
            self.state.notice =
                Some(Notice::NotOpened(format!("{name} was not opened. It is over the limit of {limit} MB. {advice}")));
        } else {
            let case = Case { pipeline: self.state.case.pipeline.clone(), ..Case::default() };
            self.open_log(Permalink { case, ..Permalink::default() }, Some(file));
        }
    }

    fn open_log(&mut self, link: Permalink, file: Option<File>) {
        self.push_history();
        self.open(link, None);
        self.state.logs.file = file.map(|file| LogFile { file, fed: 0 });
    }

    pub(super) fn act_on_log(&mut self, action: LogAction) {
        let step = self.state.cursor.step;
        match action {
            LogAction::Visit(function, cursor) => self.state.visit(function, cursor),
            LogAction::Replay => self.state.errand = Some(Request::Log(LogRequest::Replay(step))),
            LogAction::Narrow => self.state.errand = Some(Request::Log(LogRequest::Narrow(step))),
            LogAction::Return => {
                if let Some(replayed) = self.state.logs.replay.take() {
                    self.open_log(replayed.origin.clone(), replayed.file.clone());
                }
            }
            LogAction::Close => {
                self.push_history();
                self.open_home();
            }
        }
    }

    pub(super) fn receive_about_log(&mut self, reply: LogReply) {
        match reply {
            LogReply::Fed => self.state.retry(),
            LogReply::Opened(outcome) => self.take_reply(Reply::Ran(*outcome)),
            LogReply::Surveyed(survey) => {
                self.state.logs.surveyed(&survey);
                if survey.is_shown_outdated {
                    self.state.retry();
                }
            }
            LogReply::Replayed(Ok(replay)) => self.open_replay(*replay),
            LogReply::Replayed(Err(why)) => self.state.logs.refusal = Some((self.state.cursor, why)),
            LogReply::Narrowed(Some(log)) => {
                let mut link = self.state.link_without_ir();
                link.case.ir = log;
                // The step is the last of those that are kept, under another number.
                link.bookmark = None;
                self.open_log(link, None);
                self.state.visit_last_step();
            }
            LogReply::Narrowed(None) => {
                self.state.logs.refusal =
                    Some((self.state.cursor, "Even this step's dumps are too long for a link.".into()));
            }
        }
    }

    fn open_replay(&mut self, Replay { case, agreement, text }: Replay) {
        let mut origin = self.state.link_without_ir();
        origin.case.ir = self.state.case.ir.clone();
        let file = self.state.logs.file.as_ref().map(|log| log.file.clone());
        self.open_log(Permalink { case, ..Permalink::default() }, None);
        self.state.logs.replay = Some(Rc::new(Replayed { text, agreement, origin, file }));
    }
}
