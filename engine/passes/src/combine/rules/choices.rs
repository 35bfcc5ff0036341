//! Operations on a value that a `select` or a phi picks, where they fold for the candidates.

use backedge_analysis::is_speculatable;
use smallvec::SmallVec;

use super::prelude::*;

rules! {
    [Add Sub Mul UDiv SDiv URem SRem Shl LShr AShr And Or Xor ICmp FCmp FAdd FSub FMul FDiv Trunc ZExt SExt SiToFp
     UiToFp ExtractValue]
    into_select = "Do {inst} in each arm of the select", "It folds away in at least one of them.";
    [Add Sub Mul UDiv SDiv URem SRem Shl LShr AShr And Or Xor ICmp FCmp FAdd FSub FMul FDiv Trunc ZExt SExt SiToFp
     UiToFp PtrToInt IntToPtr ExtractValue]
    into_phi = "Do {inst} on each input of the phi", "It folds away on every edge, or on all but one.";
}

/// The one operand that is no constant.
fn variable_operand(m: &Matcher, it: &Subject) -> Option<Value> {
    backedge_ir::all_the_same(m.body.operands(it.inst).iter().copied().filter(|operand| operand.as_const().is_none()))
}

fn operands_with(m: &Matcher, it: &Subject, choice: Value, case: Value) -> SmallVec<[Value; 2]> {
    m.body.operands(it.inst).iter().map(|&operand| if operand == choice { case } else { operand }).collect()
}

/// `(c ? 3 : x) + 1` → `c ? 4 : x + 1`
fn into_select(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let choice = variable_operand(m, it)?;
    let [condition, yes, no] = m.parts(choice, Select).filter(|_| !m.is_boolean(choice))?;
    let cases = [yes, no].map(|arm| operands_with(m, it, choice, arm));
    let folded = [0, 1].map(|arm| m.query().simplify_at(it.inst, &cases[arm], it.inst));
    let is_constant = folded.map(|result| result.is_some_and(|result| result.as_const().is_some()));
    require(match folded {
        [Some(_), Some(_)] => m.has_one_use(choice) || is_constant == [true; 2] && m.is_boolean(it.value),
        _ => is_constant.contains(&true) && m.has_one_use(choice) && is_speculatable(m.context, m.body, it.inst),
    })?;
    let [yes, no] = [0, 1].map(|arm| folded[arm].unwrap_or_else(|| m.draft(it.data, &cases[arm])));
    let attachments = m.body[choice.as_inst()?].attachments;
    Some(m.draft(InstData { attachments, ..InstData::new(Select, it.ty) }, &[condition, yes, no]))
}

/// `phi(0, 1, x) != 0` → `phi(false, true, x != 0)`
fn into_phi(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (body, choice) = (m.body, variable_operand(m, it)?);
    let phi = body.defined_by(choice, Phi).filter(|_| m.has_one_use(choice) || it.opcode == ExtractValue)?;
    let is_resize = matches!(it.opcode, Trunc | ZExt | SExt);
    require(!is_resize || m.may_change_width(m.width(choice), m.width(it.value)))?;
    // Taking a phi of aggregates apart is worth a phi for each field, but only if it then goes.
    let takes_apart = || body.uses(phi).len() <= 4 && body.uses(phi).all(|it| body.opcode(it.user) == ExtractValue);
    require(m.has_one_use(choice) || takes_apart())?;
    let (mut inputs, mut copy) = (SmallVec::<[Value; 4]>::new(), None);
    let mut by_block = rustc_hash::FxHashMap::default();
    for (input, from) in body.incoming(phi) {
        require(input != it.value && input != choice && m.dominators.is_reachable(from))?;
        let (operands, end) = (operands_with(m, it, choice, input), body.terminator(from));
        let folded = by_block.get(&from).copied().or_else(|| m.query().simplify_at(it.inst, &operands, end));
        let result = match folded {
            Some(result) => (result != choice && result != it.value).then_some(result)?,
            None => {
                require(copy.is_none() && body.opcode(end) == Br && m.is_forward(from, body.block_of(phi)))?;
                require(m.has_one_use(choice) && is_speculatable(m.context, body, it.inst))?;
                *copy.insert(m.draft_before(end, it.data, &operands))
            }
        };
        by_block.insert(from, result);
        inputs.push(result);
    }
    Some(m.phi(phi, &inputs))
}
