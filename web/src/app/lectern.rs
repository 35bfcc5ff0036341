//! The page before an audience: presenting, and a link's title and note.

use backedge_link::{Caption, Mode};
use gloo::events::EventListener;
use gloo::utils::{document, document_element};

use super::App;
use crate::action::{Action, Dispatch};
use crate::{address, widgets};

/// Something that the user did about presenting.
#[derive(Clone, PartialEq)]
pub enum Lectern {
    TogglePresenting,
    StopPresenting,
    EditCaption(Caption),
}

impl App {
    pub(super) fn act_at_lectern(&mut self, wish: Lectern) {
        match wish {
            Lectern::TogglePresenting => self.present(self.preferences.mode().is_none()),
            Lectern::StopPresenting => self.present(false),
            Lectern::EditCaption(caption) => {
                self.state.caption = caption;
                self.show_title();
                // A log that is read from its file has no text to keep.
                if self.state.logs.file.is_none() {
                    self.save_draft();
                }
                self.sharing.url = self.url().map(Into::into);
                self.sharing.copied = None;
            }
        }
    }

    fn present(&mut self, is_on: bool) {
        if !address::is_embedded() {
            self.preferences.set_mode(is_on.then_some(Mode::Present));
            self.show_mode();
            widgets::fill_screen(is_on);
        }
    }

    /// Tells the styles and the address bar, which may have gone back to an entry of another mode.
    pub(super) fn show_mode(&self) {
        let mode = self.preferences.mode();
        match mode {
            Some(mode) => document_element().set_attribute("data-mode", mode.word()),
            None => document_element().remove_attribute("data-mode"),
        }
        .expect("the attribute's name is valid");
        address::write_mode(mode);
    }

    pub(super) fn show_title(&self) {
        document().set_title(&match self.state.caption.title.trim() {
            "" => "Backedge".into(),
            title => format!("{title} · Backedge"),
        });
    }
}

/// In full screen, the browser keeps Esc to itself.
pub(super) fn listen_for_end_of_full_screen(dispatch: Dispatch) -> EventListener {
    EventListener::new(&document(), "fullscreenchange", move |_| {
        if document().fullscreen_element().is_none() {
            dispatch.emit(Action::Lectern(Lectern::StopPresenting));
        }
    })
}
