//! Shortens chains of copies, and turns runs of stores and copies of aggregates into `memset` and `memcpy`.
//!
//! `memcpy(b, a); memcpy(c, b)` becomes `memcpy(b, a); memcpy(c, a)`, after which `dse` may delete the first.

mod call_slot;
mod copies;
mod stores;

use backedge_analysis::reverse_postorder;
use backedge_ir::{AttrValue, Attribute, Const, Detail, Inst, Int, Opcode, Traits, Type, Value, sym};
use backedge_memory::Location;
use backedge_rewrite::{Editor, PassCx, View};
use smallvec::SmallVec;

use crate::Settings;

/// How often the function is gone through, at most.
const ROUNDS: usize = 8;

/// How many instructions are searched from one copy or store.
const BUDGET: usize = 200;

pub(crate) fn run(cx: &mut PassCx<'_>, _: &Settings) {
    for _ in 0..ROUNDS {
        let (body, steps) = (cx.body(), cx.step_count());
        let all = reverse_postorder(body).into_iter().flat_map(|block| body.insts(block));
        for inst in all.filter(|&inst| matches!(body.opcode(inst), Opcode::Store | Opcode::Call)).collect::<Vec<_>>() {
            if !cx.body().has_inst(inst) {
                continue;
            }
            match cx.memory().transfer(inst) {
                Some(transfer) if transfer.is_volatile => {}
                Some(transfer) if !transfer.is_fill() => copies::visit(cx, inst, transfer),
                None if cx.body().opcode(inst) == Opcode::Call => copies::visit_arguments(cx, inst),
                _ => stores::visit(cx, inst),
            }
        }
        if cx.step_count() == steps {
            break;
        }
    }
}

/// The one instruction that has last written `location`, or allocated it, on every path to `inst`.
fn last_writer(view: &View<'_>, location: &Location, inst: Inst) -> Option<Inst> {
    let (body, memory) = (view.body(), view.memory());
    let above = std::iter::successors(Some(body.block_of(inst)), |&block| view.dominators().parent(block)).skip(1);
    let ends = above.map(|block| body.terminator(block));
    let earlier = body.insts_before(inst).chain(ends.flat_map(|end| [end].into_iter().chain(body.insts_before(end))));
    let writer = earlier
        .take(BUDGET)
        .find(|&other| location.address.base == other.into() || memory.may_write(other, location))?;
    (!body.opcode(writer).is(Traits::TERMINATOR) && is_unwritten(view, location, writer, inst)).then_some(writer)
}

fn is_unwritten(view: &View<'_>, location: &Location, first: Inst, second: Inst) -> bool {
    let memory = view.memory();
    memory.is_clear_between(first, second, |other| memory.may_write(other, location))
}

/// A pointer, and a power of two that it is a multiple of.
#[derive(Clone, Copy)]
struct Aligned(Value, u64);

impl Aligned {
    /// The pointer of a load or store, or else the argument `index` of a call.
    fn of(view: &View<'_>, inst: Inst, index: usize) -> Self {
        let (context, body) = (view.context(), view.body());
        if let (Detail::Access(access), Some((pointer, _))) = (body[inst].detail, view.memory().access(inst)) {
            return Self(pointer, access.align.bytes());
        }
        match body.argument_attribute(context, inst, index, sym::ALIGN) {
            Some(&AttrValue::Int(align)) => Self(body.operand(inst, index + 1), align),
            _ => Self(body.operand(inst, index + 1), 1),
        }
    }
}

fn byte_count(edit: &mut Editor<'_, '_>, bytes: u64) -> Value {
    edit.context_mut().int(Int::new(64, bytes)).into()
}

/// Calls `llvm.memset`, `llvm.memcpy` or `llvm.memmove` before `place`.
fn emit_transfer(edit: &mut Editor<'_, '_>, name: &str, ends: [Aligned; 2], length: Value, place: Inst) {
    let spaces = ends.map(|Aligned(value, _)| edit.context().address_space(edit.type_of(value)));
    let pointers: String = spaces.iter().flatten().map(|space| format!(".p{space}")).collect();
    let callee = format!("llvm.{name}{pointers}.{}", edit.context().type_text(edit.type_of(length)));
    let call =
        edit.call_intrinsic(&callee, Type::VOID, &[ends[0].0, ends[1].0, length, Const::FALSE.into()], "", place);
    let mut signature = edit.body().call_signature(edit.context(), call).expect("it is a call").clone();
    for (set, Aligned(_, align)) in signature.param_attrs.iter_mut().zip(ends) {
        let stated: SmallVec<[_; 1]> =
            (align > 1).then_some(Attribute { key: sym::ALIGN, value: AttrValue::Int(align) }).into_iter().collect();
        *set = edit.context_mut().attr_set(&stated);
    }
    let detail = Detail::Call(edit.context_mut().signature(signature));
    edit.amend(call, |data| data.detail = detail);
}
