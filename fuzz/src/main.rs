//! libFuzzer's way in; see `./x fuzz`. `TARGET` names what to fuzz, so that one build serves all.
//!
//! An input that panics is put in the folder `FINDINGS` with its message, and the search goes on.
//! With `CUT_INTO`, the files that standard input names are first cut into seeds in that folder.

#![no_main]

use std::{env, fs, io, os::unix::fs::FileExt, panic, path::Path, sync::LazyLock, sync::Mutex};

use backedge_fuzz::{TARGETS, Target, fingerprint, mutate, seeds_of_ir, seeds_of_rust};
use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target, fuzzer_mutate};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("TARGET").unwrap_or_default();
    TARGETS.iter().find(|target| target.name == name).expect("TARGET names a target")
});

static LAST_PANIC: Mutex<String> = Mutex::new(String::new());

/// Has the input that is being tried, since libFuzzer cannot save one that overflows the stack.
static UNDER_WAY: LazyLock<Option<fs::File>> =
    LazyLock::new(|| fs::File::create(Path::new(&env::var("FINDINGS").ok()?).join("under-way")).ok());

fn start() {
    LazyLock::force(&TARGET);
    if let Ok(folder) = env::var("CUT_INTO") {
        for path in io::stdin().lines().map_while(Result::ok) {
            let cut = if path.ends_with(".rs") { seeds_of_rust } else { seeds_of_ir };
            cut(&fs::read_to_string(path).unwrap_or_default()).iter().for_each(|seed| save(&folder, seed, "ll", seed));
        }
    }
    if env::var("FINDINGS").is_ok() {
        panic::set_hook(Box::new(|info| *LAST_PANIC.lock().unwrap() = info.to_string()));
    }
}

/// Writes a file that is named after `input`.
fn save(folder: &str, input: &str, extension: &str, contents: &str) {
    let path = Path::new(folder).join(format!("{:016x}.{extension}", fingerprint(input)));
    fs::write(path, contents).expect("the folder can be written to");
}

/// What `work` gives, unless it panics on `input`.
fn surviving<T>(input: &str, work: impl FnOnce() -> T + panic::UnwindSafe) -> Option<T> {
    let note = |_| {
        let folder = env::var("FINDINGS").expect("a panic aborts otherwise");
        save(&folder, input, "txt", input);
        save(&folder, input, "why", &LAST_PANIC.lock().unwrap());
    };
    panic::catch_unwind(work).map_err(note).ok()
}

fuzz_target!(init: start(), |bytes: &[u8]| -> Corpus {
    if let Some(file) = &*UNDER_WAY {
        file.write_all_at(bytes, 0).and_then(|()| file.set_len(bytes.len() as u64)).expect("the file can be written");
    }
    let text = String::from_utf8_lossy(bytes);
    surviving(&text, || (TARGET.run)(&text)).map_or(Corpus::Reject, |()| Corpus::Keep)
});

fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
    if !TARGET.needs_valid_ir && seed.is_multiple_of(3) {
        return fuzzer_mutate(bytes, size, most);
    }
    let changed = mutate(&String::from_utf8_lossy(&bytes[..size]), &TARGET, seed.into());
    let size = changed.len().min(most);
    bytes[..size].copy_from_slice(&changed.as_bytes()[..size]);
    size
});
