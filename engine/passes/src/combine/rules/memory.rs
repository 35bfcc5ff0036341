//! Loads, stores and short transfers. These rules look only a few instructions around; `gvn` and `dse` look further.

use backedge_ir::{Align, AttrValue, Block, ConstKind, Detail, Inst, Type, sym};
use backedge_memory::Dependence;
use backedge_semantics::{fold_load, split_address};

use super::prelude::*;
use crate::{instructions::plain_access, library, memory::is_safe_to_load};

rules! {
    [Load] reload + vectors = "Reuse the value in place of {inst}", "The same address was stored to or loaded just before.";
    [Load] load_either = "Load from both addresses for {inst}",
        "Both are safe to read, so the select can pick between values instead of addresses.";
    [BitCast] load_as + vectors = "Load {inst} in the type that it is used in", "The loaded value is only reinterpreted.";
    [Store] idle_store + vectors = "Delete {inst}", "It writes poison, or what was just loaded from the same address.";
    [Store] overwritten_store + vectors = "Delete the store that {inst} overwrites", "Nothing can read the address in between.";
    [Store] store_after_join + vectors = "Store once, after the paths meet",
        "Both ways into the next block end by storing to the same address, so a phi picks the value.";
    [Call] idle_transfer = "Delete {inst}", "It moves no bytes, or copies memory onto itself.";
    [Call] constant_length = "Replace {inst} with the length", "It asks strlen about a constant string.";
    [Call] short_transfer = "Use one store for {inst}", "It writes one byte, or a few that are constant.";
}

/// How many instructions are searched for another access.
const REACH: usize = 8;

fn align_of(data: &InstData) -> Option<Align> {
    if let Detail::Access(access) = data.detail { Some(access.align) } else { None }
}

fn reload(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (memory, mut nearby) = (m.memory(), m.body.insts_before(it.inst).take(REACH));
    require(nearby.clone().any(|earlier| memory.access(earlier) == Some((it.a, it.ty))) && memory.is_plain(it.inst))?;
    let Dependence::Covered { by, .. } = memory.scan(it.inst, &memory.accessed(it.inst)?, &mut nearby)? else {
        return None;
    };
    require(memory.access(by) == Some((it.a, it.ty)) && memory.is_plain(by))?;
    if m.body.opcode(by) == Store {
        return Some(m.body.operand(by, 0));
    }
    m.also(Change::MergePromises(by, it.inst));
    Some(by.into())
}

fn load_either(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let ([condition, yes, no], align, memory) = (m.sole(it.a, Select)?, align_of(&it.data)?, m.memory());
    require(memory.is_plain(it.inst))?;
    require([yes, no].iter().all(|&pointer| is_safe_to_load(&memory, pointer, it.ty, align, it.inst)))?;
    let [yes, no] = [yes, no].map(|pointer| m.draft(plain_access(Load, it.ty, align), &[pointer]));
    Some(m.select(condition, yes, no))
}

fn load_as(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let ([pointer], load) = (m.sole(it.a, Load)?, it.a.as_inst()?);
    require(m.memory().is_plain(load) && m.context[it.ty] != backedge_ir::TypeData::X86Amx)?;
    Some(m.draft_before(load, plain_access(Load, it.ty, align_of(&m.body[load])?), &[pointer]))
}

fn idle_store(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let is_unchanged = |load: Inst| {
        let mut nearby = m.body.insts_before(it.inst).take(REACH);
        m.body.operand(load, 0) == it.b
            && m.memory().is_plain(load)
            && nearby.find(|&earlier| earlier == load || m.body.may_write(m.context, earlier)) == Some(load)
    };
    require(m.is_poison(it.a) || m.body.defined_by(it.a, Load).is_some_and(is_unchanged))?;
    m.memory().is_plain(it.inst).then(|| m.erase(it))
}

/// Whether `inst` could see memory, or let somebody else see it.
fn observes(m: &Matcher, inst: Inst) -> bool {
    m.body.may_read(m.context, inst) || m.body.may_not_return(m.context, inst)
}

fn is_like(m: &Matcher, other: Inst, it: &Subject) -> bool {
    let memory = m.memory();
    m.body.opcode(other) == Store
        && memory.access(other) == memory.access(it.inst)
        && memory.is_plain(other)
        && memory.is_plain(it.inst)
}

fn overwritten_store(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let mut unseen = m.body.insts_before(it.inst).take(REACH).take_while(|&earlier| !observes(m, earlier));
    let earlier = unseen.find(|&earlier| is_like(m, earlier, it))?;
    m.also(Change::Erase(earlier));
    Some(it.value)
}

/// For both sides of a diamond, and for a triangle whose top stores what its side overwrites.
fn store_after_join(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (body, here) = (m.body, m.body.block_of(it.inst));
    let [Value::Block(join)] = m.parts(body.insts_after(it.inst).next()?.into(), Br)? else { return None };
    require(body.predecessors(join).len() == 2 && m.is_forward(here, join))?;
    let there = body.predecessors(join).find(|&from| from != here && m.is_forward(from, join))?;
    let is_quiet = |inst| !observes(m, inst) && !body.may_write(m.context, inst);
    let last_access = |from: Inst| body.insts_before(from).take(REACH).find(|&inst| !is_quiet(inst));
    let other = last_access(body.terminator(there)).filter(|&other| is_like(m, other, it))?;
    require(match body.opcode(body.terminator(there)) {
        Br => true,
        CondBr if body.unique_predecessor(here) == Some(there) => {
            body.insts_before(it.inst).enumerate().all(|(count, inst)| count < REACH && is_quiet(inst))
        }
        _ => false,
    })?;
    let input = |from: Block| [if from == here { it.a } else { body.operand(other, 0) }, from.into()];
    let (first, pairs) = (body.insts(join).next()?, [input(here), input(there)].concat());
    let value = m.draft_before(first, InstData::new(Phi, m.type_of(it.a)), &pairs);
    let merged = m.draft_before(m.start_of(join)?, it.data, &[value, it.b]);
    m.also(Change::MergeMovedPromises(merged.as_inst()?, other));
    m.also(Change::Erase(other));
    Some(m.erase(it))
}

fn idle_transfer(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let transfer = it.intrinsic.and_then(|_| m.memory().transfer(it.inst)).filter(|transfer| !transfer.is_volatile)?;
    (m.is_zero(transfer.length) || transfer.source == transfer.destination).then(|| m.erase(it))
}

fn constant_length(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let &[_, Value::Const(text)] = m.body.operands(it.inst) else { return None };
    require(!it.flags.contains(Flags::MUSTTAIL) && m.is_integer(it.value))?;
    require(library::calls(m.context, m.body, it.inst, "strlen"))?;
    let (start, offset, _) = split_address(m.context, text);
    let ConstKind::Global(global) = m.context[start].kind else { return None };
    let ty = m.context[global].value_type;
    let whole = fold_load(m.context, start, ty)?;
    let length = match &m.context[whole].kind {
        ConstKind::Bytes(bytes) => bytes.get(usize::try_from(offset).ok()?..)?.iter().position(|&byte| byte == 0)?,
        ConstKind::Zero => 0,
        _ => return None,
    };
    let length = m.number(it.ty, length as i64);
    m.also(Change::Replace(it.inst, length));
    Some(m.erase(it))
}

fn short_transfer(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let transfer = it.intrinsic.and_then(|_| m.memory().transfer(it.inst)).filter(|transfer| !transfer.is_volatile)?;
    let bytes = m.int(transfer.length)?.to_u64().filter(|bytes| matches!(bytes, 1 | 2 | 4 | 8))?;
    let ty = m.context.int_type(8 * bytes as u32);
    let [to, from] = [0, 1].map(|index| match m.body.argument_attribute(m.context, it.inst, index, sym::ALIGN) {
        Some(&AttrValue::Int(bytes)) => Align::new(bytes),
        _ => Align::new(1),
    });
    let value = match transfer.source {
        byte if transfer.is_fill() => m.literal(Int::new(8 * bytes as u32, m.int(byte)?.low_u64() * (u64::MAX / 255))),
        // A wider load would let one poison byte spread to the others, and a pointer lose its provenance.
        source if bytes == 1 => m.draft(plain_access(Load, ty, from?), &[source]),
        source => {
            fold_load(m.context, source.as_const()?, ty).filter(|&known| m.context.as_int(known).is_some())?.into()
        }
    };
    Some(m.draft(plain_access(Store, Type::VOID, to?), &[value, transfer.destination]))
}
