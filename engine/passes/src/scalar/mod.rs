//! Passes whose subject is instructions and their values.

pub(crate) mod adce;
pub(crate) mod correlated;
pub(crate) mod dce;
pub(crate) mod freeze;
pub(crate) mod instsimplify;
pub(crate) mod lower_constant_intrinsics;
pub(crate) mod lower_expect;
pub(crate) mod mem2reg;
pub(crate) mod reassociate;
pub(crate) mod sccp;
pub(crate) mod spec_phis;
pub(crate) mod tail_calls;
