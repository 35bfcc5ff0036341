//! `opt` takes its long options with one dash or two.

use std::ffi::OsString;

use anyhow::{Result, bail};
use backedge_pipeline::pass_named;

/// Options whose value may itself start with a dash.
const TAKE_ANY_TEXT: [&str; 3] = ["--mattr", "--title", "--note"];

/// Gives a second dash to each argument that is a word, so that clap does not read it as a row of letters.
pub fn with_two_dashes(arguments: impl Iterator<Item = OsString>) -> Result<Vec<OsString>> {
    let (mut respelt, mut is_option) = (Vec::new(), true);
    let (mut level, mut has_passes) = (None, false);
    for argument in arguments {
        let is_free_text = respelt.last().is_some_and(|last| TAKE_ANY_TEXT.iter().any(|option| last == option));
        is_option &= argument != "--";
        let word = argument
            .to_str()
            .and_then(|text| text.strip_prefix('-')?.split('=').next())
            .filter(|_| is_option && !is_free_text);
        has_passes |= matches!(word, Some("p" | "passes" | "-passes"));
        match word {
            Some(word) if pass_named(word.trim_start_matches('-')).is_some() => {
                bail!("passes are given as a pipeline, as in -passes={}", word.trim_start_matches('-'))
            }
            Some(word @ ("O0" | "O1" | "O2" | "O3" | "Os" | "Oz")) => {
                has_passes |= level.replace(word.to_owned()).is_some();
                respelt.push(format!("--passes=default<{word}>").into())
            }
            Some(word) if word.len() > 1 && word.starts_with(|first: char| first.is_ascii_alphabetic()) => {
                respelt.push(OsString::from_iter([OsString::from("-"), argument]));
            }
            _ => respelt.push(argument),
        }
    }
    if let Some(level) = level.filter(|_| has_passes) {
        bail!("-{level} is a whole pipeline; to run it with other passes, write default<{level}> in -passes");
    }
    Ok(respelt)
}
