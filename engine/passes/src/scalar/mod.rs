//! Passes on instructions, which leave the control-flow graph alone.

pub(crate) mod correlated;
pub(crate) mod dce;
pub(crate) mod freeze;
pub(crate) mod instsimplify;
pub(crate) mod mem2reg;
pub(crate) mod spec_phis;
