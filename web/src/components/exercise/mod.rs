//! Exercises. Each takes over the window, since the playground behind it would give the answer away.

mod answer;
mod card;
mod dialog;
mod figure;
mod practice;
mod work;

pub use card::ExerciseCard;
pub use practice::{Practice, open_practice};
