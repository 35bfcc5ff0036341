//! Writing the user's choice of target into the module.

use backedge_ir::{AttrValue, Attribute, Context, DataLayout, GlobalKind, SignatureData, Symbol, sym};

use crate::{Architecture, TARGETS, cpus::Cpu};

/// `-mtriple`, `-mcpu` and `-mattr`. What is empty is left as the module has it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TargetChoice {
    pub triple: String,
    pub cpu: String,
    pub features: String,
}

impl TargetChoice {
    /// What of the choice has no costs of its own, once it has been applied to `context`.
    pub fn unknown_part(&self, context: &Context) -> Option<&str> {
        let architecture = Architecture::of(context);
        if !self.triple.is_empty() && architecture == Architecture::Generic {
            return Some(&self.triple);
        }
        let is_listed = Cpu::named(architecture, &self.cpu).is_some_and(|cpu| cpu.names.contains(&&*self.cpu));
        let is_offered = TARGETS.iter().any(|target| target.cpu == self.cpu);
        (!is_listed && !is_offered).then_some(&self.cpu)
    }

    /// Writes the choice into the module, as `opt` does, so that the output says what it was optimised for.
    ///
    /// Unlike in `opt`, a chosen CPU wins over a function's own, or picking one would do nothing to compiler output.
    pub fn apply(&self, context: &mut Context) {
        let old = Architecture::of(context);
        if !self.triple.is_empty() {
            context.triple = Some(context.symbols.intern_bytes(self.triple.as_bytes()));
            if let Some(layout) = DataLayout::of_triple(&self.triple).filter(|_| context.layout.text().is_empty()) {
                context.set_layout(layout);
            }
        }
        let is_foreign = old != Architecture::Generic && old != Architecture::of(context);
        if !is_foreign && self.cpu.is_empty() && self.features.is_empty() {
            return;
        }
        for global in context.globals.keys() {
            let Some(function) = context.function(global) else { continue };
            let signature = context[function.signature].clone();
            let mut attributes = context[signature.function_attrs].to_vec();
            if is_foreign || !self.cpu.is_empty() {
                attributes.retain(|attribute| {
                    !["target-cpu", "target-features", "tune-cpu"].contains(&&context[attribute.key])
                });
            }
            append(context, &mut attributes, sym::TARGET_CPU, &self.cpu);
            append(context, &mut attributes, sym::TARGET_FEATURES, &self.features);
            let function_attrs = context.attr_set(&attributes);
            let signature = context.signature(SignatureData { function_attrs, ..signature });
            if let GlobalKind::Function(function) = &mut context.globals[global].kind {
                function.signature = signature;
            }
        }
    }
}

/// Adds `more` to the comma-separated string attribute `key`.
fn append(context: &mut Context, attributes: &mut Vec<Attribute>, key: Symbol, more: &str) {
    if more.is_empty() {
        return;
    }
    let more = context.symbols.intern_bytes(more.as_bytes());
    match attributes.iter_mut().find(|attribute| attribute.key == key) {
        Some(Attribute { value: AttrValue::String(list), .. }) => {
            *list = context.symbols.intern(&format!("{},{}", &context[*list], &context[more]))
        }
        _ => attributes.push(Attribute { key, value: AttrValue::String(more) }),
    }
}
