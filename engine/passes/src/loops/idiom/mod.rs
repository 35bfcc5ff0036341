//! Replaces a loop's stores by one `memset`, `memcpy` or `memmove` before it, and its bit counting by one instruction.
//!
//! `loop: store 0, %p[%i]` becomes `memset(%p, 0, 4 * %n); loop:`. What is left of the loop is for `loop-deletion`.

mod bit_counts;
mod sweeps;

use backedge_analysis::{Loop, Property};
use backedge_evolution::{Expr, Kind, Uncountable};
use backedge_ir::{AttrValue, Attribute, Const, Detail, Inst, Name, SignatureData, Symbol, Type, Value, sym};
use backedge_memory::{Extent, Location};
use backedge_rewrite::{PassCx, Reason, reasons};

use self::sweeps::{Side, Source, Sweep};
use super::induction::{Expander, SimpleLoop};
use crate::Settings;

reasons! {
    replaced(store: Inst, call: &'static str, length: Symbol, start: Symbol) = "Replace {store} by one {call}",
        "Over all trips it writes each of the {length} bytes from {start} once, and nothing else in the loop looks at them.";
    interferes(call: &'static str, other: Inst, how: &'static str) = "No {call} for the loop", "It also holds {other}, which may {how}.";
    not_countable(call: &'static str, subject: Value, why: &'static str) = "No {call} for the loop", "The length is not known: {subject} {why}.";
    refused(call: &'static str, why: &'static str) = "No {call} for the loop", "{why}.";
    lacks_form(of: Loop, what: &'static str) = "No idiom in {of}", "The loop has no {what}.";
}

/// How many stores of one loop are tried, since each is held against the whole loop.
const MOST_SWEEPS: usize = 32;

/// A sweep over all trips.
struct Plan {
    call: &'static str,
    length: Expr,
    destination: Expr,
    source: Option<Expr>,
}

pub(crate) fn run(cx: &mut PassCx<'_>, of: Loop, _: &Settings) -> Loop {
    let Some(mut simple) = SimpleLoop::new(cx, of, lacks_form) else { return of };
    for sweep in simple.sweeps().into_iter().take(MOST_SWEEPS) {
        match simple.judge_sweep(&sweep) {
            Ok(plan) => simple.replace_sweep(&sweep, plan),
            Err(reason) => simple.cx.decline(sweep.stores[0], reason),
        }
    }
    simple.count_bits();
    of
}

impl SimpleLoop<'_, '_> {
    fn judge_sweep(&mut self, sweep: &Sweep) -> Result<Plan, Reason> {
        let (of, mut call) = (self.of, if matches!(sweep.source, Source::Fill(_)) { "memset" } else { "memcpy" });
        let count = (self.evolution().counts(of).whole.exact).map_err(|Uncountable { subject, why }| {
            not_countable(call, subject, why).for_want_of(Property::Countable, of)
        })?;
        if let Some(why) = self.ban(call, count) {
            return Err(refused(call, why));
        }
        let mut evolution = self.evolution();
        let trips = evolution.trips(of, count, evolution.width(sweep.size));
        let length = evolution.mul(trips, sweep.size);
        let unsafe_start = || refused(call, "Its start or its length cannot safely be computed before the loop");
        let mut lowest = |side: &Side| {
            let first = evolution.as_recurrence(side.address)?.start;
            if sweep.is_backward { evolution.after_trips(side.address, of, count) } else { Some(first) }
        };
        let destination = lowest(&sweep.destination).ok_or_else(unsafe_start)?;
        let source =
            if let Source::Copy(side, _) = &sweep.source { Some(lowest(side).ok_or_else(unsafe_start)?) } else { None };
        self.cost(&Vec::from_iter([length, destination].into_iter().chain(source))).ok_or_else(unsafe_start)?;

        let (written, mut excused) = (self.region(destination, length), sweep.stores.to_vec());
        if let (Source::Copy(_, load), Some(source)) = (&sweep.source, source) {
            let read = self.region(source, length);
            if self.cx.memory().may_alias(&written, &read) {
                if !self.reads_before_writing(sweep, *load) {
                    return Err(refused(call, "A trip may read what an earlier trip has written"));
                }
                call = "memmove";
            }
            if let Some(other) = self.toucher(&read, &excused, false) {
                return Err(interferes(call, other, "change what is copied"));
            }
            excused.push(*load);
        }
        match self.toucher(&written, &excused, true) {
            Some(other) => Err(interferes(call, other, "touch the same bytes, or not come back")),
            None => Ok(Plan { call, length, destination, source }),
        }
    }

    fn ban(&mut self, call: &str, count: Expr) -> Option<&'static str> {
        let (of, context, function) = (self.of, self.cx.context(), self.cx.body().function());
        let is_small = self.cx.is_for_size();
        let loops = self.cx.loops();
        if matches!(context[function].name, Name::Text(name) if ["memset", "memcpy", "memmove"].contains(&&context[name]))
        {
            Some("The function would call itself")
        } else if crate::library::is_banned(context, function, call) {
            Some("The function's attributes forbid calls of built-in functions")
        } else if is_small && loops.parent(of).is_none() && loops.blocks(of).nth(1).is_some() {
            Some("The function is optimised for size, and the rest of the loop would stay")
        } else if self.store.is_zero(count) {
            Some("The loop makes only one trip")
        } else {
            self.evolution().endless_cycle(of, false).map(|_| "A cycle inside the loop may never end")
        }
    }

    /// The `length` bytes from `start`, as nearly as alias analysis can be told.
    fn region(&mut self, start: Expr, length: Expr) -> Location {
        let mut base = start;
        while let Some(&pointer) = self.store[base].operands.iter().find(|&&it| self.store[it].pointer.is_some()) {
            base = pointer;
        }
        let Kind::Opaque(pointer) = self.store[base].kind else { unreachable!("a pointer is based on a value") };
        let bytes = self.store.as_signed(length).and_then(|bytes| u64::try_from(bytes).ok());
        let extent = if base == start { bytes.map_or(Extent::Onwards, Extent::Bytes) } else { Extent::Anywhere };
        self.cx.memory().location(pointer, extent)
    }

    /// An instruction of the loop that may write to `region`, or read it if that `counts`, or end the loop early.
    fn toucher(&self, region: &Location, excused: &[Inst], reading_counts: bool) -> Option<Inst> {
        let (body, memory) = (self.cx.body(), self.cx.memory());
        self.cx.loops().blocks(self.of).flat_map(|block| body.insts(block)).find(|&inst| {
            let touch = memory.touch(inst, region);
            !excused.contains(&inst)
                && (touch.writes || reading_counts && touch.reads || body.may_not_return(self.cx.context(), inst))
        })
    }

    /// Whether the source runs ahead of the destination, so that each byte is read before it is overwritten.
    fn reads_before_writing(&mut self, sweep: &Sweep, load: Inst) -> bool {
        let Source::Copy(source, _) = &sweep.source else { return false };
        let is_only_copied = load == sweep.stores[0] || self.cx.body().uses(load).len() == 1;
        let mut evolution = self.evolution();
        let lead = evolution.sub(source.address, sweep.destination.address);
        let lead = evolution.as_signed(lead).map(|lead| if sweep.is_backward { lead.wrapping_neg() } else { lead });
        is_only_copied && lead.zip(evolution.as_signed(sweep.size)).is_some_and(|(lead, size)| lead >= size)
    }

    fn replace_sweep(&mut self, sweep: &Sweep, Plan { call, length, destination, source }: Plan) {
        let (first, entrance) = (sweep.stores[0], self.entrance());
        let reason = replaced(first, call, self.formula(length), self.formula(destination));
        self.apply(first, reason, |edit| {
            let to = edit.expand(destination, entrance);
            let (from, source_align) = match (&sweep.source, source) {
                (Source::Copy(side, _), Some(source)) => (edit.expand(source, entrance), Some(side.align)),
                (&Source::Fill(byte), _) => (byte, None),
                (Source::Copy(..), None) => unreachable!("a copy is planned with its source"),
            };
            let arguments = [to, from, edit.expand(length, entrance), Const::FALSE.into()];
            let mut callee = format!("llvm.{call}");
            for argument in [Some(to), source.map(|_| from), Some(arguments[2])].into_iter().flatten() {
                let (context, ty) = (edit.context(), edit.type_of(argument));
                callee += &context
                    .address_space(ty)
                    .map_or_else(|| format!(".{}", context.type_text(ty)), |it| format!(".p{it}"));
            }
            let call = edit.call_intrinsic(&callee, Type::VOID, &arguments, "", entrance);
            promise_alignment(edit, call, [Some(sweep.destination.align), source_align]);
            let location = edit.body()[first].location;
            edit.amend(call, |data| data.location = location);
            sweep.stores.iter().for_each(|&store| edit.erase(store));
        });
    }
}

fn promise_alignment(edit: &mut Expander<'_, '_, '_>, call: Inst, alignments: [Option<u64>; 2]) {
    let signature = edit.body().call_signature(edit.context(), call).expect("it is a call").clone();
    let (context, mut param_attrs) = (edit.context_mut(), signature.param_attrs.clone());
    for (set, bytes) in param_attrs.iter_mut().zip(alignments) {
        let attribute = bytes.map(|bytes| Attribute { key: sym::ALIGN, value: AttrValue::Int(bytes) });
        *set = context.attr_set(attribute.as_slice());
    }
    let signature = context.signature(SignatureData { param_attrs, ..signature });
    edit.amend(call, |data| data.detail = Detail::Call(signature));
}
