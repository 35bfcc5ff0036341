//! A pointer as a sum: a base, a constant, and multiples of integers.

use backedge_ir::{Block, ConstKind, Detail, Flags, GlobalKind, Inst, Linkage, Opcode, Value};
use backedge_semantics::{Step, split_address, steps};
use smallvec::SmallVec;

use crate::Memory;

/// How many instructions deep an address, and each of its indices, is taken apart.
const DEPTH: usize = 6;

/// `base + offset + Σ terms`, in bytes, modulo the width of an index.
#[derive(Debug)]
pub struct Address {
    pub base: Value,
    pub offset: i64,
    pub(crate) terms: SmallVec<[Term; 2]>,
    /// Whether every step from the base stays inside its object, so that the sum is exact.
    pub(crate) is_inbounds: bool,
    pub(crate) width: u32,
}

impl Clone for Address {
    /// The derived one would clone the terms one by one.
    #[inline]
    fn clone(&self) -> Self {
        let terms = if self.terms.is_empty() { SmallVec::new() } else { SmallVec::from_slice(&self.terms) };
        Self { terms, ..*self }
    }
}

/// `scale × value`, with `value` widened to the width of an index.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Term {
    pub value: Value,
    pub is_signed: bool,
    pub scale: i64,
    /// Whether a `nuw` promises that it only adds to the address.
    pub is_forward: bool,
}

impl Address {
    /// Whether it is a constant distance from its base.
    pub fn is_constant(&self) -> bool {
        self.terms.is_empty()
    }

    /// The values that it is computed from.
    pub fn leaves(&self) -> impl Iterator<Item = Value> {
        [self.base].into_iter().chain(self.terms.iter().map(|term| term.value))
    }

    /// How many bytes it lies after `other`, if that is a constant.
    #[inline]
    pub fn distance_from(&self, other: &Address) -> Option<i64> {
        let is_shared = |term: &Term| other.terms.iter().any(|own| own.is_like(term) && own.scale == term.scale);
        (self.base == other.base && self.terms.len() == other.terms.len() && self.terms.iter().all(is_shared))
            .then(|| self.wrapped(self.offset.wrapping_sub(other.offset)))
    }

    /// `self - other`, for addresses with one base.
    pub(crate) fn minus(&self, other: &Address) -> Address {
        let mut difference = Address { is_inbounds: self.is_inbounds && other.is_inbounds, ..self.clone() };
        difference.advance(other.offset.wrapping_neg());
        for term in &other.terms {
            difference.add(Term { scale: term.scale.wrapping_neg(), ..*term });
        }
        difference
    }

    fn wrapped(&self, number: i64) -> i64 {
        let spare = 64u32.saturating_sub(self.width);
        number << spare >> spare
    }

    fn advance(&mut self, bytes: i64) {
        self.offset = self.wrapped(self.offset.wrapping_add(bytes));
    }

    fn add(&mut self, term: Term) {
        let known = self.terms.iter().position(|own| own.is_like(&term)).map(|index| self.terms.remove(index));
        let scale = self.wrapped(term.scale.wrapping_add(known.map_or(0, |known| known.scale)));
        if scale != 0 {
            self.terms.push(Term { scale, is_forward: term.is_forward && known.is_none(), ..term });
        }
    }
}

impl Term {
    fn is_like(&self, other: &Term) -> bool {
        (self.value, self.is_signed) == (other.value, other.is_signed)
    }
}

impl Memory<'_> {
    /// Takes `pointer` apart.
    pub fn address(&self, pointer: Value) -> Address {
        let space = self.context.address_space(self.body.type_of(self.context, pointer));
        let width = self.context.layout.index_width(space.unwrap_or(0));
        let mut address = Address { base: pointer, offset: 0, terms: SmallVec::new(), is_inbounds: true, width };
        if space.is_some() && width <= 64 {
            self.descend(&mut address);
        }
        address
    }

    /// `address` with another base.
    pub(crate) fn rebased(&self, address: &Address, base: Value) -> Address {
        let mut moved = Address { base, ..address.clone() };
        self.descend(&mut moved);
        moved
    }

    /// What `address`, as it is in `block`, is at the end of the predecessor `from`. `None` if it depends on something
    /// that `block` computes.
    pub fn translate(&self, address: &Address, block: Block, from: Block) -> Option<Address> {
        let local = |value: Value| value.as_inst().filter(|&inst| self.body.block_of(inst) == block);
        if address.leaves().all(|leaf| local(leaf).is_none()) {
            return Some(address.clone());
        }
        let incoming = |value: Value| match local(value) {
            Some(phi) if self.body.opcode(phi) == Opcode::Phi => self.body.incoming_from(phi, from),
            Some(_) => None,
            None => Some(value),
        };
        let mut translated = Address { base: incoming(address.base)?, terms: SmallVec::new(), ..*address };
        for term in &address.terms {
            self.add_index(&mut translated, Term { value: incoming(term.value)?, ..*term });
        }
        self.descend(&mut translated);
        Some(translated)
    }

    fn descend(&self, address: &mut Address) {
        for _ in 0..DEPTH {
            let below = match address.base {
                Value::Inst(inst) => self.step_through(inst, address),
                Value::Const(constant) => {
                    let (base, offset, flags) = split_address(self.context, constant);
                    address.advance(offset);
                    address.is_inbounds &= flags.contains(Flags::INBOUNDS);
                    address.base = base.into();
                    let ConstKind::Global(global) = self.context[base].kind else { return };
                    match self.context[global] {
                        backedge_ir::GlobalData {
                            kind: GlobalKind::Alias { aliasee },
                            linkage: Linkage::External | Linkage::Internal | Linkage::Private,
                            ..
                        } => Some(aliasee.into()),
                        _ => None,
                    }
                }
                _ => None,
            };
            let Some(below) = below else { return };
            address.base = below;
        }
    }

    /// Adds what `inst` adds to its pointer operand, and gives that operand.
    fn step_through(&self, inst: Inst, address: &mut Address) -> Option<Value> {
        let (data, operands) = (&self.body[inst], self.body.operands(inst));
        let Detail::Source(source) = data.detail else {
            return (data.opcode == Opcode::BitCast && self.body.type_of(self.context, operands[0]) == data.ty)
                .then(|| operands[0]);
        };
        let indices = &operands[1..];
        let steps = steps(self.context, source, indices.iter().map(|index| index.as_const()))?;
        address.is_inbounds &= data.flags.contains(Flags::INBOUNDS);
        for (&step, &value) in steps.iter().zip(indices) {
            match step {
                Step::Field(offset) => address.advance(offset as i64),
                Step::Stride(size) => {
                    let is_forward = data.flags.contains(Flags::NUW | Flags::INBOUNDS);
                    self.add_index(address, Term { value, is_signed: true, scale: size as i64, is_forward });
                }
            }
        }
        Some(operands[0])
    }

    /// Adds `term`, with the constants in it drawn out: `4 × sext(i + 1)` is `4 × sext(i) + 4` if the sum is `nsw`.
    fn add_index(&self, address: &mut Address, mut term: Term) {
        for _ in 0..DEPTH {
            if let Some(number) = self.widened(term.value, term.is_signed) {
                return address.advance(number.wrapping_mul(term.scale));
            }
            let Some(inst) = term.value.as_inst() else { break };
            let (data, operands) = (&self.body[inst], self.body.operands(inst));
            let is_full_width = self.context.int_width(data.ty).is_some_and(|width| width >= address.width);
            let is_exact =
                data.flags.intersects(Flags::DISJOINT | if term.is_signed { Flags::NSW } else { Flags::NUW });
            match data.opcode {
                Opcode::SExt if term.is_signed => {}
                Opcode::ZExt if term.is_signed && data.flags.contains(Flags::NNEG) => term.is_forward = term.scale > 0,
                Opcode::ZExt => term.is_signed = false,
                Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Shl | Opcode::Or if is_exact || is_full_width => {
                    let Some(number) = self.widened(operands[1], term.is_signed) else { break };
                    match data.opcode {
                        Opcode::Or if !is_exact => break,
                        Opcode::Add | Opcode::Or => address.advance(number.wrapping_mul(term.scale)),
                        Opcode::Sub => address.advance(number.wrapping_mul(term.scale).wrapping_neg()),
                        Opcode::Mul => term.scale = term.scale.wrapping_mul(number),
                        _ if (0..63).contains(&number) => term.scale <<= number,
                        _ => break,
                    }
                    address.is_inbounds &= is_exact;
                    term.is_forward = false;
                }
                _ => break,
            }
            term.value = operands[0];
        }
        address.add(term);
    }

    /// The low 64 bits of an integer constant, once widened.
    pub(crate) fn widened(&self, value: Value, is_signed: bool) -> Option<i64> {
        Some(self.context.as_int(value.as_const()?)?.resize(64, is_signed).low_u64() as i64)
    }
}
