//! The page's part in repro cases: the dialogs that reduce and export, and opening a reduced case.

use std::rc::Rc;

use backedge_link::{Permalink, compiler_explorer_link};
use backedge_protocol::{Aim, Case, Cursor, Document, ExportForm, ExportWish, ReproReply, ReproRequest, Request, View};
use yew::prelude::*;

use super::App;
use crate::components::{ExportDialog, ReduceDialog};
use crate::state::{Notice, Progress};

/// Something that the user did about a repro case.
#[derive(Clone, PartialEq)]
pub enum Repro {
    Reduce(Aim),
    /// Open this case at this step, and say so in these words.
    OpenReduced(Box<Case>, Cursor, String),
    Export(ExportWish),
    Close,
}

/// The dialog that is open.
#[derive(Default)]
pub enum Dialog {
    #[default]
    None,
    Reduce {
        request: Rc<ReproRequest>,
        /// Whether a draft or the address holds the case, so that Back can return to it.
        is_kept: bool,
    },
    /// With the document, once the worker has made it.
    Export(ExportWish, Option<Rc<Result<Document, String>>>),
}

impl App {
    pub(super) fn act_on_repro(&mut self, wish: Repro) {
        let settings = self.state.link_without_ir().case;
        self.playing = None;
        self.dialog = match wish {
            Repro::Reduce(_) | Repro::Export(_) if self.state.progress != Progress::Ran => return,
            Repro::Reduce(aim) => {
                let scene = self.state.scene.as_ref().filter(|_| matches!(aim, Aim::Entry(_) | Aim::FailedCheck(_)));
                let pass = scene.map(|scene| scene.bookmark.pass.clone()).unwrap_or_default();
                let case = Box::new(Case { ir: self.state.case.ir.clone(), ..settings });
                let is_kept = self.draft.is_some() || self.url().is_some();
                Dialog::Reduce { request: ReproRequest::Reduce { case, aim, pass }.into(), is_kept }
            }
            Repro::Export(wish) => {
                let (case, cursor, link) = (settings.into(), self.state.cursor, self.url());
                self.state.errand = Some(Request::Repro(ReproRequest::Export { case, cursor, wish, link }));
                Dialog::Export(wish, None)
            }
            Repro::OpenReduced(case, cursor, words) => {
                self.open_reduced(*case, cursor, words);
                Dialog::None
            }
            Repro::Close => Dialog::None,
        };
    }

    /// The case becomes a draft of its own, so the text that it came from is one Back away.
    fn open_reduced(&mut self, case: Case, cursor: Cursor, words: String) {
        let view = if self.state.view == View::Run { View::Graph } else { self.state.view };
        let function = case.function.clone().unwrap_or_default();
        self.push_history();
        self.open(Permalink { case, view, ..Permalink::default() }, None);
        self.state.visit(function, cursor);
        self.state.notice = Some(Notice::Reduced(words));
        self.save_draft();
    }

    pub(super) fn receive_about_repro(&mut self, reply: ReproReply) {
        if let (ReproReply::Exported(wish, document), Dialog::Export(wanted, shown)) = (reply, &mut self.dialog)
            && wish == *wanted
        {
            let is_link = wish.form == ExportForm::CompilerExplorer;
            *shown = Some(if is_link { document.map(compiler_explorer_link) } else { document }.into());
        }
    }

    pub(super) fn repro_dialog(&self) -> Html {
        let dispatch = &self.dispatch;
        match &self.dialog {
            Dialog::None => Html::default(),
            Dialog::Reduce { request, is_kept } => html! { <ReduceDialog {request} is_kept={*is_kept} {dispatch} /> },
            &Dialog::Export(wish, ref document) => {
                let document = match &self.state.progress {
                    Progress::Failed(reason) => Some(Rc::new(Err(format!("The optimizer stopped. {reason}")))),
                    _ => document.clone(),
                };
                let pass = self.state.scene.as_ref().map(|scene| scene.bookmark.pass.clone()).unwrap_or_default();
                html! { <ExportDialog {wish} {document} {pass} {dispatch} /> }
            }
        }
    }
}
