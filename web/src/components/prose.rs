//! Small helpers for words.

use yew::prelude::*;

/// `text` with its IR names (`%x`, `@f`, `!prof`) set as code.
pub fn prose(text: &str) -> Html {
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
