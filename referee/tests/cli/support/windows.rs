//! What stands for signals on Windows, and the list of processes.
#![expect(unsafe_code)]

use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::ExitStatus;
use std::ptr;

use windows_sys::Wdk::System::Threading::{NtQueryInformationProcess, ProcessBasicInformation};
use windows_sys::Win32::Foundation::{CloseHandle, WAIT_TIMEOUT};
use windows_sys::Win32::System::Diagnostics::Debug::ReadProcessMemory;
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, PROCESSENTRY32W, Process32NextW, TH32CS_SNAPPROCESS,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NO_WINDOW, OpenProcess, PROCESS_ALL_ACCESS, PROCESS_BASIC_INFORMATION, TerminateProcess, WaitForSingleObject,
};

use super::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pid(u32);

/// The exit status of a process that a test has killed.
const KILLED: i32 = 137;
/// Where a 64-bit process keeps the address of its parameters, and where those keep its environment and that's size.
const PARAMETERS: usize = 0x20;
const ENVIRONMENT: usize = 0x80;
const ENVIRONMENT_SIZE: usize = 0x3f0;

#[derive(Clone, Copy)]
pub enum Signal {
    CtrlC,
    Terminate,
}

impl Signal {
    pub const INT: Signal = Signal::CtrlC;
    pub const TERM: Signal = Signal::CtrlC;
    pub const HUP: Signal = Signal::CtrlC;
    pub const KILL: Signal = Signal::Terminate;
}

pub fn set_apart(_: &mut Command, _: &Arena) {}

/// Gives it a console of its own, in which Ctrl-C reaches nothing else.
pub fn interruptible(command: &mut Command) -> &mut Command {
    command.creation_flags(CREATE_NO_WINDOW)
}

pub fn pid_of(child: &Child) -> Pid {
    Pid(child.id())
}

pub fn send(pid: Pid, signal: Signal) {
    match signal {
        // SAFETY: the call takes only a handle and a number.
        Signal::Terminate => _ = unsafe { TerminateProcess(open(pid).unwrap().as_raw_handle(), KILLED as u32) },
        Signal::CtrlC => {
            let flags = ["--at", "start", "--ctrl-c", &pid.0.to_string(), "--exit", "0"];
            let sent = Command::new(scripted_bot()).args(flags).output().unwrap();
            assert!(sent.status.success() || environment(pid).is_none(), "{sent:?}");
        }
    }
}

pub fn exit_code(status: ExitStatus) -> Option<i32> {
    status.code().filter(|&code| code != KILLED)
}

/// The live processes that have this `NAME=value` in their environment, apart from those that Windows runs for a console.
pub fn processes_with(variable: &str) -> Vec<Pid> {
    let mut entry = PROCESSENTRY32W { dwSize: size_of::<PROCESSENTRY32W>() as u32, ..PROCESSENTRY32W::default() };
    let mut pids = Vec::new();
    // SAFETY: the calls only fill in the entry, which holds its own size.
    unsafe {
        let snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
        while Process32NextW(snapshot, &mut entry) != 0 {
            let is_console = String::from_utf16_lossy(&entry.szExeFile).starts_with("conhost.exe");
            pids.extend((!is_console).then_some(Pid(entry.th32ProcessID)));
        }
        CloseHandle(snapshot);
    }
    pids.retain(|&pid| environment(pid).is_some_and(|all| all.split('\0').any(|own| own == variable)));
    pids
}

fn open(pid: Pid) -> Option<OwnedHandle> {
    // SAFETY: the handle is new.
    unsafe { HandleOrNull::from_raw_handle(OpenProcess(PROCESS_ALL_ACCESS, 0, pid.0)) }.try_into().ok()
}

/// `None` if the process has ended, or is another user's.
fn environment(pid: Pid) -> Option<String> {
    let owned = open(pid)?;
    let process = owned.as_raw_handle();
    let read = |address: usize, length: usize| {
        let mut bytes = vec![0u8; length];
        // SAFETY: the buffer has this length.
        let result =
            unsafe { ReadProcessMemory(process, address as _, bytes.as_mut_ptr().cast(), length, ptr::null_mut()) };
        (result != 0).then_some(bytes)
    };
    let number = |address| Some(usize::from_le_bytes(read(address, 8)?.try_into().ok()?));
    let mut about = PROCESS_BASIC_INFORMATION::default();
    // SAFETY: the struct is the one of this class, and the call is told its size.
    let is_alive = unsafe {
        let size = size_of_val(&about) as u32;
        NtQueryInformationProcess(process, ProcessBasicInformation, (&raw mut about).cast(), size, ptr::null_mut());
        WaitForSingleObject(process, 0) == WAIT_TIMEOUT
    };
    let parameters = number(about.PebBaseAddress as usize + PARAMETERS).filter(|_| is_alive)?;
    let bytes = read(number(parameters + ENVIRONMENT)?, number(parameters + ENVIRONMENT_SIZE)?.min(1 << 20))?;
    Some(String::from_utf16_lossy(&Vec::from_iter(bytes.as_chunks().0.iter().map(|pair| u16::from_le_bytes(*pair)))))
}
