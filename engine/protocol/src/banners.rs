//! Tells a log of passes from IR. The page has to know before it decides where a long text goes.

/// Whether `text` is a log of passes. A single dump is not: it is IR to run passes on.
pub fn is_log(text: &str) -> bool {
    banners(text).nth(1).is_some()
}

/// Whether `text` has a banner such as `*** IR Dump After LICMPass ***`. Of a big file's head, one is enough.
pub fn has_banner(text: &str) -> bool {
    banners(text).next().is_some()
}

fn banners(text: &str) -> impl Iterator<Item = usize> {
    let is_banner = |&at: &usize| {
        let rest = &text[at + "*** IR ".len()..];
        let before = text[text.floor_char_boundary(at.saturating_sub(32))..at].rsplit(['\n', '\r']).next();
        // FileCheck lines quote banners too.
        is_margin(before.unwrap_or_default())
            && ["Dump ", "Pass ", "Deleted "].iter().any(|word| rest.starts_with(word))
    };
    memchr::memmem::find_iter(text.as_bytes(), "*** IR ").filter(is_banner)
}

/// Whether it shows as no more than spaces and semicolons. A colour code runs from an escape to a letter.
fn is_margin(text: &str) -> bool {
    let mut pieces = text.split('\x1b');
    let plain = pieces.next();
    let coloured =
        pieces.map(|piece| piece.split_once(|it: char| it.is_ascii_alphabetic()).map_or(piece, |(_, rest)| rest));
    plain.into_iter().chain(coloured).flat_map(str::chars).all(|it| it == ';' || !it.is_ascii_graphic())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_banners_make_a_log() {
        let dump = "; *** IR Dump After LICMPass on f ***\ndefine void @f() {\n  ret void\n}\n";
        assert!(has_banner(dump) && !is_log(dump));
        for margin in ["; ", "", "\u{feff}", ";\u{a0}", "\x1b[1;32m", "\x1b(B\x1b[m; "] {
            assert!(is_log(&dump.replace("; ", margin).repeat(2)), "{margin:?}");
        }
        for margin in ["; CHECK: ", "\x1b[1m; CHECK: ", "@text = constant [9 x i8] c\""] {
            assert!(!has_banner(&dump.replace("; ", margin)), "{margin:?}");
        }
    }
}
