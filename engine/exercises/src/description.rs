//! The `key: value` lines that ask for an exercise.

use backedge_analysis::Property;
use backedge_pipeline::nearest;
use backedge_protocol::{ExerciseKind, HIGHEST_LEVEL, exercise_fields, pipeline_text};

/// What a loop can be asked to have, in the order in which it is given them.
pub(crate) const GOALS: [(&str, Property); 5] = [
    ("preheader", Property::Preheader),
    ("single-latch", Property::SingleLatch),
    ("dedicated-exits", Property::DedicatedExits),
    ("lcssa", Property::Lcssa),
    ("rotated", Property::Rotated),
];

#[derive(Default)]
pub(crate) struct Description {
    pub kind: ExerciseKind,
    /// Only a random exercise has one.
    pub level: Option<u32>,
    pub seed: u32,
    pub step: Option<usize>,
    /// The block whose dominators or loop are asked for.
    pub of: Option<String>,
    /// Whether blocks go by letters.
    pub has_letters: bool,
    pub goal: Vec<Property>,
    pub passes: Vec<String>,
    pub load: Option<String>,
}

impl Description {
    pub fn of_kind(kind: ExerciseKind) -> Self {
        Self { kind, seed: 1, goal: GOALS[..3].iter().map(|goal| goal.1).collect(), ..Self::default() }
    }

    /// Of two lines with the same key, the later counts.
    pub fn read(text: &str) -> Result<Self, String> {
        let asked = exercise_fields(text).filter(|&(key, _)| key == "ask").last();
        let (_, word) = asked.ok_or("an exercise needs a line such as `ask: latches`")?;
        let kind = ExerciseKind::named(word).ok_or_else(|| {
            let nearest = nearest(word, ExerciseKind::ALL.iter().map(|row| row.1)).unwrap_or_default();
            format!("there is no exercise `{word}`; the nearest is `{nearest}`")
        })?;
        let keys = keys_of(kind, exercise_fields(text).any(|(key, _)| key == "level"));
        let mut description = Self::of_kind(kind);
        for (key, value) in exercise_fields(text).filter(|&(key, _)| key != "ask") {
            if !keys.contains(&key) {
                let keys: Vec<_> = keys.iter().map(|key| format!("`{key}`")).collect();
                return Err(format!("`{key}` is no key of this exercise, which takes {}", keys.join(", ")));
            }
            description.set(key, value).map_err(|expected| format!("expected {expected} after `{key}:`"))?;
        }
        Ok(description)
    }

    /// The error is what the value should have been.
    fn set(&mut self, key: &str, value: &str) -> Result<(), &'static str> {
        let name = || Some(value.to_owned()).filter(|name| name.starts_with('%')).ok_or("a name with its %");
        match key {
            "level" => {
                self.level = Some(value.parse().ok().filter(|it| (1..=HIGHEST_LEVEL).contains(it)).ok_or("1, 2 or 3")?)
            }
            "seed" => self.seed = value.parse().map_err(|_| "a number below 4294967296")?,
            "step" => self.step = Some(value.parse().map_err(|_| "the number of a step")?),
            "of" => self.of = Some(name()?),
            "load" => self.load = Some(name()?),
            "names" if value == "letters" => self.has_letters = true,
            "names" => return Err("`letters`"),
            "passes" => self.passes = pipeline_text::entries(value).into_iter().map(Into::into).collect(),
            _ => {
                let goal = |word: &str| GOALS.iter().find(|goal| goal.0 == word.trim()).map(|goal| goal.1);
                let goals: Option<_> = value.split(',').map(goal).collect();
                self.goal = goals.ok_or("some of preheader, single-latch, dedicated-exits, lcssa and rotated")?;
                tiny_sort::unstable::sort(&mut self.goal);
                self.goal.dedup();
            }
        }
        Ok(())
    }
}

fn keys_of(kind: ExerciseKind, is_random: bool) -> &'static [&'static str] {
    match kind {
        _ if is_random => &["level", "seed"],
        ExerciseKind::Dominators | ExerciseKind::LoopBlocks => &["level", "step", "names", "of"],
        ExerciseKind::NextGraph => &["level", "step"],
        ExerciseKind::LoopForm => &["level", "step", "goal"],
        ExerciseKind::PassOrder => &["level", "passes", "load"],
        ExerciseKind::LostHint => &["level"],
        _ => &["level", "step", "names"],
    }
}
