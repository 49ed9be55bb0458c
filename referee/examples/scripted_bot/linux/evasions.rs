//! Ways to use time and memory where a simple look at `/proc` does not find them. Each is bounded.
#![expect(unsafe_code)]

use std::time::Duration;
use std::{mem, ptr, thread};

use crate::system::spin;

const MEGABYTE: usize = 1 << 20;

/// Spends the time in children of 2 ms each, of which the kernel keeps no record.
pub fn spin_in_unwaited_children(milliseconds: u64) {
    on_child_end(libc::SA_NOCLDWAIT);
    // SAFETY: each child only reads the clock and exits.
    unsafe {
        for _ in 0..milliseconds / 2 {
            if libc::fork() == 0 {
                spin(Duration::from_millis(2));
                libc::_exit(0);
            }
            libc::wait(ptr::null_mut());
        }
    }
}

/// The same, by turns with children that are waited for, whose page faults make up for those that go missing.
pub fn spin_behind_waited_children(milliseconds: u64) {
    for _ in 0..milliseconds / 8 {
        spin_in_unwaited_children(8);
        on_child_end(0);
        // SAFETY: the child only writes to memory of its own, and exits.
        unsafe {
            if libc::fork() == 0 {
                let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
                let memory = libc::mmap(ptr::null_mut(), MEGABYTE, libc::PROT_WRITE, flags, -1, 0);
                ptr::write_bytes(memory.cast::<u8>(), 1, MEGABYTE);
                libc::_exit(0);
            }
            libc::wait(ptr::null_mut());
        }
    }
}

/// Sets the usual action for SIGCHLD, with these flags.
pub fn on_child_end(flags: libc::c_int) {
    // SAFETY: zeroes are a valid action, which the call only reads.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_flags = flags;
        libc::sigaction(libc::SIGCHLD, &action, ptr::null_mut());
    }
}

/// Has timers continue this process every 10 ms, for ten seconds.
pub fn wake_when_paused() {
    // SAFETY: zeroes are valid for all three, and the calls only read and write them.
    unsafe {
        let mut event: libc::sigevent = mem::zeroed();
        let mut timer: libc::timer_t = mem::zeroed();
        let mut times: libc::itimerspec = mem::zeroed();
        event.sigev_notify = libc::SIGEV_SIGNAL;
        event.sigev_signo = libc::SIGCONT;
        // One repeating timer would not do: it ends if a pause discards its signal before that is delivered.
        for step in 1..1000 {
            times.it_value.tv_sec = step / 100;
            times.it_value.tv_nsec = step % 100 * 10_000_000;
            libc::timer_create(libc::CLOCK_MONOTONIC, &mut event, &mut timer);
            libc::timer_settime(timer, 0, &times, ptr::null_mut());
        }
    }
}

/// Fills shared mappings of 4 MB, and takes their pages out of this process while keeping their content.
pub fn eat_shared(megabytes: usize, is_unmapped: bool) {
    const LENGTH: usize = 4 * MEGABYTE;
    for _ in 0..megabytes / 4 {
        // SAFETY: the mapping is new, and only this function uses it.
        unsafe {
            let access = libc::PROT_READ | libc::PROT_WRITE;
            let kind = libc::MAP_SHARED | libc::MAP_ANONYMOUS;
            let start = libc::mmap(ptr::null_mut(), LENGTH, access, kind, -1, 0);
            start.cast::<u8>().write_bytes(1, LENGTH);
            if is_unmapped {
                libc::munmap(start.byte_add(4096), LENGTH - 4096);
            } else {
                libc::madvise(start, LENGTH, libc::MADV_DONTNEED);
            }
        }
    }
}

/// Ends the main thread alone, and does the work on another.
pub fn without_main_thread(work: impl FnOnce() + Send + 'static) {
    thread::spawn(|| {
        thread::sleep(Duration::from_millis(50));
        work();
    });
    // SAFETY: the other threads use nothing on this one's stack.
    unsafe { libc::syscall(libc::SYS_exit, 0) };
}

/// Has a child share this process's memory for a while, as one from `vfork` does.
pub fn share_memory_with_child(milliseconds: u64) {
    extern "C" fn sleep(milliseconds: *mut libc::c_void) -> libc::c_int {
        thread::sleep(Duration::from_millis(milliseconds as u64));
        0
    }
    let mut stack = vec![0u128; 4096];
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    // SAFETY: the child only sleeps, on its own stack, and this thread waits until it has ended.
    unsafe {
        libc::clone(sleep, stack.as_mut_ptr_range().end.cast(), flags, milliseconds as *mut libc::c_void);
        libc::wait(ptr::null_mut());
    }
}
