//! Pausing a program while its rival is being timed, so that its background threads cannot take the core.

use std::thread;
use std::time::{Duration, Instant};

use crate::cancel::Cancel;
use crate::child::{Child, Paused};
use crate::clock::SLICE;
use crate::ending::ExceededLimit;
use crate::error::Result;

/// How often a paused program is stopped again, as it can arrange for a timer to continue it.
const INTERVAL: Duration = Duration::from_millis(20);
/// The same for work that is held. Dozens of programs may be, and nobody's clock depends on them.
const HELD_INTERVAL: Duration = Duration::from_millis(200);
/// A confined program that uses this much CPU time in one pause is killed. Coming to a stop takes far less.
const MAX_CPU: Duration = Duration::from_millis(30);

pub trait Pause {
    /// Called again and again, for as long as the pause lasts.
    fn pause(&mut self) {}
    fn resume(&mut self) {}
}

/// For a program with no rival.
impl Pause for () {}

impl Pause for Child {
    fn pause(&mut self) {
        if self.paused.is_some_and(|paused| paused.last_checked.elapsed() < INTERVAL) {
            return;
        }
        self.tree.pause();
        let mut first_cpu = self.paused.and_then(|paused| paused.first_cpu);
        // Outside the sandbox, a program may have processes in other groups, which are never paused.
        if self.is_confined
            && self.paused.is_some()
            && let Ok(reading) = self.tree.read_usage()
        {
            let cpu = reading.cpu();
            let first = *first_cpu.get_or_insert(cpu);
            if cpu.saturating_sub(first) > MAX_CPU {
                self.tree.stop(ExceededLimit::Pause);
            }
        }
        self.paused = Some(Paused { last_checked: Instant::now(), first_cpu });
    }

    fn resume(&mut self) {
        self.paused = None;
        self.tree.resume();
    }
}

/// Keeps a program and its rival paused for as long as their work is held.
#[cold]
pub fn wait_while_held(cancel: &Cancel, program: &mut dyn Pause, rival: &mut dyn Pause) -> Result<()> {
    let mut program = PauseGuard::new(program);
    let mut rival = PauseGuard::new(rival);
    let mut last_paused: Option<Instant> = None;
    while cancel.is_held() {
        cancel.check()?;
        if last_paused.is_none_or(|time| time.elapsed() >= HELD_INTERVAL) {
            program.pause();
            rival.pause();
            last_paused = Some(Instant::now());
        }
        thread::sleep(SLICE);
    }
    Ok(())
}

/// Keeps the rival paused from the moment an answer is slow until the move ends.
/// Pausing it on every move would double the cost of a quick turn.
pub(crate) struct PauseGuard<'a> {
    rival: &'a mut dyn Pause,
    is_paused: bool,
}

impl<'a> PauseGuard<'a> {
    pub(crate) fn new(rival: &'a mut dyn Pause) -> PauseGuard<'a> {
        PauseGuard { rival, is_paused: false }
    }

    pub(crate) fn pause(&mut self) {
        self.is_paused = true;
        self.rival.pause();
    }
}

impl Drop for PauseGuard<'_> {
    fn drop(&mut self) {
        if self.is_paused {
            self.rival.resume();
        }
    }
}
