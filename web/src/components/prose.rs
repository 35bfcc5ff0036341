//! Small helpers for words.

use yew::prelude::*;

/// `text` with its IR names (`%x`, `@f`, `!prof`) and what it has in backquotes set as code.
pub fn prose(text: &str) -> Html {
    if !text.matches('`').count().is_multiple_of(2) {
        return with_names(text);
    }
    let part = |(index, part)| {
        if index % 2 == 0 {
            with_names(part)
        } else {
            html! { <code>{ part }</code> }
        }
    };
    text.split('`').enumerate().map(part).collect()
}

fn with_names(text: &str) -> Html {
    text.split_inclusive(' ')
        .map(|word| match word.trim_start_matches('(') {
            rest if rest.len() > 1 && rest.starts_with(['%', '@', '!']) => {
                let name = rest.trim_end_matches([' ', '.', ',', ':', ';', ')']);
                html! { <>{ &word[..word.len() - rest.len()] }<code>{ name }</code>{ &rest[name.len()..] }</> }
            }
            _ => html! { word },
        })
        .collect()
}

/// "1 step", "2 steps".
pub fn count(number: u32, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
