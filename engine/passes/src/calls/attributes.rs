//! Notes on a function what its body shows that it cannot do, so that its callers need not assume the worst.

use backedge_analysis::{retreating_edges, reverse_postorder};
use backedge_ir::{
    AtomicOrdering, AttrSet, AttrValue, Body, Context, Flags, Inst, Linkage, MemoryEffects, Opcode, Symbol, Traits,
    Use, Value, sym,
};
use backedge_memory::Memory;
use backedge_rewrite::{PassCx, reasons};
use rustc_hash::FxHashSet;

use crate::{Callees, Parameter, Settings};

reasons! {
    inferred(what: Symbol) = "Note what the function cannot do", "Its body shows that it is {what}. Its callers may now rely on that.";
    inexact() = "Infer no attributes", "The linker may pick another copy of this function, which may be optimised less and so do more.";
}

const SKIP_NON_RECURSIVE: Parameter = Parameter::flag(
    "skip-non-recursive-function-attrs",
    false,
    "Of a function that does not call itself, look only at the parameters",
);
pub(crate) const PARAMETERS: &[Parameter] = &[SKIP_NON_RECURSIVE];

pub(crate) fn run(cx: &mut PassCx<'_>, callees: Callees<'_>, settings: &Settings) {
    let (function, entry) = (cx.body().function(), cx.body().entry());
    let linkage = cx.context()[function].linkage;
    if !(linkage.is_local() || linkage == Linkage::External) {
        return cx.decline(entry, inexact());
    }
    if cx.function_has(sym::NAKED) || cx.function_has(sym::PRESPLITCOROUTINE) {
        return;
    }
    let none = cx.context_mut().symbols.intern("none");
    let (memory, body) = (cx.memory(), cx.body());
    let insts: Vec<_> = reverse_postorder(body).into_iter().flat_map(|block| body.insts(block)).collect();
    let is_skipped = settings.flag(&SKIP_NON_RECURSIVE) && !insts.iter().any(|&inst| is_own_call(memory, inst));
    let is_recursive = callees.recursive.contains(function);
    let of_function = if is_skipped { Vec::new() } else { function_attributes(memory, &insts, is_recursive) };
    let of_parameters: Vec<_> = body.args().map(|arg| parameter_attributes(memory, arg.into(), none)).collect();

    let mut signature = cx.context()[body.signature(cx.context())].clone();
    let mut words = Vec::new();
    // LLVM's verifier takes `writable` to contradict a function that writes through no argument.
    let writes_no_argument = |(_, value): &(_, _)| matches!(value, AttrValue::Memory(effects) if !effects.intersects(MemoryEffects::ARGUMENT & MemoryEffects::WRITES));
    if of_function.iter().any(writes_no_argument) {
        signature
            .param_attrs
            .iter_mut()
            .for_each(|set| *set = cx.context_mut().with_attribute(*set, sym::WRITABLE, None));
    }
    add(cx.context_mut(), &mut signature.function_attrs, of_function, |word| words.push(word));
    for ((arg, set), new) in cx.body().args().zip(&mut signature.param_attrs).zip(of_parameters) {
        let name = backedge_ir::Printer::new(cx.context(), cx.body()).value(arg);
        let mut own = Vec::new();
        add(cx.context_mut(), set, new, |word| own.push(word));
        words.extend((!own.is_empty()).then(|| format!("{} in {name}", own.join(" and "))));
    }
    if !words.is_empty() {
        let what = cx.context_mut().symbols.intern(&words.join(", "));
        cx.apply(entry, inferred(what), |edit| edit.set_signature(signature));
    }
}

type Attributes = Vec<(Symbol, AttrValue)>;

/// Tells the text of each attribute that is new to `set`.
fn add(context: &mut Context, set: &mut AttrSet, attributes: Attributes, mut tell: impl FnMut(String)) {
    for (key, value) in attributes {
        if context.attribute(*set, key) != Some(&value) {
            *set = context.with_attribute(*set, key, Some(value.clone()));
            tell(context.attribute_text(&backedge_ir::Attribute { key, value }));
        }
    }
}

fn is_own_call(Memory { context, body, .. }: Memory<'_>, inst: Inst) -> bool {
    body.callee(context, inst) == Some(body.function())
        && body.call_signature(context, inst).is_some_and(|it| it.bundles.is_empty())
}

/// A call of the function itself is taken to have each property that is being shown, except that of ending.
fn function_attributes(memory: Memory<'_>, insts: &[Inst], is_recursive: bool) -> Attributes {
    let Memory { context, body, .. } = memory;
    let calls = || insts.iter().copied().filter(|&inst| body.opcode(inst).is(Traits::CALL));
    let other_calls = || calls().filter(|&call| !is_own_call(memory, call));
    let has_opcode = |opcodes: &[Opcode]| insts.iter().any(|&inst| opcodes.contains(&body.opcode(inst)));
    let has = |call, key| body.call_has(context, call, key);
    let is_volatile = |inst: Inst| {
        body[inst].flags.contains(Flags::VOLATILE) || memory.transfer(inst).is_some_and(|it| it.is_volatile)
    };

    let stated = match context.attribute(context[body.signature(context)].function_attrs, sym::MEMORY) {
        Some(&AttrValue::Memory(effects)) => effects,
        _ => MemoryEffects::all(),
    };
    // A call uses up the memory in which such an argument is passed.
    let is_consumed = |key| body.args().any(|arg| body.value_attribute(context, arg.into(), key).is_some());
    let consumes = [sym::INALLOCA, sym::PREALLOCATED].into_iter().any(is_consumed);
    let least = if consumes { MemoryEffects::ARGUMENT } else { MemoryEffects::empty() };
    let effects = insts.iter().fold(least, |all, &inst| all | visible_effects(memory, inst)) & stated;
    let may_unwind = has_opcode(&[Opcode::Resume, Opcode::CatchSwitch, Opcode::CleanupRet])
        || other_calls().any(|call| !has(call, sym::NOUNWIND) && !is_always_caught(context, body, call));
    let ends = retreating_edges(body).is_empty()
        && calls().all(|call| has(call, sym::WILLRETURN))
        && !insts.iter().any(|&inst| is_volatile(inst));
    let must_end =
        context.function_has(body.function(), sym::MUSTPROGRESS) && !effects.intersects(MemoryEffects::WRITES);
    let synchronises =
        insts.iter().any(|&inst| is_volatile(inst) || memory.ordering(inst) > Some(AtomicOrdering::Unordered));
    let is_inert = |call| {
        memory.transfer(call).is_some()
            || body.intrinsic(context, call).is_some() && !body.may_write(context, call)
            || memory.is_marker(call)
    };
    let keywords = [
        (sym::MUSTPROGRESS, ends || must_end),
        (
            sym::NOFREE,
            other_calls().all(|call| has(call, sym::NOFREE) || is_inert(call) || !body.may_write(context, call)),
        ),
        (
            sym::NORECURSE,
            calls().all(|call| {
                // That a callee never runs twice at once does not keep it from calling this function back.
                let stays_away = || has(call, sym::NORECURSE) || has(call, sym::NOCALLBACK);
                is_inert(call) || !is_recursive && !is_own_call(memory, call) && stays_away()
            }),
        ),
        (sym::NORETURN, !has_opcode(&[Opcode::Ret])),
        (sym::NOSYNC, !synchronises && other_calls().all(|call| has(call, sym::NOSYNC) || is_inert(call))),
        (sym::NOUNWIND, !may_unwind),
        (sym::WILLRETURN, ends || must_end),
    ];
    let keywords = keywords.into_iter().filter(|&(_, holds)| holds).map(|(key, _)| (key, AttrValue::None));
    keywords.chain((effects != stated).then_some((sym::MEMORY, AttrValue::Memory(effects)))).collect()
}

/// An exception that the landing pad has no clause for passes it by.
fn is_always_caught(context: &Context, body: &Body, call: Inst) -> bool {
    let landing = body.successors(body.block_of(call)).nth(1).filter(|_| body.opcode(call) == Opcode::Invoke);
    landing.and_then(|block| body.pad(block)).is_some_and(|pad| {
        let catches_all = |clause: &Value| {
            clause
                .as_const()
                .is_some_and(|clause| context.is_zero(clause) && context.address_space(context[clause].ty).is_some())
        };
        body.opcode(pad) == Opcode::LandingPad && body.operands(pad).iter().any(catches_all)
    })
}

/// What `inst` may do to memory that the caller can see.
fn visible_effects(memory: Memory<'_>, inst: Inst) -> MemoryEffects {
    let Memory { context, body, .. } = memory;
    let effects = body.memory_effects(context, inst);
    if body.opcode(inst).is(Traits::CALL) {
        let mut all =
            if is_own_call(memory, inst) { MemoryEffects::empty() } else { effects - MemoryEffects::ARGUMENT };
        // What the callee reaches by other means, this function may have been given as an argument.
        all |= MemoryEffects::ARGUMENT & kinds_of(all & MemoryEffects::OTHER);
        if memory.transfer(inst).is_some_and(|transfer| transfer.is_volatile) {
            all |= MemoryEffects::INACCESSIBLE;
        }
        for (index, &argument) in body.call_arguments(context, inst).iter().enumerate() {
            if context.address_space(context.scalar_type(body.type_of(context, argument))).is_some() {
                all |= argument_effects(context, body, inst, index) & places(memory, argument);
            }
        }
        return all;
    }
    match memory.access(inst).filter(|_| memory.is_unordered(inst)) {
        Some((pointer, _)) => effects & places(memory, pointer),
        None => effects,
    }
}

/// Reading anywhere if `effects` reads somewhere, and likewise writing.
fn kinds_of(effects: MemoryEffects) -> MemoryEffects {
    let kinds = [MemoryEffects::READS, MemoryEffects::WRITES].into_iter().filter(|&kind| effects.intersects(kind));
    kinds.collect::<MemoryEffects>() & MemoryEffects::all()
}

/// What `call` may do through one of its arguments, as effects on any place.
fn argument_effects(context: &Context, body: &Body, call: Inst, index: usize) -> MemoryEffects {
    let has = |key| body.argument_has(context, call, index, key);
    if has(sym::BYVAL) {
        return MemoryEffects::READS;
    }
    let mut effects = kinds_of(body.memory_effects(context, call) & MemoryEffects::ARGUMENT);
    effects.remove(if has(sym::READONLY) || has(sym::READNONE) {
        MemoryEffects::WRITES
    } else {
        MemoryEffects::empty()
    });
    effects.remove(if has(sym::WRITEONLY) || has(sym::READNONE) {
        MemoryEffects::READS
    } else {
        MemoryEffects::empty()
    });
    effects
}

/// The kinds of memory that `pointer` may point into, leaving out the function's own stack and constants.
fn places(memory: Memory<'_>, pointer: Value) -> MemoryEffects {
    let anywhere = MemoryEffects::all() - MemoryEffects::INACCESSIBLE - MemoryEffects::TARGET0 - MemoryEffects::TARGET1;
    let place = |object: Value| match object {
        Value::Arg(_) => MemoryEffects::ARGUMENT,
        _ if memory.body.defined_by(object, Opcode::Alloca).is_some() || memory.is_read_only(object) => {
            MemoryEffects::empty()
        }
        _ if memory.is_identified(object) => anywhere - MemoryEffects::ARGUMENT,
        _ => anywhere,
    };
    memory.objects(pointer).map_or(anywhere, |objects| objects.into_iter().map(place).collect())
}

/// What holds for a pointer parameter of which the function keeps no copy.
fn parameter_attributes(memory: Memory<'_>, parameter: Value, none: Symbol) -> Attributes {
    let Memory { context, body, .. } = memory;
    let has = |key| body.value_attribute(context, parameter, key).is_some();
    let is_special = [sym::INALLOCA, sym::PREALLOCATED, sym::SWIFTERROR].into_iter().any(has);
    let is_pointer = context.address_space(body.type_of(context, parameter)).is_some();
    let Some(effects) = (is_pointer && !is_special).then(|| accesses_through(memory, parameter)).flatten() else {
        return Vec::new();
    };
    let access = match [MemoryEffects::READS, MemoryEffects::WRITES].map(|kind| effects.intersects(kind)) {
        _ if [sym::READNONE, sym::READONLY, sym::WRITEONLY, sym::WRITABLE].into_iter().any(has) => None,
        [false, false] => Some(sym::READNONE),
        [true, false] => Some(sym::READONLY),
        [false, true] => Some(sym::WRITEONLY),
        [true, true] => None,
    };
    let access = access.map(|key| (key, AttrValue::None));
    access.into_iter().chain([(sym::CAPTURES, AttrValue::Arguments(none))]).collect()
}

/// `None` if anything of the pointer may outlive the call, even its address.
fn accesses_through(memory: Memory<'_>, parameter: Value) -> Option<MemoryEffects> {
    let Memory { context, body, .. } = memory;
    let (mut worklist, mut seen, mut effects) = (vec![parameter], FxHashSet::default(), MemoryEffects::empty());
    while let Some(pointer) = worklist.pop() {
        for Use { user, index } in body.uses(pointer) {
            match (body.opcode(user), index) {
                (Opcode::GetElementPtr | Opcode::Phi | Opcode::Select, _) => {
                    worklist.extend(seen.insert(user).then_some(Value::Inst(user)))
                }
                (Opcode::Load, _) if memory.is_unordered(user) => effects |= MemoryEffects::READS,
                (Opcode::Store, 1) if memory.is_unordered(user) => effects |= MemoryEffects::WRITES,
                (Opcode::Call | Opcode::Invoke, 1..)
                    if memory.forgets_argument(user, index - 1)
                        && !body.argument_has(context, user, index - 1, sym::RETURNED) =>
                {
                    effects |= argument_effects(context, body, user, index - 1);
                }
                _ => return None,
            }
        }
    }
    Some(effects)
}
