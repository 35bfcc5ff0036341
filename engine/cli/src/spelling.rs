//! `opt` takes its long options with one dash or two.

use std::ffi::OsString;

use anyhow::{Result, bail};
use backedge_pipeline::pass_named;

/// Gives a second dash to each argument that is a word, so that clap does not read it as a row of letters.
pub fn with_two_dashes(arguments: impl Iterator<Item = OsString>) -> Result<Vec<OsString>> {
    let (mut respelt, mut is_option) = (Vec::new(), true);
    for argument in arguments {
        let follows_features = respelt.last().is_some_and(|last| last == "--mattr");
        is_option &= argument != "--";
        let word = argument
            .to_str()
            .and_then(|text| text.strip_prefix('-')?.split('=').next())
            .filter(|_| is_option && !follows_features);
        match word {
            Some(word) if pass_named(word.trim_start_matches('-')).is_some() => {
                bail!("passes are given as a pipeline, as in -passes={}", word.trim_start_matches('-'))
            }
            Some(level @ ("O0" | "O1" | "O2" | "O3" | "Os" | "Oz")) => {
                respelt.push(format!("--passes=default<{level}>").into())
            }
            Some(word) if word.len() > 1 && word.starts_with(|first: char| first.is_ascii_alphabetic()) => {
                respelt.push(OsString::from_iter([OsString::from("-"), argument]));
            }
            _ => respelt.push(argument),
        }
    }
    Ok(respelt)
}
