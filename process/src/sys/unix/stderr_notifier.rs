//! Knowing whether a pipe has been written to, without a system call.
//!
//! The kernel signals the thread before the write returns. So once that thread has read anything that the program
//! wrote afterwards, such as its answer, the bell has rung.

use std::marker::PhantomData;
use std::os::fd::BorrowedFd;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use super::os;

thread_local! {
    /// Of all this thread's bells together, so one may seem to ring for another.
    static RINGS: AtomicU64 = const { AtomicU64::new(0) };
}

pub(super) struct Bell {
    heard: u64,
    stays_on_its_thread: PhantomData<*const ()>,
}

impl Bell {
    /// `None` unless the program will share this thread's only core. From another core it has never answered by the
    /// time that the referee looks, and it could ring so fast that the thread did nothing else.
    pub(super) fn on(pipe: BorrowedFd<'_>) -> Option<Bell> {
        static IS_COUNTING: LazyLock<bool> = LazyLock::new(count_rings);
        let is_hung = os::is_pinned() && *IS_COUNTING && os::signal_on_input(pipe).is_ok();
        is_hung.then(|| Bell { heard: rings(), stays_on_its_thread: PhantomData })
    }

    /// Since this was last asked.
    pub(super) fn has_rung(&mut self) -> bool {
        let now = rings();
        std::mem::replace(&mut self.heard, now) != now
    }
}

fn rings() -> u64 {
    RINGS.with(|rings| rings.load(Ordering::Relaxed))
}

#[expect(unsafe_code)]
fn count_rings() -> bool {
    let ring = || RINGS.with(|rings| _ = rings.fetch_add(1, Ordering::Relaxed));
    // SAFETY: the handler only adds to an atomic, in a thread-local that needs neither setting up nor dropping.
    unsafe { signal_hook::low_level::register(libc::SIGIO, ring) }.is_ok()
}

#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests {
    use std::io::{self, PipeReader, PipeWriter, Write};
    use std::os::fd::AsFd;
    use std::thread;
    use std::time::Duration;

    use rustix::event::{PollFd, PollFlags};

    use super::super::pipes::wait_for;
    use super::*;

    /// Pins the thread that calls it.
    fn hang() -> (PipeWriter, Bell, PipeReader) {
        os::pin_to(os::cores()[0]);
        let (reader, writer) = io::pipe().unwrap();
        (writer, Bell::on(reader.as_fd()).unwrap(), reader)
    }

    #[test]
    fn a_bell_rings_for_each_write_and_only_on_its_own_thread() {
        let ring_twice = || {
            let (mut writer, mut bell, _reader) = hang();
            for _ in 0..2 {
                assert!(!bell.has_rung());
                writer.write_all(b"a").unwrap();
                assert!(bell.has_rung());
            }
        };
        let listen = move || {
            let (_writer, mut bell, _reader) = hang();
            thread::spawn(ring_twice).join().unwrap();
            assert!(!bell.has_rung());
        };
        thread::spawn(listen).join().unwrap();
    }

    #[test]
    fn ringing_does_not_cut_short_a_wait_for_something_else() {
        let wait = || {
            let ((mut rope, _bell, _reader), (awaited, mut awaited_end)) = (hang(), io::pipe().unwrap());
            let ringer = thread::spawn(move || {
                for _ in 0..20 {
                    rope.write_all(b"a").unwrap();
                    thread::sleep(Duration::from_millis(1));
                }
                awaited_end.write_all(b"a").unwrap();
            });
            let mut source = [PollFd::new(&awaited, PollFlags::IN)];
            wait_for(&mut source, Duration::from_secs(60)).unwrap();
            ringer.join().unwrap();
            assert!(source[0].revents().contains(PollFlags::IN));
        };
        thread::spawn(wait).join().unwrap();
    }
}
