//! Functions, variables, aliases and ifuncs, as the rest of the module sees them.

use strum::{EnumString, IntoStaticStr};

use crate::{Align, Attachments, Const, Context, Global, Name, Signature, Symbol, Type};

/// What a [`Global`] is.
#[derive(Clone, Debug)]
pub struct GlobalData {
    pub name: Name,
    /// The type of what it points to.
    pub value_type: Type,
    pub address_space: u32,
    pub linkage: Linkage,
    pub align: Option<Align>,
    pub attachments: Attachments,
    pub kind: GlobalKind,
}

/// The kinds of global.
#[derive(Clone, Debug)]
pub enum GlobalKind {
    Function(Function),
    Variable(Variable),
    Alias { aliasee: Const },
    IFunc { resolver: Const },
}

/// A function. If it is defined, its [`Body`](crate::Body) is in the [`Module`](crate::Module).
#[derive(Clone, Debug)]
pub struct Function {
    pub signature: Signature,
    pub personality: Option<Const>,
}

/// A global variable.
#[derive(Clone, Debug)]
pub struct Variable {
    pub is_constant: bool,
    pub externally_initialized: bool,
    pub initializer: Option<Const>,
}

/// How a global is linked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Linkage {
    External,
    Private,
    Internal,
    AvailableExternally,
    Linkonce,
    LinkonceOdr,
    Weak,
    WeakOdr,
    Common,
    Appending,
    ExternWeak,
}

impl Context {
    /// `global`, if it is a function.
    pub fn function(&self, global: Global) -> Option<&Function> {
        if let GlobalKind::Function(function) = &self[global].kind { Some(function) } else { None }
    }

    /// Whether `global` is a function with the keyword attribute `key`.
    pub fn function_has(&self, global: Global, key: Symbol) -> bool {
        self.function(global).is_some_and(|function| self.has_attribute(self[function.signature].function_attrs, key))
    }
}
