//! Getting bots ready before play: running their builds, and finding their programs.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::path::Path;
use std::time::{Duration, Instant};

use super::launch;
use super::pool::{Report, Workers};
use crate::config::{BotSpec, Command, Kind, Settings};
use crate::error::Result;
use crate::process::{Cancel, Child, Ending, Launch, Scratch, StartError};
use crate::text;

/// Of a build's output, for when it fails.
const MAX_OUTPUT_BYTES: usize = 1024 * 1024;

pub type Readiness = Result<Launch, Unready>;

/// Why a bot cannot be started, and how to mend that. The text is inert.
#[derive(Clone, Debug)]
pub enum Unready {
    Build(String),
    Program(String),
}

impl fmt::Display for Unready {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Unready::Build(why) | Unready::Program(why)) = self;
        formatter.write_str(why)
    }
}

/// Runs the builds that `wants_build` picks, folders in parallel, and then finds every bot's program.
pub fn prepare(
    settings: &Settings,
    workers: Workers,
    wants_build: impl Fn(&Command) -> bool,
    mut on_build: impl FnMut(&BotSpec),
) -> Result<Vec<Readiness>> {
    // Builds in one folder may write the same files, so they take turns.
    let mut folders: BTreeMap<&Path, Vec<(usize, &Command)>> = BTreeMap::new();
    for (index, bot) in settings.bots.iter().enumerate() {
        if let Kind::Command(command @ Command { build: Some(_), .. }) = &bot.kind
            && wants_build(command)
        {
            folders.entry(&command.dir).or_default().push((index, command));
        }
    }
    let (cancel, mut failures) = (Cancel::default(), HashMap::new());
    if !folders.is_empty() {
        workers.unpinned().run(
            folders.into_values(),
            &cancel,
            |bots, report| build_folder(bots, settings, &cancel, report),
            |report| {
                match report {
                    Report::Event(Step::Building(bot)) => on_build(&settings.bots[bot]),
                    Report::Event(Step::Failed(bot, why)) => drop(failures.insert(bot, why)),
                    Report::Idle | Report::Slowed(_) => {}
                }
                Ok(())
            },
        )?;
    }
    let ready = |(index, bot)| match failures.remove(&index) {
        Some(why) => Err(Unready::Build(why)),
        None => launch::of_bot(bot, settings).map_err(Unready::Program),
    };
    Ok(settings.bots.iter().enumerate().map(ready).collect())
}

enum Step {
    Building(usize),
    Failed(usize, String),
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
        if let Err(why) = outcome {
            report(Step::Failed(bot, why.clone()))?;
        }
    }
    Ok(())
}

fn build(command: &Command, settings: &Settings, cancel: &Cancel) -> Result<Result<(), String>> {
    let argv = command.build.as_deref().unwrap_or_default();
    let mut scratch = Scratch::default();
    let started = match launch::of_build(argv, command, settings) {
        Ok(launch) => Child::start(&launch, &mut scratch, 0, cancel),
        Err(why) => Err(StartError::Program(why)),
    };
    let mut child = match started {
        Ok(child) => child,
        Err(StartError::Program(why)) => return Ok(Err(format!("its build cannot start: {why}"))),
        Err(StartError::Referee(error)) => return Err(error),
    };
    child.dismiss();
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let deadline = Instant::now() + Duration::from_millis(settings.limits.build_ms);
    let ending =
        child.await_exit(deadline, &mut |bytes| keep(&mut stdout, bytes), &mut |bytes| keep(&mut stderr, bytes))?;
    let problem = match ending {
        Some(Ending::Exited(status)) if status.success() => return Ok(Ok(())),
        Some(ending) => ending.to_string(),
        None => format!("ran past the build_ms of {}", settings.limits.build_ms),
    };
    let words: Vec<String> = argv.iter().map(|word| text::shell_word(word)).collect();
    let mut lines = vec![
        format!("its build {problem}"),
        format!("$ cd {} && {}", text::shell_word(&command.dir.to_string_lossy()), words.join(" ")),
    ];
    for output in [stdout, stderr] {
        lines.extend(text::inert_lines(&text::from_bytes(&output)));
        lines.extend((output.len() == MAX_OUTPUT_BYTES).then(|| "[the output is capped at 1 MiB]".into()));
    }
    Ok(Err(lines.join("\n")))
}

fn keep(output: &mut Vec<u8>, bytes: &[u8]) {
    output.extend(bytes.iter().take(MAX_OUTPUT_BYTES - output.len()));
}
