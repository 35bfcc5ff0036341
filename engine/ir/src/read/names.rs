//! Tables keyed by name.

use rustc_hash::FxHashMap;

use crate::Name;

/// What each name stands for. Names and numbers are dense, so a look-up is an index.
pub(super) struct NameTable<T> {
    by_symbol: Vec<Option<T>>,
    by_number: Vec<Option<T>>,
    /// Numbers from `dense_limit` on, so that `%4000000000` costs no memory.
    sparse: FxHashMap<u32, Option<T>>,
    dense_limit: usize,
}

impl<T: Clone> NameTable<T> {
    pub fn for_text(text: &str) -> Self {
        let dense_limit = 1024 + text.len() / 16;
        Self { by_symbol: Vec::new(), by_number: Vec::new(), sparse: FxHashMap::default(), dense_limit }
    }

    /// `Name::None` shares the slot of the empty symbol, which nothing else has.
    #[inline]
    pub fn slot(&mut self, name: Name) -> &mut Option<T> {
        let (table, index) = match name {
            Name::None => (&mut self.by_symbol, 0),
            Name::Text(symbol) => (&mut self.by_symbol, symbol.as_u32() as usize),
            Name::Number(number) if (number as usize) < self.dense_limit => (&mut self.by_number, number as usize),
            Name::Number(number) => return self.sparse.entry(number).or_default(),
        };
        if index >= table.len() {
            table.resize(index + 64, None);
        }
        &mut table[index]
    }
}

/// Hands out the numbers of unnamed things, which must rise.
#[derive(Default)]
pub(super) struct Counter(u64);

impl Counter {
    /// The name of a definition written as `name`. The error says why its number is wrong.
    #[inline]
    pub fn define(&mut self, name: Name) -> Result<Name, String> {
        let number = match name {
            Name::Text(_) => return Ok(name),
            Name::None => self.0,
            Name::Number(number) => number.into(),
        };
        if number < self.0 {
            return Err(format!("expected the number {} or a higher one: unnamed values count upwards", self.0));
        }
        self.0 = number + 1;
        // Passes number their new values from here on.
        if number < 1 << 31 { Ok(Name::Number(number as u32)) } else { Err("expected a smaller number".to_owned()) }
    }
}
