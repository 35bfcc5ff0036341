//! Expressions and trip counts in words.

use std::fmt;

use backedge_analysis::Loop;
use backedge_ir::Printer;

use crate::{Evolution, Expr, Kind, Node, Wrap};

/// How many times the header of a loop runs, as plain data that outlives the function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TripCount {
    Constant(u128),
    /// The formula is unsigned, and where it wraps to 0 it means one more than the largest value.
    Symbolic {
        formula: String,
        max: Option<u128>,
    },
    Unknown {
        why: String,
        max: Option<u128>,
    },
}

impl TripCount {
    /// Whether the number of trips is known on entering the loop.
    pub fn is_countable(&self) -> bool {
        !matches!(self, Self::Unknown { .. })
    }

    /// The most trips that the loop can make.
    pub fn max(&self) -> Option<u128> {
        match *self {
            Self::Constant(trips) => Some(trips),
            Self::Symbolic { max, .. } | Self::Unknown { max, .. } => max,
        }
    }
}

/// `12 trips`, `%n - 1 trips`, `at most 50 trips` or `not countable`. `{:#}` adds the maximum, or the reason.
impl fmt::Display for TripCount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constant(1) => f.write_str("1 trip"),
            Self::Constant(trips) => write!(f, "{trips} trips"),
            Self::Symbolic { formula, .. } => write!(f, "{formula} trips"),
            Self::Unknown { max: Some(max), .. } => write!(f, "at most {max} trips"),
            Self::Unknown { max: None, .. } => f.write_str("not countable"),
        }?;
        match self {
            Self::Symbolic { max: Some(max), .. } if f.alternate() => write!(f, ", at most {max}"),
            Self::Unknown { why, .. } if f.alternate() => write!(f, ": {why}"),
            _ => Ok(()),
        }
    }
}

/// `smin`, `smax`, `umin` or `umax`.
pub fn extremum_name(signed: bool, is_max: bool) -> &'static str {
    [["umin", "umax"], ["smin", "smax"]][usize::from(signed)][usize::from(is_max)]
}

impl Evolution<'_> {
    /// How many times the header of `of` runs each time that the loop is entered.
    pub fn trip_count(&mut self, of: Loop) -> TripCount {
        let whole = self.counts(of).whole;
        let max = whole.max.map(|max| u128::from(max) + 1);
        match whole.exact {
            Ok(count) if let Kind::Constant(count) = self[count].kind => TripCount::Constant(u128::from(count) + 1),
            Ok(count) => {
                let trips = self.offset(count, 1);
                TripCount::Symbolic { formula: self.text(trips), max }
            }
            Err(reason) => {
                let subject = Printer::new(self.context, self.body).value(reason.subject);
                TripCount::Unknown { why: format!("{subject} {}", reason.why), max }
            }
        }
    }

    /// `expr` as a formula, such as `4 * %n - 1` or `{0,+,4}<nsw><%loop>`.
    pub fn text(&self, expr: Expr) -> String {
        let Node { kind, ref operands, width, .. } = self[expr];
        let printer = Printer::new(self.context, self.body);
        let call =
            |name: &str| format!("{name}({})", operands.iter().map(|&it| self.text(it)).collect::<Vec<_>>().join(", "));
        match kind {
            Kind::Constant(bits) if width == 1 => bits.to_string(),
            Kind::Constant(_) => self.as_signed(expr).unwrap_or_default().to_string(),
            Kind::Opaque(value) => printer.value(value),
            Kind::Address => self.text(operands[0]),
            Kind::Trunc => call(&format!("trunc.i{width}")),
            Kind::Extend { signed } => call(if signed { "sext" } else { "zext" }),
            Kind::Add => self.text_of_sum(operands),
            Kind::Mul => {
                let text = operands.iter().map(|&it| self.text_of_factor(it)).collect::<Vec<_>>().join(" * ");
                text.strip_prefix("-1 * ").map_or(text.clone(), |rest| format!("-{rest}"))
            }
            Kind::UDiv => format!("{} /u {}", self.text_of_factor(operands[0]), self.text_of_factor(operands[1])),
            Kind::Extremum { signed, is_max } => call(extremum_name(signed, is_max)),
            Kind::SequentialMin => call("umin"),
            Kind::Recurrence(of, wrap) => {
                let flags = [(Wrap::NUW, "<nuw>"), (Wrap::NSW, "<nsw>")].into_iter().filter(|it| wrap.contains(it.0));
                let flags: String = flags.map(|(_, name)| name).collect();
                format!(
                    "{{{},+,{}}}{flags}<{}>",
                    self.text(operands[0]),
                    self.text(operands[1]),
                    printer.value(of.header)
                )
            }
        }
    }

    /// What is added comes before what is subtracted, and a constant last of its kind.
    fn text_of_sum(&self, operands: &[Expr]) -> String {
        let mut terms: Vec<_> = operands.iter().map(|&it| (self.text(it), self.as_constant(it).is_some())).collect();
        let has_lead = terms.iter().any(|(text, is_constant)| !is_constant && !text.starts_with('-'));
        tiny_sort::stable::sort_by_key(&mut terms, |(text, is_constant)| {
            (*is_constant && has_lead, text.starts_with('-'), *is_constant)
        });
        let rest = terms[1..].iter().map(|(text, _)| match text.strip_prefix('-') {
            Some(magnitude) => format!(" - {magnitude}"),
            None => format!(" + {text}"),
        });
        terms[0].0.clone() + &rest.collect::<String>()
    }

    fn text_of_factor(&self, expr: Expr) -> String {
        let needs_parentheses = matches!(self[expr].kind, Kind::Add | Kind::Mul | Kind::UDiv);
        if needs_parentheses { format!("({})", self.text(expr)) } else { self.text(expr) }
    }
}
