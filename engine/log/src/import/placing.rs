//! Which loop of the function a fragment prints. Its banner seldom says, and a function can have many that are alike.

use backedge_analysis::{Loop, LoopHint, loop_hint};
use backedge_ir::{Block, Context, Name, Value};
use rustc_hash::FxHashMap;

use super::matching::values_of;
use super::side::{Side, hash};
use super::transcribe::number_of;

/// Likeness is the share of instructions that two loops have in common, in percent. A pass leaves at least this much.
const LEAST_LIKENESS: i64 = 25;
/// What a loop's score loses for lying its own length away from where the fragment's numbers put it, and at most.
const PER_LENGTH: i64 = 30;
const FOR_ANY_DISTANCE: i64 = 35;
/// What it loses if only one of the two has a hint, or if they hold different numbers of loops.
const PER_DIFFERENCE: i64 = 15;
/// A place is sure if it has this score, and is this far ahead of the next.
const SURE: i64 = 50;
const LEAD: i64 = 25;

pub(super) struct Placing {
    pub of: Loop,
    /// How far LLVM's numbers there are ahead of the state's, through values that no dump has shown.
    pub drift: i64,
    pub is_sure: bool,
}

/// The old loop that is most like `wanted`, and nearest to its numbers. `drift` is that of the last fragment.
pub(super) fn place(context: &Context, old: &Side<'_>, new: &Side<'_>, wanted: Loop, drift: i64) -> Option<Placing> {
    let wanted_keys = keys(new, wanted);
    let mut counts = FxHashMap::<u64, usize>::default();
    wanted_keys.iter().for_each(|&key| *counts.entry(key).or_default() += 1);
    let traits = |side: &Side<'_>, of| {
        let has_hint = loop_hint(context, side.body, &side.loops, of) != LoopHint::None;
        [usize::from(has_hint), side.loops.blocks(of).filter(|&block| side.is_header(block)).count()]
    };
    let wanted_traits = traits(new, wanted);
    let first_number = new.loops.blocks(wanted).filter_map(|block| number_of(new.body, block)).min();
    let unnamed = values_of(old.body).filter(|&value| number_of(old.body, value).is_some());
    let numbers: FxHashMap<_, _> =
        unnamed.zip(0i64..).filter_map(|(it, number)| Some((it.as_block()?, number))).collect();
    let judge = |of: Loop| {
        let (own, mut used) = (keys(old, of), FxHashMap::<u64, usize>::default());
        let shared = own.iter().filter(|&key| {
            counts.get(key).is_some_and(|count| *used.entry(*key).and_modify(|used| *used += 1).or_insert(1) <= *count)
        });
        let likeness = (200 * shared.count() as u64 / (own.len() + wanted_keys.len()) as u64) as i64;
        let own_number = old.loops.blocks(of).filter_map(|block| numbers.get(&block)).min();
        let own_drift = first_number.zip(own_number).map_or(0, |(new, old)| i64::from(new) - old);
        // Passes mostly go on to a loop near the last one, and otherwise may go back to before all that has shifted.
        let distance = (own_drift - drift).abs().min(own_drift.abs() + drift.abs() / 8);
        let for_distance = (distance * PER_LENGTH / own.len().max(16) as i64).min(FOR_ANY_DISTANCE);
        let differences = traits(old, of).iter().zip(wanted_traits).filter(|(old, new)| *old != new).count() as i64;
        let score = likeness - for_distance - differences * PER_DIFFERENCE;
        (likeness >= LEAST_LIKENESS).then_some((-score, distance, of.header, own_drift))
    };
    let mut ranked: Vec<_> = old.loops.loops().filter_map(judge).collect();
    tiny_sort::unstable::sort(&mut ranked);
    let &(best, _, header, drift) = ranked.first()?;
    let is_sure = first_number.is_none() || -best >= SURE && ranked.get(1).is_none_or(|next| next.0 - best >= LEAD);
    Some(Placing { of: Loop { header }, drift, is_sure })
}

/// The names in a loop, and the fingerprints of what has none.
fn keys(side: &Side<'_>, of: Loop) -> Vec<u64> {
    let name = |value: Value| Some(side.body.name(value)).filter(|name| matches!(name, Name::Text(_)));
    let of_block = |block: Block| {
        let insts = side.insts[block].iter().map(move |&inst| name(inst.into()).map_or(side.prints[inst][0], hash));
        insts.chain(name(block.into()).map(hash))
    };
    side.loops.blocks(of).flat_map(of_block).collect()
}
