//! Names for new blocks and values, made as LLVM makes them.

use std::fmt::Write;

use backedge_ir::{Body, Context, Name, Symbol, Value};
use rustc_hash::FxHashSet;

/// Longer names are cut, since names made from names would otherwise grow without bound.
const LONGEST: usize = 1024;

/// The name to give something new. If it is taken, a number is added; if it is empty, the thing is left unnamed.
#[derive(Clone, Copy)]
pub enum Derived<'a> {
    /// The name of a value or block, then a suffix.
    From(Value, &'a str),
    /// `from.to_crit_edge`
    CriticalEdge(Value, Value),
    /// The name of a variable, a dot and a version.
    Version(Value, usize),
    /// A name from another function, then a suffix.
    Foreign(Name, &'a str),
    Plain(&'a str),
}

impl<'a> Derived<'a> {
    /// The name of `origin`, then `suffix`.
    pub fn from(origin: impl Into<Value>, suffix: &'a str) -> Self {
        Self::From(origin.into(), suffix)
    }
}

/// The names in use in one function.
pub(crate) struct Names {
    taken: FxHashSet<Symbol>,
    next_number: u32,
    last_suffix: u32,
    text: String,
}

impl Names {
    pub fn new(body: &Body) -> Self {
        let mut names = Self { taken: FxHashSet::default(), next_number: 0, last_suffix: 0, text: String::new() };
        names.taken.reserve(body.inst_id_limit());
        for name in body.names() {
            match name {
                Name::Text(symbol) => drop(names.taken.insert(symbol)),
                Name::Number(number) => names.next_number = names.next_number.max(number.saturating_add(1)),
                Name::None => {}
            }
        }
        names
    }

    pub fn fresh(&mut self, context: &mut Context, body: &Body, wanted: Derived<'_>) -> Name {
        let stem =
            |value: Value| if let Name::Text(symbol) = body.name(value) { clipped(&context[symbol]) } else { "" };
        self.text.clear();
        match wanted {
            Derived::From(origin, suffix) => self.text.extend([stem(origin), suffix]),
            Derived::CriticalEdge(from, to) => self.text.extend([stem(from), ".", stem(to), "_crit_edge"]),
            Derived::Version(origin, version) => {
                write!(self.text, "{}.{version}", stem(origin)).expect("a string takes any text")
            }
            Derived::Foreign(Name::Text(name), suffix) => self.text.extend([clipped(&context[name]), suffix]),
            Derived::Foreign(..) => {}
            Derived::Plain(text) => self.text.push_str(text),
        }
        if self.text.is_empty() {
            let number = self.next_number;
            self.next_number = number.wrapping_add(1);
            return Name::Number(number);
        }
        let length = self.text.len();
        loop {
            let symbol = context.symbols.intern(&self.text);
            if self.taken.insert(symbol) {
                return Name::Text(symbol);
            }
            self.last_suffix += 1;
            self.text.truncate(length);
            write!(self.text, "{}", self.last_suffix).expect("a string takes any text");
        }
    }
}

/// Cuts before any escape, so as never to cut through one.
fn clipped(name: &str) -> &str {
    if name.len() <= LONGEST { name } else { name[..LONGEST].split('\\').next().unwrap_or_default() }
}
