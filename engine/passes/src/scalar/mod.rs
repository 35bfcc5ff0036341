//! Passes on instructions, which leave the control-flow graph alone.

pub(crate) mod dce;
pub(crate) mod instsimplify;
pub(crate) mod mem2reg;
