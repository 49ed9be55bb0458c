//! `--on`, which plays on other machines, and `referee worker`, which is what runs there.

use std::io::{self, IsTerminal};
use std::sync::OnceLock;

use clap::{Args, value_parser};
use referee_engine::config;
use referee_engine::error::{Error, Result};
use referee_engine::pool::Workers;
use referee_engine::remote::{Launcher, Remote};
use referee_engine::system::catch_interrupts;
use referee_engine::worker;

use super::options::WorkerFlags;
use crate::print::{console, progress};

/// The workers of this command, if it has any.
static REMOTE: OnceLock<Remote> = OnceLock::new();

// For the commands that can also play on other machines.
#[derive(Args)]
#[command(mut_arg("concurrency", |arg| arg.value_parser(value_parser!(u16).range(0..=4096))
    .help("Matches at a time on this machine; with --on, 0 runs no bot here [default: the number of cores]")))]
pub struct MachineFlags {
    #[command(flatten)]
    pub here: WorkerFlags,
    /// Also play on `LAUNCHER /path/to/referee worker`, as in "srun -c 8" or "ssh box"; may be repeated
    #[arg(long, value_name = "LAUNCHER")]
    on: Vec<String>,
    /// Start each launcher this many times [default: 1]
    #[arg(long, value_name = "N", requires = "on", value_parser = value_parser!(u16).range(1..=1000))]
    workers: Option<u16>,
    /// The referee there [default: the path of this one]
    #[arg(long, value_name = "PATH", requires = "on")]
    remote_path: Option<String>,
}

impl MachineFlags {
    /// No worker is started until there is work for it.
    pub fn pool(&self) -> Result<Workers> {
        let here = self.here.pool();
        if self.on.is_empty() {
            let advice = "Give --on too, to play on other machines.";
            let nowhere = || Error::Input(format!("with --concurrency 0 nothing could be played\n{advice}"));
            return if here.includes_this_machine() { Ok(here) } else { Err(nowhere()) };
        }
        let mut launchers = Vec::new();
        if here.includes_this_machine() {
            launchers.push(Launcher::here(here.count())?);
        }
        for launcher in &self.on {
            let words = config::split_command(launcher).map_err(|why| Error::Input(format!("--on: {why}")))?;
            launchers.push(Launcher::new(words, self.remote_path.as_deref(), self.workers.unwrap_or(1).into())?);
        }
        let remote = REMOTE.get_or_init(|| Remote::new(launchers));
        progress::show_workers_of(remote);
        console::repeat_machine_flags(&self.as_given(here));
        Ok(Workers { remote: Some(remote), ..here })
    }

    fn as_given(&self, here: Workers) -> Vec<String> {
        let mut flags: Vec<_> = self.on.iter().map(|launcher| ("--on", launcher.clone())).collect();
        flags.extend(self.workers.map(|count| ("--workers", count.to_string())));
        flags.extend(self.remote_path.clone().map(|path| ("--remote-path", path)));
        flags.extend(here.concurrency.map(|count| ("--concurrency", count.to_string())));
        flags.into_iter().flat_map(|(flag, value)| [flag.to_owned(), value]).collect()
    }
}

/// Ends this command's workers, and waits for that.
pub fn end_workers() {
    if let Some(remote) = REMOTE.get() {
        remote.close();
    }
}

#[derive(Args)]
pub struct Worker {
    #[command(flatten)]
    workers: WorkerFlags,
}

impl Worker {
    pub fn run(self) -> Result<()> {
        if io::stdin().is_terminal() {
            console::note("A referee starts this itself, for --on. It waits for tasks on stdin, and Ctrl-D ends it.");
        }
        catch_interrupts()?;
        worker::serve(self.workers.pool())
    }
}
