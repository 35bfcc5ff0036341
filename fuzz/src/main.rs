//! libFuzzer's way in. `TARGET` names what to fuzz, so that one build serves all; see `./x fuzz`.

#![no_main]

use std::sync::LazyLock;

use backedge_fuzz::{TARGETS, Target, mutate};
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = std::env::var("TARGET").unwrap_or_default();
    TARGETS.iter().find(|target| target.name == name).expect("TARGET names a target")
});

fuzz_target!(|bytes: &[u8]| (TARGET.run)(&String::from_utf8_lossy(bytes)));

fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
    if !TARGET.needs_valid_ir && seed.is_multiple_of(2) {
        return fuzzer_mutate(bytes, size, most);
    }
    let changed = mutate(&String::from_utf8_lossy(&bytes[..size]), &TARGET, seed.into());
    let size = changed.len().min(most);
    bytes[..size].copy_from_slice(&changed.as_bytes()[..size]);
    size
});
