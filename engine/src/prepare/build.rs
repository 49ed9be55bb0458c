//! Running the bots' `build` commands.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use referee_process::{Child, Ending, Scratch, StartError};

use super::outputs::{self, Outputs};
use super::{hints, launch};
use crate::error::{Error, Result};
use crate::pool::{Report, Workers};
use crate::spec::{BotSpec, Command, Settings};
use crate::system::Cancel;
use crate::text::{self, Explanation};

/// How much of the start and of the end of a build's stdout, and of its stderr, is kept to show if it fails.
const START_BYTES: usize = 56 * 1024;
const END_BYTES: usize = 8 * 1024;
/// How long to wait for our own signal, when a build ends as if the machine were shutting down.
const INTERRUPT_WAIT: Duration = Duration::from_secs(1);

/// Runs the builds of the bots that want one, folders in parallel. Returns each failure under its bot's index.
pub(super) fn build_all(
    settings: &Settings,
    workers: Workers,
    wants_build: &[bool],
    on_build: impl Fn(&BotSpec),
    warn: impl Fn(&str),
) -> Result<HashMap<usize, Explanation>> {
    // Builds in one folder may write the same files, so they take turns.
    let mut folders: BTreeMap<&Path, Vec<(usize, &Command)>> = BTreeMap::new();
    for (index, bot) in settings.bots.iter().enumerate() {
        if let Some(command) = bot.command().filter(|command| command.build.is_some() && wants_build[index]) {
            folders.entry(&command.dir).or_default().push((index, command));
        }
    }
    let (cancel, mut failures, mut built) = (Cancel::default(), HashMap::new(), BTreeMap::new());
    if !folders.is_empty() {
        Workers { no_pin: true, ..workers }.run(
            folders.into_values(),
            &cancel,
            |bots, report| build_folder(bots, settings, &cancel, report),
            |report| {
                match report {
                    Report::Event(Step::Building(bot)) => on_build(&settings.bots[bot]),
                    Report::Event(Step::Failed(bot, why)) => drop(failures.insert(bot, why)),
                    Report::Event(Step::Built(bot, outputs)) => drop(built.insert(bot, outputs)),
                    Report::Idle | Report::Slowed(_) => {}
                }
                Ok(())
            },
        )?;
    }
    check_outputs(settings, &built, &cancel, warn)?;
    Ok(failures)
}

/// Refuses two bots that were built differently into one file, as both would run the same build.
fn check_outputs(
    settings: &Settings,
    built: &BTreeMap<usize, Outputs>,
    cancel: &Cancel,
    warn: impl Fn(&str),
) -> Result<()> {
    let mut first_users: HashMap<&Path, usize> = HashMap::new();
    for (&bot, outputs) in built {
        let earlier: BTreeSet<usize> = outputs.paths().map(|path| *first_users.entry(path).or_insert(bot)).collect();
        for other in earlier.into_iter().filter(|&other| other != bot) {
            let [first, second] = [other, bot].map(|bot| &settings.bots[bot]);
            let (Some(ours), Some(theirs)) = (first.command(), second.command()) else { continue };
            let is_same_build = (&ours.dir, &ours.build) == (&theirs.dir, &theirs.build);
            let is_same_command = (&ours.dir, &ours.argv, &ours.env) == (&theirs.dir, &theirs.argv, &theirs.env);
            let reused = built[&other].binary_reused_by(outputs).filter(|_| is_same_command && !is_same_build);
            let Some(file) = built[&other].clash_with(outputs).or(reused) else { continue };
            let (names, file) = (format!("{} and {}", first.name, second.name), text::path(file));
            // The builds differ only in `env`. One that puts the time in its output differs even from itself.
            if is_same_build
                && let Ok(began) = build(ours, settings, cancel)?
                && built[&other].clash_with(&Outputs::of(ours, began)).is_some()
            {
                warn(&format!("{names} both run {file}; if `env` changes their build, give each its own output"));
                continue;
            }
            return Err(Error::Input(format!(
                "{names} are built differently into one file, {file}, so both would run the same build\n\
                 Give each its own output file, or its own copy of the folder."
            )));
        }
    }
    Ok(())
}

enum Step {
    Building(usize),
    Failed(usize, Explanation),
    Built(usize, Outputs),
}

fn build_folder(
    bots: &[(usize, &Command)],
    settings: &Settings,
    cancel: &Cancel,
    report: &dyn Fn(Step) -> Result<()>,
) -> Result<()> {
    let mut outcomes = HashMap::new();
    for &(bot, command) in bots {
        let outcome = match outcomes.entry((&command.build, &command.env)) {
            Entry::Occupied(built) => built.into_mut(),
            Entry::Vacant(unbuilt) => {
                report(Step::Building(bot))?;
                unbuilt.insert(build(command, settings, cancel)?)
            }
        };
        report(match outcome {
            Ok(began) => Step::Built(bot, Outputs::of(command, *began)),
            Err(why) => Step::Failed(bot, why.clone()),
        })?;
    }
    Ok(())
}

/// Returns when the build began, or why it failed.
fn build(command: &Command, settings: &Settings, cancel: &Cancel) -> Result<Result<SystemTime, Explanation>> {
    let argv = command.build.as_deref().unwrap_or_default();
    let (mut scratch, began) = (Scratch::default(), SystemTime::now());
    let started = match launch::of_build(argv, command, settings) {
        Ok(launch) => Child::start(&launch, &mut scratch, 0, cancel),
        Err(why) => Err(StartError::Program(why)),
    };
    let mut child = match started {
        Ok(child) => child,
        Err(StartError::Program(why)) => return Ok(Err(format!("its build cannot start: {why}").into())),
        Err(StartError::Referee(error)) => return Err(error.into()),
    };
    child.close_stdin();
    let (mut stdout, mut stderr) = (Output::default(), Output::default());
    let deadline = Instant::now() + Duration::from_millis(settings.limits.build_ms);
    let ending = child.await_exit(deadline, &mut |bytes| stdout.add(bytes), &mut |bytes| stderr.add(bytes))?;
    let problem = match ending {
        Some(Ending::SUCCESS) => {
            // No process of the build may be left to swap a file for a link.
            child.kill(&mut |_| {});
            if settings.sandbox.is_some() {
                outputs::mark_programs_executable(command, began);
            }
            return Ok(Ok(began));
        }
        Some(ending) => ending.to_string(),
        None => format!("ran past the build_ms of {}", settings.limits.build_ms),
    };
    if ending.is_some_and(Ending::is_interrupt) {
        cancel.wait(INTERRUPT_WAIT)?;
    }
    if !matches!(ending, Some(Ending::Stopped(_))) {
        Scratch::check_room()?;
    }
    let output = stdout.text() + &stderr.text();
    let hint = hints::for_failed_build(argv, &output, settings.sandbox.is_some());
    let details = hint.into_iter().chain(text::escape_lines(&output)).collect();
    let command = format!("cd {} && {}", text::shell_word(&command.dir.to_string_lossy()), text::shell_command(argv));
    Ok(Err(Explanation { summary: format!("its build {problem}"), command: Some(command), details }.bounded()))
}

#[derive(Default)]
struct Output {
    start: Vec<u8>,
    end: Vec<u8>,
    is_cut: bool,
}

impl Output {
    fn add(&mut self, bytes: &[u8]) {
        let (start, end) = bytes.split_at(bytes.len().min(START_BYTES - self.start.len()));
        self.start.extend(start);
        self.end.extend(end);
        self.is_cut |= self.end.drain(..self.end.len().saturating_sub(END_BYTES)).len() > 0;
    }

    fn text(&self) -> String {
        let gap = if self.is_cut { "\n[the output is capped at 64 KiB; its middle is left out]\n" } else { "" };
        let text = text::from_bytes(&[&self.start, gap.as_bytes(), &self.end].concat());
        if text.is_empty() || text.ends_with('\n') { text } else { text + "\n" }
    }
}
