//! The parameters of a pass, as in `loop-rotate<no-header-duplication>`.

/// The value of a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    /// Written `name` or `no-name`.
    Flag(bool),
    /// Written `name=N`.
    Number(u32),
}

/// Something about a pass that a pipeline can set.
#[derive(Debug, PartialEq, Eq)]
pub struct Parameter {
    pub name: &'static str,
    pub summary: &'static str,
    pub default: Setting,
}

/// A value for each parameter of one pass.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings(Vec<(&'static Parameter, Setting)>);

impl Settings {
    /// Each of `parameters` at its default.
    pub fn defaults(parameters: &'static [Parameter]) -> Self {
        Self(parameters.iter().map(|parameter| (parameter, parameter.default)).collect())
    }

    /// The parameters and their values, in the order of the table.
    pub fn iter(&self) -> impl Iterator<Item = (&'static Parameter, Setting)> {
        self.0.iter().copied()
    }

    /// The value of the parameter called `name`, if the pass has one.
    pub fn get_mut(&mut self, name: &str) -> Option<&mut Setting> {
        self.0.iter_mut().find(|(parameter, _)| parameter.name == name).map(|(_, value)| value)
    }

    pub(crate) fn flag(&self, wanted: &Parameter) -> bool {
        self.get(wanted) == Setting::Flag(true)
    }

    pub(crate) fn number(&self, wanted: &Parameter) -> u32 {
        match self.get(wanted) {
            Setting::Number(number) => number,
            Setting::Flag(_) => unreachable!("{} is a flag", wanted.name),
        }
    }

    fn get(&self, wanted: &Parameter) -> Setting {
        self.iter().find(|(parameter, _)| parameter.name == wanted.name).map_or(wanted.default, |(_, value)| value)
    }
}
