//! What a check concludes, and how that is said.

use std::fmt;

use backedge_interpreter::Input;

/// The conclusion of a check.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// Tested, not proved.
    Agreed {
        /// How many different inputs reached the change, were defined before it, and were refined after it.
        inputs: u32,
        /// How many of the changed blocks those inputs entered, counting both versions.
        reached: usize,
        changed: usize,
        /// The one of them that shows most.
        example: Box<Input>,
    },
    Counterexample(Box<Counterexample>),
    Inconclusive(Cause),
}

/// An input on which the two versions differ.
#[derive(Clone, Debug, PartialEq)]
pub struct Counterexample {
    pub input: Input,
    /// Such as `@f(i32 3, ptr buffer0)`.
    pub call: String,
    /// What the original met of its surroundings, such as `i32 at buffer0+4 is 7`.
    pub given: Vec<String>,
    /// Clauses without a subject, such as "returns 3".
    pub before: String,
    pub after: String,
}

/// Why a check could not tell.
#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    /// The original did not finish, or the new version did not where the original did.
    Fuel,
    /// Holds a noun phrase.
    Unsupported(String),
    /// No input reached the change.
    NotReached,
    /// Every input that reached the change had undefined behaviour in the original. Holds one such ending.
    Undefined(String),
    /// The versions differ on an input, but that may be allowed. `excuse` says why.
    Excused { difference: Box<Counterexample>, excuse: &'static str },
    /// The versions take or return different types.
    Signature,
    /// The new module does not define the function.
    Missing,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Agreed { inputs, reached, changed, .. } => {
                write!(f, "agreed on {inputs} input{} (tested, not proved)", if *inputs == 1 { "" } else { "s" })?;
                if reached < changed {
                    write!(f, ", which reached {reached} of the {changed} changed blocks")
                } else {
                    Ok(())
                }
            }
            Self::Counterexample(counterexample) => write!(f, "counterexample\n{counterexample}"),
            Self::Inconclusive(cause) => write!(f, "inconclusive: {cause}"),
        }
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "  call:   {}", self.call)?;
        if !self.given.is_empty() {
            writeln!(f, "  given:  {}", self.given.join("; "))?;
        }
        write!(f, "  before: {}\n  after:  {}", self.before, self.after)
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fuel => f.write_str("a run did not finish within its fuel and memory"),
            Self::Unsupported(what) => write!(f, "{what} is not supported"),
            Self::NotReached => f.write_str("no input reached the change"),
            Self::Undefined(ending) => write!(f, "on every input that reached the change, the original {ending}"),
            Self::Excused { difference, excuse } => write!(f, "the versions differ, but {excuse}\n{difference}"),
            Self::Signature => f.write_str("the function's type has changed"),
            Self::Missing => f.write_str("the function is no longer defined"),
        }
    }
}

impl Verdict {
    /// Whether nothing stood in the way but that no input got through the change.
    pub fn wants_inputs(&self) -> bool {
        matches!(self, Self::Inconclusive(Cause::Fuel | Cause::NotReached | Cause::Undefined(_)))
    }
}
