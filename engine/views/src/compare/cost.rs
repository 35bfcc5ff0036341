//! How much of the function runs on each side, given the same inputs.

use backedge_check::sample_inputs;
use backedge_interpreter::{Limits, Program};
use backedge_ir::{Body, Global};
use backedge_protocol::Section;
use backedge_timeline::Timeline;

use super::table::less_is_better;
use crate::cost::{Cost, has_ended};

const FUEL_FOR_MAIN: u64 = 20_000_000;
const INPUTS: usize = 32;
const FUEL_FOR_AN_INPUT: u64 = 200_000;
const MEMORY: u64 = 64 << 20;

pub(crate) fn executed(sides: [Timeline<'_>; 2], module: &[Body]) -> Section {
    let function = sides[0].function();
    let programs = sides.map(|side| Program::new(side.context, module.iter().chain([side.output()])));
    let heading = "Executed".to_owned();
    match under_main(&programs, function).map_or_else(|| on_inputs(sides, &programs, function), Ok) {
        Ok((costs, how)) => Section {
            heading,
            note: format!("In this function, {how}."),
            rows: Cost::side_by_side(costs, less_is_better),
        },
        Err(why) => Section { heading, note: format!("The function cannot be run: {why}."), rows: Vec::new() },
    }
}

/// `None` unless the module's `@main` calls the function and comes to an end.
fn under_main(programs: &[Program<'_>; 2], function: Global) -> Option<([Cost; 2], String)> {
    let main = programs[0].global_named("main").filter(|&main| programs[0].body(main).is_some())?;
    let mut costs = [Cost::default(); 2];
    for (program, cost) in programs.iter().zip(&mut costs) {
        let outcome =
            program.run_main(main, &["main"], Limits { fuel: FUEL_FOR_MAIN, memory: MEMORY, ..Limits::default() });
        if !has_ended(&outcome) || outcome.profile(function).is_none() {
            return None;
        }
        cost.add(program, function, &outcome);
    }
    Some((costs, "during one run of @main".into()))
}

fn on_inputs(
    sides: [Timeline<'_>; 2],
    programs: &[Program<'_>; 2],
    function: Global,
) -> Result<([Cost; 2], String), String> {
    // Inputs are drawn for the function as it came, so that both sides get the same.
    let draw = |side: &Timeline<'_>| {
        sample_inputs(&Program::new(side.context, [&side.state(0)]), function, INPUTS)
            .map_err(|what| format!("{what} is not supported"))
    };
    let inputs = [draw(&sides[0])?, draw(&sides[1])?];
    let (mut costs, mut counted, mut obstacle) = ([Cost::default(); 2], 0, None);
    for pair in inputs[0].iter().zip(&inputs[1]).map(<[_; 2]>::from) {
        let limits = Limits { fuel: FUEL_FOR_AN_INPUT, memory: MEMORY, ..Limits::default() };
        let outcomes = [0, 1].map(|side| programs[side].run(function, pair[side], limits, None));
        match outcomes.iter().position(|outcome| !has_ended(outcome)) {
            Some(side) => _ = obstacle.get_or_insert_with(|| outcomes[side].ending_text(&programs[side])),
            None => {
                counted += 1;
                (0..2).for_each(|side| costs[side].add(&programs[side], function, &outcomes[side]));
            }
        }
    }
    match (counted, obstacle) {
        (0, Some(obstacle)) => Err(format!("none of {INPUTS} generated inputs ends well. On the first, it {obstacle}")),
        _ => Ok((costs, format!("summed over the {counted} of {INPUTS} generated inputs on which both sides return"))),
    }
}
