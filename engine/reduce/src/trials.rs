//! Running every function on fixed inputs, so that no cut makes one end worse than it did.
//!
//! An argument depends only on the trial and the parameter's name, so it stays when other parameters come and go.

use backedge_interpreter::{
    Datum, Ending, Extent, Input, Limits, Program, SHARED_BUFFERS, Scalar, Style, Surroundings,
};
use backedge_ir::{Body, Int, Module, Printer};
use backedge_semantics::float_from_f64;
use rustc_hash::FxHashMap;

use crate::{hash, insts};

const TRIALS: usize = 16;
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
        let program = Program::of(module);
        let size: usize = module.bodies.iter().map(|body| insts(body).count()).sum();
        let limits = Limits { fuel: FUEL + FUEL_PER_INSTRUCTION * size as u64, memory: MEMORY, ..Limits::default() };
        let graded = module.bodies.iter().map(|body| {
            let name = module.context.global_text(body.function());
            let mut grades = self.0.get(&name).copied().unwrap_or([Grade::Undefined; TRIALS]);
            for (trial, old) in grades.iter_mut().enumerate() {
                *old = Some(grade(&program, body, trial, limits)).filter(|new| new <= old)?;
            }
            Some((name, grades))
        });
        graded.collect::<Option<_>>().map(Self)
    }
}

fn grade(program: &Program<'_>, body: &Body, trial: usize, limits: Limits) -> Grade {
    let Some(input) = input(program, body, trial) else { return Grade::Doubtful };
    match program.run(body.function(), &input, limits, None).ending {
        Ending::Undefined(_) | Ending::Endless { promised_progress: true } => Grade::Undefined,
        Ending::Returned(Datum::Poison) => Grade::Doubtful,
        Ending::Returned(_) | Ending::Exited(_) | Ending::Aborted | Ending::Unwound | Ending::LeftInCall => Grade::Ends,
        Ending::Endless { .. } | Ending::Unsupported(_) | Ending::OutOfFuel | Ending::OutOfMemory => Grade::Doubtful,
    }
}

/// Numbers are small, and each pointer has a roomy buffer.
fn input(program: &Program<'_>, body: &Body, trial: usize) -> Option<Input> {
    let context = program.context;
    let arguments = body.args().map(|arg| {
        let name = Printer::new(context, body).value(arg);
        let number = match trial {
            0 => 3,
            1 => 0,
            _ => (hash(&format!("{trial}{name}{trial}")) % 11) as i64 - 1,
        };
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
