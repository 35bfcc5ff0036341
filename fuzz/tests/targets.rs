//! A few changed inputs for each target, without the fuzzer, and every input with which it once found a fault.

use std::{fs, panic, path::Path};

use backedge_fuzz::{TARGETS, mutate};

fn texts(folder: &str) -> Vec<String> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).into_iter().flatten();
    entries.map(|entry| String::from_utf8_lossy(&fs::read(entry.unwrap().path()).unwrap()).into_owned()).collect()
}

#[test]
fn each_target_holds_on_its_seeds_and_on_changes_to_them() {
    for target in TARGETS {
        let mut seeds = texts(&format!("seeds/{}", target.name));
        if ["ir", "pastes", "passes"].contains(&target.name) {
            seeds.extend(texts("../web/examples").into_iter().filter(|text| text.len() < 1500));
        }
        let mut changes = 0;
        for first in &seeds {
            for seed in 0..4 {
                let text = if seed == 0 { first.clone() } else { mutate(first, target, seed) };
                changes += usize::from(text != *first);
                assert!(panic::catch_unwind(|| (target.run)(&text)).is_ok(), "{}:\n{text}", target.name);
            }
        }
        assert!(changes > seeds.len(), "{} is hardly tried", target.name);
    }
}
