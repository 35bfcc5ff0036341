//! The parameters of a pass, as in `loop-rotate<no-header-duplication>`.

use std::str::FromStr;

use strum::VariantNames;

/// The value of a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    /// Written `name` or `no-name`.
    Flag(bool),
    /// Written `name=N`.
    Number(u32),
    /// Written `name=word`.
    Choice { chosen: &'static str, among: &'static [&'static str] },
}

/// Something about a pass that a pipeline can set.
#[derive(Debug, PartialEq, Eq)]
pub struct Parameter {
    pub name: &'static str,
    pub summary: &'static str,
    pub default: Setting,
    pub in_opt: InOpt,
}

/// How LLVM 22's `opt` is given a parameter, for exported commands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InOpt {
    /// In the pipeline, under the same name.
    Parameter,
    /// As this option, which holds for every run of the pass.
    Option(&'static str),
    Absent,
}

impl Parameter {
    pub(crate) const fn flag(name: &'static str, default: bool, summary: &'static str) -> Self {
        Self { name, summary, default: Setting::Flag(default), in_opt: InOpt::Parameter }
    }

    pub(crate) const fn number(name: &'static str, default: u32, summary: &'static str) -> Self {
        Self { name, summary, default: Setting::Number(default), in_opt: InOpt::Parameter }
    }

    /// A choice among the variants of `T`, of which the first is the default.
    pub(crate) const fn choice<T: VariantNames>(name: &'static str, summary: &'static str) -> Self {
        let default = Setting::Choice { chosen: T::VARIANTS[0], among: T::VARIANTS };
        Self { name, summary, default, in_opt: InOpt::Parameter }
    }

    /// `opt` takes it as `-option=value`.
    pub(crate) const fn by_option(self, option: &'static str) -> Self {
        Self { in_opt: InOpt::Option(option), ..self }
    }

    /// `opt` has nothing like it.
    pub(crate) const fn own(self) -> Self {
        Self { in_opt: InOpt::Absent, ..self }
    }

    /// `value` as a pipeline has it.
    pub fn written(&self, value: Setting) -> String {
        let name = self.name;
        match value {
            Setting::Flag(true) => name.into(),
            Setting::Flag(false) => format!("no-{name}"),
            Setting::Number(number) => format!("{name}={number}"),
            Setting::Choice { chosen, .. } => format!("{name}={chosen}"),
        }
    }
}

/// A value for each parameter of one pass.
#[derive(Clone, Debug)]
pub struct Settings(Vec<(&'static Parameter, Setting)>);

/// Compares only the values, so both have to be of one pass.
impl PartialEq for Settings {
    fn eq(&self, other: &Self) -> bool {
        self.iter().map(|(_, value)| value).eq(other.iter().map(|(_, value)| value))
    }
}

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

    /// Takes opt's short ways to write a choice: `O3` for `level=O3`, and `partial` or `no-partial` for `partial=yes`
    /// or `partial=no`. False if `word` is none of those.
    pub fn choose(&mut self, word: &str) -> bool {
        self.0.iter_mut().any(|(parameter, value)| {
            let Setting::Choice { chosen, among } = value else { return false };
            let meant = match parameter.name {
                "level" => word,
                name if word == name => "yes",
                name if word.strip_prefix("no-") == Some(name) => "no",
                _ => return false,
            };
            among.iter().find(|&&known| known == meant).map(|&known| *chosen = known).is_some()
        })
    }

    pub(crate) fn flag(&self, wanted: &Parameter) -> bool {
        self.get(wanted) == Setting::Flag(true)
    }

    pub(crate) fn number(&self, wanted: &Parameter) -> u32 {
        match self.get(wanted) {
            Setting::Number(number) => number,
            _ => unreachable!("{} is a number", wanted.name),
        }
    }

    pub(crate) fn choice<T: FromStr>(&self, wanted: &Parameter) -> T {
        let chosen = if let Setting::Choice { chosen, .. } = self.get(wanted) { chosen.parse().ok() } else { None };
        chosen.unwrap_or_else(|| unreachable!("{} is a choice of this type", wanted.name))
    }

    #[inline]
    fn get(&self, wanted: &Parameter) -> Setting {
        self.iter().find(|(parameter, _)| parameter.name == wanted.name).map_or(wanted.default, |(_, value)| value)
    }
}
