//! Shifts and masks that reverse the bytes or the bits of a value.
//!
//! Such a network treats each bit by itself, so running it on each single bit shows what it does to every value.

use backedge_ir::{Inst, Intrinsic};
use smallvec::SmallVec;

use super::prelude::*;

rules! {
    [Or Trunc] reversal = "Use llvm.bswap or llvm.bitreverse for {inst}",
        "Its shifts and masks only put the bytes, or the bits, of one value in the opposite order.";
}

/// Enough to reverse 64 bits by halves.
const MOST_NODES: usize = 40;

/// The operands through which bits flow, if `value` only moves, clears or merges them.
fn inputs<'a>(m: &Matcher<'a>, value: Value) -> Option<&'a [Value]> {
    let (inst, body) = (value.as_inst()?, m.body);
    let operands = body.operands(inst);
    let inputs = match (body.opcode(inst), m.intrinsic(value)) {
        (Or | ZExt | Trunc, _) => operands,
        (And, _) => m.int(operands[1]).map(|_| &operands[..1])?,
        (Shl | LShr, _) => m.amount(operands[1]).map(|_| &operands[..1])?,
        (_, Some((Intrinsic::Bswap, arguments))) => arguments,
        (_, Some((Intrinsic::Fshl, arguments))) => m.amount(arguments[2]).map(|_| &arguments[..2])?,
        _ => return None,
    };
    Some(inputs).filter(|inputs| m.width(inputs[0]) <= 64)
}

/// The one value that the network starts from, and its instructions, each after its inputs.
fn network(m: &Matcher, root: Inst) -> Option<(Value, SmallVec<[Inst; 16]>)> {
    let (mut source, mut nodes) = (None, SmallVec::<[Inst; 16]>::from_slice(&[root]));
    let mut next = 0;
    while let Some(&node) = nodes.get(next) {
        next += 1;
        for &input in inputs(m, node.into())? {
            match input
                .as_inst()
                .filter(|&inst| m.body.block_of(inst) == m.body.block_of(root) && inputs(m, input).is_some())
            {
                Some(inst) if nodes.contains(&inst) => {}
                Some(inst) => nodes.push(Some(inst).filter(|_| nodes.len() < MOST_NODES)?),
                None => require(*source.get_or_insert(input) == input)?,
            }
        }
    }
    tiny_sort::stable::sort_by(&mut nodes, |&a, &b| m.body.comes_before(b, a).cmp(&m.body.comes_before(a, b)));
    Some((source?, nodes))
}

fn evaluate(m: &Matcher, nodes: &[Inst], source: u64) -> Option<u64> {
    let mut results = SmallVec::<[u64; 16]>::new();
    for &node in nodes {
        let (operands, width) = (m.body.operands(node), m.width(node.into()));
        let of = |index: usize| match nodes.iter().position(|&other| operands[index] == other.into()) {
            Some(position) => results[position],
            None => m.int(operands[index]).map_or(source, |constant| constant.low_u64()),
        };
        let result = match (m.body.opcode(node), operands.len()) {
            (Or, _) => of(0) | of(1),
            (And, _) => of(0) & of(1),
            (Shl, _) => of(0) << of(1),
            (LShr, _) => of(0) >> of(1),
            (Call, 2) => of(1).swap_bytes() >> (64 - width),
            (Call, _) => of(1) << of(3) | of(2).checked_shr(width - of(3) as u32).unwrap_or(0),
            _ => of(0),
        };
        results.push(result & u64::MAX >> (64 - width));
    }
    results.pop()
}

fn reversal(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let width = Some(m.width(it.value)).filter(|width| matches!(width, 8 | 16 | 32 | 64) && it.k.is_none())?;
    let (source, nodes) =
        network(m, it.inst).filter(|(source, nodes)| nodes.len() > 2 && source.as_const().is_none())?;
    require(m.type_of(source) == it.ty && nodes.iter().all(|&node| m.width(node.into()) <= 64))?;
    let does = |reverse: fn(u64) -> u64| {
        (0..width).all(|bit| evaluate(m, &nodes, 1 << bit) == Some(reverse(1 << bit) >> (64 - width)))
    };
    let name =
        if width > 8 && does(u64::swap_bytes) { "bswap" } else { does(u64::reverse_bits).then_some("bitreverse")? };
    Some(m.call(name, &[source]))
}
