//! Threads for the queue's jobs. Each is used again, as it keeps what makes starting a bot quick.

use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};

use crate::error::{Error, Result};
use crate::system;

type Task = Box<dyn FnOnce() + Send>;

/// Dropping it waits for its task to end.
pub(super) struct Thread {
    /// The core that it and its bots are kept on.
    pub(super) core: Option<usize>,
    tasks: Option<Sender<Task>>,
    handle: Option<JoinHandle<()>>,
}

#[derive(Default)]
pub(super) struct Threads {
    free: Vec<Thread>,
}

impl Threads {
    /// Starts the task at once. Give the thread back when the task has ended.
    pub(super) fn start(&mut self, core: Option<usize>, task: impl FnOnce() + Send + 'static) -> Result<Thread> {
        let thread = match self.free.iter().position(|thread| thread.core == core) {
            Some(index) => self.free.swap_remove(index),
            None => Thread::new(core)?,
        };
        let is_sent = thread.tasks.as_ref().is_some_and(|tasks| tasks.send(Box::new(task)).is_ok());
        if is_sent { Ok(thread) } else { Err(Error::Failed("a worker has stopped".into())) }
    }

    /// Keeps it for another task, unless `most` are kept already.
    pub(super) fn give_back(&mut self, thread: Thread, most: usize) {
        if self.free.len() < most {
            self.free.push(thread);
        }
    }
}

impl Thread {
    fn new(core: Option<usize>) -> Result<Thread> {
        let (tasks, received) = mpsc::channel::<Task>();
        let started = thread::Builder::new().spawn(move || {
            // A turn is several times quicker when the worker and both bots share a core.
            if let Some(core) = core {
                system::pin_to(core);
            }
            for task in received {
                task();
            }
        });
        Ok(Thread { core, tasks: Some(tasks), handle: Some(started.map_err(Error::no_thread)?) })
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        self.tasks = None;
        if let Some(handle) = self.handle.take() {
            let _ = handle.join();
        }
    }
}
