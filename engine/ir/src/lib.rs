//! LLVM IR in memory, with its reader and printer.
//!
//! A [`Module`] is a [`Context`] and a [`Body`] for each defined function. Passes only ever add to the context, so an
//! earlier state of a body can be read with the final context. Ids are never reused.

mod attribute;
mod body;
mod constant;
mod context;
mod data_layout;
mod declare;
mod diagnostic;
mod entities;
mod global;
mod instruction;
mod int;
mod intrinsic;
mod intrinsic_types;
mod keywords;
mod metadata;
mod opcode;
mod pool;
mod predicate;
mod print;
mod read;
mod repair;
mod symbol;
mod types;
mod typing;

pub use attribute::*;
pub use body::*;
pub use constant::*;
pub use context::*;
pub use data_layout::*;
pub use diagnostic::*;
pub use entities::*;
pub use global::*;
pub use instruction::*;
pub use int::*;
pub use intrinsic::*;
pub use metadata::*;
pub use opcode::*;
pub use print::*;
pub use read::*;
pub use repair::*;
pub use symbol::*;
pub use types::*;
