//! Expressions, and their interning.

use std::{
    hash::{Hash, Hasher},
    ops::Index,
};

use backedge_analysis::Loop;
use backedge_ir::{Block, Int, Type, TypeData, Value};
use smallvec::SmallVec;

use crate::{Evolution, Store};

/// An interned expression. Index a [`Store`] by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Expr(u32);

pub(crate) type Operands = SmallVec<[Expr; 4]>;

/// What an [`Expr`] is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    pub kind: Kind,
    pub operands: SmallVec<[Expr; 4]>,
    /// At most 64 bits.
    pub width: u32,
    /// The type, if it is a pointer.
    pub pointer: Option<Type>,
}

impl Hash for Node {
    /// The kind and the operands all but settle the rest.
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.kind.hash(state);
        self.operands.iter().for_each(|operand| operand.hash(state));
    }
}

/// The kinds of expression. All arithmetic wraps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Constant(u64),
    /// A value that is not looked into.
    Opaque(Value),
    /// An opaque pointer as an integer.
    Address,
    Trunc,
    Extend {
        signed: bool,
    },
    /// A constant comes first. At most one operand is a pointer.
    Add,
    /// A constant comes first.
    Mul,
    UDiv,
    Extremum {
        signed: bool,
        is_max: bool,
    },
    /// The unsigned minimum, where an operand may be poison if one before it is zero.
    SequentialMin,
    /// `{start,+,step}`: `start` on the first trip, and `step` more on each one after.
    Recurrence(Loop, Wrap),
}

bitflags::bitflags! {
    /// The ways in which a recurrence does not wrap. From the trip on which it would, it is poison.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Wrap: u8 {
        /// It never comes all the way round to its start.
        const NW = 1;
        const NUW = 1 << 1;
        const NSW = 1 << 2;
        /// `NUW` and `NSW` also cover a step before the first trip, from `start - step` to `start`.
        const STEPPED = 1 << 3;
    }
}

impl Wrap {
    /// `NSW` or `NUW`.
    pub fn of(signed: bool) -> Self {
        if signed { Self::NSW } else { Self::NUW }
    }
}

/// The parts of a [`Kind::Recurrence`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recurrence {
    pub of: Loop,
    pub start: Expr,
    /// Invariant in the loop, or itself a recurrence of it.
    pub step: Expr,
    pub wrap: Wrap,
}

#[derive(Clone, Copy)]
pub(crate) struct Measures {
    /// The last of the blocks that define its parts. All of them dominate a use, so they lie on one path.
    pub anchor: Option<Block>,
    /// The number of nodes, counting shared ones again.
    pub size: u32,
    /// The same without wrap flags at the top.
    plain: Expr,
    /// What [`Evolution::split_offset`] gives, once it has been asked.
    pub split: Option<(Expr, u64)>,
}

impl Index<Expr> for Store {
    type Output = Node;

    fn index(&self, expr: Expr) -> &Node {
        self.nodes.get_index(expr.0 as usize).expect("the expression is from this store").0
    }
}

impl Store {
    pub(crate) fn measures(&self, expr: Expr) -> &Measures {
        &self.nodes[expr.0 as usize]
    }

    pub(crate) fn measures_mut(&mut self, expr: Expr) -> &mut Measures {
        &mut self.nodes[expr.0 as usize]
    }

    /// `expr` without the wrap flags of its outermost recurrence.
    pub fn without_wrap(&self, expr: Expr) -> Expr {
        self.measures(expr).plain
    }

    /// The number of bits.
    pub fn width(&self, expr: Expr) -> u32 {
        self[expr].width
    }

    /// The value of a constant.
    pub fn as_constant(&self, expr: Expr) -> Option<Int> {
        if let Kind::Constant(bits) = self[expr].kind { Some(Int::new(self.width(expr), bits)) } else { None }
    }

    /// The value of a constant, read as signed.
    pub fn as_signed(&self, expr: Expr) -> Option<i64> {
        self.as_constant(expr)?.to_i64()
    }

    /// Whether it is the constant zero.
    pub fn is_zero(&self, expr: Expr) -> bool {
        self[expr].kind == Kind::Constant(0)
    }

    /// The parts of a recurrence.
    pub fn as_recurrence(&self, expr: Expr) -> Option<Recurrence> {
        let Node { kind: Kind::Recurrence(of, wrap), ref operands, .. } = self[expr] else { return None };
        Some(Recurrence { of, start: operands[0], step: operands[1], wrap })
    }

    /// Whether `expr`, or any part of it, passes `test`.
    pub fn any_part(&self, expr: Expr, test: &mut impl FnMut(Expr) -> bool) -> bool {
        test(expr) || self[expr].operands.iter().any(|&operand| self.any_part(operand, test))
    }
}

impl Evolution<'_> {
    pub(crate) fn intern(&mut self, node: Node) -> Expr {
        if let Some(index) = self.nodes.get_index_of(&node) {
            return Expr(index as u32);
        }
        let plain = match node.kind {
            Kind::Recurrence(of, wrap) if !wrap.is_empty() => {
                Some(self.intern(Node { kind: Kind::Recurrence(of, Wrap::empty()), ..node.clone() }))
            }
            _ => None,
        };
        let own = match node.kind {
            Kind::Opaque(Value::Inst(inst)) => Some(self.body.block_of(inst)),
            Kind::Recurrence(of, _) => Some(of.header),
            _ => None,
        };
        let parts = || node.operands.iter().map(|&operand| self.measures(operand));
        let later = |one, other| if self.dominators.dominates(one, other) { other } else { one };
        let anchor = own.or_else(|| parts().filter_map(|part| part.anchor).reduce(later));
        let size = parts().map(|part| part.size).fold(1, u32::saturating_add);
        let expr = Expr(self.nodes.len() as u32);
        self.store.nodes.insert(node, Measures { anchor, size, plain: plain.unwrap_or(expr), split: None });
        expr
    }

    /// A node that is as wide as its operands, and a pointer if one of them is.
    pub(crate) fn node(&mut self, kind: Kind, operands: &[Expr]) -> Expr {
        let pointer = operands.iter().find_map(|&operand| self[operand].pointer);
        self.intern(Node { kind, operands: Operands::from_slice(operands), width: self.width(operands[0]), pointer })
    }

    /// `value`, truncated to `width` bits.
    pub fn constant(&mut self, width: u32, value: i128) -> Expr {
        let bits = Int::new(width, value as u64).low_u64();
        if let Some(&known) = self.constants.get(&(width, bits)) {
            return known;
        }
        let new = self.intern(Node { kind: Kind::Constant(bits), operands: Operands::new(), width, pointer: None });
        self.store.constants.insert((width, bits), new);
        new
    }

    /// `value`, as wide as `like`.
    pub fn constant_like(&mut self, like: Expr, value: i128) -> Expr {
        self.constant(self.width(like), value)
    }

    /// `value` itself, which has a type that can be described.
    pub fn opaque(&mut self, value: Value) -> Expr {
        let ty = self.body.type_of(self.context, value);
        let width = self.width_of(ty).expect("the value is an integer or a pointer");
        let pointer = self.context.address_space(ty).map(|_| ty);
        self.intern(Node { kind: Kind::Opaque(value), operands: Operands::new(), width, pointer })
    }

    /// The width of `ty`, if expressions can describe it: an integer, or a pointer that is a plain address.
    pub fn width_of(&self, ty: Type) -> Option<u32> {
        let layout = &self.context.layout;
        let width = match self.context[ty] {
            TypeData::Int(width) => width,
            TypeData::Ptr { address_space } if address_space == 0 || !layout.text().contains("ni:") => {
                Some(layout.pointer_width(address_space)).filter(|&width| width == layout.index_width(address_space))?
            }
            _ => return None,
        };
        (width <= 64).then_some(width)
    }

    /// Whether `expr` is settled before `of` is entered.
    pub fn is_invariant(&self, expr: Expr, of: Loop) -> bool {
        self.measures(expr).anchor.is_none_or(|block| block != of.header && self.dominators.dominates(block, of.header))
    }

    /// The parts of `expr`, if it changes by the same amount on every trip of `of`.
    pub fn as_affine(&self, expr: Expr, of: Loop) -> Option<Recurrence> {
        self.as_recurrence(expr).filter(|recurrence| recurrence.of == of && self.is_invariant(recurrence.step, of))
    }
}
