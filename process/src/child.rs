//! A running program, with all its descendants and its pipes. Dropping it kills them all.

use std::time::{Duration, Instant};

use crate::cancel::Cancel;
use crate::clock::{Allowance, SLICE, Stopwatch};
use crate::ending::Ending;
use crate::error::{Result, StartError, shortage};
use crate::launch::Launch;
use crate::pipes::{Log, Pipes};
use crate::reading::Reading;
use crate::sandbox::Scratch;
use crate::sys::Tree;

pub struct Child {
    /// Declared first, so that the processes are killed before their pipes close.
    pub(super) tree: Tree,
    pub(super) pipes: Pipes,
    pub(super) cancel: Cancel,
    /// A reading from shortly before the move, which later readings are compared with.
    pub(super) baseline: Reading,
    pub(super) baseline_taken: Instant,
    pub(super) memory_bytes: Option<u64>,
    pub(super) memory_checked: Instant,
    /// Whether a move has shown that its children end without being waited for.
    pub(super) hides_children: bool,
    pub(super) is_confined: bool,
    pub(super) paused: Option<Paused>,
}

/// What is remembered of a program while it is paused.
#[derive(Clone, Copy)]
pub(super) struct Paused {
    pub(super) last_checked: Instant,
    /// Its CPU time at the first check.
    pub(super) first_cpu: Option<Duration>,
}

impl Child {
    /// `scratch` is used only in the sandbox, and must outlive the child.
    pub fn start(
        launch: &Launch,
        scratch: &mut Scratch,
        line_limit: usize,
        cancel: &Cancel,
    ) -> Result<Child, StartError> {
        let scratch = if launch.policy.is_some() {
            Some(scratch.path().map_err(|error| shortage("make a scratch folder in TMPDIR", error))?)
        } else {
            None
        };
        let (pipes, child_ends) = Pipes::open(line_limit).map_err(|error| shortage("start a process", error))?;
        let (tree, baseline) = Tree::start(launch, scratch, child_ends, cancel)?;
        Ok(Child {
            tree,
            pipes,
            cancel: cancel.clone(),
            baseline,
            baseline_taken: Instant::now(),
            memory_bytes: launch.memory_bytes,
            memory_checked: Instant::now(),
            hides_children: false,
            is_confined: launch.policy.is_some(),
            paused: None,
        })
    }

    /// Closes stdin, which asks the program to exit.
    pub fn close_stdin(&mut self) {
        self.tree.note_descendants();
        self.pipes.close_stdin();
    }

    /// Waits for the program to exit, passing on what it writes to stderr meanwhile.
    /// `None` if it is still running after `limit` of its own time, which is counted and bounded as for an answer.
    pub fn await_exit(&mut self, limit: Duration, stderr: Log<'_>) -> Result<Option<Ending>> {
        let started = Instant::now();
        let mut watch = Stopwatch::new(Allowance { limit, free: limit }, self.hides_children);
        // Most programs exit within the first wait, and are never measured.
        let mut baseline = None;
        while !watch.is_out_of_time() && !self.await_end(Instant::now() + SLICE / 2, &mut |_| {}, stderr)? {
            watch.tick(started.elapsed());
            // The tree may go while it is being read.
            if (baseline.is_none() || watch.wants_reading())
                && let Ok(reading) = self.tree.read_usage()
            {
                watch.record(baseline.get_or_insert_with(|| reading.clone()), &reading);
            }
        }
        Ok(self.tree.ending())
    }

    /// Whether the whole tree has ended by the deadline. What it writes meanwhile is passed on.
    pub(super) fn await_end(&mut self, deadline: Instant, stdout: Log<'_>, stderr: Log<'_>) -> Result<bool> {
        let mut timeout = SLICE;
        loop {
            self.cancel.check()?;
            let has_ended = self.tree.await_end(timeout).map_err(|error| shortage("wait for a process", error))?;
            let wrote_stdout = self.pipes.drain_stdout(stdout);
            let wrote_stderr = self.pipes.drain_stderr(stderr);
            if has_ended || Instant::now() >= deadline {
                return Ok(has_ended);
            }
            timeout = if wrote_stdout || wrote_stderr { Duration::from_millis(1) } else { SLICE };
        }
    }

    /// Kills the whole tree, and passes on the last of its stderr.
    pub fn kill(mut self, log: Log<'_>) {
        self.tree.release();
        self.pipes.drain_stderr(log);
    }

    /// Finds out how the program ended. A closed pipe usually means an exit, whose status comes a moment later.
    pub(super) fn find_ending(&mut self, symptom: Ending, log: Log<'_>) -> Result<Ending> {
        let exit = match self.tree.ending() {
            Some(ending) => Some(ending),
            None => {
                self.await_end(Instant::now() + Duration::from_millis(500), &mut |_| {}, log)?;
                self.tree.ending()
            }
        };
        self.cancel.check()?;
        Ok(exit.unwrap_or(symptom))
    }
}
