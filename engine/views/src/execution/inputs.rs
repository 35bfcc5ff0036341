//! Generated inputs, and the user's arguments in their place.

use backedge_check::sample_inputs;
use backedge_interpreter::{Input, Limits, Program};
use backedge_ir::{Body, Printer};
use backedge_protocol::{InputSource, Parameter};
use backedge_timeline::Timeline;

use crate::{cost::has_ended, referee::telling_input};

const SAMPLES: usize = 48;
/// A sample that needs more is too long to follow.
const SAMPLE_LIMITS: Limits = Limits { fuel: 20_000, ..super::LIMITS };

/// The generated inputs of one timeline, made when they are first wanted.
#[derive(Default)]
pub(super) struct Inputs {
    samples: Option<Result<Vec<Input>, &'static str>>,
    /// The last step whose check was asked for its input.
    checked: Option<(u32, Option<Input>)>,
}

impl Inputs {
    /// The error names what is not supported. A check that has no input to offer yields the first sample.
    pub fn generate(
        &mut self,
        timeline: Timeline<'_>,
        module: &[Body],
        source: InputSource,
    ) -> Result<Input, &'static str> {
        let index = match source {
            InputSource::Sample(index) => index as usize,
            InputSource::Check(step) => {
                self.checked.take_if(|(other, _)| *other != step);
                match self.checked.get_or_insert_with(|| (step, telling_input(timeline, module, step as usize))) {
                    (_, Some(input)) => return Ok(input.clone()),
                    (_, None) => 0,
                }
            }
        };
        let samples = self.samples.get_or_insert_with(|| samples(timeline, module)).as_ref().map_err(|&what| what)?;
        Ok(samples[index % samples.len()].clone())
    }
}

/// The generated inputs on which the function soon returns, or all of them if it does on none.
fn samples(timeline: Timeline<'_>, module: &[Body]) -> Result<Vec<Input>, &'static str> {
    let (original, function) = (timeline.state(0), timeline.function());
    let program = Program::new(timeline.context, module.iter().chain([&original]));
    let all = sample_inputs(&program, function, SAMPLES)?;
    let is_brief = |input: &Input| has_ended(&program.run(function, input, SAMPLE_LIMITS, None));
    let (brief, others): (Vec<_>, Vec<_>) = all.into_iter().partition(is_brief);
    Ok(if brief.is_empty() { others } else { brief })
}

/// `input` with each argument that is `typed` in place of its own, or what is wrong with the first bad one.
pub(super) fn with_arguments(
    program: &Program<'_>,
    body: &Body,
    mut input: Input,
    typed: &[String],
) -> (Vec<Parameter>, Result<Input, String>) {
    let printer = Printer::new(program.context, body);
    let (mut parameters, mut problem) = (Vec::new(), None);
    for (index, (arg, value)) in body.args().zip(&mut input.arguments).enumerate() {
        let (ty, name) = (body[arg].ty, printer.typed_value(arg));
        let generated = program.argument_text(ty, value);
        let text = typed.get(index).map(|text| text.trim()).filter(|text| !text.is_empty());
        let parsed = text.map(|text| program.parse_argument(ty, text));
        parameters.push(Parameter { name, generated, is_invalid: matches!(parsed, Some(Err(_))) });
        match parsed {
            Some(Ok(parsed)) => *value = parsed,
            Some(Err(why)) => _ = problem.get_or_insert_with(|| format!("{}: {why}.", printer.value(arg))),
            None => {}
        }
    }
    (parameters, problem.map_or(Ok(input), Err))
}
