//! Adding declarations to a module.

use crate::{
    AttrSet, Context, Function, FunctionType, Global, GlobalData, GlobalKind, Intrinsic, Name, Signature,
    SignatureData, Type, TypeData,
};

impl Context {
    /// The signature of a function with no attributes.
    pub fn plain_signature(&mut self, result: Type, params: &[Type]) -> Signature {
        let ty = self.intern_type(TypeData::Function(FunctionType { result, params: params.into(), variadic: false }));
        self.signature(SignatureData {
            ty,
            convention: None,
            function_attrs: AttrSet::EMPTY,
            result_attrs: AttrSet::EMPTY,
            param_attrs: vec![AttrSet::EMPTY; params.len()].into(),
            bundles: Box::default(),
        })
    }

    /// The global called `name`. If there is none, a function of this type is declared.
    pub fn declare_function(&mut self, name: &str, result: Type, params: &[Type]) -> Global {
        let (intrinsic, name) = (Intrinsic::from_name(name), Name::Text(self.symbols.intern(name)));
        // What passes add comes last, so that is where the search starts.
        if let Some((global, _)) = self.globals.iter().rfind(|(_, global)| global.name == name) {
            return global;
        }
        let signature = self.plain_signature(result, params);
        let declaration = GlobalData::new(name, self[signature].ty, GlobalKind::Function(Function::new(signature)));
        self.globals.push(GlobalData { intrinsic, ..declaration })
    }
}
