//! A worker's main loop: it starts, holds and stops tasks as the referee says, and ends with the referee.

use std::collections::HashMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};
use std::{env, io, thread};

use super::bots::Bots;
use super::channel::Channel;
use super::folder::WorkerFolder;
use super::tasks::Task;
use crate::error::{Error, Result, cause};
use crate::pool::{Thread, Threads, Workers};
use crate::prepare;
use crate::remote::Outbox;
use crate::remote::messages::{self, BEAT_INTERVAL, FromWorker, Hello, MAX_SILENT_BEATS, Report, ToWorker, VERSION};
use crate::system::{self, Cancel};

const TICK: Duration = Duration::from_millis(25);
/// How many messages, and how many pieces of an archive, may wait. It bounds memory.
const BACKLOG: usize = 16;
/// Tasks that are held keep their pipes, so there is room for this many times as many as run.
const TASKS_PER_SLOT: usize = 4;

enum News {
    Message(ToWorker),
    /// The referee has closed its end, or has sent something that is no message.
    InputEnded(Result<()>),
    TaskEnded(u64),
}

struct Running {
    cancel: Cancel,
    pieces: SyncSender<String>,
    thread: Thread,
    /// As the referee was last told.
    is_idle: bool,
}

/// Dropping it stops every task, and waits for them.
struct Worker {
    outbox: Arc<Outbox>,
    bots: Arc<Bots>,
    slots: usize,
    cores: Vec<usize>,
    threads: Threads,
    running: HashMap<u64, Running>,
    sender: SyncSender<News>,
}

/// Returns when stdin ends. Without a `concurrency`, it takes the cores that it has, or that Slurm has given it.
pub fn serve(workers: Workers) -> Result<()> {
    let given = ["SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"].iter().find_map(|name| env::var(name).ok()?.parse().ok());
    let given = given.filter(|&count: &u16| count > 0 && usize::from(count) < workers.count());
    let workers = Workers { concurrency: workers.concurrency.or(given), ..workers };
    Workers::jobs_within_file_limit(workers.count() * TASKS_PER_SLOT);
    let slots = workers.count_within_file_limit()?;

    let folder = WorkerFolder::create()?;
    let (sender, news) = mpsc::sync_channel(BACKLOG);
    let for_reader = sender.clone();
    thread::Builder::new().spawn(move || read_input(&for_reader)).map_err(Error::no_thread)?;
    let mut worker = Worker {
        outbox: Outbox::open(io::stdout())?.into(),
        bots: Bots::new(folder.path()).into(),
        slots,
        cores: workers.cores(slots),
        threads: Threads::default(),
        running: HashMap::new(),
        sender,
    };
    worker.outbox.send(&Hello {
        referee_worker: VERSION.into(),
        host: env::var("SLURMD_NODENAME").unwrap_or_else(|_| system::host_name()).into(),
        slots: slots as u16,
        languages: prepare::languages_found(),
        why_no_sandbox: system::sandbox_support().err().map(Into::into),
    });
    worker.work(news)
}

fn read_input(news: &SyncSender<News>) {
    let mut input = io::stdin().lock();
    let ending = loop {
        match messages::read_message(&mut input) {
            Ok(Some((message, _))) => drop(news.send(News::Message(message))),
            Ok(None) => break Ok(()),
            Err(error) => break Err(not_from_a_referee(&cause(&error))),
        }
    };
    let _ = news.send(News::InputEnded(ending));
}

fn not_from_a_referee(why: &str) -> Error {
    Error::Input(format!(
        "the input is not from a referee of this version: {why}\nA referee starts this itself, for --on."
    ))
}

impl Worker {
    /// It drops `news` as it returns, so that no task is left waiting to say that it has ended.
    fn work(&mut self, news: Receiver<News>) -> Result<()> {
        let mut last_beat = Instant::now();
        let mut silent_beats = 0;
        while !self.outbox.is_closed() {
            Cancel::default().check()?;
            match news.recv_timeout(TICK) {
                Ok(News::Message(message)) => {
                    silent_beats = 0;
                    self.obey(message)?;
                }
                Ok(News::TaskEnded(task)) => {
                    if let Some(ended) = self.running.remove(&task) {
                        self.threads.give_back(ended.thread, 2 * self.slots);
                    }
                }
                Ok(News::InputEnded(ending)) => return ending,
                Err(RecvTimeoutError::Timeout | RecvTimeoutError::Disconnected) => {}
            }
            self.report_idleness();
            if last_beat.elapsed() >= BEAT_INTERVAL {
                last_beat = Instant::now();
                self.outbox.try_send(&FromWorker::Beat);
                silent_beats += 1;
                if silent_beats > MAX_SILENT_BEATS {
                    return Err(Error::Failed(format!("the referee was silent for {MAX_SILENT_BEATS} seconds")));
                }
            }
        }
        Ok(())
    }

    /// A message may be about a task that has ended meanwhile.
    fn obey(&mut self, message: ToWorker) -> Result<()> {
        match message {
            ToWorker::Beat => {}
            ToWorker::Start { task, kind, details } => {
                self.start(task, Task::read(kind, &details).map_err(|error| not_from_a_referee(&error.to_string()))?)?;
            }
            ToWorker::Files { task, base64 } => drop(self.running.get(&task).map(|it| it.pieces.send(base64))),
            ToWorker::Hold { task, is_held } => {
                if let Some(Running { cancel, .. }) = self.running.get(&task) {
                    if is_held { cancel.hold() } else { cancel.release() }
                }
            }
            ToWorker::Stop { task } => {
                if let Some(running) = self.running.get(&task) {
                    running.cancel.set();
                }
            }
        }
        Ok(())
    }

    fn start(&mut self, id: u64, task: Task) -> Result<()> {
        let cancel = Cancel::default();
        let (pieces, received) = mpsc::sync_channel(BACKLOG);
        let mut channel = Channel::new(id, self.outbox.clone(), received, cancel.clone());
        let others = self.running.values().filter(|it| !it.cancel.is_set()).map(|it| (&it.thread, &it.cancel));
        let core = Thread::freest_core(&self.cores, others).filter(|_| task.wants_a_core());
        let bots = self.bots.clone();
        let sender = self.sender.clone();
        let thread = self.threads.start(core, move || {
            if panic::catch_unwind(AssertUnwindSafe(|| task.run(&bots, &mut channel))).is_err() {
                let _ = channel.report(Report::Trouble("it met a bug of its own".into()));
            }
            drop(channel);
            let _ = sender.send(News::TaskEnded(id));
        })?;
        self.running.insert(id, Running { cancel, pieces, thread, is_idle: false });
        Ok(())
    }

    fn report_idleness(&mut self) {
        for (&task, running) in &mut self.running {
            let is_idle = running.cancel.is_idle();
            if is_idle != running.is_idle
                && self.outbox.try_send(&FromWorker::Report { task, report: Report::Idle(is_idle) })
            {
                running.is_idle = is_idle;
            }
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.outbox.close();
        for running in self.running.values() {
            running.cancel.set();
        }
    }
}
