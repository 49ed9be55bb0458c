//! One run of a launcher's program, such as `srun` or `ssh`.

use std::collections::VecDeque;
use std::io::{BufReader, Read};
use std::process::{Child, ChildStderr, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::link::Link;
use super::outbox::Outbox;
use crate::error::cause;
use crate::system::{self, lock};
use crate::text;

const KEPT_STDERR_BYTES: usize = 4096;
const KEPT_STDERR_LINES: usize = 8;
/// How long it has to end by itself, and then again once it has been asked to.
const TIME_TO_END: Duration = Duration::from_secs(2);
const TIME_FOR_LAST_WORDS: Duration = Duration::from_millis(200);
const POLL: Duration = Duration::from_millis(5);

pub(super) struct LauncherProcess {
    child: Child,
    outbox: Arc<Outbox>,
    /// It gives the link once the worker has said hello, or else why it will not.
    pub(super) link: Receiver<Result<Arc<Link>, String>>,
    stderr: Arc<Mutex<VecDeque<u8>>>,
    stderr_reader: JoinHandle<()>,
}

impl LauncherProcess {
    /// Call it from a thread that outlives the program.
    pub(super) fn start(argv: &[String]) -> Result<LauncherProcess, String> {
        let mut command = Command::new(&argv[0]);
        command.args(&argv[1..]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // An `srun` that waits in the queue would not notice that its stdin has closed.
        system::end_with_this_thread(&mut command);
        let mut child = command.spawn().map_err(|error| format!("it cannot be run: {}", cause(&error)))?;
        let (Some(stdin), Some(stdout), Some(stderr)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err("it has no pipes".into());
        };
        let no_thread = |error| format!("cannot start a thread for it: {}", cause(&error));

        let outbox = Arc::new(Outbox::open(stdin).map_err(|error| error.to_string())?);
        let (sender, link) = mpsc::channel();
        let for_link = outbox.clone();
        let read_stdout = move || {
            let mut stdout = BufReader::new(stdout);
            let link = Link::open(&mut stdout, for_link).map(Arc::new);
            if sender.send(link.clone()).is_ok()
                && let Ok(link) = link
            {
                link.read_reports(&mut stdout);
            }
        };
        thread::Builder::new().spawn(read_stdout).map_err(no_thread)?;
        let kept = Arc::new(Mutex::default());
        let for_reader = kept.clone();
        let stderr_reader = thread::Builder::new().spawn(move || keep_end(stderr, &for_reader)).map_err(no_thread)?;
        Ok(LauncherProcess { child, outbox, link, stderr: kept, stderr_reader })
    }

    /// The last lines of its stderr so far, safe to print.
    pub(super) fn last_words(&self) -> Vec<String> {
        let stderr = text::from_bytes(lock(&self.stderr).make_contiguous());
        let mut lines: Vec<String> = text::escape_lines(&stderr).filter(|line| !line.is_empty()).collect();
        lines.split_off(lines.len().saturating_sub(KEPT_STDERR_LINES))
    }

    pub(super) fn has_exited(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    /// Closes its stdin, which ends a worker. With `is_listening` false, none has started that could notice.
    /// Returns its status if it ended by itself.
    pub(super) fn end(&mut self, is_listening: bool) -> Option<ExitStatus> {
        self.outbox.close();
        let has_ended = wait_for(if is_listening { TIME_TO_END } else { Duration::ZERO }, || self.has_exited());
        if !has_ended {
            system::ask_to_end(&mut self.child);
            if !wait_for(TIME_TO_END, || self.has_exited()) {
                let _ = self.child.kill();
            }
        }
        let status = self.child.wait().ok();
        // Another process may have the pipe too, as the master of a shared ssh connection does.
        wait_for(TIME_FOR_LAST_WORDS, || self.stderr_reader.is_finished());
        status.filter(|_| has_ended)
    }
}

/// Returns whether it came to hold in time.
fn wait_for(time: Duration, mut holds: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + time;
    while !holds() {
        if Instant::now() >= deadline {
            return false;
        }
        thread::sleep(POLL);
    }
    true
}

fn keep_end(mut stderr: ChildStderr, kept: &Mutex<VecDeque<u8>>) {
    let mut chunk = [0; KEPT_STDERR_BYTES];
    while let Ok(length @ 1..) = stderr.read(&mut chunk) {
        let mut kept = lock(kept);
        kept.extend(&chunk[..length]);
        let extra = kept.len().saturating_sub(KEPT_STDERR_BYTES);
        kept.drain(..extra);
    }
}
