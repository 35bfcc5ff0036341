//! `extractvalue` and `insertvalue`.

use backedge_ir::{Align, Detail, Type};

use super::{addresses::advance_by, prelude::*};
use crate::instructions::plain_access;

rules! {
    [ExtractValue] extract_past_insert = "Look past an insertion in {inst}", "It changes another field.";
    [ExtractValue] load_field = "Load only the field {inst}", "Nothing uses the rest of the loaded struct.";
    [InsertValue] overwritten_field = "Drop the insertion that {inst} overwrites", "Both set the same field.";
    [InsertValue] reassemble = "Reuse the struct that {inst} puts together again",
        "Each of its fields was taken out of the same struct, on every path.";
}

/// The most fields of a struct that is recognised when put together again.
const MOST_FIELDS: u64 = 4;

fn path<'a>(m: &'a Matcher, value: Value) -> Option<&'a [u32]> {
    if let Detail::Indices(path) = m.body[value.as_inst()?].detail { Some(&m.context[path]) } else { None }
}

fn extract_past_insert(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let [whole, _] = m.parts(it.a, InsertValue)?;
    require(path(m, it.a)?.iter().zip(path(m, it.value)?).any(|(inserted, taken)| inserted != taken))?;
    Some(m.draft(it.data, &[whole]))
}

fn load_field(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let ([pointer], load, &[field]) = (m.sole(it.a, Load)?, it.a.as_inst()?, path(m, it.value)?) else { return None };
    let Detail::Access(access) = m.body[load].detail else { return None };
    require(m.memory().is_plain(load) && !m.context.is_scalable(m.type_of(it.a)))?;
    let offset = *m.context.field_offsets(m.type_of(it.a))?.get(field as usize)?;
    let align = Align::new(1 << (offset | access.align.bytes()).trailing_zeros())?;
    m.draft_from(load);
    let address = advance_by(m, Flags::INBOUNDS | Flags::NUSW, pointer, offset.try_into().ok()?)?;
    Some(m.draft(plain_access(Load, it.ty, align), &[address]))
}

fn overwritten_field(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let [whole, _] = m.parts(it.a, InsertValue).filter(|_| path(m, it.a) == path(m, it.value))?;
    Some(m.draft(it.data, &[whole, it.b]))
}

/// The struct of type `ty` whose fields these are, in order.
fn source_of(m: &Matcher, fields: impl Iterator<Item = Option<Value>>, ty: Type) -> Option<Value> {
    let sources = fields.zip(0..).map(|(field, index)| {
        let [whole] = m.parts(field?, ExtractValue)?;
        (path(m, field?)? == [index] && m.type_of(whole) == ty).then_some(whole)
    });
    backedge_ir::all_the_same(sources)?
}

/// C++ takes each landing pad's pair apart, and puts it together again to resume.
fn reassemble(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let count = m.context.element_count(it.ty).filter(|&count| count <= MOST_FIELDS)? as usize;
    let (mut fields, mut link) = (vec![None; count], it.value);
    for _ in 0..count {
        let ([rest, field], &[index]) = (m.parts(link, InsertValue)?, path(m, link)?) else { return None };
        fields[index as usize].get_or_insert(field);
        link = rest;
    }
    if let Some(whole) = source_of(m, fields.iter().copied(), it.ty) {
        return Some(whole);
    }
    let phis: Vec<_> = fields.into_iter().map(|field| m.body.defined_by(field?, Phi)).collect::<Option<_>>()?;
    backedge_ir::all_the_same(phis.iter().map(|&phi| m.body.block_of(phi)))?;
    let columns: Vec<_> = phis.iter().map(|&phi| super::phis::inputs_in_order_of(m, phi, phis[0])).collect();
    let sources =
        (0..columns[0].len()).map(|edge| source_of(m, columns.iter().map(|column| Some(column[edge])), it.ty));
    let sources: Vec<_> = sources.collect::<Option<_>>()?;
    Some(m.phi(phis[0], &sources))
}
