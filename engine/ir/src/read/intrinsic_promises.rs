//! A known intrinsic's declaration keeps only those attributes of its parameters and result that are true of it.

use super::Reader;
use crate::{AttrSet, AttrValue, Attribute, Context, Global, GlobalKind, Intrinsic};

impl Reader<'_> {
    pub(super) fn drop_false_promises(&mut self, global: Global) {
        let context = &mut self.context;
        let (Some(intrinsic), Some(function)) = (context.intrinsic(global), context.function(global)) else { return };
        let mut data = context[function.signature].clone();
        data.result_attrs = kept(context, data.result_attrs, intrinsic, None);
        for (index, set) in data.param_attrs.iter_mut().enumerate() {
            *set = kept(context, *set, intrinsic, Some(index));
        }
        let signature = context.signature(data);
        if let GlobalKind::Function(function) = &mut context.globals[global].kind {
            function.signature = signature;
        }
    }
}

fn kept(context: &mut Context, set: AttrSet, intrinsic: Intrinsic, parameter: Option<usize>) -> AttrSet {
    let mut attributes = context[set].to_vec();
    attributes.retain(|attribute| holds(context, attribute, intrinsic, parameter));
    context.attr_set(&attributes)
}

/// Whether `attribute` is true of that parameter or, without one, of the result.
fn holds(context: &Context, attribute: &Attribute, intrinsic: Intrinsic, parameter: Option<usize>) -> bool {
    use Intrinsic::*;
    let is_copy = matches!(intrinsic, Memcpy | MemcpyInline | Memmove);
    let is_transfer = is_copy || matches!(intrinsic, Memset | MemsetInline);
    match (&context[attribute.key], parameter) {
        ("immarg", Some(_)) => true,
        ("captures", Some(_)) => {
            is_transfer || matches!(intrinsic, LifetimeStart | LifetimeEnd | InvariantStart | InvariantEnd | Prefetch)
        }
        ("noalias", Some(_)) => matches!(intrinsic, Memcpy | MemcpyInline),
        ("writeonly", Some(0)) => is_transfer,
        ("readonly", Some(0)) => intrinsic == Prefetch,
        ("readonly", Some(1)) => is_copy,
        ("returned", Some(0)) => intrinsic == SsaCopy,
        ("noundef", _) => matches!(intrinsic, Assume | WidenableCondition),
        ("nonnull", _) => intrinsic == ThreadLocalAddress,
        ("range", None) => {
            let AttrValue::Range(low, high) = &attribute.value else { return false };
            matches!(intrinsic, Scmp | Ucmp) && low.is_ones() && high.to_u64() == Some(2)
        }
        _ => false,
    }
}
