//! Declarations for the globals that an excerpt uses and does not have. They promise nothing.

use rustc_hash::FxHashMap;

use super::Reader;
use crate::{
    AttrSet, ConstKind, Function, FunctionType, Global, GlobalKind, Intrinsic, RepairKind, SignatureData, Symbol, Type,
    TypeData, Variable,
};

/// What its uses tell of a global.
#[derive(Clone, Copy)]
enum Usage {
    /// With this function type and convention.
    Called(Type, Option<Symbol>),
    ThreadLocal,
}

impl Reader<'_> {
    /// What is called becomes a function, and the rest variables of no known size.
    #[cold]
    pub(super) fn declare_missing(&mut self, missing: &[Global]) {
        let usages = self.usages();
        let bytes = self.context.intern_type(TypeData::Array { len: 0, element: Type::I8 });
        for &global in missing {
            let position = self.context[global].position as usize;
            if let Some(&Usage::Called(ty, convention)) = usages.get(&global) {
                self.declare_with_type(global, ty, convention);
                self.repair_name(RepairKind::UndefinedFunction, position);
                continue;
            }
            let thread_local = usages.get(&global).map(|_| self.context.symbols.intern("thread_local"));
            let data = &mut self.context.globals[global];
            data.value_type = bytes;
            data.placement.thread_local = thread_local;
            data.kind = GlobalKind::Variable(Variable {
                is_constant: false,
                externally_initialized: false,
                initializer: None,
                attributes: AttrSet::EMPTY,
            });
            self.repair_name(RepairKind::UndefinedVariable, position);
        }
    }

    /// Makes `global` a function of the type `ty` that has no attributes.
    pub(super) fn declare_with_type(&mut self, global: Global, ty: Type, convention: Option<Symbol>) {
        let params = self.context.function_type(ty).expect("a call has a function type").params.len();
        let signature = self.context.signature(SignatureData {
            ty,
            convention,
            function_attrs: AttrSet::EMPTY,
            result_attrs: AttrSet::EMPTY,
            param_attrs: vec![AttrSet::EMPTY; params].into(),
            bundles: Box::default(),
        });
        let intrinsic = self.intrinsic_called(self.context[global].name, ty);
        let data = &mut self.context.globals[global];
        (data.value_type, data.intrinsic, data.kind) = (ty, intrinsic, GlobalKind::Function(Function::new(signature)));
    }

    /// The first telling use of each global.
    fn usages(&mut self) -> FxHashMap<Global, Usage> {
        let personality = FunctionType { result: Type::I32, params: Box::default(), variadic: true };
        let personality = self.context.intern_type(TypeData::Function(personality));
        let (context, mut usages) = (&self.context, FxHashMap::default());
        let mut note = |constant: Option<crate::Const>, usage| {
            if let Some(&ConstKind::Global(global)) = constant.map(|constant| &context[constant].kind) {
                usages.entry(global).or_insert(usage);
            }
        };
        for body in &self.bodies {
            let function = context.function(body.function());
            note(function.and_then(|function| function.personality), Usage::Called(personality, None));
            for inst in body.blocks().flat_map(|block| body.insts(block)) {
                let Some(signature) = body.call_signature(context, inst) else { continue };
                note(body.operand(inst, 0).as_const(), Usage::Called(signature.ty, signature.convention));
                if body.intrinsic(context, inst) == Some(Intrinsic::ThreadLocalAddress) {
                    note(body.operand(inst, 1).as_const(), Usage::ThreadLocal);
                }
            }
        }
        usages
    }
}
