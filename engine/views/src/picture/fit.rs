//! Fits an instruction into the width of a block, giving up the least useful characters first.

use crate::{
    spelling::without_types,
    token::{Class, Token},
};

/// The most characters in a line.
pub(super) const LINE_WIDTH: usize = 52;
const INDENT: &str = "    ";

/// An instruction in at most `most_lines` lines. Its hint, such as `!llvm.loop !0`, is never left out.
pub(super) fn fit(mut tokens: Vec<Token<'_>>, hint: Vec<Token<'_>>, most_lines: usize) -> Vec<Vec<Token<'static>>> {
    // That is the name by which everyone calls it.
    tokens.iter_mut().filter(|token| token.text == "getelementptr").for_each(|token| token.text = "gep".into());
    if width(&tokens) > LINE_WIDTH {
        tokens = without_types(tokens);
    }
    for &longest in if most_lines > 1 { &[30][..] } else { &[30, 22, 16] } {
        if width(&tokens) > LINE_WIDTH {
            tokens.iter_mut().for_each(|token| shorten(token, longest));
        }
    }
    let mut lines = if most_lines > 1 { select(wrap(tokens), most_lines) } else { vec![clip(tokens)] };
    if !hint.is_empty()
        && let Some(last) = lines.last_mut()
    {
        last.push(Token::new(",", Class::Punctuation));
        if width(last) + 1 + width(&hint) <= LINE_WIDTH {
            last.extend([Token::new(" ", Class::Space)].into_iter().chain(hint));
        } else {
            lines.push([Token::new(INDENT, Class::Space)].into_iter().chain(hint).collect());
        }
    }
    let own = |token: Token<'_>| Token { text: token.text.into_owned().into(), ..token };
    lines.into_iter().map(|line| line.into_iter().map(own).collect()).collect()
}

pub(super) fn width(tokens: &[Token<'_>]) -> usize {
    tokens.iter().map(Token::width).sum()
}

/// Cuts the middle out of a text: both the start of a name and the suffix that a pass gave it matter.
pub(super) fn abbreviate(text: &str, longest: usize) -> String {
    let count = text.chars().count();
    if count <= longest {
        return text.to_owned();
    }
    let tail = (longest - 1) / 2;
    text.chars().take(longest - 1 - tail).chain(['…']).chain(text.chars().skip(count - tail)).collect()
}

fn shorten(token: &mut Token<'_>, longest: usize) {
    if token.width() > longest {
        token.text = abbreviate(&token.text, longest).into();
    }
}

fn ellipsis() -> Token<'static> {
    Token::new("…", Class::Punctuation)
}

fn clip(mut tokens: Vec<Token<'_>>) -> Vec<Token<'_>> {
    let mut excess = width(&tokens).saturating_sub(LINE_WIDTH);
    if excess > 0 {
        excess += 1;
        while let Some(last) = tokens.pop_if(|_| excess > 0) {
            excess = excess.saturating_sub(last.width());
        }
        tokens.push(ellipsis());
    }
    tokens
}

/// Breaks a line between operands, or else between tokens.
fn wrap(tokens: Vec<Token<'_>>) -> Vec<Vec<Token<'_>>> {
    let mut lines = Vec::new();
    let mut line: Vec<Token<'_>> = Vec::new();
    for token in tokens {
        if token.class != Class::Space && width(&line) + token.width() > LINE_WIDTH {
            let after = |ends: &dyn Fn(&[Token<'_>]) -> bool| (4..=line.len()).rev().find(|&end| ends(&line[..end]));
            let ends_with = |head: &[Token<'_>], texts: &[&str]| {
                head.iter().rev().zip(texts.iter().rev()).all(|(token, text)| token.text == *text)
            };
            let fits = |head: &[Token<'_>]| INDENT.len() + width(&line[head.len()..]) + token.width() <= LINE_WIDTH;
            let cut = [&["]", ",", " "][..], &[",", " "], &[" "]]
                .into_iter()
                .find_map(|texts| after(&|head| ends_with(head, texts) && fits(head)))
                .unwrap_or(line.len());
            let rest = line.split_off(cut);
            line.pop_if(|last| last.class == Class::Space);
            lines.push(std::mem::replace(&mut line, vec![Token::new(INDENT, Class::Space)]));
            line.extend(rest);
        }
        line.push(token);
    }
    lines.push(line);
    lines
}

/// Keeps the first line, and of the others those with a difference first.
fn select(lines: Vec<Vec<Token<'_>>>, most_lines: usize) -> Vec<Vec<Token<'_>>> {
    let differs = |line: &[Token<'_>]| line.iter().any(|token| token.emphasized && token.class != Class::Space);
    let mut chosen: Vec<usize> = (0..lines.len()).collect();
    tiny_sort::stable::sort_by_key(&mut chosen, |&index| (index > 0 && !differs(&lines[index]), index));
    chosen.truncate(most_lines);
    let mut kept: Vec<Vec<Token<'_>>> = Vec::new();
    for (index, line) in lines.into_iter().enumerate() {
        if chosen.contains(&index) {
            kept.push(line);
        } else if let Some(last) = kept.last_mut().filter(|_| chosen.contains(&(index - 1))) {
            last.push(ellipsis());
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::token::{emphasize_differences, tokenize};

    fn text(lines: Vec<Vec<Token<'_>>>) -> String {
        let line = |line: &Vec<Token<'_>>| line.iter().map(|token| &*token.text).collect::<String>();
        lines.iter().map(line).collect::<Vec<_>>().join("\n")
    }

    fn unchanged(instruction: &str, hint: &str) -> String {
        text(fit(crate::spelling::respell(tokenize(instruction), Default::default()), tokenize(hint), 1))
    }

    #[test]
    fn a_short_line_stays_whole() {
        assert_eq!(unchanged("store i32 0, ptr %i", ""), "store i32 0, ptr %i");
        assert_eq!(unchanged("br label %next", "!llvm.loop !0"), "br label %next, !llvm.loop !0");
    }

    #[test]
    fn only_a_callee_is_demangled() {
        assert_eq!(
            unchanged("call void @_ZN2io4stepEi(ptr @_ZN2io4nextE)", ""),
            "call void @io::step(ptr @_ZN2io4nextE)"
        );
    }

    #[test]
    fn types_go_before_names_do() {
        let line = "%arrayidx = getelementptr inbounds i32, ptr %values, i64 %index";
        assert_eq!(unchanged(line, ""), "%arrayidx = gep inbounds i32, %values, %index");
    }

    #[test]
    fn a_hint_survives_clipping() {
        let cases = (0..40).map(|case| format!("{case}: %case{case}, ")).collect::<String>();
        let shown = unchanged(&format!("switch i32 %x, %other [{cases}40: %last]"), "!llvm.loop !7");
        assert!(shown.ends_with("…,\n    !llvm.loop !7"), "{shown}");
    }

    #[test]
    fn the_difference_in_a_huge_phi_is_shown() {
        let phi = |last: &str| format!("%x = phi {}[1, {last}]", "[0, %somewhere], ".repeat(300));
        let (old, new) = (phi("%old"), phi("%new"));
        let mut tokens = tokenize(&new);
        emphasize_differences(&mut tokenize(&old), &mut tokens);
        let shown = text(fit(tokens, Vec::new(), 4));
        assert!(shown.ends_with("[1, %new]") && shown.lines().count() == 4, "{shown}");
    }
}
