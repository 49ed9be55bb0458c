//! The actions that need Windows calls. Each does what is nearest to its Unix namesake.
#![expect(unsafe_code)]

use std::io;
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use windows_sys::Win32::Foundation::{CloseHandle, FILETIME};
use windows_sys::Win32::System::Console::{
    AttachConsole, CTRL_C_EVENT, FreeConsole, GenerateConsoleCtrlEvent, STD_ERROR_HANDLE, STD_INPUT_HANDLE,
    STD_OUTPUT_HANDLE, SetConsoleCtrlHandler, SetStdHandle,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, DETACHED_PROCESS, GetCurrentThread, GetThreadTimes,
};

pub fn perform(action: &str, value: &str) -> io::Result<()> {
    match action {
        // `detach` has done it.
        "setsid" => {}
        "close" => close(value.parse().expect("a number")),
        // SAFETY: it is meant to crash.
        "signal-self" => unsafe { std::ptr::dangling_mut::<u64>().write_volatile(0) },
        "ctrl-c" => press_ctrl_c(value.parse().expect("a number"))?,
        _ => panic!("there is no action {action}"),
    }
    Ok(())
}

/// Takes a child out of our process group, and perhaps out of our console.
pub fn detach(command: &mut Command, leaves_console: bool) -> &mut Command {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP | if leaves_console { DETACHED_PROCESS } else { 0 })
}

/// Uses this much CPU time, however long that takes.
pub fn spin(time: Duration) {
    let used = || {
        let [mut start, mut end, mut kernel, mut user] = [FILETIME::default(); 4];
        // SAFETY: the call only fills in the four times.
        unsafe { GetThreadTimes(GetCurrentThread(), &mut start, &mut end, &mut kernel, &mut user) };
        Duration::from_nanos(100 * (u64::from(kernel.dwLowDateTime) + u64::from(user.dwLowDateTime)))
    };
    let end = used() + time;
    while used() < end {
        for step in 0..10_000 {
            std::hint::black_box(step);
        }
    }
}

fn close(stream: usize) {
    let handle = [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()][stream];
    // SAFETY: the standard library treats a missing stdin, stdout or stderr as empty.
    unsafe {
        SetStdHandle([STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE][stream], std::ptr::null_mut());
        CloseHandle(handle);
    }
}

/// In the console of another process. Only a process in that console can do it, so the tests cannot do it themselves.
fn press_ctrl_c(process: u32) -> io::Result<()> {
    // SAFETY: the calls take only numbers.
    let is_sent = unsafe {
        FreeConsole();
        AttachConsole(process) != 0
            && SetConsoleCtrlHandler(None, 1) != 0
            && GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0) != 0
    };
    if is_sent { Ok(()) } else { Err(io::Error::last_os_error()) }
}
