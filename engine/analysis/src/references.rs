//! Which globals name which: the call graph, and all that may yet turn into a call.

use backedge_ir::{Body, ConstKind, Context, Global};
use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};

use crate::traversal::{Visit, depth_first};

/// For each global, those that its definition names.
pub struct References(SecondaryMap<Global, Vec<Global>>);

impl References {
    /// Reads every instruction of `bodies`.
    pub fn new(context: &Context, bodies: &[Body]) -> Self {
        let mut named = SecondaryMap::<_, Vec<_>>::new();
        for (global, data) in &context.globals {
            named[global] = context.globals_in(data.constants().collect());
        }
        for body in bodies {
            let operands = body.blocks().flat_map(|block| body.insts(block)).flat_map(|inst| body.operands(inst));
            let constants = operands.filter_map(|operand| operand.as_const());
            let addresses = constants.filter(|&constant| !matches!(context[constant].kind, ConstKind::Int(_)));
            named[body.function()].extend(context.globals_in(addresses.collect()).into_iter().rev());
        }
        Self(named)
    }

    /// How often each global is named.
    pub fn counts(&self) -> SecondaryMap<Global, u32> {
        let mut counts = SecondaryMap::new();
        self.0.values().flatten().for_each(|&global| counts[global] += 1);
        counts
    }

    /// `worklist` and all that it leads to. `companions` are more globals that one leads to.
    pub fn reached_from(
        &self,
        mut worklist: Vec<Global>,
        mut companions: impl FnMut(Global) -> Vec<Global>,
    ) -> EntitySet<Global> {
        let mut reached = EntitySet::new();
        while let Some(global) = worklist.pop() {
            if reached.insert(global) {
                worklist.extend(self.0[global].iter().copied().chain(companions(global)));
            }
        }
        reached
    }

    /// The functions of `bodies`, each after those that it names, except where they name each other in a cycle.
    pub fn bottom_up(&self, context: &Context, bodies: &[Body]) -> Vec<Global> {
        let defined: Vec<_> = bodies.iter().map(Body::function).collect();
        let module = Global::new(context.globals.len());
        let callees = |caller| {
            let named = if caller == module { &defined } else { &self.0[caller] };
            named.iter().copied().filter(|&global| context.function(global).is_some_and(|it| it.is_defined))
        };
        let mut order = Vec::new();
        depth_first(module, module.index() + 1, callees, |visit| {
            if let Visit::Leave(function) = visit {
                order.push(function);
            }
        });
        order.pop();
        order
    }

    /// The functions that lead back to themselves, by Kosaraju's algorithm. `order` is that of [`Self::bottom_up`].
    pub fn in_cycles(&self, order: &[Global]) -> EntitySet<Global> {
        let mut callers = SecondaryMap::<_, Vec<_>>::new();
        for &caller in order {
            self.0[caller].iter().for_each(|&callee| callers[callee].push(caller));
        }
        let (mut roots, mut found) = (SecondaryMap::<_, Option<Global>>::new(), EntitySet::new());
        for &root in order.iter().rev() {
            let mut worklist = vec![root];
            while let Some(function) = worklist.pop() {
                if roots[function].is_none() {
                    roots[function] = Some(root);
                    worklist.extend(&callers[function]);
                }
            }
            if callers[root].iter().any(|&caller| roots[caller] == roots[root]) {
                found.insert(root);
            }
        }
        found
    }
}
