//! A pipeline, and its text.

use std::fmt::{self, Display, Formatter};

use backedge_passes::{Pass, Setting, Settings};

/// What to run on each function, in order.
///
/// Its `Display` is text that reads back as the same pipeline. With `{:#}`, that spells out default parameters too.
#[derive(Clone, Debug, Default)]
pub struct Pipeline {
    pub stages: Vec<Stage>,
}

/// One part of a pipeline.
#[derive(Clone, Debug)]
pub enum Stage {
    Function(Invocation),
    /// `loop(...)`: all the passes on one loop before the next loop, innermost first.
    Loops(Vec<Invocation>),
}

/// A pass with its parameters.
#[derive(Clone, Debug)]
pub struct Invocation {
    pub pass: &'static Pass,
    pub settings: Settings,
}

impl Pipeline {
    /// The passes in the order of the text, which is what a run's `position` counts.
    pub fn invocations(&self) -> impl Iterator<Item = &Invocation> {
        self.stages.iter().flat_map(Stage::invocations)
    }
}

impl Stage {
    /// The passes of this stage.
    pub fn invocations(&self) -> &[Invocation] {
        match self {
            Self::Function(only) => std::slice::from_ref(only),
            Self::Loops(passes) => passes,
        }
    }
}

impl Invocation {
    /// `pass` with its default parameters.
    pub fn of(pass: &'static Pass) -> Self {
        Self { pass, settings: Settings::defaults(pass.parameters) }
    }
}

impl Display for Pipeline {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        write_list(formatter, &self.stages)
    }
}

impl Display for Stage {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Function(only) => only.fmt(formatter),
            Self::Loops(passes) => {
                formatter.write_str("loop(")?;
                write_list(formatter, passes)?;
                formatter.write_str(")")
            }
        }
    }
}

impl Display for Invocation {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let shown =
            self.settings.iter().filter(|(parameter, value)| formatter.alternate() || *value != parameter.default);
        let words: Vec<_> = shown
            .map(|(parameter, value)| match value {
                Setting::Flag(true) => parameter.name.to_owned(),
                Setting::Flag(false) => format!("no-{}", parameter.name),
                Setting::Number(number) => format!("{}={number}", parameter.name),
            })
            .collect();
        if words.is_empty() {
            formatter.write_str(self.pass.name)
        } else {
            write!(formatter, "{}<{}>", self.pass.name, words.join(";"))
        }
    }
}

fn write_list(formatter: &mut Formatter<'_>, items: &[impl Display]) -> fmt::Result {
    for (index, item) in items.iter().enumerate() {
        formatter.write_str(if index == 0 { "" } else { "," })?;
        item.fmt(formatter)?;
    }
    Ok(())
}
