//! Ctrl-C and a closed console, and the names of the ways in which Windows ends a program.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{process, thread};

use windows_sys::Win32::Foundation::{
    STATUS_ACCESS_VIOLATION, STATUS_CONTROL_C_EXIT, STATUS_DLL_NOT_FOUND, STATUS_HEAP_CORRUPTION,
    STATUS_ILLEGAL_INSTRUCTION, STATUS_INTEGER_DIVIDE_BY_ZERO, STATUS_STACK_BUFFER_OVERRUN, STATUS_STACK_OVERFLOW,
};
use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler};
use windows_sys::core::BOOL;

use super::check;

pub const INTERRUPTS: [i32; 1] = [STATUS_CONTROL_C_EXIT];

/// How long the referee may take to stop by itself once its console is closed. Windows allows five seconds.
const TIME_TO_STOP: Duration = Duration::from_millis(800);

static ON_INTERRUPT: OnceLock<(Arc<AtomicBool>, &OnceLock<String>)> = OnceLock::new();

/// From here on, an interrupt sets the flag instead of ending the referee. If the console is closed and the referee
/// does not end soon enough, it prints the message and exits, and the jobs and SQLite clean up as they do after a kill.
pub fn flag_interrupts(flag: &Arc<AtomicBool>, exit_message: &'static OnceLock<String>) -> io::Result<()> {
    if ON_INTERRUPT.set((flag.clone(), exit_message)).is_err() {
        return Ok(());
    }
    // SAFETY: the handler is a function, so it outlives the process's use of it.
    check(unsafe { SetConsoleCtrlHandler(Some(on_interrupt), 1) })
}

/// Windows runs this on a thread of its own.
extern "system" fn on_interrupt(event: u32) -> BOOL {
    let Some((flag, exit_message)) = ON_INTERRUPT.get() else { return 0 };
    flag.store(true, Ordering::Relaxed);
    // After any other event, Windows ends the process as soon as this function returns.
    if !matches!(event, CTRL_C_EVENT | CTRL_BREAK_EVENT) {
        thread::sleep(TIME_TO_STOP);
        let _ = io::stderr().write_all(exit_message.get().map_or(&[], String::as_bytes));
        process::exit(130);
    }
    1
}

/// Whether an exit status is an error code of Windows' own. Programs often exit with -1, which is not one.
pub(super) fn is_exception(status: i32) -> bool {
    status as u32 >> 16 == 0xc000
}

pub fn signal_name(status: i32) -> String {
    let name = match status {
        STATUS_ACCESS_VIOLATION => "an access violation",
        STATUS_CONTROL_C_EXIT => "Ctrl-C",
        STATUS_DLL_NOT_FOUND => "Windows, as a DLL that it needs is not on PATH",
        STATUS_HEAP_CORRUPTION => "a damaged heap",
        STATUS_ILLEGAL_INSTRUCTION => "an illegal instruction",
        STATUS_INTEGER_DIVIDE_BY_ZERO => "a division by zero",
        STATUS_STACK_BUFFER_OVERRUN => "an abort",
        STATUS_STACK_OVERFLOW => "a stack overflow",
        _ => "an exception",
    };
    format!("{name} (0x{status:08X})")
}
