//! Printed IR as tokens, for colouring it and for showing where two versions of a line differ.

use std::{borrow::Cow, hash::Hash};

use backedge_ir::{Block, Value};
use backedge_log::common_positions;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Token<'a> {
    pub text: Cow<'a, str>,
    pub class: Class,
    /// Whether the other version of the line lacks it.
    pub emphasized: bool,
    pub link: Link,
}

/// What a token of a graph's row stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Link {
    /// The instruction, parameter or block that it names.
    pub value: Option<Value>,
    /// The predecessor, if it is part of a phi's input.
    pub incoming: Option<Block>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Local,
    Global,
    Metadata,
    Opcode,
    Type,
    Literal,
    Word,
    Space,
    Punctuation,
}

impl<'a> Token<'a> {
    pub fn new(text: impl Into<Cow<'a, str>>, class: Class) -> Self {
        Token { text: text.into(), class, emphasized: false, link: Link::default() }
    }

    /// The width in characters.
    pub fn width(&self) -> usize {
        self.text.chars().count()
    }
}

pub(crate) fn tokenize(mut line: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut has_opcode = false;
    while let Some(first) = line.chars().next() {
        let (text, rest) = line.split_at(token_length(line, first));
        let class = match first {
            '%' => Class::Local,
            '@' => Class::Global,
            '!' => Class::Metadata,
            '"' | '-' | '0'..='9' => Class::Literal,
            _ if first.is_whitespace() => Class::Space,
            _ if !first.is_alphabetic() => Class::Punctuation,
            _ if !has_opcode && !text.ends_with("tail") => Class::Opcode,
            _ => class_of_word(text),
        };
        has_opcode |= class == Class::Opcode;
        tokens.push(Token::new(text, class));
        line = rest;
    }
    tokens
}

fn token_length(line: &str, first: char) -> usize {
    let in_name = |c: char| c.is_alphanumeric() || "-$._\\+".contains(c);
    let run = |from: usize, belongs: &dyn Fn(char) -> bool| line[from..].find(|c| !belongs(c)).map(|end| from + end);
    let sigil = usize::from("%@!".contains(first));
    let end = match first {
        _ if line[sigil..].starts_with('"') => run(sigil + 1, &|c| c != '"').map(|quote| quote + 1),
        _ if sigil == 1 || in_name(first) => run(sigil, &in_name),
        _ if first.is_whitespace() => run(0, &char::is_whitespace),
        _ => Some(first.len_utf8()),
    };
    end.unwrap_or(line.len())
}

fn class_of_word(word: &str) -> Class {
    match word {
        "ptr" | "void" | "label" | "half" | "bfloat" | "float" | "double" | "fp128" | "token" => Class::Type,
        "true" | "false" | "null" | "undef" | "poison" | "none" | "zeroinitializer" => Class::Literal,
        _ if word.strip_prefix('i').is_some_and(|bits| bits.parse::<u32>().is_ok()) => Class::Type,
        _ => Class::Word,
    }
}

/// Emphasizes the tokens that only one of two versions of a line has.
pub(crate) fn emphasize_differences(old: &mut [Token<'_>], new: &mut [Token<'_>]) {
    let texts = |tokens: &[Token<'_>]| tokens.iter().map(|token| token.text.to_string()).collect::<Vec<_>>();
    let kept = common(&texts(old), &texts(new));
    old.iter_mut().for_each(|token| token.emphasized = true);
    new.iter_mut().for_each(|token| token.emphasized = true);
    for (in_old, in_new) in kept {
        old[in_old].emphasized = false;
        new[in_new].emphasized = false;
    }
    tidy_emphasis(old);
    tidy_emphasis(new);
}

/// Turns the difference `a], [` into `[a], `, which is as true, and joins differences that only a space parts.
fn tidy_emphasis(tokens: &mut [Token<'_>]) {
    let mut start = 0;
    for at in 1..tokens.len() {
        if tokens[at].emphasized && !tokens[at - 1].emphasized {
            start = at;
        }
        let next_differs = tokens.get(at + 1).is_some_and(|next| next.emphasized);
        if tokens[at].class == Class::Space && tokens[at - 1].emphasized && next_differs {
            tokens[at].emphasized = true;
        } else if tokens[at].emphasized
            && !next_differs
            && start > 0
            && [at, start - 1].iter().all(|&end| tokens[end].text == "[")
        {
            tokens[start - 1].emphasized = true;
            tokens[at].emphasized = false;
        }
    }
}

/// The indices of a longest common subsequence.
///
/// Myers' algorithm is quadratic in the number of differences, so it sees only the items that both sides have.
pub(crate) fn common<T: Hash + Eq>(old: &[T], new: &[T]) -> Vec<(usize, usize)> {
    fn also_in(items: &[u64], others: &[u64]) -> (Vec<usize>, Vec<u64>) {
        let others: FxHashSet<_> = others.iter().collect();
        items.iter().copied().enumerate().filter(|(_, item)| others.contains(item)).unzip()
    }
    let [old, new] = numbered([old, new]);
    let ((old_index, old), (new_index, new)) = (also_in(&old, &new), also_in(&new, &old));
    common_positions(&old, &new).map(|(old, new)| (old_index[old], new_index[new])).collect()
}

/// Both lists, with one number for all equal items.
pub(crate) fn numbered<T: Hash + Eq>(lists: [&[T]; 2]) -> [Vec<u64>; 2] {
    let mut numbers = FxHashMap::default();
    let mut number = |item| {
        let next = numbers.len() as u64;
        *numbers.entry(item).or_insert(next)
    };
    lists.map(|items| items.iter().map(&mut number).collect())
}
