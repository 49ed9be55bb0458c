//! Running the bots' `build` commands.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::time::{Duration, SystemTime};

use referee_process::{Child, Ending, Scratch, StartError, sys, wait_while_held};

use super::host::Host;
use super::outputs::{self, Outputs};
use super::{hints, launch, room};
use crate::error::{Error, Result};
use crate::pool::{GO_ON, Sender, Update, Workers};
use crate::spec::{BotId, BotSpec, Command, Limits, PerBot};
use crate::system::Cancel;
use crate::text::{self, Explanation};

/// How much of the start and of the end of a build's stdout, and of its stderr, is kept to show if it fails.
const START_BYTES: usize = 56 * 1024;
const END_BYTES: usize = 8 * 1024;
/// How long to wait for our own signal, when a build ends as if the machine were shutting down.
const INTERRUPT_WAIT: Duration = Duration::from_secs(1);

/// Why each build failed that did.
pub(crate) type BuildFailures = HashMap<BotId, Explanation>;

/// What a worker tells of one bot's build.
enum BuildEvent {
    Began(BotId),
    Failed(BotId, Explanation),
    Built(BotId, Outputs),
}

/// Runs builds on one machine, under one set of limits.
#[derive(Clone, Copy)]
pub(crate) struct Builder<'a> {
    pub(crate) host: &'a Host,
    pub(crate) limits: &'a Limits,
    pub(crate) cancel: &'a Cancel,
}

impl Builder<'_> {
    /// Builds those of the `wanted` bots that have a build, folders in parallel.
    pub(super) fn build_all(
        self,
        bots: &PerBot<BotSpec>,
        wanted: impl IntoIterator<Item = BotId>,
        workers: Workers,
    ) -> Result<BuildFailures> {
        // Builds in one folder may write the same files, so they take turns.
        let mut folders: BTreeMap<&Path, Vec<(BotId, &Command)>> = BTreeMap::new();
        for bot in wanted {
            if let Some(command) = bots[bot].command().filter(|command| command.build.is_some()) {
                folders.entry(&command.dir).or_default().push((bot, command));
            }
        }
        let mut failures = HashMap::new();
        if folders.is_empty() {
            return Ok(failures);
        }
        let mut built = BTreeMap::new();
        Workers { no_pin: true, ..workers }.run(
            folders.into_values(),
            self.cancel,
            |in_folder, send| self.build_folder(in_folder, send),
            |update| {
                match update {
                    Update::Event(BuildEvent::Began(bot)) => log::info!("Building {}", bots[bot].name),
                    Update::Event(BuildEvent::Failed(bot, why)) => {
                        failures.insert(bot, why);
                    }
                    Update::Event(BuildEvent::Built(bot, outputs)) => {
                        built.insert(bot, outputs);
                    }
                    Update::Idle => {}
                }
                GO_ON
            },
        )?;
        self.check_outputs(bots, &built)?;
        Ok(failures)
    }

    /// Bots that have the same build command and environment share one build.
    fn build_folder(self, bots: &[(BotId, &Command)], send: Sender<'_, BuildEvent>) -> Result<()> {
        let mut outcomes = HashMap::new();
        for &(bot, command) in bots {
            let outcome = match outcomes.entry((&command.build, &command.env)) {
                Entry::Occupied(built) => built.into_mut(),
                Entry::Vacant(unbuilt) => {
                    send(BuildEvent::Began(bot))?;
                    unbuilt.insert(self.build_in_place(command)?)
                }
            };
            send(match outcome {
                Ok(began) => BuildEvent::Built(bot, Outputs::of(command, self.host, *began)),
                Err(why) => BuildEvent::Failed(bot, why.clone()),
            })?;
        }
        Ok(())
    }

    /// Refuses two bots that were built differently into one file, as both would run the same build.
    fn check_outputs(self, bots: &PerBot<BotSpec>, built: &BTreeMap<BotId, Outputs>) -> Result<()> {
        let mut first_users: HashMap<&Path, BotId> = HashMap::new();
        for (&bot, outputs) in built {
            let earlier: BTreeSet<BotId> =
                outputs.paths().map(|path| *first_users.entry(path).or_insert(bot)).collect();
            for other in earlier.into_iter().filter(|&other| other != bot) {
                self.check_pair((&bots[other], &built[&other]), (&bots[bot], outputs))?;
            }
        }
        Ok(())
    }

    /// `first` was built before `second`, and the two run some of the same files.
    fn check_pair(
        self,
        (first, first_outputs): (&BotSpec, &Outputs),
        (second, second_outputs): (&BotSpec, &Outputs),
    ) -> Result<()> {
        let Some(ours) = first.command() else { return Ok(()) };
        let Some(theirs) = second.command() else { return Ok(()) };
        let is_same_build = ours.dir == theirs.dir && ours.build == theirs.build;
        let is_same_command = ours.dir == theirs.dir && ours.argv == theirs.argv && ours.env == theirs.env;
        let reused = first_outputs.binary_reused_by(second_outputs).filter(|_| is_same_command && !is_same_build);
        let Some(file) = first_outputs.clash_with(second_outputs).or(reused) else { return Ok(()) };
        let names = format!("{} and {}", first.name, second.name);
        let file = text::path(file);
        // The builds differ only in `env`. One that puts the time in its output differs even from itself.
        if is_same_build
            && let Ok(began) = self.build_in_place(ours)?
            && first_outputs.clash_with(&Outputs::of(ours, self.host, began)).is_some()
        {
            log::warn!("{names} both run {file}; if `env` changes their build, give each its own output");
            return Ok(());
        }
        Err(Error::Input(format!(
            "{names} are built differently into one file, {file}, so both would run the same build\n\
             Give each its own output file, or its own copy of the folder."
        )))
    }

    /// Builds in a copy that the referee keeps. Returns when the build began, or why it failed.
    /// The outer error is the referee's own trouble.
    pub(crate) fn build(self, command: &Command) -> Result<Result<SystemTime, Explanation>> {
        self.run(command, true)
    }

    /// Outside the sandbox, a run's bot may be built in any folder of the organiser's, whose modes must stay.
    fn build_in_place(self, command: &Command) -> Result<Result<SystemTime, Explanation>> {
        self.run(command, self.host.is_sandboxed())
    }

    fn run(self, command: &Command, unlocks_folder: bool) -> Result<Result<SystemTime, Explanation>> {
        let argv = command.build.as_deref().unwrap_or_default();
        let is_sandboxed = self.host.is_sandboxed();
        let mut scratch = Scratch::default();
        wait_while_held(self.cancel, &mut (), &mut ())?;
        let began = SystemTime::now();
        let started = match launch::of_build(argv, command, self.host, self.limits) {
            Ok(launch) => Child::start(&launch, &mut scratch, 0, self.cancel),
            Err(why) => Err(StartError::Program(why)),
        };
        let mut child = match started {
            Ok(child) => child,
            Err(StartError::Program(why)) => return Ok(Err(format!("its build cannot start: {why}").into())),
            Err(StartError::Referee(error)) => return Err(error.into()),
        };
        child.close_stdin();
        let mut stdout = Output::default();
        let mut stderr = Output::default();
        let limit = Duration::from_millis(self.limits.build_ms);
        let ending = child.await_work(limit, &mut |bytes| stdout.add(bytes), &mut |bytes| stderr.add(bytes));
        // No process of the build may be left to swap a file for a link.
        child.kill(&mut |_| {});
        if unlocks_folder {
            sys::unlock_tree(command.top());
        }
        let ending = ending?;
        let problem = match ending {
            Some(Ending::SUCCESS) => {
                if is_sandboxed {
                    outputs::mark_programs_executable(command, self.host, began);
                }
                return Ok(Ok(began));
            }
            Some(ending) => ending.to_string(),
            None => format!("ran past the build_ms of {}", self.limits.build_ms),
        };
        if ending.is_some_and(Ending::is_interrupt) {
            self.cancel.wait(INTERRUPT_WAIT)?;
        }
        let output = stdout.text() + &stderr.text();
        if !matches!(ending, Some(Ending::Stopped(_))) {
            Scratch::check_room()?;
            room::check(&command.dir, &output)?;
        }
        let hint = hints::for_failed_build(command, &output, self.host.python_packages(), is_sandboxed);
        let details = hint.into_iter().chain(text::escape_lines(&output)).collect();
        let folder = text::shell_word(&command.dir.to_string_lossy());
        let command = Some(format!("cd {folder} && {}", text::shell_command(argv)));
        Ok(Err(Explanation { summary: format!("its build {problem}"), command, details }.bounded()))
    }
}

/// The start and the end of what a build wrote to one stream.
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
