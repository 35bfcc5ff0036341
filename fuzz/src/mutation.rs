//! Changes to words and lines, which leave IR valid far more often than changes to bytes do.

use backedge_harness::random_pipeline;
use backedge_verify::read_verified;
use fastrand::Rng;

use crate::{PIPELINE_LINE, Target};

/// How many changes are tried for one that leaves the IR valid.
const TRIES: usize = 30;

/// Words that can mostly stand for each other.
const FAMILIES: &[&str] = &[
    "add sub mul udiv sdiv urem srem shl lshr ashr and or xor",
    "eq ne ult ule ugt uge slt sle sgt sge",
    "fadd fsub fmul fdiv frem",
    "zext sext",
    "true false undef poison",
    "0 1 -1 2 3 7 8 31 32 63 127 -128 255 2147483647 -2147483648 4294967295 9223372036854775807 undef poison",
];

const WIDTHS: [&str; 8] = ["i1", "i3", "i8", "i16", "i32", "i64", "i128", "i200"];

const FLAGS: [&str; 8] = ["nsw", "nuw", "exact", "disjoint", "nneg", "samesign", "inbounds", "volatile"];

/// `text` with one change that suits `target`.
pub fn mutate(text: &str, target: &Target, seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    if target.needs_valid_ir && rng.u8(..5) == 0 {
        let ir = text.strip_prefix(PIPELINE_LINE).and_then(|rest| rest.split_once('\n')).map_or(text, |(_, ir)| ir);
        return format!("{PIPELINE_LINE}{}\n{ir}", random_pipeline(seed));
    }
    let mut changed = (0..TRIES).filter_map(|_| change(text, &mut rng)).filter(|changed| changed != text);
    changed.find(|changed| !target.needs_valid_ir || read_verified(changed).is_ok()).unwrap_or_else(|| text.to_owned())
}

fn change(text: &str, rng: &mut Rng) -> Option<String> {
    let mut lines: Vec<_> = text.lines().collect();
    let (one, other) = (rng.choice(0..lines.len())?, rng.choice(0..lines.len())?);
    match rng.u8(..12) {
        0 => _ = lines.remove(one),
        1 => lines.insert(one, lines[other]),
        2 => lines.swap(one, one.saturating_sub(1)),
        3 => return rng.choice(WIDTHS).zip(rng.choice(WIDTHS)).map(|(old, new)| text.replace(old, new)),
        _ => {
            let nearby = lines[one.saturating_sub(20)..].iter().take(40).flat_map(|line| words(line));
            let line = change_word(lines[one], &nearby.collect::<Vec<_>>(), rng)?;
            return Some([&lines[..one], &[line.as_str()], &lines[one + 1..]].concat().join("\n"));
        }
    }
    Some(lines.join("\n"))
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split([' ', ',', '(', ')', '[', ']', '<', '>', ';', '=']).filter(|word| !word.is_empty())
}

fn change_word(line: &str, nearby: &[&str], rng: &mut Rng) -> Option<String> {
    let old = rng.choice(words(line).collect::<Vec<_>>())?;
    let like = if old.parse::<i64>().is_ok() || old.starts_with('%') && rng.u8(..4) == 0 { "0" } else { old };
    let new = match FAMILIES.iter().find(|family| family.split(' ').any(|word| word == like)) {
        _ if FLAGS.contains(&old) => String::new(),
        _ if rng.u8(..6) == 0 => format!("{old} {}", rng.choice(FLAGS)?),
        Some(family) => rng.choice(family.split(' ').collect::<Vec<_>>())?.to_owned(),
        None => {
            let kin: Vec<_> = nearby.iter().filter(|word| word.chars().next() == old.chars().next()).collect();
            (*rng.choice(kin)?).to_owned()
        }
    };
    let (start, _) = rng.choice(line.match_indices(old).collect::<Vec<_>>())?;
    Some([&line[..start], &new, &line[start + old.len()..]].concat())
}
