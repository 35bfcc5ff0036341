//! The pass picker's edits to a pipeline's text.
//!
//! They keep the user's spelling and work on half-typed text; judging the result is the engine's job.

use crate::{ParameterEntry, Setting};

/// The top-level entries of `pipeline`. An adaptor with its contents, such as `loop(a,b)`, is one entry.
pub fn entries(pipeline: &str) -> Vec<&str> {
    let outer = split_at_top_level(pipeline);
    let inside_function = match outer[..] {
        [only] => only.strip_prefix("function(").and_then(|rest| rest.strip_suffix(')')),
        _ => None,
    };
    inside_function.map_or(outer, split_at_top_level)
}

fn split_at_top_level(text: &str) -> Vec<&str> {
    let mut depth = 0u32;
    let ends_entry = |c| {
        match c {
            '(' | '<' => depth += 1,
            ')' | '>' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == ',' && depth == 0
    };
    text.split(ends_entry).map(str::trim).filter(|entry| !entry.is_empty()).collect()
}

/// The name of an entry's pass or adaptor.
pub fn name(entry: &str) -> &str {
    entry.split(['<', '(']).next().unwrap_or(entry).trim()
}

/// An adaptor's head and the pipeline in its parentheses, such as `repeat<2>` and `a,b`.
pub fn adaptor(entry: &str) -> Option<(&str, &str)> {
    entry.strip_suffix(')')?.split_once('(')
}

/// The value that `entry` gives to `parameter`.
pub fn setting(entry: &str, parameter: &ParameterEntry) -> Setting {
    options(entry).filter_map(|option| read(option, parameter)).last().unwrap_or(parameter.default)
}

/// `entry` with `parameter` changed. A default is left unwritten.
pub fn with_setting(entry: &str, parameter: &ParameterEntry, value: Setting) -> String {
    let written = match value {
        Setting::Flag(true) => parameter.name.clone(),
        Setting::Flag(false) => format!("no-{}", parameter.name),
        Setting::Number(number) => format!("{}={number}", parameter.name),
        Setting::Choice(index) => format!("{}={}", parameter.name, parameter.choices[index]),
    };
    let mut kept: Vec<_> = options(entry).filter(|option| read(option, parameter).is_none()).collect();
    if value != parameter.default {
        kept.push(&written);
    }
    if kept.is_empty() { name(entry).into() } else { format!("{}<{}>", name(entry), kept.join(";")) }
}

/// What `entry` has between `<` and `>`.
pub fn options(entry: &str) -> impl Iterator<Item = &str> {
    let inside = entry.split_once('<').map_or("", |(_, rest)| rest.trim_end_matches('>'));
    inside.split(';').map(str::trim).filter(|option| !option.is_empty())
}

fn read(option: &str, parameter: &ParameterEntry) -> Option<Setting> {
    if let Some((name, value)) = option.split_once('=') {
        let chosen = parameter.choices.iter().position(|choice| choice == value).map(Setting::Choice);
        return chosen.or_else(|| value.parse().ok().map(Setting::Number)).filter(|_| name == parameter.name);
    }
    let negated = option.strip_prefix("no-");
    (negated.unwrap_or(option) == parameter.name).then_some(Setting::Flag(negated.is_none()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parameter(name: &str, default: Setting) -> ParameterEntry {
        ParameterEntry { name: name.into(), summary: String::new(), default, choices: Vec::new() }
    }

    #[test]
    fn adaptors_and_options_stay_in_one_piece() {
        assert_eq!(entries("a, loop(b,c<x;y>) ,d<e=1>,"), ["a", "loop(b,c<x;y>)", "d<e=1>"]);
        assert_eq!(entries("function(a,loop(b,c))"), ["a", "loop(b,c)"]);
        assert_eq!(entries("function(a),function(b)"), ["function(a)", "function(b)"]);
        assert_eq!(entries("a),loop(b,"), ["a)", "loop(b,"]);
    }

    #[test]
    fn an_adaptor_opens_one_level() {
        assert_eq!(adaptor("repeat<2>(a,loop(b))"), Some(("repeat<2>", "a,loop(b)")));
        assert_eq!((adaptor("a<b>"), adaptor("loop(a")), (None, None));
    }

    #[test]
    fn changing_one_option_keeps_the_others() {
        let keep = parameter("keep-loops", Setting::Flag(true));
        let budget = parameter("budget", Setting::Number(16));
        let entry = with_setting("pass<budget=3>", &keep, Setting::Flag(false));
        assert_eq!(entry, "pass<budget=3;no-keep-loops>");
        assert_eq!((setting(&entry, &keep), setting(&entry, &budget)), (Setting::Flag(false), Setting::Number(3)));
        let entry = with_setting(&entry, &budget, Setting::Number(16));
        assert_eq!(with_setting(&entry, &keep, Setting::Flag(true)), "pass");
    }
}
