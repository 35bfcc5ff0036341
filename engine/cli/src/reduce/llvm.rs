//! The user's own `opt` as a witness.

use std::{
    ffi::OsString,
    fs::File,
    io::{self, Read, Seek, Write},
    path::{Path, PathBuf},
    process::{Command, ExitStatus},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use backedge_check::{Effort, FunctionVerdict, Verdict, check_modules};
use backedge_protocol::MAX_LOG_BYTES;
use backedge_reduce::Specimen;
use backedge_views::{
    repro::{Kind, Sighting, Symptom, Witness, in_log},
    session::function_name,
};

use crate::job::Job;

/// Printing the module after each pass tells most, and is done if that is at most this many bytes for a pass.
const MODULE_SCOPE_BYTES: usize = 4 << 20;
const POLL: Duration = Duration::from_millis(2);

pub struct Opt {
    path: PathBuf,
    arguments: Vec<OsString>,
    timeout: Duration,
    /// Fixed at the start, since a log of another scope can put a finding down to another pass.
    prints_module: bool,
    is_interrupted: Arc<AtomicBool>,
}

struct Ran {
    /// `None` if it ran out of time.
    status: Option<ExitStatus>,
    output: String,
    log: String,
}

impl Opt {
    pub fn new(
        path: &Path,
        job: &Job,
        more: &[OsString],
        timeout: Duration,
        input: &Specimen,
        is_interrupted: Arc<AtomicBool>,
    ) -> Self {
        let target = job.target();
        let options =
            [("passes", &job.passes), ("mtriple", &target.triple), ("mcpu", &target.cpu), ("mattr", &target.features)];
        let given = options.into_iter().filter(|(_, value)| !value.is_empty());
        let arguments =
            given.map(|(name, value)| format!("-{name}={value}").into()).chain(more.iter().cloned()).collect();
        let prints_module = input.text.len().saturating_mul(input.module.bodies.len()) <= MODULE_SCOPE_BYTES;
        Self { path: path.into(), arguments, timeout, prints_module, is_interrupted }
    }

    /// Files take its streams, so that nothing has to be read while it runs.
    fn run(&self, text: &str, printing: &[String]) -> io::Result<Ran> {
        let [mut input, output, log] = [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?];
        input.write_all(text.as_bytes()).and_then(|()| input.rewind())?;
        let mut command = Command::new(&self.path);
        // Finding the names for a stack trace takes longer than most runs.
        command.args(&self.arguments).args(printing).arg("-S").env("LLVM_DISABLE_SYMBOLIZATION", "1");
        let mut child = command.stdin(input).stdout(output.try_clone()?).stderr(log.try_clone()?).spawn()?;
        let start = Instant::now();
        let status = loop {
            let status = child.try_wait()?;
            let obstacle = if self.is_interrupted.load(Ordering::Relaxed) {
                Some("it was interrupted".into())
            } else {
                let is_flood = log.metadata()?.len().max(output.metadata()?.len()) > MAX_LOG_BYTES as u64;
                is_flood.then(|| format!("it printed over {} MB; name one --function", MAX_LOG_BYTES >> 20))
            };
            if status.is_none() && (obstacle.is_some() || start.elapsed() > self.timeout) {
                child.kill().and_then(|()| child.wait())?;
            } else if status.is_none() {
                std::thread::sleep(POLL);
                continue;
            }
            break obstacle.map_or(Ok(status), |why: String| Err(io::Error::other(why)))?;
        };
        Ok(Ran { status, output: contents(output)?, log: contents(log)? })
    }

    fn printing(&self, wanted: &Symptom) -> Vec<String> {
        // The filter is a list, with commas, of names without escapes. A numbered function has no name.
        let is_plain = |name: &&String| !name.contains([',', '\\']) && !name.bytes().all(|byte| byte.is_ascii_digit());
        let only = Some(&wanted.function).filter(is_plain);
        let filter = only.map(|name| format!("-filter-print-funcs={name}"));
        let scope = self.prints_module.then(|| "-print-module-scope".into());
        ["-print-changed".into()].into_iter().chain(filter).chain(scope).collect()
    }
}

impl Witness for Opt {
    fn watch(&mut self, specimen: &Specimen, wanted: &Symptom) -> Result<Vec<Sighting>, String> {
        let needs_log = !matches!(wanted.kind, Some(Kind::Crash | Kind::Hang | Kind::Miscompiled));
        let printing = if needs_log { self.printing(wanted) } else { Vec::new() };
        let name = self.path.display();
        let ran = self.run(&specimen.text, &printing).map_err(|error| format!("cannot run {name}: {error}"))?;
        let Some(status) = ran.status else {
            let text = format!("{name} does not finish in {} s", self.timeout.as_secs());
            return Ok(vec![Sighting::new(Symptom::new(Kind::Hang, &wanted.function), text)]);
        };
        if !status.success() {
            let refusal = ran.log.lines().rfind(|line| line.contains("error:")).or(ran.log.lines().next());
            let failed = || format!("{name} fails: {}", refusal.map_or(status.to_string(), Into::into));
            return crash(status, &ran.log, wanted).map(|crash| vec![crash]).ok_or_else(failed);
        }
        let mut sightings = Vec::new();
        if wanted.may_be(&[Kind::Miscompiled]) {
            sightings.extend(miscompiles(specimen, &ran.output, wanted));
        }
        if needs_log {
            sightings.extend(in_log(&backedge_views::logs::index(ran.log), wanted));
        }
        Ok(sightings)
    }

    fn passes(&mut self) -> Option<String> {
        self.arguments.first().filter(|first| first.to_string_lossy().starts_with("-passes="))?;
        let ran = self.run("", &["-print-pipeline-passes".into(), "-disable-output".into()]).ok()?;
        ran.output.lines().next().filter(|_| ran.status.is_some_and(|status| status.success())).map(Into::into)
    }

    fn set_passes(&mut self, pipeline: &str) {
        self.arguments[0] = format!("-passes={pipeline}").into();
    }
}

fn contents(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind().and_then(|()| file.read_to_end(&mut bytes))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// A crash stays the same while the pass that was running and the last words do, or without those the exit status.
/// `None` if `opt` only refused its input.
fn crash(status: ExitStatus, log: &str, wanted: &Symptom) -> Option<Sighting> {
    const LAST_WORDS: [&str; 4] = ["Assertion ", "UNREACHABLE executed", "LLVM ERROR:", "Sanitizer: "];
    let words =
        log.lines().find_map(|line| LAST_WORDS.iter().find_map(|mark| line.find(mark)).map(|start| &line[start..]));
    if words.is_none() && status.code() == Some(1) && !log.contains("Stack dump:") {
        return None;
    }
    let running = log.lines().filter_map(|line| line.split_once("Running pass ")?.1.strip_prefix(['"', '\'']));
    let pass = running.filter_map(|rest| rest.split(['"', '\'', '<', '(']).next()).next_back().unwrap_or_default();
    let words = words.map_or(status.to_string(), Into::into);
    // Numbers in a message are often those of values or addresses.
    let manner = if status.to_string() == words { words.clone() } else { words.replace(char::is_numeric, "") };
    let text = format!("opt crashes{}: {words}", if pass.is_empty() { String::new() } else { format!(" in {pass}") });
    Some(Sighting::new(Symptom { pass: pass.into(), manner, ..Symptom::new(Kind::Crash, &wanted.function) }, text))
}

fn miscompiles(Specimen { module, .. }: &Specimen, output: &str, wanted: &Symptom) -> Vec<Sighting> {
    let Ok(after) = backedge_verify::read_verified(output) else { return Vec::new() };
    let names = module.bodies.iter().map(|body| (body.function(), function_name(&module.context, body)));
    let names: Vec<_> = names.filter(|(_, name)| wanted.may_be_in(name)).collect();
    let is_wanted = |function| names.iter().any(|name| name.0 == function);
    let sighting = |FunctionVerdict { name, verdict, .. }| {
        let Verdict::Counterexample(it) = verdict else { return None };
        let (_, function) = names.iter().find(|(function, _)| module.context.global_text(*function) == name)?;
        let text = format!("opt changes behaviour: before, {} {}; after, it {}", it.call, it.before, it.after);
        Some(Sighting::new(Symptom::new(Kind::Miscompiled, function), text))
    };
    check_modules(module, &after, Effort::THOROUGH, is_wanted).into_iter().filter_map(sighting).collect()
}
