//! The search for an input on which two versions differ.
//!
//! An input that takes a new edge, or an old one a new number of times, is kept and varied. So the search works its way
//! past conditions that random inputs would not meet.

use backedge_interpreter::{Datum, Doubts, Ending, Input, Limits, Outcome, Region, Source, Watch};
use backedge_ir::{Block, Edge, Int, Type};
use rustc_hash::FxHashSet;

use crate::{
    Cause, Change, Counterexample, Scout, Side, Verdict,
    coverage::Coverage,
    generate::{Generator, Specimen},
    refinement::{Difference, Finding, Ran, compare, sure_events},
    scout,
};

/// How hard a check tries.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// How many inputs to try. Up to four times as many are tried while changed blocks remain unreached.
    pub inputs: u32,
    /// The fuel for all runs together, give or take the last.
    pub fuel: u64,
}

impl Effort {
    /// For checking every step of a long run.
    pub const QUICK: Self = Self { inputs: 48, fuel: 400_000 };
    pub const THOROUGH: Self = Self { inputs: 400, fuel: 3_000_000 };

    /// The fuel for one run of the original.
    const fn per_run(self) -> u64 {
        self.fuel / 200
    }
}

/// What a run costs besides its instructions. Vast arguments take longer to make than to run on.
fn set_up(input: &Input) -> u64 {
    fn further_words(value: &Datum) -> u64 {
        match value {
            Datum::Bits(bits) => u64::from(bits.width().saturating_sub(1) / 64),
            Datum::Elements(elements) => elements.iter().map(|element| 1 + further_words(element)).sum(),
            _ => 0,
        }
    }
    200 + input.arguments.iter().map(further_words).sum::<u64>()
}

/// The new version gets this many times the fuel of the original.
const HEADROOM: u64 = 4;

/// No more leads are followed once so many have been agreed on.
const ENOUGH_LEADS: usize = 2;

const PICKS: [Option<i64>; 5] = [None, Some(0), Some(1), Some(-1), Some(2)];

const EXCUSES: [(Doubts, &str); 6] = [
    (Doubts::UNKNOWN_LIBRARY, "the original calls a library function whose meaning is not known"),
    (Doubts::UNKNOWN_INTRINSIC, "an intrinsic ran whose meaning is not known"),
    (
        Doubts::FREE_CHOICE,
        "the original made a free choice (undef, freeze, a NaN or fast-math), and might have chosen so too",
    ),
    (Doubts::LOCAL_ADDRESS, "the original looked at the address of a stack slot or heap block, which is a free choice"),
    (Doubts::GLOBAL_ADDRESS, "the address of a global was looked at, and the globals have moved"),
    (
        Doubts::UNCHECKED_PROMISE,
        "the input may break a promise of the original that is not checked, such as type-based aliasing",
    ),
];

/// A check under way.
pub struct Check {
    change: Change,
    effort: Effort,
    generator: Generator,
    /// The first input, or why there is none.
    plain: Result<Input, Cause>,
    corpus: Vec<Specimen>,
    /// Inputs that were made with an aim. They take turns with the others, the newest first.
    aimed: Vec<Input>,
    /// Inputs from a [`Scout`], to try when the check's own are used up.
    leads: Vec<Input>,
    /// Whether both sides are the same function, of which only the `trails` are wanted.
    pub(crate) is_scouting: bool,
    /// Each input that was the first to reach some block, with all that it reached.
    pub(crate) trails: Vec<(Input, Vec<Block>)>,
    /// An input to try next, and how many repairs in a row have led to it.
    repaired: Option<(Input, u32)>,
    /// Each side's edges, with the rough number of times that one run has taken them and whether it was of use.
    seen: FxHashSet<(usize, Edge, u32, bool)>,
    attempts: u32,
    spent: u64,
    /// Whether any run has depended on its input.
    is_varied: bool,
    has_run_long: bool,
    is_led: bool,
    /// Fingerprints of the inputs that were agreed on.
    agreed: FxHashSet<(Vec<Datum>, Vec<Datum>, u64)>,
    reached: FxHashSet<(usize, Block)>,
    example: Option<(usize, Input)>,
    /// Why inputs that reached the change showed nothing.
    obstacle: Option<Cause>,
    /// A reason not to say "agreed", however many inputs did.
    suspicion: Option<Cause>,
    /// Whether the versions are from modules that may use their internal globals differently.
    spans_modules: bool,
}

impl Check {
    /// Every later call must be given the same `sides`: before, then after.
    pub fn new(sides: [Side<'_>; 2], change: Change, effort: Effort) -> Self {
        let spans_modules = !std::ptr::eq(sides[0].program.context, sides[1].program.context);
        let generator = Generator::new(&sides, !spans_modules);
        let [before, after] =
            sides.map(|side| side.program.context.type_text(side.program.context[side.function].value_type));
        let plain = generator.plain(sides[0].program).map_err(|what| Cause::Unsupported(what.into()));
        Self {
            change,
            effort,
            aimed: plain.as_ref().map_or(Vec::new(), |plain| generator.boundaries(sides[0].program, plain)),
            generator,
            plain: if before == after { plain } else { Err(Cause::Signature) },
            corpus: Vec::new(),
            leads: Vec::new(),
            is_scouting: false,
            trails: Vec::new(),
            repaired: None,
            seen: FxHashSet::default(),
            attempts: 0,
            spent: 0,
            is_varied: false,
            has_run_long: false,
            is_led: false,
            agreed: FxHashSet::default(),
            reached: FxHashSet::default(),
            example: None,
            obstacle: None,
            suspicion: None,
            spans_modules,
        }
    }

    /// Gives a check that has ended [for want of inputs](Verdict::wants_inputs) more to try.
    pub fn follow(&mut self, sides: [Side<'_>; 2], scout: &Scout) {
        (self.leads, self.is_led) = (scout.leads(sides[0], &self.change), true);
    }

    /// Runs it to its end.
    pub fn finish(mut self, sides: [Side<'_>; 2]) -> Verdict {
        self.advance(sides, u64::MAX).expect("a check ends within its own fuel")
    }

    /// Tries whole inputs until `fuel` is spent. The verdict, once there is one, does not depend on the slices.
    pub fn advance(&mut self, sides: [Side<'_>; 2], fuel: u64) -> Option<Verdict> {
        let plain = match &self.plain {
            Ok(plain) => plain.clone(),
            Err(cause) => return Some(Verdict::Inconclusive(cause.clone())),
        };
        let pause = self.spent.saturating_add(fuel.max(1));
        while self.spent < pause {
            let (input, repairs, fuel) = if !self.is_exhausted() {
                let (input, repairs) = self.next_input(sides[0], &plain);
                (input, repairs, self.effort.per_run())
            } else if self.agreed.is_empty() && self.obstacle == Some(Cause::Fuel) && !self.has_run_long {
                // Many short runs have shown nothing, so there is one long one.
                self.has_run_long = true;
                (plain.clone(), 0, self.effort.fuel)
            } else if let Some(lead) = self.leads.pop().filter(|_| self.agreed.len() < ENOUGH_LEADS) {
                (lead, 0, scout::EFFORT.per_run())
            } else {
                return Some(self.verdict());
            };
            if let Some(counterexample) = self.attempt(sides, input, repairs, fuel) {
                return Some(Verdict::Counterexample(counterexample));
            }
        }
        None
    }

    fn is_exhausted(&self) -> bool {
        let is_covered = !self.agreed.is_empty() && self.reached.len() == self.change.size();
        let most = if !self.is_varied { 2 } else { self.effort.inputs.saturating_mul(if is_covered { 1 } else { 4 }) };
        self.is_led || self.attempts >= most || self.spent >= self.effort.fuel
    }

    fn next_input(&mut self, side: Side<'_>, plain: &Input) -> (Input, u32) {
        if let Some(repaired) = self.repaired.take() {
            return repaired;
        }
        // The later half of the corpus has got further, so it is drawn from more often.
        let skipped = if self.generator.chance(2) { self.corpus.len() / 2 } else { 0 };
        let input = match self.generator.index(self.corpus.len() - skipped) {
            _ if self.attempts == 0 => plain.clone(),
            _ if (self.attempts < 8 || self.generator.chance(2))
                && let Some(aimed) = self.aimed.pop() =>
            {
                aimed
            }
            Some(index) if self.attempts > 12 && !self.generator.chance(3) => {
                self.generator.variation(side.program, &self.corpus[skipped + index])
            }
            _ => self.generator.fresh(side.program, plain),
        };
        (input, 0)
    }

    fn attempt(&mut self, sides: [Side<'_>; 2], input: Input, repairs: u32, fuel: u64) -> Option<Box<Counterexample>> {
        self.attempts += 1;
        let change = std::mem::take(&mut self.change);
        let mut coverage = [0, 1].map(|side| Coverage::new(sides[side].body(), &change.blocks[side]));
        let before = self.run(sides[0], &input, fuel, Some(&mut coverage[0]));
        let second_run;
        let after = if sure_events(&before) == 0 {
            None
        } else if self.is_scouting && before.ending != Ending::OutOfFuel {
            // A second run would go the same way. It still counts against the effort.
            self.spent += set_up(&input) + before.fuel_used;
            coverage[1] = coverage[0].clone();
            Some(&before)
        } else {
            second_run = self.run(sides[1], &input, fuel * HEADROOM, Some(&mut coverage[1]));
            Some(&second_run)
        };
        let finding = after.map_or(Finding::Vacuous, |after| self.judge(sides, &input, fuel, &before, after));
        let reached = |events| {
            [0, 1]
                .into_iter()
                .flat_map(|side| coverage[side].reached(events).map(move |block| (side, block)))
                .collect::<Vec<_>>()
        };
        let is_at_change = change.blocks[0].is_empty() || !reached(usize::MAX).is_empty();
        let mut counterexample = None;
        match (&finding, after) {
            (&Finding::Refines { events }, _) if change.size() == 0 || !reached(events).is_empty() => {
                self.note_agreement(&input, &before, reached(events))
            }
            (Finding::Differs(difference), Some(after)) => match self.excuse(sides, &before, after, difference) {
                Some(excuse) => {
                    self.suspicion.get_or_insert_with(|| Cause::Excused {
                        difference: describe(sides[0], &input, &before, difference),
                        excuse,
                    });
                }
                None => {
                    counterexample = Some(self.shrink(sides, describe(sides[0], &input, &before, difference), fuel))
                }
            },
            (Finding::Unfinished, Some(after))
                if matches!(before.ending, Ending::Returned(_)) && after.ending == Ending::OutOfFuel =>
            {
                self.suspicion.get_or_insert(Cause::Fuel);
            }
            (Finding::Unfinished, Some(after)) => self.note_obstacle(sides[1], after, true),
            _ => self.note_obstacle(sides[0], &before, is_at_change),
        }
        let is_of_use = matches!(finding, Finding::Refines { events: usize::MAX });
        let outcomes = [Some(&before), after].into_iter().enumerate();
        let news = outcomes
            .filter_map(|(side, outcome)| Some(self.note_edges(side, sides[side], outcome?, is_of_use)))
            .sum::<usize>();
        self.is_varied |= !(input.arguments.is_empty()
            && before.reads.is_empty()
            && before.events.is_empty()
            && before.doubts.is_empty());
        let comparisons = coverage.into_iter().flat_map(|coverage| coverage.comparisons).collect();
        let specimen = Specimen { input, reads: before.reads, comparisons };
        if matches!(before.ending, Ending::Undefined(_))
            && (repairs == 0 && (news > 0 || self.generator.chance(2)) || (1..8).contains(&repairs))
        {
            self.repaired = self.generator.repair(sides[0].program, &specimen).map(|input| (input, repairs + 1));
        }
        if news > 0 && self.reached.len() < change.size() {
            self.aimed.extend(self.generator.flips(&specimen));
        }
        if news > 0 || is_of_use && self.corpus.len() < 8 {
            self.corpus.push(specimen);
        }
        self.change = change;
        counterexample
    }

    fn run(&mut self, side: Side<'_>, input: &Input, fuel: u64, watch: Option<&mut dyn Watch>) -> Outcome {
        let outcome = side.program.run(
            side.function,
            input,
            Limits { fuel, memory: 16 << 20, calls: Some(24), is_lenient: false },
            watch,
        );
        self.spent += set_up(input) + outcome.fuel_used;
        outcome
    }

    /// Compares two runs. If the original made free choices, others are tried before a difference is believed.
    fn judge(&mut self, sides: [Side<'_>; 2], input: &Input, fuel: u64, before: &Outcome, after: &Outcome) -> Finding {
        let context = sides[0].program.context;
        let return_type =
            context.function_type(context[sides[0].function].value_type).map_or(Type::VOID, |ty| ty.result);
        let against = |before: &Outcome| {
            compare(
                Ran { program: sides[0].program, outcome: before },
                Ran { program: sides[1].program, outcome: after },
                return_type,
            )
        };
        let finding = against(before);
        if matches!(finding, Finding::Differs(_)) && before.doubts.contains(Doubts::FREE_CHOICE) {
            for pick in PICKS.into_iter().filter(|&pick| pick != input.surroundings.pick) {
                let mut other = input.clone();
                other.surroundings.pick = pick;
                match against(&self.run(sides[0], &other, fuel, None)) {
                    Finding::Differs(_) => {}
                    explained => return explained,
                }
            }
        }
        finding
    }

    fn excuse(
        &self,
        sides: [Side<'_>; 2],
        before: &Outcome,
        after: &Outcome,
        difference: &Difference,
    ) -> Option<&'static str> {
        let mut doubts = before.doubts | after.doubts & (Doubts::UNKNOWN_INTRINSIC | Doubts::GLOBAL_ADDRESS);
        if doubts.contains(Doubts::GLOBAL_ADDRESS) && !sides[0].program.has_room_in_pointers() {
            return Some("the address of a global was looked at, and some pointers are too narrow to hold it");
        }
        if sides[0].program.has_layout_of(sides[1].program) {
            doubts -= Doubts::GLOBAL_ADDRESS;
        }
        let calls = after
            .reads
            .iter()
            .filter_map(|read| if let Source::Call { callee, .. } = &read.source { Some(callee) } else { None });
        let is_new = |name: &str| sides.map(|side| side.program.global_named(&name[1..]).is_some()) == [false, true];
        if calls.chain(after.events.iter().map(|event| &event.name)).any(|name| is_new(name)) {
            return Some("the new version calls a library function whose meaning is not known");
        }
        let is_internal = |region: &Region| self.spans_modules && sides[0].program.is_internal(region);
        let by_doubt = EXCUSES.iter().find(|(doubt, _)| doubts.contains(*doubt)).map(|&(_, excuse)| excuse);
        difference.excuse.or(by_doubt).or(difference
            .region
            .as_ref()
            .is_some_and(is_internal)
            .then_some("only in an internal global, which the module may no longer read"))
    }

    /// Tries simpler arguments, so that the counterexample is easy to follow.
    fn shrink(&mut self, sides: [Side<'_>; 2], mut best: Box<Counterexample>, fuel: u64) -> Box<Counterexample> {
        let is_plain = self.attempts == 1;
        for index in 0..if is_plain { 0 } else { best.input.arguments.len().min(8) } {
            let Datum::Bits(bits) = best.input.arguments[index].clone() else { continue };
            for smaller in (0..bits.low_u64()).take(4) {
                let mut input = best.input.clone();
                input.arguments[index] = Datum::Bits(Int::new(bits.width(), smaller));
                let (before, after) =
                    (self.run(sides[0], &input, fuel, None), self.run(sides[1], &input, fuel * HEADROOM, None));
                if let Finding::Differs(difference) = self.judge(sides, &input, fuel, &before, &after)
                    && self.excuse(sides, &before, &after, &difference).is_none()
                {
                    best = describe(sides[0], &input, &before, &difference);
                    break;
                }
            }
        }
        best
    }

    fn note_agreement(&mut self, input: &Input, before: &Outcome, reached: Vec<(usize, Block)>) {
        let reads = before.reads.iter().map(|read| read.value.clone()).collect();
        self.agreed.insert((input.arguments.clone(), reads, before.counts.instructions));
        let is_plain = matches!(before.ending, Ending::Returned(_)) && input.arguments.iter().all(Datum::is_defined);
        let merit = if is_plain { reached.len() + 1 } else { 0 };
        if self.example.as_ref().is_none_or(|(best, _)| merit > *best) {
            self.example = Some((merit, input.clone()));
        }
        if self.is_scouting && reached.iter().any(|block| !self.reached.contains(block)) {
            self.trails.push((input.clone(), reached.iter().map(|&(_, block)| block).collect()));
        }
        self.reached.extend(reached);
    }

    fn note_obstacle(&mut self, side: Side<'_>, outcome: &Outcome, is_at_change: bool) {
        match &outcome.ending {
            Ending::Unsupported(what) => self.obstacle = Some(Cause::Unsupported(what.clone())),
            Ending::OutOfFuel | Ending::OutOfMemory if !matches!(self.obstacle, Some(Cause::Unsupported(_))) => {
                self.obstacle = Some(Cause::Fuel)
            }
            Ending::Undefined(_) | Ending::Endless { promised_progress: true } if is_at_change => {
                self.obstacle.get_or_insert_with(|| Cause::Undefined(outcome.ending_text(side.program)));
            }
            _ => {}
        }
    }

    /// How many of its edges the run has taken in a new way.
    fn note_edges(&mut self, index: usize, side: Side<'_>, outcome: &Outcome, is_of_use: bool) -> usize {
        let edges = outcome.profile(side.function).map_or(&[][..], |profile| &profile.edges);
        edges.iter().filter(|&&(edge, count)| self.seen.insert((index, edge, count.ilog2().min(2), is_of_use))).count()
    }

    fn verdict(&self) -> Verdict {
        match (&self.suspicion, &self.example) {
            (Some(cause), _) => Verdict::Inconclusive(cause.clone()),
            (None, Some((_, example))) => Verdict::Agreed {
                inputs: self.agreed.len() as u32,
                reached: self.reached.len(),
                changed: self.change.size(),
                example: Box::new(example.clone()),
            },
            (None, None) => Verdict::Inconclusive(self.obstacle.clone().unwrap_or(Cause::NotReached)),
        }
    }
}

fn describe(side: Side<'_>, input: &Input, before: &Outcome, difference: &Difference) -> Box<Counterexample> {
    const SHOWN: usize = 8;
    let (context, body) = (side.program.context, side.body());
    let arguments = body.args().zip(&input.arguments).map(|(arg, value)| {
        format!("{} {}", context.type_text(body[arg].ty), side.program.argument_text(body[arg].ty, value))
    });
    let mut given: Vec<String> = before.reads.iter().take(SHOWN).map(|read| before.read_text(context, read)).collect();
    given.extend((before.reads.len() > SHOWN).then(|| "and more".into()));
    let unwinding = input.surroundings.unwinding_call.filter(|&call| (call as usize) < before.events.len());
    given.extend(unwinding.map(|call| format!("unknown call number {} throws, if it can", call + 1)));
    Box::new(Counterexample {
        input: input.clone(),
        call: format!("{}({})", context.global_text(side.function), arguments.collect::<Vec<_>>().join(", ")),
        given,
        before: difference.before.clone(),
        after: difference.after.clone(),
    })
}
