//! Intrinsics whose parameters have changed get today's, so that the passes know them.

use rustc_hash::FxHashMap;

use super::Reader;
use crate::{
    AttrSet, AttrValue, Attribute, Body, Const, ConstKind, Detail, Flags, FunctionType, Global, GlobalKind, Inst,
    InstData, Intrinsic, Name, Repair, RepairKind, Signature, Type, TypeData,
};

/// Where `llvm.memcpy`, `llvm.memmove` and `llvm.memset` had their alignment until LLVM 7.
const ALIGNMENT: usize = 3;

#[derive(Clone, Copy)]
enum Change {
    /// It has gained this many flags at the end. `false` keeps its meaning.
    AddFlags(usize),
    /// The alignment has become an attribute of the pointers.
    MoveAlignment,
}

impl Change {
    fn of(intrinsic: Intrinsic, ty: &FunctionType) -> Option<Self> {
        use Intrinsic::*;
        match (intrinsic, ty.params.len()) {
            _ if ty.variadic => None,
            (Ctlz | Cttz, 1) => Some(Self::AddFlags(1)),
            (ObjectSize, count @ (2 | 3)) => Some(Self::AddFlags(4 - count)),
            (Memcpy | Memmove | Memset, 5) => Some(Self::MoveAlignment),
            _ => None,
        }
    }

    fn apply<T: Clone>(self, list: &[T], flag: T) -> Vec<T> {
        let mut list = list.to_vec();
        match self {
            Self::AddFlags(count) => list.resize(list.len() + count, flag),
            Self::MoveAlignment => _ = list.remove(ALIGNMENT),
        }
        list
    }
}

impl Reader<'_> {
    pub(super) fn upgrade_intrinsics(&mut self) {
        let mut suspects = FxHashMap::default();
        for global in self.context.globals.keys() {
            let Name::Text(name) = self.context[global].name else { continue };
            let Some(intrinsic) = Intrinsic::from_name(&self.context[name]) else { continue };
            // An earlier dump has upgraded the declaration, but not this one's calls.
            if self.upgrade_declaration(global, intrinsic) || self.globals.is_from_earlier_dump(global) {
                suspects.insert(global, intrinsic);
            }
        }
        if suspects.is_empty() {
            return;
        }
        let mut bodies = std::mem::take(&mut self.bodies);
        for body in &mut bodies {
            for inst in (0..body.inst_id_limit() as u32).map(Inst) {
                if let Detail::Call(signature) = body[inst].detail
                    && let Some(callee) = body.operand(inst, 0).as_const()
                    && let ConstKind::Global(callee) = self.context[callee].kind
                    && let Some(change) = suspects.get(&callee).and_then(|&known| self.change(known, signature))
                {
                    self.upgrade_call(body, inst, signature, change);
                }
            }
        }
        self.bodies = bodies;
    }

    fn change(&self, intrinsic: Intrinsic, signature: Signature) -> Option<Change> {
        Change::of(intrinsic, self.context.function_type(self.context[signature].ty)?)
    }

    /// Tells whether it was old.
    fn upgrade_declaration(&mut self, global: Global, intrinsic: Intrinsic) -> bool {
        let Some(old) = self.context.function(global).map(|function| function.signature) else { return false };
        let Some(change) = self.change(intrinsic, old) else { return false };
        let signature = self.changed_signature(old, change, None);
        let ty = self.context[signature].ty;
        let intrinsic = self.intrinsic_called(self.context[global].name, ty);
        // As in LLVM, the new declaration comes last.
        let last = (self.scan.text.len() + self.context.globals.len()) as u32;
        let data = &mut self.context.globals[global];
        data.position = data.position.saturating_add(last);
        (data.value_type, data.intrinsic) = (ty, intrinsic);
        if let GlobalKind::Function(function) = &mut data.kind {
            function.signature = signature;
        }
        self.drop_false_promises(global);
        let name = self.context.global_text(global);
        let position = self.scan.text.find(&name).unwrap_or(0);
        self.repairs.push(Repair { kind: RepairKind::OldIntrinsic, name, position });
        true
    }

    fn upgrade_call(&mut self, body: &mut Body, call: Inst, old: Signature, change: Change) {
        let (arguments, rest) = body.operands(call)[1..].split_at(self.context[old].param_attrs.len());
        let alignment =
            arguments.get(ALIGNMENT).and_then(|argument| self.context.as_int(argument.as_const()?)?.to_u64());
        let operands = [&change.apply(arguments, Const::FALSE.into()), rest].concat();
        let signature = self.changed_signature(old, change, alignment.filter(|bytes| bytes.is_power_of_two()));
        body.truncate_operands(call, 1);
        operands.into_iter().for_each(|operand| body.push_operand(call, operand));
        // LLVM makes a new call, which is no `tail` call.
        let flags = if let Change::AddFlags(_) = change { Flags::empty() } else { body[call].flags };
        body.set_data(call, InstData { detail: Detail::Call(signature), flags, ..body[call] });
    }

    fn changed_signature(&mut self, old: Signature, change: Change, alignment: Option<u64>) -> Signature {
        let mut data = self.context[old].clone();
        let ty = self.context.function_type(data.ty).expect("a signature has a function type");
        let ty = FunctionType { params: change.apply(&ty.params, Type::I1).into(), ..*ty };
        data.param_attrs = change.apply(&data.param_attrs, AttrSet::EMPTY).into();
        for (&param, attributes) in ty.params.iter().zip(&mut data.param_attrs) {
            if let Some(bytes) = alignment.filter(|_| self.context.address_space(param).is_some()) {
                let align = Attribute { key: self.context.symbols.intern("align"), value: AttrValue::Int(bytes) };
                *attributes = self.with_attribute(*attributes, align);
            }
        }
        data.ty = self.context.intern_type(TypeData::Function(ty));
        self.context.signature(data)
    }
}
