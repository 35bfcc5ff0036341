//! The root component: it owns the state, and ties it to the worker, the editor, the address bar and the drafts.

mod course;
mod exploring;
mod keeping;
mod keys;
mod layout;
mod lectern;
mod log_mode;
mod opening;
mod pasting;
mod repro;

use backedge_protocol::{Case, Place, Problem, Reply, Request, Subject, View};
use futures_util::FutureExt;
use gloo::events::EventListener;
use gloo::file::callbacks::FileReader;
use gloo::timers::callback::Timeout;
use wasm_bindgen::closure::Closure;
use yew::html::Scope;
use yew::prelude::*;

pub use self::lectern::Lectern;
pub use self::pasting::{DiffState, Pasting};
pub use self::repro::Repro;
use crate::action::{Action, Dispatch, Move};
use crate::address::Address;
use crate::components::Sharing;
use crate::drafts::Version;
use crate::engine::{Answer, Engine};
use crate::exploring::Explore;
use crate::preferences::Preferences;
use crate::state::{Progress, State};
use crate::widgets::{Editor, save_graph};

/// A pause in typing after which an error is shown: until then it is likely an unfinished word.
const TYPING_PAUSE_MS: u32 = 300;
/// A pause in stepping or typing after which the worker takes up its checks again.
const KEYS_PAUSE_MS: u32 = 500;
/// How long the stepper and the list wait for the next step's picture. A frame of their own would hold it up.
const PICTURE_WAIT_MS: u32 = 50;
/// Safari allows 100 history writes in 30 seconds. So many go at once, and then one in each interval.
const ADDRESS_BURST: u32 = 20;
const ADDRESS_INTERVAL_MS: u32 = 400;

pub enum Message {
    User(Action),
    Engine(Answer),
    TypingPaused,
    KeysPaused,
    PictureOverdue,
    /// A step has been on screen for long enough.
    Played,
    /// A write to the history no longer counts as recent.
    AddressRested,
    /// The browser moved to another history entry.
    Navigated,
    /// Another tab has written to local storage.
    StorageChanged,
    FileRead {
        name: String,
        text: Result<String, String>,
    },
    /// The text of a file is in the editor, and has no draft yet.
    FileOpened,
    FileSniffed {
        file: web_sys::File,
        is_log: bool,
    },
    Copied(bool),
}

/// The whole page.
pub struct App {
    scope: Scope<Self>,
    dispatch: Dispatch,
    state: State,
    course: crate::course::Course,
    engine: Option<Engine>,
    editor_parent: NodeRef,
    editor: Option<Editor>,
    address: Address,
    /// The draft that edits are saved to; an example or a link has none until its IR is edited.
    draft: Option<Version>,
    sharing: Sharing,
    dialog: repro::Dialog,
    preferences: Preferences,
    /// Set while the steps are played.
    playing: Option<Timeout>,
    typing: Option<Timeout>,
    /// What is wrong with the case, while `typing` keeps it from being shown.
    held_problem: Option<Problem>,
    amid_keys: Option<Timeout>,
    awaiting_picture: Option<Timeout>,
    recent_address_writes: u32,
    file_reader: Option<FileReader>,
    _listeners: Vec<EventListener>,
}

impl Component for App {
    type Message = Message;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let scope = context.link().clone();
        let dispatch = scope.callback(|action| {
            overtake_render_pause();
            Message::User(action)
        });
        let navigated = scope.callback(|()| Message::Navigated);
        let mut listeners = vec![
            EventListener::new(&gloo::utils::window(), "popstate", move |_| navigated.emit(())),
            keys::listen(dispatch.clone()),
            lectern::listen_for_end_of_full_screen(dispatch.clone()),
        ];
        listeners.extend(keeping::listen(scope.callback(|()| Message::StorageChanged)));
        log_mode::listen_for_pastes(dispatch.clone());
        listeners.extend(opening::listen_for_drops(dispatch.clone()));
        Self {
            scope,
            dispatch,
            state: State::default(),
            course: Default::default(),
            engine: None,
            editor_parent: NodeRef::default(),
            editor: None,
            address: Address::default(),
            draft: None,
            sharing: Sharing::default(),
            dialog: repro::Dialog::None,
            preferences: Preferences::load(),
            playing: None,
            typing: None,
            held_problem: None,
            amid_keys: None,
            awaiting_picture: None,
            recent_address_writes: 0,
            file_reader: None,
            _listeners: listeners,
        }
    }

    fn rendered(&mut self, _: &Context<Self>, first_render: bool) {
        if first_render {
            let edited = self.dispatch.reform(Action::EditIr);
            let on_change = Closure::<dyn Fn(String)>::new(move |text| edited.emit(text)).into_js_value();
            let picked = self.dispatch.reform(|line| Action::Explore(Explore::SelectLine(line)));
            let on_pick = Closure::<dyn Fn(u32)>::new(move |line| picked.emit(line)).into_js_value();
            self.editor = self.editor_parent.cast().map(|parent| Editor::new(&parent, &on_change, &on_pick));
            self.scope.send_message(Message::Navigated);
        }
    }

    fn update(&mut self, _: &Context<Self>, message: Message) -> bool {
        let is_news = self.is_news(&message);
        match message {
            Message::User(action) => self.act(action),
            Message::Engine(Ok(reply)) => self.receive(reply),
            Message::Engine(Err(reason)) => self.lose_engine(reason),
            Message::TypingPaused => {
                self.typing = None;
                if let Some(problem) = self.held_problem.take().filter(|_| self.state.progress == Progress::Running) {
                    self.refuse(problem);
                }
            }
            Message::KeysPaused => self.amid_keys = None,
            Message::PictureOverdue => self.awaiting_picture = None,
            Message::Played => self.play_on(),
            Message::AddressRested => self.recent_address_writes -= 1,
            Message::Navigated => {
                self.show_mode();
                if !self.arrive_in_course() {
                    self.arrive();
                }
            }
            Message::StorageChanged => self.rescue_draft(),
            Message::FileRead { name, text } => self.open_text(&name, text),
            Message::FileOpened => self.save_draft(),
            Message::FileSniffed { file, is_log } => self.open_sniffed(file, is_log),
            Message::Copied(copied) => self.sharing.copied = Some(copied),
        }
        self.state.exploring.outlook.spelling = self.preferences.spelling;
        self.state.looking.lens.spelling = self.preferences.spelling;
        self.feed_engine();
        // Without storage, the address is all that a reload has, so it does not wait for the worker.
        let is_unstored = self.draft.as_ref().is_some_and(|draft| !draft.is_stored());
        if (self.state.is_settled() || is_unstored) && self.recent_address_writes < ADDRESS_BURST {
            self.write_address();
        }
        is_news
    }

    fn view(&self, _: &Context<Self>) -> Html {
        self.layout()
    }
}

impl App {
    /// Whether `message` calls for drawing the page again.
    fn is_news(&self, message: &Message) -> bool {
        match message {
            Message::AddressRested => false,
            // The picture of an edit is on its way, and a frame before it would hold it up.
            Message::Engine(Ok(Reply::Ran(_) | Reply::Explored(_))) => self.typing.is_none() || self.state.is_settled(),
            Message::User(Action::ScrollRows(rows)) => *rows != self.state.rows_on_screen,
            _ => true,
        }
    }

    fn act(&mut self, action: Action) {
        self.course.heed(&action, &self.state);
        match action {
            Action::EditIr(ir) => {
                self.address.forget_ir();
                self.state.edit(|case| case.ir = ir);
                self.state.diff.is_pipeline_left_over = true;
                self.save_draft();
                self.wait_for_typing();
            }
            Action::EditPipeline(pipeline) => {
                self.state.diff = DiffState::default();
                self.edit_settings(|case| case.pipeline = pipeline);
                self.wait_for_typing();
            }
            // An offer is made for one run, and would undo a later edit of the pipeline.
            Action::MakeMove(_) if self.state.progress != Progress::Ran => {}
            Action::MakeMove(made) => {
                self.state.diff = DiffState::default();
                self.edit_settings(|case| case.pipeline = made.pipeline);
                self.state.visit_step(made.step);
            }
            Action::ChooseTarget(target) => self.edit_settings(|case| case.target = target),
            Action::ChooseFunction(name) => {
                // Back would lead to a link, and so away from the file.
                if self.state.logs.file.is_none() {
                    self.push_history();
                }
                self.state.choose_function(name);
            }
            Action::ChooseView(View::Run) if !self.state.can_run() => {}
            Action::ChooseView(view) => {
                self.state.view = view;
                self.state.exploring.switched_view();
            }
            Action::Move(to) => {
                self.expect_more_keys();
                // The slider has to stay under the pointer.
                self.awaiting_picture =
                    (!matches!(to, Move::Near(_))).then(|| self.after(PICTURE_WAIT_MS, Message::PictureOverdue));
                self.playing = None;
                self.state.go(to);
            }
            Action::Explore(wish) => self.explore(wish),
            Action::Learn(wish) => self.learn(wish),
            Action::Prefer(wish) => self.prefer(wish),
            Action::Lectern(wish) => self.act_at_lectern(wish),
            Action::TogglePlay => self.toggle_play(),
            Action::Run(wish) => self.state.run(wish),
            Action::Look(wish) => self.state.looking.apply(wish),
            Action::Export(export) => {
                let (cursor, lens) = (self.state.cursor, self.state.looking.lens.clone());
                self.state.errand = Some(Request::Export { cursor, lens, export });
            }
            Action::Compare(wish) => {
                self.state.compare(wish);
                if self.draft.is_some() {
                    self.save_draft();
                }
            }
            Action::Paste(wish) => self.act_on_paste(wish),
            Action::ScrollRows(rows) => self.state.rows_on_screen = rows,
            Action::OpenExample(index) => self.open_example(index),
            Action::OpenDraft(id) => self.open_draft(&id),
            Action::OpenFile(file) => self.sniff_file(file),
            Action::Log(action) => self.act_on_log(action),
            Action::RemoveOptnone { add_mem2reg } => {
                if add_mem2reg {
                    self.edit_settings(|case| {
                        case.pipeline = format!("mem2reg,{}", case.pipeline).trim_end_matches(',').into()
                    });
                }
                self.state.errand = Some(Request::RemoveOptnone);
            }
            Action::Isolate => self.state.errand = Some(Request::Isolate),
            Action::Repro(wish) => self.act_on_repro(wish),
            Action::Share => self.share(),
            Action::SaveFile => self.save_file(),
            Action::GoToProblem => {
                if let Some(place) = self.state.problem().and_then(|problem| place_in_ir(problem)) {
                    self.editor().go_to(place.line, place.column);
                }
            }
            Action::Retry => self.state.retry(),
            Action::DismissNotice => self.state.notice = None,
        }
    }

    fn editor(&self) -> &Editor {
        self.editor.as_ref().expect("the editor is made on the first render, before any message")
    }

    fn edit_settings(&mut self, change: impl FnOnce(&mut Case)) {
        self.state.edit(change);
        if self.draft.is_some() {
            self.save_draft();
        }
    }

    fn wait_for_typing(&mut self) {
        self.typing = Some(self.after(TYPING_PAUSE_MS, Message::TypingPaused));
        self.expect_more_keys();
    }

    /// Work that nobody has asked for would hold them up.
    fn expect_more_keys(&mut self) {
        self.amid_keys = Some(self.after(KEYS_PAUSE_MS, Message::KeysPaused));
    }

    fn after(&self, milliseconds: u32, message: Message) -> Timeout {
        let scope = self.scope.clone();
        Timeout::new(milliseconds, move || scope.send_message(message))
    }

    fn write_address(&mut self) {
        let in_course = self.write_course_address();
        if in_course.unwrap_or_else(|| {
            self.address.write(self.state.link_without_ir(), self.state.linked_text(), self.draft.as_ref())
        }) {
            self.recent_address_writes += 1;
            self.after(self.recent_address_writes * ADDRESS_INTERVAL_MS, Message::AddressRested).forget();
        }
    }

    /// Gives the worker its next request, starting a worker if there is none.
    fn feed_engine(&mut self) {
        self.held_problem.take_if(|_| self.state.progress == Progress::Edited);
        match &mut self.engine {
            None if matches!(self.state.progress, Progress::Failed(_)) => {}
            None => match Engine::start(self.scope.callback(Message::Engine)) {
                Ok(engine) => self.engine = Some(engine),
                Err(reason) => self.lose_engine(reason),
            },
            Some(engine) if engine.is_idle() => {
                if let Some(request) = self.next_request()
                    && let Some(engine) = &mut self.engine
                {
                    let is_feed = matches!(request, Request::Log(backedge_protocol::LogRequest::Feed { .. }));
                    engine.send(&request, self.state.logs.file.as_mut().filter(|_| is_feed).map(|it| it.next_slices()));
                }
            }
            Some(engine) if self.state.progress == Progress::Edited => engine.outdate(),
            Some(_) => {}
        }
    }

    fn lose_engine(&mut self, reason: String) {
        self.state.logs.file.iter_mut().for_each(|file| file.fed = 0);
        if !self.engine.take().is_some_and(|engine| engine.is_outdated()) {
            self.state.progress = Progress::Failed(reason);
        }
    }

    fn receive(&mut self, reply: Reply) {
        let Some(engine) = &mut self.engine else { return };
        let is_outdated = engine.is_outdated();
        engine.answered();
        if !is_outdated {
            self.take_reply(reply);
        }
    }

    fn take_reply(&mut self, reply: Reply) {
        match reply {
            Reply::Ready(catalog) => self.state.catalog = catalog.into(),
            Reply::Ran(outcome) if self.suit_pipeline_to_text(&outcome) => {}
            Reply::Ran(outcome) => {
                self.editor().clear_error();
                if outcome.log.is_some() || self.state.log().is_some() {
                    self.address.forget_ir();
                }
                self.editor().reveal_function(&outcome.function);
                self.editor().mark_line(None, false);
                self.playing = None;
                self.state.ran(outcome);
            }
            Reply::Shown(scene) => {
                self.awaiting_picture = None;
                self.state.shown(*scene);
            }
            Reply::Examined(report) => self.state.examined(report),
            Reply::Checked(report) => self.state.checks = report.into(),
            Reply::Rows(rows) => self.state.rows = rows.into(),
            Reply::Explored(answer) => self.explored(*answer),
            Reply::Exercise(_) => unreachable!("an exercise has a worker of its own"),
            Reply::Course(reply) => self.receive_about_course(reply),
            Reply::Log(reply) => self.receive_about_log(reply),
            Reply::WithoutOptnone(ir) => self.editor().replace(&ir),
            Reply::Repro(reply) => self.receive_about_repro(*reply),
            Reply::Isolated(ir) => self.open_isolated(ir),
            Reply::Exported { name, format, text } => save_graph(&name, format.extension(), &text),
            Reply::Refused(problem) if self.typing.is_some() && self.state.progress == Progress::Running => {
                self.held_problem = Some(problem);
            }
            Reply::Refused(problem) => self.refuse(problem),
        }
    }

    fn refuse(&mut self, problem: Problem) {
        match place_in_ir(&problem) {
            Some(place) => self.editor().mark_error(place.line, place.column, &problem.message),
            None => self.editor().clear_error(),
        }
        self.state.refused(problem);
    }
}

/// After a long render Yew holds its messages until a timer fires, and a reload before that would drop typed text.
fn overtake_render_pause() {
    yew::platform::spawn_local(async {
        // The first poll does the work. Two flushes that waited would wake each other for ever.
        yew::scheduler::flush().now_or_never();
    });
}

fn place_in_ir(problem: &Problem) -> Option<&Place> {
    problem.place.as_ref().filter(|_| problem.subject == Subject::Ir)
}
