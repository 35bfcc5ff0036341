//! Pipelines by name. Each optimisation level is one, and so is each variant that an LLVM review weighed.

mod d17442;
mod d36404;
mod d5539;
mod d89479;
mod d95789;
mod levels;

/// A named pipeline. With other passes given, its options and its passes' parameters still hold.
#[derive(Debug)]
pub struct Preset {
    /// `review/variant`, or a level such as `O2`.
    pub name: &'static str,
    pub summary: &'static str,
    pub pipeline: &'static str,
}

const FAMILIES: &[&[Preset]] =
    &[levels::PRESETS, d5539::PRESETS, d89479::PRESETS, d36404::PRESETS, d95789::PRESETS, d17442::PRESETS];

/// Every preset, review by review.
pub fn presets() -> impl Iterator<Item = &'static Preset> {
    FAMILIES.iter().copied().flatten()
}

/// The preset called `name`.
pub fn preset_named(name: &str) -> Option<&'static Preset> {
    presets().find(|preset| preset.name == name)
}
