//! Changes to words and lines, which leave IR valid far more often than changes to bytes do.

use backedge_harness::random_pipeline;
use backedge_pipeline::{PASSES, Setting};
use backedge_verify::read_verified;
use fastrand::Rng;

use crate::{PIPELINE_LINE, Target, growth::grow, split_pipeline};

/// How many changes are tried for one that leaves the IR valid.
const TRIES: usize = 30;

/// Small numbers, and those at the ends of the usual types.
pub const NUMBERS: &str = "0,0,1,1,-1,-1,2,-2,3,4,7,8,16,31,32,63,64,127,-128,255,256,65535,2147483647,-2147483648,\
    4294967295,4294967296,9223372036854775807,-9223372036854775808";

/// Words that can mostly stand for each other.
const FAMILIES: &[&str] = &[
    "add,sub,mul,udiv,sdiv,urem,srem,shl,lshr,ashr,and,or,xor",
    "eq,ne,ult,ule,ugt,uge,slt,sle,sgt,sge",
    "fadd,fsub,fmul,fdiv,frem",
    "oeq,one,olt,ole,ogt,oge,ord,uno,ueq,une",
    "zext,sext",
    "true,false,true,false,undef,poison",
    "i1,i8,i16,i32,i64,i128,ptr,float,double",
    "unordered,monotonic,acquire,release,seq_cst",
    "call,tail call",
    NUMBERS,
];

const TYPES: [&str; 12] =
    ["i1", "i3", "i8", "i16", "i32", "i32", "i64", "i64", "i128", "i200", "<2 x i8>", "<4 x i32>"];

const FLAGS: [&str; 12] =
    ["nsw", "nuw", "nsw", "nuw", "exact", "disjoint", "nneg", "samesign", "inbounds", "volatile", "noundef", "noalias"];

const TARGETS: &[&str] = &[
    "triple = \"x86_64\"",
    "triple = \"aarch64\"",
    "triple = \"riscv64\"",
    "triple = \"thumbv8.1m.main\"",
    "triple = \"powerpc64le\"",
    "datalayout = \"E-n8:16:32:64\"",
    "datalayout = \"e-n32:64\"",
    "datalayout = \"e-p:32:32-n32\"",
    "datalayout = \"e-p:64:64:64:32-i16:32\"",
];

/// What a line may end in.
const ENDINGS: [&str; 6] = [
    ", !noundef !{}",
    ", !nonnull !{}",
    ", !range !{i32 1, i32 8}",
    ", !invariant.load !{}",
    " nounwind",
    " memory(read)",
];

/// `text` with one change that suits `target`.
pub fn mutate(text: &str, target: &Target, seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    if text.starts_with(PIPELINE_LINE) && rng.u8(..6) == 0 || target.needs_valid_ir && rng.u8(..20) == 0 {
        let (pipeline, ir) = split_pipeline(text);
        return format!("{PIPELINE_LINE}{}\n{ir}", other_pipeline(pipeline.unwrap_or("mem2reg"), &mut rng));
    }
    let keeps_valid = target.needs_valid_ir || rng.bool() && read_verified(text).is_ok();
    let mut changed = (0..TRIES).filter_map(|_| change(text, &mut rng)).filter(|changed| changed != text);
    changed.find(|changed| !keeps_valid || read_verified(changed).is_ok()).unwrap_or_else(|| text.to_owned())
}

fn other_pipeline(old: &str, rng: &mut Rng) -> String {
    let pass = &PASSES[rng.usize(..PASSES.len())];
    let settings = pass.parameters.iter().filter_map(|parameter| match parameter.default {
        _ if rng.bool() => None,
        Setting::Flag(is_on) => Some(format!("{}{}", if is_on { "no-" } else { "" }, parameter.name)),
        Setting::Number(_) => Some(format!("{}={}", parameter.name, rng.u8(..9))),
        Setting::Choice { among, .. } => Some(format!("{}={}", parameter.name, rng.choice(among)?)),
    });
    let pass = format!("{}<{}>", pass.name, settings.collect::<Vec<_>>().join(";")).replace("<>", "");
    match rng.u8(..8) {
        0 => format!("default<O{}>", rng.u8(1..=3)),
        1 => random_pipeline(rng.u64(..)),
        2 | 3 if old.len() < 80 => format!("{old},{pass}"),
        4 if old.len() < 80 => format!("{pass},{old}"),
        _ => pass,
    }
}

fn change(text: &str, rng: &mut Rng) -> Option<String> {
    let mut lines: Vec<_> = text.lines().collect();
    let first = usize::from(text.starts_with(PIPELINE_LINE));
    let (one, other) = (rng.choice(first..lines.len())?, rng.choice(first..lines.len())?);
    match rng.u8(..100) {
        0..6 => _ = lines.remove(one),
        6..11 => lines.insert(one, lines[other]),
        11..15 => lines.swap(one, one.saturating_sub(1).max(first)),
        15..20 => {
            let moved = lines.remove(one);
            lines.insert(other, moved);
        }
        20..25 => return rng.choice(TYPES).zip(rng.choice(TYPES)).map(|(old, new)| text.replace(old, new)),
        25 => {
            let target = format!("target {}", rng.choice(TARGETS)?);
            lines.retain(|line| line.split('=').next() != target.split('=').next());
            return Some([&lines[..first], &[target.as_str()], &lines[first..]].concat().join("\n"));
        }
        26..29 => return Some(text.replacen(lines[one], &format!("{}{}", lines[one], rng.choice(ENDINGS)?), 1)),
        29..50 => return grow(&lines, one, rng),
        _ => {
            let nearby = lines[one.saturating_sub(20)..].iter().take(40).flat_map(|line| words(line));
            let line = change_word(lines[one], &nearby.collect::<Vec<_>>(), rng)?;
            return Some([&lines[..one], &[line.as_str()], &lines[one + 1..]].concat().join("\n"));
        }
    }
    Some(lines.join("\n"))
}

pub fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split([' ', ',', '(', ')', '[', ']', '<', '>', ';', '=']).filter(|word| !word.is_empty())
}

fn change_word(line: &str, nearby: &[&str], rng: &mut Rng) -> Option<String> {
    let old = rng.choice(words(line).collect::<Vec<_>>())?;
    let like = if old.parse::<i64>().is_ok() || old.starts_with('%') && rng.u8(..4) == 0 { "0" } else { old };
    let new = match FAMILIES.iter().find(|family| family.split(',').any(|word| word == like)) {
        _ if FLAGS.contains(&old) => String::new(),
        _ if rng.u8(..6) == 0 => format!("{old} {}", rng.choice(FLAGS)?),
        _ if like == "0" && rng.u8(..12) == 0 => rng.choice(["undef", "poison"])?.to_owned(),
        Some(family) => rng.choice(family.split(',').collect::<Vec<_>>())?.to_owned(),
        None => {
            let kin: Vec<_> = nearby.iter().filter(|word| word.chars().next() == old.chars().next()).collect();
            (*rng.choice(kin)?).to_owned()
        }
    };
    let (start, _) = rng.choice(line.match_indices(old).collect::<Vec<_>>())?;
    Some([&line[..start], &new, &line[start + old.len()..]].concat())
}
