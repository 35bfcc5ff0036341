//! A finding in terms that outlast cuts to the input, and its spelling for `--keep`.

use std::{fmt, str::FromStr};

use backedge_pipeline::nearest;
use strum::{EnumString, IntoStaticStr, VariantNames};

/// What sort of thing is seen, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    /// `opt` dies.
    Crash,
    /// `opt` runs past its time limit.
    Hang,
    /// The check finds an input on which behaviour changes.
    Miscompiled,
    /// A hint is on no branch any more.
    Lost,
    /// A hint is only on branches that are no latches.
    Stranded,
    /// A hint is on only some latches.
    Partial,
    /// A hint has gone to another loop.
    Moved,
    /// A hint turns up where it was not meant to be.
    Stray,
    /// A and B differ.
    Differs,
    /// A step takes a property from a loop.
    Broken,
    /// A loop ends without a property.
    Lacks,
    /// A transform is refused.
    Declined,
    /// A transform is made.
    Applied,
}

/// Written `KIND[=WHAT][,by=PASS][,at=NAME][,in=FUNCTION]`. What is `None` or empty may be anything.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Symptom {
    pub kind: Option<Kind>,
    /// The hint, property, reason or measure.
    pub what: String,
    pub pass: String,
    /// A block or value of the input as it is printed, such as `%loop`. For a loop it is the first header.
    pub place: String,
    /// Without its `@`.
    pub function: String,
    /// What else has to stay the same, such as the reason for the guilty step. It is not written.
    pub manner: String,
}

impl Symptom {
    /// One of this kind in `function`, of which no more is known.
    pub fn new(kind: Kind, function: &str) -> Self {
        Self { kind: Some(kind), function: function.into(), ..Self::default() }
    }

    /// Whether `seen` is all that this asks for.
    pub fn admits(&self, seen: &Self) -> bool {
        self.kind.is_none_or(|kind| seen.kind == Some(kind))
            && self.fields().into_iter().zip(seen.fields()).all(|(wanted, seen)| wanted.is_empty() || wanted == seen)
    }

    fn fields(&self) -> [&str; 5] {
        [&self.what, &self.pass, &self.place, &self.function, &self.manner]
    }

    /// Whether something of one of `kinds` could be what this asks for. Steps are too many to be listed unasked.
    pub fn may_be(&self, kinds: &[Kind]) -> bool {
        self.kind.map_or(kinds != [Kind::Applied], |kind| kinds.contains(&kind))
    }

    /// Whether something in `function` could be what this asks for.
    pub fn may_be_in(&self, function: &str) -> bool {
        self.function.is_empty() || self.function == function
    }
}

impl fmt::Display for Symptom {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.kind.map_or("", Into::into))?;
        let place = self.place.strip_prefix('%').unwrap_or_default();
        let fields = [("=", &*self.what), (",by=", &self.pass), (",at=", place), (",in=", &self.function)];
        fields
            .iter()
            .filter(|(_, value)| !value.is_empty())
            .try_for_each(|(key, value)| write!(formatter, "{key}{value}"))
    }
}

impl FromStr for Symptom {
    type Err = String;

    fn from_str(mut text: &str) -> Result<Self, String> {
        let mut symptom = Self::default();
        while let Some(start) = last_key(text) {
            let (key, value) = text[start..].split_at(4);
            match key {
                ",by=" => symptom.pass = value.into(),
                ",at=" => symptom.place = format!("%{}", value.strip_prefix('%').unwrap_or(value)),
                _ => symptom.function = value.strip_prefix('@').unwrap_or(value).into(),
            }
            text = &text[..start];
        }
        let (kind, what) = text.split_once('=').unwrap_or((text, ""));
        let kind = kind.parse().map_err(|_| {
            let nearest = nearest(kind, Kind::VARIANTS.iter().copied()).unwrap_or_default();
            format!("`{kind}` is no kind of finding; the nearest is `{nearest}`, of {}", Kind::VARIANTS.join(", "))
        })?;
        Ok(Self { kind: Some(kind), what: what.into(), ..symptom })
    }
}

/// A name may hold commas, so only the keys divide the fields, and only outside quotes.
fn last_key(text: &str) -> Option<usize> {
    text.rmatch_indices(',').map(|(start, _)| start).find(|&start| {
        [",by=", ",at=", ",in="].iter().any(|key| text[start..].starts_with(key))
            && text[..start].matches('"').count().is_multiple_of(2)
    })
}

/// `Single latch` and `single_latch` are both spelled `single-latch`. What stands in brackets is left out.
pub(super) fn spelled(words: &str) -> String {
    words.split(" (").next().unwrap_or_default().replace(": ", "-").replace([' ', '_'], "-").to_lowercase()
}
