//! From the elements of a pipeline's text to passes and their parameters.

use backedge_passes::{PASSES, Setting, Settings, Transform, pass_named};

use crate::{
    Invocation, Pipeline, PipelineError, Stage, preset_named, presets,
    syntax::{Element, Piece, elements},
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
        let elements = elements(text)?;
        let mut parser = Parser { base, options: base.options.clone() };
        let is_loop_pass = |element: &Element<'_>| {
            pass_named(element.name.text).is_some_and(|pass| matches!(pass.transform, Transform::Loop(_)))
        };
        // As in opt, a bare list of loop passes shares one adaptor.
        let stages = if elements.iter().all(is_loop_pass) {
            parser.adaptor(&elements)?.into_iter().collect()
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
        let mut list = Vec::new();
        for element in elements {
            match (element.name.text, &element.inner) {
                ("module" | "cgscc" | "function", Some(inner)) => list.extend(self.stages(inner)?),
                ("loop" | "loop-mssa", Some(inner)) => list.extend(self.adaptor(inner)?),
                ("repeat", Some(inner)) => list.extend(repeated(element, self.stages(inner)?)?),
                ("options", None) => {
                    element.parameters.iter().try_for_each(|&word| set("options", &mut self.options, word))?
                }
                (name, None) if let Some(preset) = preset_named(name) => {
                    list.extend(self.stages(&crate::syntax::elements(preset.pipeline)?)?)
                }
                _ => list.extend(self.invocation(element)?.map(|invocation| match invocation.pass.transform {
                    Transform::Loop(_) => Stage::Loops(vec![invocation]),
                    _ => Stage::Function(invocation),
                })),
            }
            check_length(element, list.len())?;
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
                ("repeat", Some(inner)) => list.extend(repeated(element, self.loop_passes(inner)?)?),
                (name, _) => match self.invocation(element)? {
                    Some(found) if !matches!(found.pass.transform, Transform::Loop(_)) => {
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
        let pass = pass_named(name).ok_or_else(|| {
            if name == "default" {
                return element.name.error("there are no optimisation levels yet; name the passes instead");
            }
            let adaptors = ["function", "loop", "module", "repeat"].into_iter().filter(|_| element.inner.is_some());
            let presets = presets().map(|preset| preset.name).filter(|_| name.contains('/'));
            let names = PASSES.iter().map(|pass| pass.name).chain(adaptors).chain(presets);
            let nearest = nearest(name, names).unwrap_or_default();
            let advice =
                if likeness(name, nearest) < CLOSE { "Backedge has only some of LLVM's passes, and " } else { "" };
            element.name.error(format!("unknown pass `{name}`; {advice}the nearest is `{nearest}`"))
        })?;
        if element.inner.is_some() {
            return Err(element
                .name
                .error(format!("`{name}` takes no passes in parentheses; parameters go in `<...>`")));
        }
        let inherited = self.base.invocations().find(|invocation| invocation.pass.name == pass.name);
        let mut invocation = inherited.cloned().unwrap_or_else(|| Invocation::of(pass));
        element.parameters.iter().try_for_each(|&word| set(name, &mut invocation.settings, word))?;
        Ok(Some(invocation))
    }
}

fn repeated<T: Clone>(element: &Element<'_>, items: Vec<T>) -> Result<impl Iterator<Item = T>, PipelineError> {
    let count = element.parameters.first().and_then(|count| count.text.parse::<usize>().ok());
    let length = count
        .ok_or_else(|| element.name.error("expected a count, as in `repeat<2>(...)`"))?
        .saturating_mul(items.len());
    check_length(element, length)?;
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

/// Below this likeness, a name is more likely another pass than a slip of the hand.
const CLOSE: f64 = 1.1;

/// From 0 to 2.
fn likeness(name: &str, known: &str) -> f64 {
    let name: String = name.chars().take(64).flat_map(char::to_lowercase).collect();
    strsim::sorensen_dice(&name, known) + strsim::normalized_damerau_levenshtein(&name, known)
}

fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    known.max_by(|one, other| likeness(name, one).total_cmp(&likeness(name, other)))
}
