//! Threads for jobs that come one by one. Each is used again, as it keeps what makes starting a bot quick.

use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};

use crate::error::{Error, Result};
use crate::system::{self, Cancel};

type Task = Box<dyn FnOnce() + Send>;

/// Dropping it waits for its task to end.
pub(crate) struct Thread {
    /// The core that it and its bots are kept on.
    core: Option<usize>,
    tasks: Option<Sender<Task>>,
    handle: Option<JoinHandle<()>>,
}

#[derive(Default)]
pub(crate) struct Threads {
    free: Vec<Thread>,
}

impl Threads {
    /// Starts the task at once. Give the thread back when the task has ended.
    pub(crate) fn start(&mut self, core: Option<usize>, task: impl FnOnce() + Send + 'static) -> Result<Thread> {
        let thread = match self.free.iter().position(|thread| thread.core == core) {
            Some(index) => self.free.swap_remove(index),
            None => Thread::new(core)?,
        };
        let is_sent = thread.tasks.as_ref().is_some_and(|tasks| tasks.send(Box::new(task)).is_ok());
        if is_sent { Ok(thread) } else { Err(Error::Failed("a worker has stopped".into())) }
    }

    /// Keeps it for another task, unless `most` are kept already.
    pub(crate) fn give_back(&mut self, thread: Thread, most: usize) {
        if self.free.len() < most {
            self.free.push(thread);
        }
    }
}

impl Thread {
    /// Of `cores`, the one with the fewest jobs that are going on, and then with the fewest that are held.
    pub(crate) fn freest_core<'a>(
        cores: &[usize],
        jobs: impl Iterator<Item = (&'a Thread, &'a Cancel)> + Clone,
    ) -> Option<usize> {
        let count = |core: usize, is_held: bool| {
            jobs.clone().filter(|(thread, cancel)| thread.core == Some(core) && cancel.is_held() == is_held).count()
        };
        cores.iter().copied().min_by_key(|&core| (count(core, false), count(core, true)))
    }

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
