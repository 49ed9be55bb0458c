//! Knowing whether a pipe has been written to, without a system call.
//!
//! The kernel signals the thread before the write returns. So once that thread has read anything that the program
//! wrote afterwards, such as its answer, the notifier has fired.

use std::marker::PhantomData;
use std::os::fd::BorrowedFd;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::sys;

thread_local! {
    /// Counts the signals for all of this thread's notifiers, so one may fire because of another's pipe.
    static SIGNALS: AtomicU64 = const { AtomicU64::new(0) };
}

pub(super) struct StderrNotifier {
    seen: u64,
    stays_on_its_thread: PhantomData<*const ()>,
}

impl StderrNotifier {
    /// `None` unless the program will share this thread's only core. From another core it has never answered by the
    /// time that the referee looks, and its signals could come so fast that the thread did nothing else.
    pub(super) fn on(pipe: BorrowedFd<'_>) -> Option<StderrNotifier> {
        static IS_COUNTING: LazyLock<bool> = LazyLock::new(count_signals);
        let is_set_up = sys::is_pinned() && *IS_COUNTING && sys::signal_on_input(pipe).is_ok();
        is_set_up.then(|| StderrNotifier { seen: signal_count(), stays_on_its_thread: PhantomData })
    }

    /// Whether a signal has come since the last call.
    pub(super) fn has_fired(&mut self) -> bool {
        let now = signal_count();
        let has_fired = now != self.seen;
        self.seen = now;
        has_fired
    }
}

fn signal_count() -> u64 {
    SIGNALS.with(|count| count.load(Ordering::Relaxed))
}

#[expect(unsafe_code)]
fn count_signals() -> bool {
    let count = || {
        SIGNALS.with(|count| count.fetch_add(1, Ordering::Relaxed));
    };
    // SAFETY: the handler only adds to an atomic, in a thread-local that needs neither setting up nor dropping.
    unsafe { signal_hook::low_level::register(libc::SIGIO, count) }.is_ok()
}

#[cfg(test)]
#[cfg(all(target_os = "linux", not(feature = "macos-on-linux")))]
mod tests {
    use std::io::{self, PipeReader, PipeWriter, Write};
    use std::os::fd::AsFd;
    use std::thread;
    use std::time::Duration;

    use rustix::event::{PollFd, PollFlags};

    use super::*;
    use crate::sys::wait_for;

    /// Pins the thread that calls it.
    fn notified_pipe() -> (PipeWriter, StderrNotifier, PipeReader) {
        sys::pin_to(sys::cores()[0]);
        let (reader, writer) = io::pipe().unwrap();
        (writer, StderrNotifier::on(reader.as_fd()).unwrap(), reader)
    }

    #[test]
    fn a_notifier_fires_for_each_write_and_only_on_its_own_thread() {
        let write_twice = || {
            let (mut writer, mut notifier, _reader) = notified_pipe();
            for _ in 0..2 {
                assert!(!notifier.has_fired());
                writer.write_all(b"a").unwrap();
                assert!(notifier.has_fired());
            }
        };
        let listen = move || {
            let (_writer, mut notifier, _reader) = notified_pipe();
            thread::spawn(write_twice).join().unwrap();
            assert!(!notifier.has_fired());
        };
        thread::spawn(listen).join().unwrap();
    }

    #[test]
    fn a_notification_does_not_cut_short_a_wait_for_something_else() {
        let wait = || {
            let (mut writer, _notifier, _reader) = notified_pipe();
            let (awaited, mut awaited_end) = io::pipe().unwrap();
            let writing = thread::spawn(move || {
                for _ in 0..20 {
                    writer.write_all(b"a").unwrap();
                    thread::sleep(Duration::from_millis(1));
                }
                awaited_end.write_all(b"a").unwrap();
            });
            let mut source = [PollFd::new(&awaited, PollFlags::IN)];
            wait_for(&mut source, Duration::from_secs(60)).unwrap();
            writing.join().unwrap();
            assert!(source[0].revents().contains(PollFlags::IN));
        };
        thread::spawn(wait).join().unwrap();
    }
}
