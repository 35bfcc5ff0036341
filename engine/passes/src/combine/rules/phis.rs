//! Phis. Each rule takes time in proportion to the number of inputs.

use backedge_ir::{Inst, Traits};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{casts::unextended, prelude::*};

rules! {
    [Phi] dead_cycle + vectors = "Delete {inst}", "It only feeds itself, through instructions that have no effect.";
    [Phi] one_value_cycle + vectors = "Replace {inst} with the one value that reaches it",
        "The phis that it is tied up with only pass that value round.";
    [Phi] twin_phi + vectors = "Replace {inst} with an equal phi", "Both take the same value on every edge.";
    [Phi] branch_condition = "Replace {inst} with the condition above it",
        "It is true on one side of that branch and false on the other.";
    [Phi] after_the_join = "Do the operation once, after {inst}",
        "Every input is the same operation, so the phi can pick its operand instead.";
    [Phi] load_after_join = "Load once, after {inst}",
        "Every input is loaded at the end of its path, so the phi can pick the address instead.";
    [Phi] narrow_phi = "Extend after {inst}", "Every input is extended from the same type, or is a constant that fits in it.";
}

/// How many instructions a cycle, or phis a block, may have to be searched.
const REACH: usize = 16;

fn inputs(m: &Matcher, phi: Inst) -> impl Iterator<Item = Value> + Clone {
    m.body.incoming(phi).map(|(input, _)| input)
}

/// The inputs of `phi`, in the order in which `model` lists the edges.
pub(super) fn inputs_in_order_of(m: &Matcher, phi: Inst, model: Inst) -> Vec<Value> {
    if m.body.incoming(phi).zip(m.body.incoming(model)).all(|(own, other)| own.1 == other.1) {
        return inputs(m, phi).collect();
    }
    let by_block: FxHashMap<_, _> = m.body.incoming(phi).map(|(input, from)| (from, input)).collect();
    m.body.incoming(model).map(|(_, from)| by_block[&from]).collect()
}

fn dead_cycle(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (mut members, mut next) = (SmallVec::<[Inst; REACH]>::from_slice(&[it.inst]), 0);
    while let Some(&member) = members.get(next) {
        next += 1;
        require(m.body.uses(member).len() <= REACH)?;
        for user in m.body.uses(member).map(|operand| operand.user) {
            if !members.contains(&user) {
                let is_harmless =
                    !m.body.opcode(user).is(Traits::TRAPS | Traits::TERMINATOR | Traits::WRITES | Traits::PAD);
                require(is_harmless && members.len() < REACH)?;
                members.push(user);
            }
        }
    }
    members.into_iter().for_each(|member| m.also(Change::Erase(member)));
    Some(it.value)
}

fn one_value_cycle(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (mut members, mut next, mut only) = (SmallVec::<[Inst; REACH]>::from_slice(&[it.inst]), 0, None);
    while let Some(&member) = members.get(next) {
        next += 1;
        require(member == it.inst || m.body.incoming(member).len() <= REACH)?;
        for input in inputs(m, member) {
            match m.body.defined_by(input, Phi) {
                Some(phi) if members.contains(&phi) => {}
                Some(phi) => members.push(Some(phi).filter(|_| members.len() < REACH)?),
                None => require(*only.get_or_insert(input) == input)?,
            }
        }
    }
    only
}

fn twin_phi(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (first, from) = m.body.incoming(it.inst).next()?;
    let is_twin = |&other: &Inst| {
        (m.body[other].ty, m.body[other].flags) == (it.ty, it.flags)
            && m.body.incoming_from(other, from) == Some(first)
            && inputs(m, it.inst).eq(inputs_in_order_of(m, other, it.inst))
    };
    let (before, after) = (m.body.insts_before(it.inst).take(REACH), m.body.insts_after(it.inst).take(REACH));
    before.chain(after.take_while(|&other| m.body.opcode(other) == Phi)).find(is_twin).map(Value::from)
}

fn branch_condition(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (body, join) = (m.body, m.body.block_of(it.inst));
    let top = m.dominators.parent(join).filter(|_| m.is_boolean(it.value))?;
    let [condition, yes, no] = m.parts(body.terminator(top).into(), CondBr)?;
    let agrees = body.incoming(it.inst).map(|(input, from)| {
        let truth = m.int(input).filter(|_| yes != no)?.is_one();
        let leads_here =
            |&(edge, to): &_| if from == top { to == join } else { m.dominators.edge_dominates(body, edge, from) };
        body.edges_from(top).find(leads_here).map(|(edge, _)| truth == (edge.index == 0))
    });
    let agrees = backedge_ir::all_the_same(agrees)??;
    m.draft_from(m.start_of(join)?);
    Some(if agrees { condition } else { m.not(condition) })
}

/// The inputs, if all are instructions of one kind that only this phi uses.
fn alike_inputs(m: &Matcher, it: &Subject) -> Option<SmallVec<[Inst; 4]>> {
    let model = it.a.as_inst().filter(|_| m.body.incoming(it.inst).len() > 1)?;
    let is_alike = |&input: &Inst| {
        (m.body.opcode(input), m.body[input].detail) == (m.body.opcode(model), m.body[model].detail)
            && m.body.uses(input).len() <= REACH
            && m.body.uses(input).all(|operand| operand.user == it.inst)
            && m.body.operands(input).iter().map(|&it| m.type_of(it)).eq(m
                .body
                .operands(model)
                .iter()
                .map(|&it| m.type_of(it)))
    };
    inputs(m, it.inst).map(|input| input.as_inst().filter(is_alike)).collect()
}

/// Does what all of `alike` do, after the phi. `may_differ` says which operands may get a phi.
fn do_once(m: &mut Matcher, it: &Subject, alike: &[Inst], may_differ: impl Fn(&[usize]) -> bool) -> Option<Value> {
    let (body, model) = (m.body, alike[0]);
    let mut operands = body.operands(model).to_vec();
    let differs = |&index: &usize| alike.iter().any(|&input| body.operand(input, index) != operands[index]);
    let differing: SmallVec<[_; 2]> = (0..operands.len()).filter(differs).collect();
    require(may_differ(&differing))?;
    for index in differing {
        let column: SmallVec<[_; 4]> = alike.iter().map(|&input| body.operand(input, index)).collect();
        // An address in a stack slot is cheap, and `sroa` has to see it.
        require(!column.iter().any(|&operand| m.opcode(operand) == Some(Alloca)))?;
        operands[index] = m.phi(it.inst, &column);
    }
    let flags = alike.iter().map(|&input| body[input].flags).reduce(Flags::intersection)?;
    let attachments = backedge_ir::all_the_same(alike.iter().map(|&input| body[input].attachments));
    let data = InstData { flags, detail: body[model].detail, ..InstData::new(body.opcode(model), it.ty) };
    let data = InstData { attachments: attachments.unwrap_or(data.attachments), ..data };
    Some(m.draft_before(m.start_of(body.block_of(it.inst))?, data, &operands))
}

/// `phi(x + 1, y + 1)` → `phi(x, y) + 1`
fn after_the_join(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let opcode = m.opcode(it.a)?;
    let is_other_kind = matches!(opcode, ICmp | FCmp | FNeg | GetElementPtr | ExtractValue | InsertValue);
    require(opcode.is(Traits::BINARY | Traits::CAST) || is_other_kind)?;
    let alike = alike_inputs(m, it)?;
    let first = m.body.operand(alike[0], 0);
    require(!matches!(opcode, Trunc | ZExt | SExt) || m.may_change_width(m.width(it.value), m.width(first)))?;
    // A constant index or divisor is cheaper than a variable one, and a field's number has to be constant.
    let body = m.body;
    let is_constant = |index| alike.iter().any(|&input| body.operand(input, index).as_const().is_some());
    do_once(m, it, &alike, |differing| match differing {
        _ if opcode == InsertValue => differing.iter().all(|&index| !is_constant(index)),
        &[index] => index == 0 || !is_constant(index) || !matches!(opcode, GetElementPtr | UDiv | SDiv | URem | SRem),
        _ => differing.is_empty(),
    })
}

fn load_after_join(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let alike = m.body.defined_by(it.a, Load).and_then(|_| alike_inputs(m, it))?;
    let is_last = |(&load, (_, from))| {
        let is_clear = |(count, later)| count < REACH && !m.body.may_write(m.context, later);
        let is_in_slot = m.memory().object(m.body.operand(load, 0)).is_some_and(|it| m.opcode(it) == Some(Alloca));
        m.body.block_of(load) == from
            && m.memory().is_plain(load)
            && !is_in_slot
            && !crate::memory::is_swifterror(m.context, m.body, m.body.operand(load, 0))
            && m.body.insts_after(load).enumerate().all(is_clear)
    };
    require(alike.iter().zip(m.body.incoming(it.inst)).all(is_last))?;
    do_once(m, it, &alike, |_| true)
}

/// `phi(zext x, zext y, 0)` → `zext phi(x, y, 0)`. With only one `zext`, `into_phi` would put it back.
fn narrow_phi(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let mut extended = inputs(m, it.inst).filter(|input| input.as_const().is_none());
    let [x] = m.sole(extended.next()?, ZExt)?;
    require(extended.clone().next().is_some() && extended.all(|input| m.sole::<1>(input, ZExt).is_some()))?;
    drop(extended);
    require(m.may_change_width(m.width(it.value), m.width(x)))?;
    let (body, ty) = (m.body, m.type_of(x));
    let narrow: Vec<_> =
        body.incoming(it.inst).map(|(input, _)| unextended(m, input, ty, false)).collect::<Option<_>>()?;
    let phi = m.phi(it.inst, &narrow);
    m.draft_from(m.start_of(body.block_of(it.inst))?);
    Some(m.cast(ZExt, PLAIN, phi, it.ty))
}
