//! The parts of the page. Each draws its properties and dispatches actions.

mod banners;
mod diff;
mod examples_menu;
mod graphs;
mod loop_checklist;
mod pass_card;
mod pass_picker;
mod pass_search;
mod prose;
mod share;
mod stage;
mod step_list;
mod stepper;
mod toolbar;

pub use banners::Banners;
pub use examples_menu::ExamplesMenu;
pub use loop_checklist::LoopChecklist;
pub use pass_picker::PassPicker;
pub use share::{ShareButton, Sharing};
pub use stage::Stage;
pub use step_list::StepList;
pub use stepper::Stepper;
pub use toolbar::{FunctionPicker, OpenButton, TargetPicker};
