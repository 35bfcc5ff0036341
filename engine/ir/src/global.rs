//! Functions, variables, aliases and ifuncs, as the rest of the module sees them.

use strum::{EnumString, IntoStaticStr};

use crate::{Align, Attachments, AttrSet, Const, Context, Global, Intrinsic, Name, Signature, Symbol, Type};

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
    pub placement: Placement,
    /// The intrinsic that a function's name stands for, if the function has its type.
    pub intrinsic: Option<Intrinsic>,
    /// Whether it is an internal variable whose address is only ever accessed, never stored or passed on. It is
    /// false until an analysis of the whole module has run.
    pub is_hidden: bool,
    /// Whether the input names it just once. It too is false until then.
    pub is_named_once: bool,
    /// Whether the passes have left no use for it, so that it is not printed.
    pub is_erased: bool,
    /// Where the text defines it, in bytes; `u32::MAX` if it does not. Globals are printed in this order.
    pub position: u32,
}

/// What a global tells the linker besides its linkage. Keywords are kept as printed.
#[derive(Clone, Debug, Default)]
pub struct Placement {
    pub dso_local: bool,
    /// `hidden` or `protected`.
    pub visibility: Option<Symbol>,
    /// `dllimport` or `dllexport`.
    pub dll_storage: Option<Symbol>,
    /// `thread_local`, with its model.
    pub thread_local: Option<Symbol>,
    /// `unnamed_addr` or `local_unnamed_addr`.
    pub unnamed_addr: Option<Symbol>,
    pub section: Option<Symbol>,
    pub partition: Option<Symbol>,
    pub code_model: Option<Symbol>,
    /// `no_sanitize_address` and its like.
    pub sanitizers: Vec<Symbol>,
    pub comdat: Option<Symbol>,
}

/// A `$name = comdat selection` line.
#[derive(Clone, Copy, Debug)]
pub struct Comdat {
    pub name: Symbol,
    pub selection: Symbol,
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
    pub is_defined: bool,
    pub personality: Option<Const>,
    pub gc: Option<Symbol>,
    pub prefix: Option<Const>,
    pub prologue: Option<Const>,
}

impl Function {
    /// A declaration that has only a signature.
    pub fn new(signature: Signature) -> Self {
        Self { signature, is_defined: false, personality: None, gc: None, prefix: None, prologue: None }
    }
}

impl GlobalData {
    /// The constants that it holds outside any body.
    pub fn constants(&self) -> impl Iterator<Item = Const> + use<> {
        let constants = match &self.kind {
            GlobalKind::Variable(variable) => [variable.initializer, None, None],
            GlobalKind::Function(function) => [function.personality, function.prefix, function.prologue],
            &GlobalKind::Alias { aliasee: named } | &GlobalKind::IFunc { resolver: named } => [Some(named), None, None],
        };
        constants.into_iter().flatten()
    }

    /// An external global that the text does not define.
    pub fn new(name: Name, value_type: Type, kind: GlobalKind) -> Self {
        Self {
            name,
            value_type,
            address_space: 0,
            linkage: Linkage::External,
            align: None,
            attachments: Attachments::NONE,
            kind,
            placement: Placement::default(),
            intrinsic: None,
            is_hidden: false,
            is_named_once: false,
            is_erased: false,
            position: u32::MAX,
        }
    }
}

/// A global variable.
#[derive(Clone, Debug)]
pub struct Variable {
    pub is_constant: bool,
    pub externally_initialized: bool,
    pub initializer: Option<Const>,
    pub attributes: AttrSet,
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

impl Linkage {
    /// Whether only this module can name the global.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Private | Self::Internal)
    }

    /// Whether the linker may pick a definition that does something else.
    pub fn is_interposable(self) -> bool {
        matches!(self, Self::Linkonce | Self::Weak | Self::Common | Self::ExternWeak)
    }

    /// Whether the module may leave the definition out if it has no use for it.
    pub fn is_discardable(self) -> bool {
        self.is_local() || matches!(self, Self::AvailableExternally | Self::Linkonce | Self::LinkonceOdr)
    }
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
