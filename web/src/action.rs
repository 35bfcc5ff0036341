//! Everything that can happen to the page.

use backedge_protocol::{Cursor, Export, Side, TargetChoice, View};
use yew::Callback;

use crate::exploring::Explore;
use crate::looking::Look;
use crate::preferences::Prefer;
use crate::running::Run;

/// How components tell the page what the user did.
pub type Dispatch = Callback<Action>;

/// Something that the user did.
#[derive(Clone, PartialEq)]
pub enum Action {
    EditIr(String),
    EditPipeline(String),
    /// Add a move to the pipeline, and go to its result.
    MakeMove(backedge_protocol::MoveResult),
    ChooseTarget(TargetChoice),
    ChooseFunction(String),
    ChooseView(View),
    Move(Move),
    Compare(Compare),
    Paste(crate::app::Pasting),
    Run(Run),
    Log(crate::logs::LogAction),
    Explore(Explore),
    Learn(crate::course::Learn),
    Repro(crate::app::Repro),
    Prefer(Prefer),
    Lectern(crate::app::Lectern),
    /// Start or stop going from step to step unasked.
    TogglePlay,
    Look(Look),
    /// Save the graphs as a file.
    Export(Export),
    /// The step list now has these rows on screen.
    ScrollRows(std::ops::Range<u32>),
    OpenExample(usize),
    OpenDraft(String),
    OpenFile(web_sys::File),
    RemoveOptnone {
        add_mem2reg: bool,
    },
    /// Reduce the case to the function that is shown.
    Isolate,
    Share,
    SaveFile,
    /// Put the editor's cursor on the error.
    GoToProblem,
    Retry,
    DismissNotice,
}

/// Something that the user did about A and B.
#[derive(Clone, Copy, PartialEq)]
pub enum Compare {
    /// Keep the case as A, and go on with a copy as B.
    Start,
    Stop,
    /// Edit and step through this side.
    Switch(Side),
    /// Show this step or decline of this side.
    Visit(Side, Cursor),
}

/// A move in the step list.
#[derive(Clone, Copy, PartialEq)]
pub enum Move {
    To(Cursor),
    /// Like `To`, but to a step that the filter lets through.
    Near(Cursor),
    First,
    PreviousStep,
    NextStep,
    Last,
    /// Unlike `PreviousStep`, stops at declines too.
    RowAbove,
    RowBelow,
}

/// A handler that dispatches `action`, whatever the event.
pub fn on<Event: 'static>(dispatch: &Dispatch, action: Action) -> Callback<Event> {
    dispatch.reform(move |_| action.clone())
}

/// A handler that calls `callback` for the events that `meaning` makes something of.
pub fn when<Event, Meaning: 'static>(
    callback: &Callback<Meaning>,
    meaning: impl Fn(Event) -> Option<Meaning> + 'static,
) -> Callback<Event> {
    let callback = callback.clone();
    Callback::from(move |event| meaning(event).into_iter().for_each(|meant| callback.emit(meant)))
}
