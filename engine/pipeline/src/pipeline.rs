//! A pipeline, and its text.

use std::fmt::{self, Display, Formatter};

use backedge_passes::{Move, OPTIONS, Pass, Place, Settings, Transform};

/// What to run on each function, in order.
///
/// Its `Display` is text that reads back as the same pipeline. With `{:#}`, that spells out default parameters too.
#[derive(Clone, Debug)]
pub struct Pipeline {
    /// What holds for every pass, written `options<...>`.
    pub options: Settings,
    pub stages: Vec<Stage>,
}

/// One part of a pipeline.
#[derive(Clone, Debug)]
pub enum Stage {
    Function(Invocation),
    /// `loop(...)`: all the passes on one loop before the next loop, innermost first.
    Loops(Vec<Invocation>),
    /// `cgscc(...)`: all the stages on one function before the next function, callees first. It holds no other.
    BottomUp(Vec<Stage>),
}

/// A pass with its parameters.
#[derive(Clone, Debug, PartialEq)]
pub struct Invocation {
    pub pass: &'static Pass,
    pub settings: Settings,
    /// Only a move has one.
    pub place: Option<Place>,
}

impl Default for Pipeline {
    fn default() -> Self {
        Self { options: Settings::defaults(OPTIONS), stages: Vec::new() }
    }
}

impl Pipeline {
    /// The passes in the order of the text, which is what a run's `position` counts.
    pub fn invocations(&self) -> impl Iterator<Item = &Invocation> {
        self.stages.iter().flat_map(Stage::invocations)
    }

    /// The passes of LLVM that it names and Backedge lacks, each once, in the order of the text.
    pub fn skipped(&self) -> Vec<&'static str> {
        let mut names = Vec::new();
        for Invocation { pass, .. } in self.invocations() {
            if matches!(pass.transform, Transform::Missing) && !names.contains(&pass.name) {
                names.push(pass.name);
            }
        }
        names
    }
}

impl Stage {
    /// One pass, in the adaptor that it needs.
    pub fn of(invocation: Invocation) -> Self {
        match invocation.pass.transform {
            Transform::Loop(_) => Self::Loops(vec![invocation]),
            Transform::BottomUp(_) => Self::BottomUp(vec![Self::Function(invocation)]),
            _ => Self::Function(invocation),
        }
    }

    /// The passes of this stage.
    pub fn invocations(&self) -> impl Iterator<Item = &Invocation> {
        self.parts().iter().flat_map(|part| match part {
            Self::Function(only) => std::slice::from_ref(only),
            Self::Loops(passes) => passes,
            Self::BottomUp(_) => unreachable!("cgscc(...) does not nest"),
        })
    }

    /// The stages inside `cgscc(...)`, or else just this one.
    pub fn parts(&self) -> &[Stage] {
        if let Self::BottomUp(parts) = self { parts } else { std::slice::from_ref(self) }
    }
}

impl Invocation {
    /// `pass` with its default parameters.
    pub fn of(pass: &'static Pass) -> Self {
        Self { pass, settings: Settings::defaults(pass.parameters), place: None }
    }

    /// The move `kind` at `place`.
    pub fn of_move(kind: Move, place: Place) -> Self {
        Self { place: Some(place), ..Self::of(kind.pass()) }
    }
}

impl Display for Pipeline {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        if self.options != Settings::defaults(OPTIONS) {
            write_settings(formatter, "options", &self.options, false)?;
            formatter.write_str(if self.stages.is_empty() { "" } else { "," })?;
        }
        write_list(formatter, &self.stages)
    }
}

impl Display for Stage {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Function(only) => only.fmt(formatter),
            Self::Loops(passes) => write_adaptor(formatter, "loop", passes),
            Self::BottomUp(stages) => write_adaptor(formatter, "cgscc", stages),
        }
    }
}

impl Display for Invocation {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        write_settings(formatter, self.pass.name, &self.settings, formatter.alternate())?;
        self.place.iter().try_for_each(|place| place.fmt(formatter))
    }
}

fn write_settings(formatter: &mut Formatter<'_>, name: &str, settings: &Settings, with_defaults: bool) -> fmt::Result {
    let shown = settings.iter().filter(|(parameter, value)| with_defaults || *value != parameter.default);
    let words: Vec<_> = shown.map(|(parameter, value)| parameter.written(value)).collect();
    if words.is_empty() { formatter.write_str(name) } else { write!(formatter, "{name}<{}>", words.join(";")) }
}

fn write_adaptor(formatter: &mut Formatter<'_>, name: &str, items: &[impl Display]) -> fmt::Result {
    write!(formatter, "{name}(")?;
    write_list(formatter, items)?;
    formatter.write_str(")")
}

fn write_list(formatter: &mut Formatter<'_>, items: &[impl Display]) -> fmt::Result {
    for (index, item) in items.iter().enumerate() {
        formatter.write_str(if index == 0 { "" } else { "," })?;
        item.fmt(formatter)?;
    }
    Ok(())
}
