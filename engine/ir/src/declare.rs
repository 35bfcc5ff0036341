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

    /// The global called `text`. If there is none, a function of this type is declared.
    pub fn declare_function(&mut self, text: &str, result: Type, params: &[Type]) -> Global {
        let (intrinsic, name) = (Intrinsic::from_name(text), Name::Text(self.symbols.intern(text)));
        let signature = self.plain_signature(result, params);
        // What passes add comes last, so that is where the search starts.
        if let Some((global, data)) = self.globals.iter().rfind(|(_, global)| global.name == name) {
            // An intrinsic may have any suffix, so the input may have used this one for other types.
            let is_taken = intrinsic.is_some() && data.value_type != self[signature].ty;
            return if is_taken { self.declare_function(&format!("{text}.1"), result, params) } else { global };
        }
        let declaration = GlobalData::new(name, self[signature].ty, GlobalKind::Function(Function::new(signature)));
        self.globals.push(GlobalData { intrinsic, ..declaration })
    }
}
