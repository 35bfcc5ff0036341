//! The loads and stores of a nest: how far each moves on a trip, and which two may not change places.

use backedge_analysis::Loop;
use backedge_evolution::{Evolution, Expr};
use backedge_ir::{Inst, Opcode, Value};
use backedge_memory::{Extent, Location};
use backedge_rewrite::{Reason, reasons};

use super::dependence::{Term, may_meet};
use crate::loops::induction::SimpleLoop;

reasons! {
    has_effect(of: Loop, inst: Inst) = "Cannot interchange {of}", "It holds {inst}, whose effect has to stay in order.";
    too_many(of: Loop, most: usize) = "Cannot interchange {of}", "It has more than {most} loads and stores to compare.";
}

const MOST_ACCESSES: usize = 64;

/// The bytes of a cache line. A longer stride is no worse than this one.
const LINE: u32 = 64;

/// The most back edges that a loop without a known maximum is taken to have. No object is larger.
const UNBOUNDED: i128 = 1 << 48;

pub(super) struct Accesses(Vec<Access>);

struct Access {
    inst: Inst,
    is_write: bool,
    size: i128,
    /// Whether it is a load before the inner loop, which is going to be repeated.
    is_outside: bool,
    /// The object, if it is the same throughout the nest.
    object: Option<Location>,
    address: Option<Affine>,
    /// How many bytes of new cache lines it takes on a trip of the outer and of the inner loop.
    appetite: [(Loop, u32); 2],
}

/// `base + Σ stride × the number of its loop's trip`
struct Affine {
    base: Expr,
    strides: Vec<(Loop, i128)>,
}

impl Accesses {
    pub fn of(simple: &mut SimpleLoop<'_, '_>, pair @ [outer, inner]: [Loop; 2]) -> Result<Self, Reason> {
        let (context, body, loops, memory) =
            (simple.cx.context(), simple.cx.body(), simple.cx.loops(), simple.cx.memory());
        let mut found = Vec::new();
        for inst in loops.blocks(outer).flat_map(|block| body.insts(block)) {
            let sized = memory.access(inst).and_then(|(pointer, ty)| Some((pointer, context.store_size(ty)?)));
            match (body.opcode(inst), sized) {
                (Opcode::Load | Opcode::Store, Some((pointer, size))) if memory.is_plain(inst) => {
                    let object = memory.object(pointer).filter(|it| it.as_inst().is_none_or(|it| !simple.holds(it)));
                    let anywhere =
                        |object| Location { tags: body[inst].attachments, ..memory.location(object, Extent::Anywhere) };
                    let is_outside = !loops.contains(inner, body.block_of(inst));
                    found.push((
                        inst,
                        body.opcode(inst) == Opcode::Store,
                        pointer,
                        size,
                        is_outside,
                        object.map(anywhere),
                    ));
                }
                (Opcode::Br | Opcode::CondBr | Opcode::Switch, _) => {}
                (opcode, _)
                    if opcode == Opcode::Alloca
                        || body.has_side_effects(context, inst)
                        || body.may_read(context, inst) =>
                {
                    return Err(has_effect(outer, inst));
                }
                _ => {}
            }
        }
        if found.len() > MOST_ACCESSES {
            return Err(too_many(outer, MOST_ACCESSES));
        }
        let mut evolution = simple.evolution();
        let describe = |(inst, is_write, pointer, size, is_outside, object): (_, _, Value, u64, _, _)| {
            let expr = evolution.expr(pointer);
            let appetite = pair.map(|of| (of, expr.map_or(LINE, |expr| appetite(&evolution, expr, of))));
            let address = expr.and_then(|expr| Affine::of(&mut evolution, expr, outer));
            Access { inst, is_write, size: size.into(), is_outside, object, address, appetite }
        };
        Ok(Self(found.into_iter().map(describe).collect()))
    }

    /// How many bytes of new cache lines one trip takes, if `of` is the inner loop.
    pub fn bytes_per_trip(&self, of: Loop) -> u32 {
        self.0.iter().flat_map(|access| access.appetite).filter(|&(own, _)| own == of).map(|(_, bytes)| bytes).sum()
    }

    /// A store and another access, or the same one, whose order a swap might change while they share a byte.
    pub fn reversed_pair(&self, simple: &mut SimpleLoop<'_, '_>, pair: [Loop; 2]) -> Option<[Inst; 2]> {
        let writes = self.0.iter().filter(|access| access.is_write);
        let mut pairs = writes.flat_map(|write| self.0.iter().map(move |other| (write, other)));
        let (write, other) = pairs.find(|&(write, other)| {
            let objects = write.object.as_ref().zip(other.object.as_ref());
            objects.is_none_or(|(one, other)| simple.cx.memory().may_alias(one, other))
                && (other.is_outside || {
                    let mut evolution = simple.evolution();
                    may_cross(&mut evolution, write, other, pair) || may_cross(&mut evolution, other, write, pair)
                })
        })?;
        Some([write.inst, other.inst])
    }
}

fn appetite(evolution: &Evolution<'_>, mut address: Expr, of: Loop) -> u32 {
    while let Some(recurrence) =
        evolution.as_recurrence(address).filter(|it| evolution.loops.contains(of, it.of.header))
    {
        if recurrence.of == of {
            return evolution
                .as_signed(recurrence.step)
                .map_or(LINE, |step| step.unsigned_abs().min(LINE.into()) as u32);
        }
        address = recurrence.start;
    }
    if evolution.is_invariant(address, of) { 0 } else { LINE }
}

impl Affine {
    fn of(evolution: &mut Evolution<'_>, mut base: Expr, outer: Loop) -> Option<Self> {
        let (mut strides, mut span, mut never_wraps) = (Vec::new(), 0, true);
        while !evolution.is_invariant(base, outer) {
            let recurrence = evolution.as_recurrence(base)?;
            let stride = i128::from(evolution.as_signed(recurrence.step)?);
            span += stride.abs()
                * evolution.counts(recurrence.of).whole.max.map_or(1 << 60, |max| i128::from(max).min(1 << 60));
            never_wraps &= !recurrence.wrap.is_empty();
            (stride.abs() < UNBOUNDED).then_some(())?;
            strides.push((recurrence.of, stride));
            base = recurrence.start;
        }
        // The test is on whole numbers, and would miss two addresses that meet by wrapping.
        (never_wraps || span < 1 << evolution.width(base).saturating_sub(2)).then_some(Self { base, strides })
    }

    fn stride(&self, of: Loop) -> i128 {
        self.strides.iter().filter(|&&(own, _)| own == of).map(|&(_, stride)| stride).sum()
    }
}

/// Whether `second` may touch a byte of `first` on a later trip of the outer loop and an earlier one of the inner.
fn may_cross(evolution: &mut Evolution<'_>, first: &Access, second: &Access, pair @ [outer, inner]: [Loop; 2]) -> bool {
    let (Some(one), Some(other)) = (&first.address, &second.address) else { return true };
    if evolution[one.base].pointer != evolution[other.base].pointer {
        return true;
    }
    let distance = evolution.sub(other.base, one.base);
    let Some(distance) = evolution.as_signed(distance).map(i128::from) else { return true };
    let mut last = |of| evolution.counts(of).whole.max.map_or(UNBOUNDED, |max| i128::from(max).min(UNBOUNDED));
    // The unknowns are the trips of `first`, and how many trips later `second` runs.
    let mut terms = vec![
        Term { factor: other.stride(outer), low: 1, high: last(outer) },
        Term { factor: other.stride(inner), low: -last(inner), high: -1 },
    ];
    terms.extend(pair.map(|of| Term { factor: other.stride(of) - one.stride(of), low: 0, high: last(of) }));
    for (address, sign) in [(one, -1), (other, 1)] {
        let deeper = address.strides.iter().filter(|(of, _)| !pair.contains(of));
        terms.extend(deeper.map(|&(of, stride)| Term { factor: sign * stride, low: 0, high: last(of) }));
    }
    may_meet(terms, 1 - second.size - distance, first.size - 1 - distance)
}
