//! Words for a shell.

/// `text` as one word for a POSIX shell. Control characters, which no quotes make safe to paste, become spaces.
pub fn shell_word(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    // The library also quotes `=`, `,` and `%`, which mean nothing to a shell in an argument.
    if text.contains(|it: char| !it.is_ascii_alphanumeric() && !"-_.,=+/:@%".contains(it)) || text.is_empty() {
        return shlex::try_quote(&text).expect("the text has no NUL").into_owned();
    }
    text
}
