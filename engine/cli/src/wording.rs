//! Words and signs that several commands print.

use backedge_protocol::Effect;

/// Such as `1 block` or `2 blocks`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// What stands before a finding.
pub fn sign_of(effect: Effect) -> char {
    match effect {
        Effect::Broke => '✗',
        Effect::Restored => '✓',
        Effect::Noted => '•',
    }
}
