//! Of modules with one or two small faults, or none, we reject exactly those that `opt` rejects.

use std::ops::Range;

use backedge_testing::Tool;
use backedge_verify::read_verified;
use fastrand::Rng;

use crate::SEEDS;

#[test]
fn we_reject_exactly_what_opt_rejects() {
    let Some(opt) = Tool::find("opt-22") else { return };
    let (mut accepted, mut unreadable, mut unverified) = (0, 0, 0);
    for seed in 0..500 {
        // A second try for a text that cannot be read leaves more cases to the verifier.
        let rng = &mut Rng::with_seed(seed);
        let text = Some(mutant(rng)).filter(|text| backedge_ir::read(text).is_ok()).unwrap_or_else(|| mutant(rng));
        let (ours, theirs) = (read_verified(&text).map(drop), opt.run(&["-disable-output"], &text));
        let complaint = String::from_utf8_lossy(&theirs.stderr);
        assert_eq!(ours.is_ok(), theirs.status.success(), "seed {seed}\n{text}\nwe: {ours:?}\nopt: {complaint}");
        match (ours, backedge_ir::read(&text)) {
            (Ok(()), _) => accepted += 1,
            (_, Ok(_)) => unverified += 1,
            (_, Err(_)) => unreadable += 1,
        }
    }
    assert!(accepted > 25 && unreadable > 100 && unverified > 250, "{accepted}, {unreadable}, {unverified}");
}

fn mutant(rng: &mut Rng) -> String {
    let original = SEEDS[rng.usize(..SEEDS.len())];
    let mut lines: Vec<String> = original.lines().map(str::to_owned).collect();
    for _ in 0..if rng.u8(..4) == 0 { 2 } else { 1 } {
        let before = lines.clone();
        while lines == before {
            mutate(&mut lines, rng);
        }
    }
    lines.join("\n")
}

fn mutate(lines: &mut Vec<String>, rng: &mut Rng) {
    let blocks: Vec<String> = lines.iter().filter_map(|line| Some(format!("%{}", line.strip_suffix(':')?))).collect();
    let values: Vec<String> =
        lines.iter().filter_map(|line| Some(line.split_once(" = ")?.0.trim().to_owned())).collect();
    let values: Vec<String> = values.into_iter().filter(|value| value.starts_with('%')).collect();
    let instructions: Vec<usize> = (0..lines.len()).filter(|&line| lines[line].starts_with("  ")).collect();
    let [at, other] = [(); 2].map(|()| instructions[rng.usize(..instructions.len())]);
    match rng.u8(..20) {
        0..=4 => replace_word(&mut lines[at], &values, rng),
        5..=8 => replace_word(&mut lines[at], &blocks, rng),
        9 => replace_word(&mut lines[at], &["i1", "i32", "i64", "float", "ptr", "token"], rng),
        10 => replace_word(&mut lines[at], &["add", "sub", "fmul", "sext", "trunc", "sitofp", "bitcast"], rng),
        11 => replace_word(&mut lines[at], &["0", "1", "2", "null", "none", "false", "%n"], rng),
        12..=14 => {
            let moved = lines.remove(at);
            lines.insert(other, moved);
        }
        15 => _ = lines.remove(at),
        16 if !lines[at].contains(" = ") => {
            lines[at] = ["  unreachable", "  ret void", "  ret i32 0"][other % 3].into()
        }
        17 | 18 if let Some((head, last)) = lines[at].clone().rsplit_once(", [ ") => {
            lines[at] = if rng.bool() { head.to_owned() } else { format!("{head}, [ {last}, [ {last}") };
        }
        19 if rng.u8(..4) == 0 => {
            for line in lines.iter_mut().filter(|line| line.starts_with("define")) {
                *line = line.split_once(" personality").map_or(line.clone(), |(header, _)| format!("{header} {{"));
            }
        }
        _ => {}
    }
}

/// Replaces a word of `line` that is one of `kind` with another. The name that the line defines stays.
fn replace_word(line: &mut String, kind: &[impl AsRef<str>], rng: &mut Rng) {
    let mut places: Vec<Range<usize>> = Vec::new();
    let mut start = 0;
    for word in line.split([' ', ',', '(', ')', '[', ']']) {
        if start > 2 && kind.iter().any(|known| known.as_ref() == word) {
            places.push(start..start + word.len());
        }
        start += word.len() + 1;
    }
    if let Some(place) = rng.choice(places) {
        line.replace_range(place, kind[rng.usize(..kind.len())].as_ref());
    }
}
