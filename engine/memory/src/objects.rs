//! The objects that pointers point into.

use backedge_ir::{AttrValue, ConstKind, Detail, Global, GlobalKind, Inst, Intrinsic, Opcode, Traits, Value, sym};
use smallvec::{SmallVec, smallvec};

use crate::Memory;

/// How many values are visited on the way from a pointer to its objects.
const BUDGET: usize = 24;

/// What new memory holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fresh {
    Undefined,
    Zeroed,
}

impl Memory<'_> {
    /// The pointer that `value` is computed from, if it has one and points into the same object.
    pub(crate) fn derived_from(&self, value: Value) -> Option<Value> {
        use Opcode::{AddrSpaceCast, BitCast, GetElementPtr};
        match value {
            Value::Inst(inst) => match self.body.opcode(inst) {
                GetElementPtr | BitCast | AddrSpaceCast => Some(self.body.operand(inst, 0)),
                Opcode::Call | Opcode::Invoke => self.passed_through(inst),
                _ => None,
            },
            Value::Const(constant) => match &self.context[constant].kind {
                ConstKind::Expr(expr) if matches!(expr.opcode, GetElementPtr | BitCast | AddrSpaceCast) => {
                    Some(expr.operands[0].into())
                }
                _ => None,
            },
            _ => None,
        }
    }

    fn passed_through(&self, call: Inst) -> Option<Value> {
        let arguments = self.body.call_arguments(self.context, call);
        if matches!(self.body.intrinsic(self.context, call), Some(Intrinsic::Ptrmask | Intrinsic::ThreadLocalAddress)) {
            return arguments.first().copied();
        }
        let returned =
            (0..arguments.len()).find(|&index| self.body.argument_has(self.context, call, index, sym::RETURNED));
        returned.map(|index| arguments[index])
    }

    /// Everything that `pointer` may be based on, through phis and selects. `None` if there is too much.
    pub fn objects(&self, pointer: Value) -> Option<SmallVec<[Value; 4]>> {
        if self.is_origin(pointer) {
            return Some(smallvec![pointer]);
        }
        let (mut seen, mut objects) = (SmallVec::<[Value; 8]>::from_slice(&[pointer]), SmallVec::new());
        let mut done = 0;
        while let Some(&value) = seen.get(done) {
            done += 1;
            let source = self.derived_from(value);
            let sources = match value.as_inst().map(|inst| (self.body.opcode(inst), self.body.operands(inst))) {
                Some((Opcode::Phi, operands)) => operands,
                Some((Opcode::Select, operands)) => &operands[1..],
                _ => source.as_slice(),
            };
            if sources.is_empty() {
                objects.push(value);
            }
            for &source in sources.iter().filter(|source| source.as_block().is_none()) {
                if !seen.contains(&source) {
                    seen.push(source);
                }
                if seen.len() > BUDGET {
                    return None;
                }
            }
        }
        Some(objects)
    }

    /// The one object that `pointer` is based on.
    pub fn object(&self, pointer: Value) -> Option<Value> {
        if self.is_origin(pointer) && pointer.as_const().is_none() {
            return Some(pointer);
        }
        if let [only] = self.remembered_objects(pointer)?[..] { Some(only) } else { None }
    }

    pub(crate) fn as_global(&self, value: Value) -> Option<Global> {
        if let ConstKind::Global(global) = self.context[value.as_const()?].kind { Some(global) } else { None }
    }

    pub(crate) fn has(&self, value: Value, key: backedge_ir::Symbol) -> bool {
        self.body.value_attribute(self.context, value, key).is_some()
    }

    /// Whether `object` is a stack slot, a new allocation or a `noalias` or `byval` parameter: nothing else points
    /// to it until the function lets it escape.
    pub fn is_local(&self, object: Value) -> bool {
        match object {
            Value::Inst(inst) if self.body.opcode(inst).is(Traits::CALL) => self.has(object, sym::NOALIAS),
            Value::Inst(inst) => self.body.opcode(inst) == Opcode::Alloca,
            Value::Arg(_) => self.has(object, sym::NOALIAS) || self.has(object, sym::BYVAL),
            _ => false,
        }
    }

    /// Whether `object` is an object in its own right, and so differs from every other that is.
    pub fn is_identified(&self, object: Value) -> bool {
        match self.as_global(object) {
            Some(global) => matches!(self.context[global].kind, GlobalKind::Variable(_) | GlobalKind::Function(_)),
            None => self.is_local(object),
        }
    }

    /// The size of the whole of `object`.
    pub fn object_size(&self, object: Value) -> Option<u64> {
        if let Some(global) = self.as_global(object) {
            let global = &self.context[global];
            let GlobalKind::Variable(variable) = &global.kind else { return None };
            let may_be_replaced = global.linkage.is_interposable();
            return self
                .context
                .alloc_size(global.value_type)
                .filter(|_| variable.initializer.is_some() && !may_be_replaced);
        }
        if let Some(&AttrValue::Type(ty)) = self.body.value_attribute(self.context, object, sym::BYVAL) {
            return self.context.alloc_size(ty);
        }
        let slot = object.as_inst()?;
        let Detail::Alloca { allocated, .. } = self.body[slot].detail else { return None };
        self.context.alloc_size(allocated)?.checked_mul(self.extent(self.body.operand(slot, 0)).bytes()?)
    }

    /// Whether nothing writes to `object` while the function runs.
    pub fn is_read_only(&self, object: Value) -> bool {
        match self.as_global(object) {
            Some(global) => {
                matches!(&self.context[global].kind, GlobalKind::Variable(variable) if variable.is_constant)
            }
            None => object.as_arg().is_some() && self.has(object, sym::NOALIAS) && self.has(object, sym::READONLY),
        }
    }

    /// Whether a store to `object` cannot trap, wherever a load cannot.
    pub fn is_writable(&self, object: Value) -> bool {
        self.is_local(object)
            && (object.as_arg().is_none() || self.has(object, sym::BYVAL) || self.has(object, sym::WRITABLE))
    }

    /// What the memory that `inst` allocates holds at first.
    pub fn fresh_contents(&self, inst: Inst) -> Option<Fresh> {
        if self.body.opcode(inst) == Opcode::Alloca {
            return Some(Fresh::Undefined);
        }
        let &AttrValue::Arguments(kinds) = self.body.call_attribute(self.context, inst, sym::ALLOCKIND)? else {
            return None;
        };
        let is = |kind| self.context[kinds].split(['"', ',']).any(|word| word == kind);
        let contents = if is("zeroed") { Some(Fresh::Zeroed) } else { is("uninitialized").then_some(Fresh::Undefined) };
        contents.filter(|_| is("alloc"))
    }
}
