//! From the elements of a pipeline's text to passes and their parameters.

use backedge_passes::{PASSES, Setting, Transform, pass_named};

use crate::{
    Invocation, Pipeline, PipelineError, Stage,
    syntax::{Element, Piece, elements},
};

/// The most passes in a pipeline, with every `repeat` written out.
const LONGEST: usize = 10_000;

impl Pipeline {
    /// Reads `opt`'s `-passes=` grammar. A loop pass may stand anywhere, without its `loop(...)`.
    pub fn parse(text: &str) -> Result<Self, PipelineError> {
        let elements = elements(text)?;
        let is_loop_pass = |element: &Element<'_>| {
            pass_named(element.name.text).is_some_and(|pass| matches!(pass.transform, Transform::Loop(_)))
        };
        // As in opt, a bare list of loop passes shares one adaptor.
        let stages = if elements.iter().all(is_loop_pass) {
            adaptor(&elements)?.into_iter().collect()
        } else {
            stages(&elements)?
        };
        Ok(Self { stages })
    }
}

fn stages(elements: &[Element<'_>]) -> Result<Vec<Stage>, PipelineError> {
    let mut list = Vec::new();
    for element in elements {
        match (element.name.text, &element.inner) {
            ("module" | "cgscc" | "function", Some(inner)) => list.extend(stages(inner)?),
            ("loop" | "loop-mssa", Some(inner)) => list.extend(adaptor(inner)?),
            ("repeat", Some(inner)) => list.extend(repeated(element, stages(inner)?)?),
            _ => list.extend(invocation(element)?.map(|invocation| match invocation.pass.transform {
                Transform::Function(_) => Stage::Function(invocation),
                Transform::Loop(_) => Stage::Loops(vec![invocation]),
            })),
        }
        check_length(element, list.len())?;
    }
    Ok(list)
}

fn adaptor(elements: &[Element<'_>]) -> Result<Option<Stage>, PipelineError> {
    Ok((!elements.is_empty()).then_some(Stage::Loops(loop_passes(elements)?)))
}

fn loop_passes(elements: &[Element<'_>]) -> Result<Vec<Invocation>, PipelineError> {
    let mut list = Vec::new();
    for element in elements {
        match (element.name.text, &element.inner) {
            ("loop" | "loop-mssa", Some(inner)) => list.extend(loop_passes(inner)?),
            ("repeat", Some(inner)) => list.extend(repeated(element, loop_passes(inner)?)?),
            (name, _) => match invocation(element)? {
                Some(found) if matches!(found.pass.transform, Transform::Function(_)) => {
                    return Err(element
                        .name
                        .error(format!("`{name}` runs on a whole function, so it cannot stand inside `loop(...)`")));
                }
                found => list.extend(found),
            },
        }
        check_length(element, list.len())?;
    }
    Ok(list)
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

/// `None` for what only steers opt's own bookkeeping: the input is always verified, and analyses are never stale.
fn invocation(element: &Element<'_>) -> Result<Option<Invocation>, PipelineError> {
    let name = element.name.text;
    if matches!(name, "verify" | "require" | "invalidate" | "no-op-module" | "no-op-function" | "no-op-loop") {
        return Ok(None);
    }
    let pass = pass_named(name).ok_or_else(|| {
        let adaptors = ["function", "loop", "module", "repeat"].into_iter().filter(|_| element.inner.is_some());
        let names = PASSES.iter().map(|pass| pass.name).chain(adaptors);
        element
            .name
            .error(format!("unknown pass `{name}`; the nearest is `{}`", nearest(name, names).unwrap_or_default()))
    })?;
    if element.inner.is_some() {
        return Err(element.name.error(format!("`{name}` takes no passes in parentheses; parameters go in `<...>`")));
    }
    let mut invocation = Invocation::of(pass);
    element.parameters.iter().try_for_each(|&word| set(&mut invocation, word))?;
    Ok(Some(invocation))
}

fn set(invocation: &mut Invocation, word: Piece<'_>) -> Result<(), PipelineError> {
    let (name, value) = word.text.split_once('=').map_or((word.text, None), |(name, value)| (name, Some(value)));
    let (name, is_on) = name.strip_prefix("no-").map_or((name, true), |name| (name, false));
    let pass = invocation.pass;
    let setting = invocation.settings.get_mut(name).ok_or_else(|| {
        word.error(match nearest(name, pass.parameters.iter().map(|parameter| parameter.name)) {
            Some(nearest) => format!("`{}` has no parameter `{name}`; the nearest is `{nearest}`", pass.name),
            None => format!("`{}` takes no parameters", pass.name),
        })
    })?;
    *setting = match (*setting, value.map(str::parse)) {
        (Setting::Flag(_), None) => Setting::Flag(is_on),
        (Setting::Flag(_), Some(_)) => return Err(word.error(format!("expected `{name}` or `no-{name}`"))),
        (Setting::Number(_), Some(Ok(number))) if is_on => Setting::Number(number),
        (Setting::Number(_), _) => return Err(word.error(format!("expected a number, as in `{name}=4`"))),
    };
    Ok(())
}

fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let name: String = name.chars().take(64).flat_map(char::to_lowercase).collect();
    let likeness =
        |known: &str| strsim::sorensen_dice(&name, known) + strsim::normalized_damerau_levenshtein(&name, known);
    known.max_by(|one, other| likeness(one).total_cmp(&likeness(other)))
}
