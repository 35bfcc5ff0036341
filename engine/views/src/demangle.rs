//! The names of Rust and C++ functions as their authors wrote them.

use std::fmt::{self, Write};

use cpp_demangle::{DemangleOptions, Symbol};

/// Back references let a short symbol stand for an enormous name. One that is longer than this stays mangled.
const LONGEST_NAME: usize = 16 << 10;

struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > LONGEST_NAME { Err(fmt::Error) } else { Ok(()) }
    }
}

/// The whole name, if `symbol` is mangled.
pub(crate) fn demangle(symbol: &str) -> Option<String> {
    let mut name = Bounded(String::new());
    if let Ok(rust) = rustc_demangle::try_demangle(symbol) {
        write!(name, "{rust:#}").ok()?;
    } else {
        // Without the prefix, a C function called `f` would come out as the type `float`.
        let parsed = Symbol::new(symbol.starts_with("_Z").then_some(symbol)?).ok()?;
        parsed.structured_demangle(&mut name, &DemangleOptions::new().no_return_type()).ok()?;
    }
    Some(name.0)
}

/// The last two parts of the name, such as `vector::push_back`, without generic arguments or parameters.
pub(crate) fn short_name(symbol: &str) -> Option<String> {
    let name = demangle(symbol)?;
    // Rust writes a method as `<Type as Trait>::method`.
    let (mut depth, mut path) = (-i32::from(name.starts_with('<')), String::new());
    let mut in_trait = false;
    for (at, character) in name.char_indices() {
        match character {
            _ if depth == 0 && path.ends_with("::operator") && !character.is_alphanumeric() && character != '_' => {
                let symbols = name[at + character.len_utf8()..].split(['(', ' ']).next().unwrap_or_default();
                path.extend([character].into_iter().chain(symbols.chars()));
                break;
            }
            '(' if depth == 0 && at > 0 && !path.ends_with("::") && !name.starts_with('<') => break,
            '<' | '(' | '[' if at == 0 || depth > 0 || character != '[' => depth += 1,
            '>' if name[..at].ends_with('-') => {}
            '>' | ')' | ']' if depth > 0 => depth -= 1,
            '>' => in_trait = false,
            ' ' if depth == 0 && name[at..].starts_with(" as ") => in_trait = true,
            _ if depth == 0 && !in_trait => path.push(character),
            _ => {}
        }
    }
    let parts: Vec<&str> = path.split("::").filter(|part| !part.is_empty()).collect();
    (!parts.is_empty()).then(|| parts[parts.len().saturating_sub(2)..].join("::"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_names() {
        let cases = [
            ("_ZN2io4stepEi", Some("io::step")),
            ("_ZNSt6vectorIiSaIiEE9push_backERKi", Some("vector::push_back")),
            ("_ZNSt6vectorIiSaIiEEixEm", Some("vector::operator[]")),
            ("_ZNKSt4lessIiEclERKiS2_", Some("less::operator()")),
            ("_ZN12_GLOBAL__N_14workEv", Some("work")),
            ("_ZN4core3ptr4read17h854992b02a4167ffE", Some("ptr::read")),
            (
                "_RNvXs_NtNtCsgEmfK2I1SDS_4core3str7patternNtB4_12CharSearcherNtB4_8Searcher10next_match",
                Some("CharSearcher::next_match"),
            ),
            ("f", None),
        ];
        for (symbol, expected) in cases {
            assert_eq!(short_name(symbol).as_deref(), expected, "{:?}", demangle(symbol));
        }
    }

    #[test]
    fn a_name_that_doubles_with_each_parameter_stays_mangled() {
        let doublings = |count: u32| -> String {
            let digit = |n| char::from_digit(n, 36).unwrap().to_ascii_uppercase();
            (0..count).map(|n| format!("S_IS{0}_S{0}_E", digit(n))).collect()
        };
        assert!(demangle(&format!("_Z1f1pIiiE{}", doublings(3))).is_some());
        assert_eq!(demangle(&format!("_Z1f1pIiiE{}", doublings(30))), None);
    }
}
