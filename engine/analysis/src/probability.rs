//! How likely each edge out of a block is: from its weights, or else from rules of thumb (Ball and Larus, 1993).

use backedge_ir::{Block, Body, Context, Detail, FloatPredicate, IntPredicate, Opcode};
use smallvec::SmallVec;

use crate::{LoopForest, branch_weights};

/// One share for each edge out of a block. They add up to 1.
pub type Probabilities = SmallVec<[f64; 4]>;

/// An edge that leaves a loop, against one that stays: a loop is taken to run 32 times.
const EXIT: f64 = 1.0 / 31.0;
/// An edge to an exception pad or to `unreachable`, against an ordinary one.
const EXCEPTIONAL: f64 = 1.0 / (1 << 20) as f64;
/// An equality or a negative number, against the opposite.
const UNUSUAL: f64 = 0.6;

/// The probabilities of the edges out of `block`.
pub fn edge_probabilities(context: &Context, body: &Body, loops: &LoopForest, block: Block) -> Probabilities {
    let stated = branch_weights(context, body, block).filter(|weights| weights.iter().any(|&weight| weight > 0));
    let mut shares: Probabilities = match stated {
        Some(weights) => weights.into_iter().map(f64::from).collect(),
        None => guess(context, body, loops, block),
    };
    let total: f64 = shares.iter().sum();
    shares.iter_mut().for_each(|share| *share /= total);
    shares
}

fn guess(context: &Context, body: &Body, loops: &LoopForest, block: Block) -> Probabilities {
    let by_target = |to: Block| {
        if body.pad(to).is_some() || body.opcode(body.terminator(to)) == Opcode::Unreachable {
            EXCEPTIONAL
        } else if loops.innermost(block).is_some_and(|around| !loops.contains(around, to)) {
            EXIT
        } else {
            1.0
        }
    };
    let mut shares: Probabilities = body.successors(block).map(by_target).collect();
    if let Some(usual) = usual_outcome(context, body, block).filter(|_| shares[0] == shares[1]) {
        shares[usize::from(usual)] *= UNUSUAL;
    }
    shares
}

/// Pointers and floats are seldom equal, and integers seldom zero or negative.
fn usual_outcome(context: &Context, body: &Body, block: Block) -> Option<bool> {
    let branch = body.defined_by(body.terminator(block).into(), Opcode::CondBr)?;
    let test = body.operand(branch, 0).as_inst()?;
    match body[test].detail {
        Detail::FCmp(FloatPredicate::Oeq | FloatPredicate::Ueq | FloatPredicate::Uno) => Some(false),
        Detail::FCmp(FloatPredicate::One | FloatPredicate::Une | FloatPredicate::Ord) => Some(true),
        Detail::ICmp(predicate) => {
            let bound = body.operand(test, 1);
            let is_pointer = context.address_space(body.type_of(context, bound)).is_some();
            let number = bound.as_const().and_then(|bound| context.as_int(bound)?.to_i64());
            match (predicate, number) {
                (IntPredicate::Eq | IntPredicate::Ne, _) if is_pointer || matches!(number, Some(-1 | 0)) => {
                    Some(predicate == IntPredicate::Ne)
                }
                (IntPredicate::Slt, Some(0 | 1)) => Some(false),
                (IntPredicate::Sgt, Some(-1 | 0)) => Some(true),
                _ => None,
            }
        }
        _ => None,
    }
}
