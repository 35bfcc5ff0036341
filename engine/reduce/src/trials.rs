//! Running every function on fixed inputs, so that no cut makes one end worse than it did.
//!
//! An argument depends only on the trial and the parameter's name, so it stays when other parameters come and go.

use std::{collections::BTreeSet, ops::Range};

use backedge_interpreter::{
    Datum, Ending, Extent, Input, Limits, Program, SHARED_BUFFERS, Scalar, Style, Surroundings,
};
use backedge_ir::{Body, Int, Module, Opcode, Printer, Type};
use backedge_semantics::float_from_f64;
use rustc_hash::FxHashMap;

use crate::{hash, insts};

const TRIALS: usize = 16;
const SMALL: Range<i64> = -1..10;
const MOST_CONSTANTS: usize = 4;
const STYLES: [Style; 8] = {
    use Style::*;
    [Small(4), Zeros, Small(4), Pointers, Small(8), Small(4), Pointers, Small(1)]
};
const OWN_BUFFERS: u32 = 61;
const BUFFER: Extent = Extent { before: 256, after: 4096 };
const FUEL: u64 = 10_000;
const FUEL_PER_INSTRUCTION: u64 = 50;
const MEMORY: u64 = 16 << 20;

/// How a run ended, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Grade {
    Ends,
    /// It returns poison, does not finish, or cannot be run.
    Doubtful,
    Undefined,
}

/// How each function of a module fares, by its name.
pub(crate) struct Trials(FxHashMap<String, [Grade; TRIALS]>);

impl Trials {
    pub fn of(module: &Module) -> Self {
        Self(FxHashMap::default()).matched_by(module).expect("there is nothing to be worse than")
    }

    /// Those of `module`, unless one is worse than here.
    pub fn matched_by(&self, module: &Module) -> Option<Self> {
        let (program, limits) = (Program::of(module), limits(module));
        let graded = module.bodies.iter().map(|body| {
            let name = module.context.global_text(body.function());
            let mut grades = self.0.get(&name).copied().unwrap_or([Grade::Undefined; TRIALS]);
            for (trial, old) in grades.iter_mut().enumerate() {
                *old = Some(grade(&program, body, trial, None, limits)).filter(|new| new <= old)?;
            }
            Some((name, grades))
        });
        graded.collect::<Option<_>>().map(Self)
    }
}

/// Whether `new` has undefined behaviour that `old` lacks, when its arguments are numbers that it compares with. Small
/// numbers do not get past such tests.
pub(crate) fn is_worse_behind_tests(old: &Module, new: &Module) -> bool {
    let ([before, after], limits) = ([old, new].map(Program::of), limits(old));
    new.bodies.iter().any(|body| {
        let name = new.context.global_text(body.function());
        let Some(former) = old.bodies.iter().find(|it| old.context.global_text(it.function()) == name) else {
            return false;
        };
        let tests = insts(body).filter(|&inst| matches!(body.opcode(inst), Opcode::ICmp | Opcode::Switch));
        let operands = tests.flat_map(|test| body.operands(test));
        let numbers = operands.filter_map(|operand| new.context.as_int(operand.as_const()?)?.to_i64());
        let numbers: BTreeSet<_> = numbers.filter(|number| !SMALL.contains(number)).collect();
        numbers.into_iter().take(MOST_CONSTANTS).flat_map(|number| [(0, number), (1, number)]).any(|(trial, number)| {
            grade(&after, body, trial, Some(number), limits) == Grade::Undefined
                && grade(&before, former, trial, Some(number), limits) != Grade::Undefined
        })
    })
}

fn limits(module: &Module) -> Limits {
    let size: usize = module.bodies.iter().map(|body| insts(body).count()).sum();
    Limits { fuel: FUEL + FUEL_PER_INSTRUCTION * size as u64, memory: MEMORY, ..Limits::default() }
}

fn grade(program: &Program<'_>, body: &Body, trial: usize, constant: Option<i64>, limits: Limits) -> Grade {
    let Some(input) = input(program, body, trial, constant) else { return Grade::Doubtful };
    match program.run(body.function(), &input, limits, None).ending {
        Ending::Undefined(_) | Ending::Endless { promised_progress: true } => Grade::Undefined,
        Ending::Returned(Datum::Poison) => Grade::Doubtful,
        Ending::Returned(_) | Ending::Exited(_) | Ending::Aborted | Ending::Unwound | Ending::LeftInCall => Grade::Ends,
        Ending::Endless { .. } | Ending::Unsupported(_) | Ending::OutOfFuel | Ending::OutOfMemory => Grade::Doubtful,
    }
}

/// Numbers are small or, if they are wider than a bit, `constant`. Each pointer has a roomy buffer.
fn input(program: &Program<'_>, body: &Body, trial: usize, constant: Option<i64>) -> Option<Input> {
    let context = program.context;
    let arguments = body.args().map(|arg| {
        let name = Printer::new(context, body).value(arg);
        let number = match trial {
            0 => 3,
            1 => 0,
            _ => (hash(&format!("{trial}{name}{trial}")) % SMALL.count() as u64) as i64 + SMALL.start,
        };
        let number = constant.filter(|_| body[arg].ty != Type::I1).unwrap_or(number);
        Datum::build(context, body[arg].ty, &mut |ty| {
            let scalar = Scalar::of(context, ty);
            scalar.datum(match scalar {
                Scalar::Pointer(width) => {
                    Int::new(width, program.buffer_address((hash(&name) % u64::from(OWN_BUFFERS)) as u32))
                }
                Scalar::Float(kind) => float_from_f64(kind, number as f64)?,
                _ => Int::signed(64, number),
            })
        })
    });
    let surroundings = Surroundings {
        seed: trial as u64,
        style: STYLES[trial % STYLES.len()],
        buffers: vec![BUFFER; (OWN_BUFFERS + SHARED_BUFFERS) as usize],
        varies_globals: true,
        calls_write: true,
        ..Surroundings::default()
    };
    Some(Input { arguments: arguments.collect::<Result<_, _>>().ok()?, surroundings })
}
