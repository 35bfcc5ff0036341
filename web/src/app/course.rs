//! The course's part in the page: a passage drives the playground, and the address holds the passage.

use std::rc::Rc;

use backedge_link::Permalink;
use backedge_protocol::{Case, CourseReply, Cursor, LessonError, Request, Side, Staging, View};
use gloo::utils::{history, window};
use wasm_bindgen::JsValue;
use yew::prelude::*;

use super::{App, Message};
use crate::action::Action;
use crate::components::{ContentsPanel, LessonPanel};
use crate::course::{Learn, Reading, Route, Source, Whereabouts, memory, shipped_url};
use crate::exploring::{Explore, Origin, Selection};
use crate::preferences::{Panel, Prefer, Preferences};
use crate::running::Running;
use crate::state::{Notice, Progress};
use crate::{address, drafts, widgets};

impl App {
    pub(super) fn learn(&mut self, wish: Learn) {
        let at = self.course.reading.as_ref().map_or(0, |reading| reading.at);
        match wish {
            Learn::Open(route) => {
                self.push_history();
                self.enter(route);
            }
            Learn::Show(position) => self.show_passage(position),
            Learn::Previous => self.show_passage(at.saturating_sub(1)),
            Learn::Next => self.show_passage(at + 1),
            Learn::Restore => self.restore_specimen(),
            Learn::Close => {
                self.push_history();
                self.leave_course();
            }
            Learn::Fetched(Route::Contents, Ok(text)) => self.course.unread_contents = Some(text),
            Learn::Fetched(Route::Contents, Err(why)) => self.course.contents = Some(Err(why)),
            Learn::Fetched(route, _) if Some(&route) != self.course.route.as_ref() => {}
            Learn::Fetched(_, Ok(text)) => self.course.unread_lesson = Some(text),
            Learn::Fetched(_, Err(why)) => self.give_up_lesson(&why),
        }
    }

    /// Goes where the address says, if that is in the course, and tells whether it is.
    pub(super) fn arrive_in_course(&mut self) -> bool {
        let route = Route::parse(&window().location().hash().unwrap_or_default());
        route.map(|route| self.enter(route)).is_some()
    }

    /// Opens a lecturer's own lesson.
    pub(super) fn open_lesson(&mut self, text: String) {
        self.learn(Learn::Open(Route::Lesson(Source::holding(text), 0)));
    }

    fn enter(&mut self, route: Route) {
        if let (Route::Lesson(source, position), Some(reading)) = (&route, &self.course.reading)
            && *source == reading.source
        {
            return self.show_passage(*position);
        }
        (self.course.reading, self.course.unread_lesson, self.state.notice) = (None, None, None);
        if !matches!(self.course.contents, Some(Ok(_))) {
            self.course.contents = None;
            self.fetch(Route::Contents, shipped_url("contents"));
        }
        if route == Route::Contents {
            self.fill_empty_page();
        }
        self.course.route = Some(route.clone());
        if let Route::Lesson(source, _) = &route {
            match source.whereabouts() {
                Whereabouts::Url(url) => self.fetch(route, url),
                Whereabouts::Here(text) => self.learn(Learn::Fetched(route, text)),
            }
        }
    }

    fn fetch(&self, route: Route, url: String) {
        self.scope.send_future(async move {
            let words = |value: JsValue| value.as_string().unwrap_or_else(|| "It could not be read.".into());
            let text = widgets::fetch_text(&url).await.map(words).map_err(words);
            Message::User(Action::Learn(Learn::Fetched(route, text)))
        });
    }

    /// Somebody who came straight to the course has no case yet.
    fn fill_empty_page(&mut self) {
        if self.state.case.ir.is_empty() && self.state.outcome.is_none() {
            self.open_home();
        }
    }

    fn leave_course(&mut self) {
        self.course.close();
        self.fill_empty_page();
    }

    fn give_up_lesson(&mut self, why: &str) {
        let Some(Route::Lesson(source, _)) = self.course.route.clone() else { return };
        self.enter(Route::Contents);
        self.state.notice = Some(Notice::NotOpened(format!("{} was not opened. {why}", source.label())));
    }

    /// The course goes first, so that the graph is drawn once, at the passage's step.
    pub(super) fn next_request(&mut self) -> Option<Request> {
        self.course.asked = self.course.wanted(&self.state);
        match &self.course.asked {
            Some(request) => Some(Request::Course(request.clone())),
            None if self.course.is_opening() => None,
            None => self.state.next_request(self.amid_keys.is_some()),
        }
    }

    pub(super) fn receive_about_course(&mut self, reply: CourseReply) {
        if self.course.asked.take() != self.course.wanted(&self.state) {
            return;
        }
        let placed = |LessonError { line, message }| format!("Line {line}: {message}.");
        match (reply, self.course.route.clone()) {
            (CourseReply::Contents(contents), _) => {
                self.course.unread_contents = None;
                self.course.contents = Some(contents.map(Into::into).map_err(placed));
            }
            (CourseReply::Read(Ok(lesson)), Some(Route::Lesson(source, position))) => {
                self.course.unread_lesson = None;
                self.course.reading = Some(Reading::new(source, lesson));
                self.show_passage(position);
            }
            (CourseReply::Read(lesson), _) => self.give_up_lesson(&lesson.err().map(placed).unwrap_or_default()),
            (CourseReply::Staged(staging), _) => self.staged(staging),
        }
    }

    fn show_passage(&mut self, position: usize) {
        let Some(reading) = &mut self.course.reading else { return };
        let passages = reading.lesson.passages.len();
        reading.at = position.min(passages - 1);
        (reading.staged, reading.follows, reading.has_shelved_edit) = (None, true, false);
        memory::note_progress(reading.key(), (reading.at + 1) * 100 / passages);
        self.course.route = Some(Route::Lesson(reading.source.clone(), reading.at));
        let passage = reading.passage();
        let (view, trial, mut case) = (passage.view, passage.cue.trial.clone(), reading.lesson.case(passage));
        case.ir = reading.edit().map_or(case.ir, Into::into);
        self.state.catalog.expand_presets(&mut case);
        self.load_case(case);
        (self.state.view, self.state.running, self.playing) = (view, Running { trial, moment: 0 }, None);
        self.explore(Explore::Deselect);
    }

    /// The editor keeps its cursor and its undo history for as long as the IR is the same.
    fn load_case(&mut self, case: Case) {
        self.draft = None;
        if case.ir != self.state.case.ir {
            let course = std::mem::take(&mut self.course);
            self.open(Permalink { case, ..Permalink::default() }, None);
            self.course = course;
        } else if case != self.state.case {
            self.state.edit(|old| *old = case);
        }
    }

    fn staged(&mut self, staging: Staging) {
        let Some((reading, outcome)) = self.course.reading.as_mut().zip(self.state.outcome.clone()) else { return };
        let (cursor, select) = (staging.cursor, staging.select.clone());
        reading.staged = Some((outcome, staging.into()));
        if reading.follows {
            self.state.cursor = cursor.unwrap_or(self.state.cursor);
            if let Some(id) = select {
                // From any other origin the editor would scroll to it, and on a phone the page with it.
                self.explore(Explore::Select(Selection { id, side: 1, origin: Origin::Editor }));
            }
        }
    }

    /// In a lesson, an edit is kept with the lesson and not as a draft, if storage allows. Tells whether it was.
    pub(super) fn keep_lesson_edit(&mut self) -> bool {
        let Some(reading) = &mut self.course.reading else { return false };
        let specimen = reading.passage().specimen;
        let edit = Some(&*self.state.case.ir).filter(|&ir| ir != reading.lesson.specimens[specimen].ir);
        reading.edits[specimen] = edit.map(Rc::from);
        memory::note_edit(&reading.specimen_key(specimen), edit)
    }

    fn restore_specimen(&mut self) {
        let Some(reading) = &mut self.course.reading else { return };
        drafts::save(self.draft.take().as_ref(), &self.state.case, &self.state.caption, js_sys::Date::now());
        reading.has_shelved_edit = !address::is_embedded();
        let ir = reading.lesson.specimens[reading.passage().specimen].ir.clone();
        self.editor().replace(&ir);
    }

    /// Puts the place in the course in the address. `None` if the course is closed; otherwise whether it had to.
    pub(super) fn write_course_address(&mut self) -> Option<bool> {
        let fragment = self.course.route.as_ref()?.fragment();
        self.address.forget_ir();
        let is_new = window().location().hash().is_ok_and(|hash| hash != fragment);
        Some(is_new && history().replace_state_with_url(&JsValue::NULL, "", Some(&fragment)).is_ok())
    }

    /// The user's preferences, with the panels as the course has them while it is open.
    pub(super) fn preferences_in_force(&self) -> Preferences {
        let mut preferences = self.preferences;
        for panel in Panel::AROUND {
            self.course.shows(panel, &self.state).into_iter().for_each(|is_shown| preferences.show(panel, is_shown));
        }
        preferences
    }

    pub(super) fn prefer(&mut self, wish: Prefer) {
        let now = self.preferences_in_force();
        match (wish, &self.course.route) {
            (Prefer::Toggle(panel), Some(_)) => self.course.panels[panel as usize] = Some(!now.shows(panel)),
            _ => self.preferences.apply(wish),
        }
    }

    /// The classes of `main`. Beside a lesson, a scene that changes nothing is drawn once, and larger.
    pub(super) fn course_classes(&self) -> Classes {
        let scene = self.state.scene.as_ref().filter(|_| self.state.view != View::Comparison);
        let cursor = scene.map(|scene| scene.bookmark.cursor);
        let is_input = cursor == Some(Cursor::INPUT);
        let is_single = is_input || cursor.is_some_and(Cursor::is_decline);
        let classes = classes!("learning", is_input.then_some("at-input"), is_single.then_some("single"));
        if self.course.route.is_some() { classes } else { Classes::new() }
    }

    pub(super) fn course_panel(&self) -> Html {
        let (course, dispatch) = (&self.course, &self.dispatch);
        let contents = course.contents.clone();
        match (&course.route, &course.reading) {
            (None, _) => Html::default(),
            (Some(Route::Contents), _) => html! { <ContentsPanel {contents} {dispatch} /> },
            (_, None) => html! {
                <aside class="lesson" aria-label="Lesson"><p class="placeholder working">{ "Opening the lesson…" }</p></aside>
            },
            (_, Some(reading)) => {
                let has_run = !matches!(self.state.progress, Progress::Refused(_) | Progress::Failed(_));
                let staging = reading.staged.as_ref().filter(|_| has_run).map(|staged| staged.1.clone());
                let is_elsewhere = staging.as_ref().is_some_and(|it| it.cursor != Some(self.state.cursor));
                let has_strayed = !reading.follows && (is_elsewhere || self.state.case.side() == Some(Side::B));
                html! {
                    <LessonPanel
                        source={reading.source.clone()}
                        lesson={&reading.lesson}
                        at={reading.at}
                        {staging}
                        {has_strayed}
                        is_edited={reading.edit().is_some()}
                        has_shelved_edit={reading.has_shelved_edit}
                        contents={contents.and_then(Result::ok).unwrap_or_default()}
                        preferences={self.preferences_in_force()}
                        {dispatch}
                    />
                }
            }
        }
    }
}
