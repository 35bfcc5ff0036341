//! Makes inputs: fresh ones, and variations of those that got somewhere.

use std::rc::Rc;

use backedge_interpreter::{Datum, Extent, Input, Patch, Program, Read, SHARED_BUFFERS, Scalar, Style, Surroundings};
use backedge_ir::{AttrValue, ConstKind, Global, Int, Type, sym};
use backedge_semantics::{Fault, float_from_f64};
use fastrand::Rng;

use crate::Side;

const ROOMY: Extent = Extent { before: 256, after: 1024 };
const VAST: Extent = Extent { before: 4096, after: 1 << 16 };

/// Parameters beyond so many share their buffers with earlier ones.
const MAX_OWN_BUFFERS: usize = 200;

const STYLES: [Style; 11] = {
    use Style::*;
    [Small(4), Small(4), Small(8), Small(1), Small(2), Pointers, Pointers, Mixed, Mixed, Floats, Zeros]
};

/// An input that has run, with what it met.
#[derive(Clone)]
pub(crate) struct Specimen {
    pub input: Input,
    pub reads: Vec<Read>,
    pub comparisons: Vec<[i64; 2]>,
}

struct Parameter {
    ty: Type,
    own_buffer: u32,
    may_alias: bool,
}

pub(crate) struct Generator {
    /// Only its methods on fixed widths are used, so that every host draws the same numbers.
    rng: Rng,
    parameters: Vec<Parameter>,
    buffers: u32,
    constants: Rc<[u64]>,
    varies_internal_globals: bool,
}

/// Small numbers, and a buffer of small numbers for each pointer. Replace its arguments to run others.
pub fn plain_input(program: &Program<'_>, function: Global) -> Result<Input, &'static str> {
    Generator::new(&[Side { program, function }], false).plain(program)
}

/// The plain input, then random ones up to `count`: always the same for the same function.
pub fn sample_inputs(program: &Program<'_>, function: Global, count: usize) -> Result<Vec<Input>, &'static str> {
    let mut generator = Generator::new(&[Side { program, function }], false);
    let plain = generator.plain(program)?;
    Ok([plain.clone()].into_iter().chain((1..count).map(|_| generator.fresh(program, &plain))).collect())
}

impl Generator {
    pub fn new(sides: &[Side<'_>], varies_internal_globals: bool) -> Self {
        let (context, body) = (sides[0].program.context, sides[0].body());
        let signature = &context[body.signature(context)];
        let (mut constants, mut buffers) = (Vec::new(), 0);
        let parameters = body.args().zip(&signature.param_attrs).map(|(arg, &set)| {
            if let Some(AttrValue::Range(first, end)) = context.attribute(set, sym::RANGE) {
                constants.extend([first.low_u64(), end.low_u64()]);
            }
            let own_buffer = buffers % MAX_OWN_BUFFERS as u32;
            buffers += u32::from(context.address_space(context.scalar_type(body[arg].ty)).is_some());
            Parameter { ty: body[arg].ty, own_buffer, may_alias: !context.has_attribute(set, sym::NOALIAS) }
        });
        let parameters = parameters.collect();
        for side in sides {
            let (context, body) = (side.program.context, side.body());
            let operands = body.blocks().flat_map(|block| body.insts(block)).flat_map(|inst| body.operands(inst));
            constants.extend(operands.filter_map(|operand| match &context[operand.as_const()?].kind {
                ConstKind::Int(value) => value.to_i64().map(|value| value as u64),
                &ConstKind::Float(bits) => Some(bits as u64),
                _ => None,
            }));
        }
        constants.sort_unstable();
        constants.dedup();
        let buffers = buffers.min(MAX_OWN_BUFFERS as u32) + SHARED_BUFFERS;
        Self { rng: Rng::with_seed(1), parameters, buffers, constants: constants.into(), varies_internal_globals }
    }

    pub fn chance(&mut self, one_in: u32) -> bool {
        self.rng.u32(..one_in) == 0
    }

    pub fn index(&mut self, len: usize) -> Option<usize> {
        (len > 0).then(|| self.rng.u32(..len as u32) as usize)
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.u32(..choices.len() as u32) as usize]
    }

    /// The first input. The error names what no input can be made for.
    pub fn plain(&self, program: &Program<'_>) -> Result<Input, &'static str> {
        let mut counter = 2;
        let arguments = self.parameters.iter().map(|parameter| {
            Datum::build(program.context, parameter.ty, &mut |ty| {
                let scalar = Scalar::of(program.context, ty);
                counter += u64::from(!matches!(scalar, Scalar::Pointer(_)));
                scalar.datum(match scalar {
                    Scalar::Pointer(width) => Int::new(width, program.buffer_address(parameter.own_buffer)),
                    Scalar::Float(kind) => float_from_f64(kind, counter as f64)?,
                    _ => Int::new(64, counter),
                })
            })
        });
        let arguments = arguments
            .collect::<Result<_, _>>()
            .map_err(|(Fault::Unsupported(cause) | Fault::Undefined(cause))| cause)?;
        let (constants, buffers) = (self.constants.clone(), vec![ROOMY; self.buffers as usize]);
        Ok(Input {
            arguments,
            surroundings: Surroundings { style: Style::Small(4), constants, buffers, ..Surroundings::default() },
        })
    }

    /// `plain` with every integer argument at one boundary, for each boundary.
    pub fn boundaries(&self, program: &Program<'_>, plain: &Input) -> Vec<Input> {
        let boundaries: [fn(u32) -> Int; 5] =
            [Int::signed_min, Int::signed_max, Int::ones, |width| Int::new(width, 1), |width| Int::new(width, 0)];
        let inputs = boundaries.into_iter().map(|boundary| {
            let mut input = plain.clone();
            for (argument, parameter) in input.arguments.iter_mut().zip(&self.parameters) {
                if let Some(width) = program.context.int_width(parameter.ty) {
                    *argument = Datum::Bits(boundary(width));
                }
            }
            input
        });
        inputs.filter(|input| input != plain).collect()
    }

    /// Attempts at making the last few comparisons of `parent` come out otherwise.
    pub fn flips(&mut self, parent: &Specimen) -> Vec<Input> {
        let Some(last) = (parent.input.arguments.len() + parent.reads.len()).checked_sub(1) else { return Vec::new() };
        let flips = parent.comparisons.iter().rev().take(2).flat_map(|&sides| [(sides, last), (sides, 0)]).map(
            |(sides, knob)| {
                let mut input = parent.input.clone();
                let miss = if sides[0] == sides[1] { self.pick(&[1, -1]) } else { 0 };
                flip_comparison(&mut input, parent, knob, sides, miss);
                input
            },
        );
        let mut flips: Vec<Input> = flips.collect();
        flips.dedup();
        flips
    }

    /// An input that owes nothing to earlier ones but the shape of `plain`.
    pub fn fresh(&mut self, program: &Program<'_>, plain: &Input) -> Input {
        let mut input = plain.clone();
        let is_tame = self.chance(2);
        for index in 0..self.parameters.len() {
            self.redraw_argument(program, &mut input, index, is_tame);
        }
        let surroundings = &mut input.surroundings;
        (surroundings.seed, surroundings.style) = (self.rng.u64(..), self.pick(&STYLES));
        (surroundings.varies_globals, surroundings.calls_write) = (!self.chance(4), self.chance(2));
        surroundings.varies_internal_globals = self.varies_internal_globals && surroundings.varies_globals;
        if !is_tame {
            self.vary_surroundings(surroundings);
        }
        input
    }

    fn vary_surroundings(&mut self, surroundings: &mut Surroundings) {
        match self.rng.u32(..8) {
            0 | 1 => surroundings.unwinding_call = Some(self.pick(&[0, 0, 1, 1, 2, 3, 4, 6])),
            2 => surroundings.pick = Some(self.pick(&[0, 1, -1, 2])),
            3 => {
                let buffer = self.rng.u32(..self.buffers) as usize;
                surroundings.buffers[buffer] = Extent { before: 0, after: self.pick(&[0, 1, 4, 8, 12, 16, 32]) };
            }
            4 => surroundings.style = self.pick(&STYLES),
            _ => surroundings.seed = self.rng.u64(..),
        }
    }

    fn redraw_argument(&mut self, program: &Program<'_>, input: &mut Input, index: usize, is_tame: bool) {
        let value =
            Datum::build(program.context, self.parameters[index].ty, &mut |ty| match Scalar::of(program.context, ty) {
                _ if !is_tame && self.chance(24) => Ok(Datum::Poison),
                Scalar::Pointer(width) => {
                    Scalar::Pointer(width).datum(Int::new(width, self.argument_address(program, index, is_tame)))
                }
                scalar => scalar.datum(self.scalar(program, scalar, is_tame)),
            });
        input.arguments[index] = value.expect("the plain input has a value of this type");
    }

    fn argument_address(&mut self, program: &Program<'_>, index: usize, is_tame: bool) -> u64 {
        let other = self.index(self.parameters.len()).unwrap_or(index);
        let (own, other) = (&self.parameters[index], &self.parameters[other]);
        let is_pointer = program.context.address_space(other.ty).is_some();
        let (own, other, may_alias) =
            (own.own_buffer, other.own_buffer, own.may_alias && other.may_alias && is_pointer);
        match self.rng.u32(..if is_tame { 4 } else { 8 }) {
            0 | 4 if may_alias => program.buffer_address(other) + self.pick(&[0, 0, 0, 4, 8, 16, 32, 48]),
            5 if may_alias => self.shared_address(program),
            6 => 0,
            _ => program.buffer_address(own),
        }
    }

    fn shared_address(&mut self, program: &Program<'_>) -> u64 {
        program.buffer_address(self.buffers - 1 - self.rng.u32(..SHARED_BUFFERS))
    }

    /// A tame value is small, so that loops end and indices stay in bounds.
    fn scalar(&mut self, program: &Program<'_>, scalar: Scalar, is_tame: bool) -> Int {
        let width = scalar.width();
        let constant = self.index(self.constants.len()).map_or(0, |index| self.constants[index] as i64);
        match (scalar, self.rng.u32(..if is_tame { 4 } else { 10 })) {
            (Scalar::Pointer(_), 4..=6) => Int::new(width, 0),
            (Scalar::Pointer(_), _) => Int::new(width, self.shared_address(program)),
            (Scalar::Float(_), 3 | 4) => Int::signed(width, constant),
            (Scalar::Float(kind), choice) => {
                let special = self.pick(&[0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, 1e30, 0.1]);
                let value = if choice < 7 { f64::from(self.rng.i32(-8..16)) / 2.0 } else { special };
                float_from_f64(kind, value).unwrap_or(Int::new(width, 0))
            }
            (_, 0 | 1) => Int::new(width, self.rng.u64(..4)),
            (_, 2) => Int::new(width, self.rng.u64(..20)),
            (_, 3 | 4) => Int::signed(width, constant).offset(self.pick(&[0, 0, 1, -1])),
            (_, 5) => Int::signed(width, self.rng.i64(-4..0)),
            (_, 6) => Int::signed_max(width).offset(self.pick(&[0, 0, 1, 1, -1, 2, -3])),
            (_, 7) => Int::new(width, 1).shl(self.rng.u32(..width)).offset(self.pick(&[0, -1])),
            _ => Int::signed(width, self.rng.i64(..) >> self.pick(&[0, 0, 32, 48, 56])),
        }
    }

    /// `parent` with a thing or two changed.
    pub fn variation(&mut self, program: &Program<'_>, parent: &Specimen) -> Input {
        let mut input = parent.input.clone();
        for _ in 0..self.pick(&[1, 1, 1, 2, 3]) {
            match (self.rng.u32(..8), self.index(input.arguments.len() + parent.reads.len())) {
                (0, _) | (_, None) => self.vary_surroundings(&mut input.surroundings),
                (1..=3, Some(knob)) if let Some(index) = self.index(parent.comparisons.len()) => {
                    let [left, right] = parent.comparisons[index];
                    let sides = self.pick(&[[left, right], [left, right], [right, left]]);
                    flip_comparison(&mut input, parent, knob, sides, self.pick(&[0, 0, 1, -1]));
                }
                (choice, Some(knob)) => match knob.checked_sub(input.arguments.len()).map(|index| &parent.reads[index])
                {
                    None => self.redraw_argument(program, &mut input, knob, choice == 4),
                    Some(read) => {
                        let bits = self.scalar(program, Scalar::of(program.context, read.ty), choice == 4);
                        input.surroundings.patches.push(Patch { source: read.source.clone(), bits });
                    }
                },
            }
        }
        input
    }

    /// For an input that led to undefined behaviour: the same, without the likeliest cause. That is a bad pointer or
    /// a large number that was read of late, or else too small a buffer.
    pub fn repair(&mut self, program: &Program<'_>, broken: &Specimen) -> Option<Input> {
        let mut input = broken.input.clone();
        let is_suspect = |read: &&Read| match &read.value {
            Datum::Pointer(pointer) => {
                pointer.address == 0 || !(0..self.buffers).any(|index| program.buffer_address(index) == pointer.address)
            }
            Datum::Bits(bits) => program.context.int_width(read.ty).is_some() && bits.low_u64() > 64,
            _ => false,
        };
        if let Some(read) = broken.reads.iter().rev().find(is_suspect) {
            let bits = self.scalar(program, Scalar::of(program.context, read.ty), true);
            input.surroundings.patches.push(Patch { source: read.source.clone(), bits });
        } else if self.chance(4) && input.surroundings.buffers.iter().all(|&extent| extent == ROOMY) {
            input.surroundings.buffers.fill(VAST);
        } else {
            return None;
        }
        Some(input)
    }
}

/// Moves a number by the distance between the sides of a comparison, and by `miss` more. A number that equals one side
/// is likely to be that side; failing such a one, `knob` says which argument or read is moved.
fn flip_comparison(input: &mut Input, parent: &Specimen, knob: usize, [left, right]: [i64; 2], miss: i64) {
    let values: Vec<&Datum> =
        parent.input.arguments.iter().chain(parent.reads.iter().map(|read| &read.value)).collect();
    let around = (0..values.len()).map(|step| (knob + step) % values.len());
    let mut candidates = around.flat_map(|index| [(index, left, right), (index, right, left)]);
    let equal = candidates.find(|&(index, from, _)| values[index].as_bits().and_then(Int::to_i64) == Some(from));
    let (knob, from, to) = equal.unwrap_or((knob, left, right));
    let Some(value) = values[knob].as_bits() else { return };
    let bits = value.offset(to.wrapping_sub(from)).offset(miss);
    match knob.checked_sub(input.arguments.len()) {
        None => input.arguments[knob] = Datum::Bits(bits),
        Some(index) => input.surroundings.patches.push(Patch { source: parent.reads[index].source.clone(), bits }),
    }
}
