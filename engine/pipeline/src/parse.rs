//! From the elements of a pipeline's text to passes and their parameters.

use backedge_passes::{MOVES, PASSES, Setting, Settings, Trait, Transform, missing_pass_named, pass_named};

use crate::{
    Invocation, Pipeline, PipelineError, Stage, nearest, preset_named, presets,
    syntax::{Element, Piece, elements as elements_of},
};

/// The most passes in a pipeline, with every `repeat` written out.
const LONGEST: usize = 10_000;

impl Pipeline {
    /// Reads `opt`'s `-passes=` grammar. A loop pass may stand anywhere, without its `loop(...)`; a preset's name stands
    /// for its pipeline; and `options<...>` sets what holds for every pass.
    pub fn parse(text: &str) -> Result<Self, PipelineError> {
        Self::parse_over(text, &Self::default())
    }

    /// As [`parse`](Self::parse), but the options and each pass's parameters start as `base` has them.
    pub fn parse_over(text: &str, base: &Self) -> Result<Self, PipelineError> {
        let elements = elements_of(text)?;
        let mut parser = Parser { base, options: base.options.clone() };
        let is_loop_pass = |element: &Element<'_>| {
            pass_named(element.name.text).is_some_and(|pass| matches!(pass.transform, Transform::Loop(_)))
        };
        let leads_bottom_up = |element: &Element<'_>| {
            pass_named(element.name.text)
                .is_some_and(|pass| matches!(pass.transform, Transform::BottomUp(_)) && !pass.has(Trait::OnModuleInOpt))
        };
        // As in opt, a bare list of loop passes shares one adaptor, and so does one that starts with the inliner.
        let stages = if elements.iter().all(is_loop_pass) {
            parser.adaptor(&elements)?.into_iter().collect()
        } else if elements.first().is_some_and(leads_bottom_up) && !elements.iter().any(is_for_whole_module) {
            bottom_up(parser.stages(&elements)?).into_iter().collect()
        } else {
            parser.stages(&elements)?
        };
        Ok(Self { options: parser.options, stages })
    }

    /// The pipeline of the preset called `name`.
    pub fn of_preset(name: &str) -> Result<Self, PipelineError> {
        let preset = preset_named(name).ok_or_else(|| {
            let nearest = nearest(name, presets().map(|preset| preset.name)).unwrap_or_default();
            PipelineError {
                message: format!("unknown preset `{name}`; the nearest is `{nearest}`"),
                span: 0..name.len(),
            }
        })?;
        Self::parse(preset.pipeline)
    }
}

struct Parser<'a> {
    base: &'a Pipeline,
    options: Settings,
}

impl Parser<'_> {
    fn stages(&mut self, elements: &[Element<'_>]) -> Result<Vec<Stage>, PipelineError> {
        let (mut list, mut length) = (Vec::<Stage>::new(), 0);
        for element in elements {
            let first = list.len();
            match (element.name.text, &element.inner) {
                ("module" | "function" | "devirt", Some(inner)) => list.extend(self.stages(inner)?),
                ("cgscc", Some(inner)) => list.extend(bottom_up(self.stages(inner)?)),
                ("default", None) => list.extend(self.stages(&elements_of(level(element)?)?)?),
                ("loop" | "loop-mssa", Some(inner)) => list.extend(self.adaptor(inner)?),
                ("repeat", Some(inner)) => {
                    let stages = self.stages(inner)?;
                    list.extend(repeated(element, stages.iter().flat_map(Stage::invocations).count(), stages)?)
                }
                ("options", None) => {
                    element.parameters.iter().try_for_each(|&word| set("options", &mut self.options, word))?
                }
                (name, None) if let Some(preset) = preset_named(name) => {
                    list.extend(self.stages(&elements_of(preset.pipeline)?)?)
                }
                _ => list.extend(self.invocation(element)?.map(Stage::of)),
            }
            length += list[first..].iter().map(|stage| stage.invocations().count()).sum::<usize>();
            check_length(element, length)?;
        }
        Ok(list)
    }

    fn adaptor(&self, elements: &[Element<'_>]) -> Result<Option<Stage>, PipelineError> {
        Ok((!elements.is_empty()).then_some(Stage::Loops(self.loop_passes(elements)?)))
    }

    fn loop_passes(&self, elements: &[Element<'_>]) -> Result<Vec<Invocation>, PipelineError> {
        let mut list = Vec::new();
        for element in elements {
            match (element.name.text, &element.inner) {
                ("loop" | "loop-mssa", Some(inner)) => list.extend(self.loop_passes(inner)?),
                ("repeat", Some(inner)) => {
                    let passes = self.loop_passes(inner)?;
                    list.extend(repeated(element, passes.len(), passes)?)
                }
                (name, _) => match self.invocation(element)? {
                    Some(found) if !matches!(found.pass.transform, Transform::Loop(_) | Transform::Missing) => {
                        return Err(element.name.error(format!(
                            "`{name}` runs on a whole function, so it cannot stand inside `loop(...)`"
                        )));
                    }
                    found => list.extend(found),
                },
            }
            check_length(element, list.len())?;
        }
        Ok(list)
    }

    /// `None` for what only steers opt's own bookkeeping: the input is always verified, and analyses are never stale.
    fn invocation(&self, element: &Element<'_>) -> Result<Option<Invocation>, PipelineError> {
        let name = element.name.text;
        if matches!(name, "verify" | "require" | "invalidate" | "no-op-module" | "no-op-function" | "no-op-loop") {
            return Ok(None);
        }
        if let Some(missing) = missing_pass_named(name) {
            return Ok(Some(Invocation::of(missing)));
        }
        let pass = pass_named(name).ok_or_else(|| {
            let adaptors =
                ["cgscc", "function", "loop", "module", "repeat"].into_iter().filter(|_| element.inner.is_some());
            let presets = presets().map(|preset| preset.name).filter(|_| name.contains('/'));
            let names = PASSES.iter().chain(&MOVES).map(|pass| pass.name).chain(adaptors).chain(presets);
            let nearest = nearest(name, names).unwrap_or_default();
            element.name.error(format!("unknown pass `{name}`; the nearest is `{nearest}`"))
        })?;
        if element.inner.is_some() {
            return Err(element
                .name
                .error(format!("`{name}` takes no passes in parentheses; parameters go in `<...>`")));
        }
        if let Transform::Move(kind) = pass.transform {
            let words: Vec<_> = element.parameters.iter().map(|word| word.text).collect();
            let place = kind.place(&words).map_err(|message| element.name.error(message))?;
            return Ok(Some(Invocation::of_move(kind, place)));
        }
        let inherited = self.base.invocations().find(|invocation| invocation.pass.name == pass.name);
        let mut invocation = inherited.cloned().unwrap_or_else(|| Invocation::of(pass));
        element.parameters.iter().try_for_each(|&word| set(name, &mut invocation.settings, word))?;
        Ok(Some(invocation))
    }
}

fn is_for_whole_module(element: &Element<'_>) -> bool {
    matches!(element.name.text, "module" | "cgscc" | "default") || preset_named(element.name.text).is_some()
}

fn bottom_up(stages: Vec<Stage>) -> Option<Stage> {
    (!stages.is_empty()).then(|| Stage::BottomUp(stages.iter().flat_map(Stage::parts).cloned().collect()))
}

/// The pipeline of `default<O2>` and its like.
fn level(element: &Element<'_>) -> Result<&'static str, PipelineError> {
    let preset = |name: &str| preset_named(name).filter(|_| name.starts_with('O'));
    match element.parameters[..] {
        [level] if level.text == "O0" => Ok("always-inline"),
        [level] if let Some(preset) = preset(level.text) => Ok(preset.pipeline),
        _ => Err(element.name.error("expected one of O0, O1, O2, O3, Os and Oz, as in `default<O2>`")),
    }
}

/// `items`, which hold `passes` passes, as often as `element` says.
fn repeated<T: Clone>(
    element: &Element<'_>,
    passes: usize,
    items: Vec<T>,
) -> Result<impl Iterator<Item = T>, PipelineError> {
    let count = element.parameters.first().and_then(|count| count.text.parse::<usize>().ok());
    let count = count.ok_or_else(|| element.name.error("expected a count, as in `repeat<2>(...)`"))?;
    check_length(element, count.saturating_mul(passes))?;
    let length = count * items.len();
    Ok(items.into_iter().cycle().take(length))
}

fn check_length(element: &Element<'_>, length: usize) -> Result<(), PipelineError> {
    if length > LONGEST {
        Err(element.name.error(format!("the pipeline has more than {LONGEST} passes")))
    } else {
        Ok(())
    }
}

fn set(owner: &str, settings: &mut Settings, word: Piece<'_>) -> Result<(), PipelineError> {
    if settings.choose(word.text) {
        return Ok(());
    }
    let (written, value) = word.text.split_once('=').map_or((word.text, None), |(name, value)| (name, Some(value)));
    let negated = written.strip_prefix("no-").filter(|_| settings.get_mut(written).is_none());
    let (name, is_on) = (negated.unwrap_or(written), negated.is_none());
    let suggestion = nearest(name, settings.iter().map(|(parameter, _)| parameter.name));
    let setting = settings.get_mut(name).ok_or_else(|| {
        word.error(match suggestion {
            Some(nearest) => format!("`{owner}` has no parameter `{name}`; the nearest is `{nearest}`"),
            None => format!("`{owner}` takes no parameters"),
        })
    })?;
    let expected = |what: String| word.error(format!("expected {what}"));
    let value = value.filter(|_| is_on);
    *setting = match *setting {
        Setting::Flag(_) if written == word.text => Setting::Flag(is_on),
        Setting::Flag(_) => return Err(expected(format!("`{name}` or `no-{name}`"))),
        Setting::Number(_) => Setting::Number(
            value
                .and_then(|value| value.parse().ok())
                .ok_or_else(|| expected(format!("a number, as in `{name}=4`")))?,
        ),
        Setting::Choice { among, .. } => {
            let chosen = among.iter().find(|&&known| Some(known) == value);
            Setting::Choice {
                chosen: chosen.ok_or_else(|| expected(format!("`{name}=` and one of {}", among.join(", "))))?,
                among,
            }
        }
    };
    Ok(())
}
