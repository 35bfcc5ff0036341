//! `call`, `invoke` and `callbr`.

use rustc_hash::FxHashMap;

use super::{Parsed, Reader};
use crate::{
    AttrSet, Bundle, ConstKind, Detail, FunctionType, InstData, Opcode, Signature, SignatureData, Symbol, Type,
    TypeData, Value,
};

/// All that a call says of its signature.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Shape {
    /// The result, or the whole function type.
    written_type: Type,
    convention: Option<Symbol>,
    function_attrs: AttrSet,
    result_attrs: AttrSet,
    arguments: Vec<(Type, AttrSet)>,
    bundles: Vec<Bundle>,
}

#[derive(Default)]
pub(super) struct CallState {
    /// Most calls repeat an earlier one's shape, and then allocate nothing.
    signatures: FxHashMap<Shape, Signature>,
    spare_arguments: Vec<(Type, AttrSet)>,
}

impl Reader<'_> {
    pub(super) fn call(&mut self, data: &mut InstData) -> Parsed {
        data.flags |= self.flags(data.opcode);
        let convention = self.convention()?;
        let result_attrs = self.value_attributes()?;
        let address_space = self.address_space()?.unwrap_or(self.context.layout.program_address_space);
        let start = self.scan.at;
        let mut written_type = self.any_type()?;
        if let Some(kind) = self.debug_intrinsic().filter(|_| data.opcode == Opcode::Call) {
            *data = self.debug_intrinsic_call(kind)?;
            return Ok(());
        }
        let pointed_function = self.pointed_function_type();
        self.callee(address_space)?;
        if let Some(function) = pointed_function {
            written_type = self.callee_pointer_type(written_type, function, start);
        }

        let mut arguments = std::mem::take(&mut self.calls.spare_arguments);
        arguments.clear();
        self.scan.expect(b'(')?;
        self.parameters(|reader| {
            let ty = reader.value_type()?;
            arguments.push((ty, if ty == Type::METADATA { AttrSet::EMPTY } else { reader.value_attributes()? }));
            reader.argument(ty)
        })?;
        let function_attrs = self.function_attributes(None)?;
        let bundles = if self.scan.eat(b'[') { self.collect(b']', Self::bundle)? } else { Vec::new() };
        let shape = Shape { written_type, convention, function_attrs, result_attrs, arguments, bundles };
        let signature = match self.calls.signatures.get(&shape) {
            Some(&signature) => signature,
            None => self.new_signature(&shape, start)?,
        };
        self.calls.spare_arguments = shape.arguments;

        let ty = self.context[signature].ty;
        self.declare_by_call(ty);
        data.ty = self.context.function_type(ty).expect("a signature has a function type").result;
        data.detail = Detail::Call(signature);
        self.call_successors(data.opcode)
    }

    fn callee(&mut self, address_space: u32) -> Parsed {
        if self.scan.eat_word("asm") {
            return self.inline_asm(Type::PTR).map(|asm| self.push_constant(asm));
        }
        let ty = self.pointer_type(address_space);
        self.operand(ty)
    }

    /// An argument of type `metadata` that wraps a local value is that value itself.
    pub(super) fn argument(&mut self, ty: Type) -> Parsed {
        if ty == Type::METADATA { self.metadata_operand() } else { self.operand(ty) }
    }

    fn bundle(&mut self) -> Parsed<Bundle> {
        let (tag, before) = (self.string()?, self.locals.operands.len());
        self.scan.expect(b'(')?;
        self.list(b')', |reader| reader.value_type().and_then(|ty| reader.argument(ty)))?;
        Ok(Bundle { tag, operand_count: (self.locals.operands.len() - before) as u32 })
    }

    fn new_signature(&mut self, shape: &Shape, start: usize) -> Parsed<Signature> {
        let given: Box<[Type]> = shape.arguments.iter().map(|&(ty, _)| ty).collect();
        let ty = match self.context.function_type(shape.written_type) {
            Some(ty) if given == ty.params || ty.variadic && given.starts_with(&ty.params) => shape.written_type,
            Some(_) => {
                let ty = self.context.type_text(shape.written_type);
                return Err(self.scan.fail_since(start, format!("expected arguments that suit the type `{ty}`")));
            }
            None => {
                self.check_result_type(start, shape.written_type)?;
                let ty = FunctionType { result: shape.written_type, params: given, variadic: false };
                self.context.intern_type(TypeData::Function(ty))
            }
        };
        let signature = self.context.signature(SignatureData {
            ty,
            convention: shape.convention,
            function_attrs: shape.function_attrs,
            result_attrs: shape.result_attrs,
            param_attrs: shape.arguments.iter().map(|&(_, attributes)| attributes).collect(),
            bundles: shape.bundles[..].into(),
        });
        self.calls.signatures.insert(shape.clone(), signature);
        Ok(signature)
    }

    /// An intrinsic needs no declaration: its calls tell its type.
    fn declare_by_call(&mut self, ty: Type) {
        if let Value::Const(callee) = self.locals.operands[0]
            && let ConstKind::Global(callee) = self.context[callee].kind
            && !self.globals.is_defined(callee)
        {
            let callee = self.undeclared_callee(callee, ty);
            self.locals.operands[0] = self.address_of(callee).into();
        }
    }

    fn call_successors(&mut self, opcode: Opcode) -> Parsed {
        if opcode == Opcode::Call {
            return Ok(());
        }
        self.scan.expect_word("to")?;
        self.label_operand()?;
        if opcode == Opcode::CallBr {
            return self.label_list();
        }
        self.scan.expect_word("unwind")?;
        self.label_operand()
    }
}
