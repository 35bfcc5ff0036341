//! The parts of the page. Each draws its properties and dispatches actions.

mod banners;
mod comparison;
mod diff;
mod examples_menu;
mod execution;
mod findings;
mod graphs;
mod loop_timeline;
mod pass_card;
mod pass_cards;
mod pass_picker;
mod pass_search;
mod preset_picker;
mod prose;
mod share;
mod stage;
mod step_list;
mod stepper;
mod toolbar;
mod verdict;
mod walk;

pub use banners::Banners;
pub use comparison::{ComparisonTable, SideSwitch};
pub use examples_menu::ExamplesMenu;
pub use loop_timeline::LoopTimelines;
pub use pass_picker::PassPicker;
pub use share::{ShareButton, Sharing};
pub use stage::Stage;
pub use step_list::StepList;
pub use stepper::Stepper;
pub use toolbar::{FunctionPicker, OpenButton, TargetPicker};
pub use verdict::CheckSummary;
pub use walk::Walk;
