//! `opt` takes its long options with one dash or two.

use std::ffi::OsString;

/// Gives a second dash to each argument that is a long option of some command.
pub fn with_two_dashes(command: &clap::Command, arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let options = command.get_subcommands().flat_map(clap::Command::get_arguments);
    let known: Vec<_> = options
        .flat_map(|option| option.get_long().into_iter().chain(option.get_all_aliases().unwrap_or_default()))
        .collect();
    let respell = |argument: OsString| {
        let name = argument.to_str().and_then(|text| text.strip_prefix('-')?.split('=').next());
        if name.is_some_and(|name| known.contains(&name) || matches!(name, "help" | "version")) {
            OsString::from_iter([OsString::from("-"), argument])
        } else {
            argument
        }
    };
    arguments.map(respell).collect()
}
