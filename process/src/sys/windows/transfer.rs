//! One end of a named pipe, on which one read or write at a time goes on in the background.
//!
//! Windows' anonymous pipes can only block, so they allow no deadline.

use std::fs::File;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{AsRawHandle, OwnedHandle, RawHandle};
use std::{io, iter, ptr};

use windows_sys::Win32::Foundation::{ERROR_IO_INCOMPLETE, ERROR_IO_PENDING, GENERIC_READ, GENERIC_WRITE};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_FIRST_PIPE_INSTANCE, FILE_FLAG_OVERLAPPED, FILE_READ_ATTRIBUTES, FILE_WRITE_ATTRIBUTES,
    PIPE_ACCESS_INBOUND, PIPE_ACCESS_OUTBOUND, ReadFile, WriteFile,
};
use windows_sys::Win32::System::IO::{CancelIoEx, GetOverlappedResult, OVERLAPPED};
use windows_sys::Win32::System::Pipes::{CreateNamedPipeW, PIPE_REJECT_REMOTE_CLIENTS};
use windows_sys::Win32::System::Threading::CreateEventW;

use super::{check, own};
use crate::names::unguessable_name;

/// As much as a pipe holds on Linux.
pub(super) const CAPACITY: usize = 64 * 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    FromChild,
    ToChild,
}

pub(super) struct Transfer {
    pipe: OwnedHandle,
    direction: Direction,
    /// It is set when the transfer is done.
    event: OwnedHandle,
    /// The system uses these two until the transfer is done, so they must not move or be touched before.
    status: Box<OVERLAPPED>,
    buffer: Vec<u8>,
    is_under_way: bool,
}

impl Transfer {
    /// Makes a pipe, and also returns the child's end, which blocks as programs expect.
    pub(super) fn open(direction: Direction) -> io::Result<(Transfer, File)> {
        let name = format!(r"\\.\pipe\referee-{}", unguessable_name());
        let wide: Vec<u16> = name.encode_utf16().chain(iter::once(0)).collect();
        // Towards the child the pipe holds nothing, so a write that is not done shows that the child has not read it.
        let (ours, theirs, size) = match direction {
            Direction::FromChild => (PIPE_ACCESS_INBOUND, GENERIC_WRITE | FILE_READ_ATTRIBUTES, CAPACITY as u32),
            Direction::ToChild => (PIPE_ACCESS_OUTBOUND, GENERIC_READ | FILE_WRITE_ATTRIBUTES, 0),
        };
        let mode = ours | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE;
        // SAFETY: the name ends in a zero, and each null pointer asks for the default.
        let pipe = unsafe {
            own(CreateNamedPipeW(wide.as_ptr(), mode, PIPE_REJECT_REMOTE_CLIENTS, 1, size, size, 0, ptr::null()))
        }?;
        // SAFETY: each null pointer asks for the default.
        let event = unsafe { own(CreateEventW(ptr::null(), 1, 0, ptr::null())) }?;
        let status = Box::new(OVERLAPPED { hEvent: event.as_raw_handle(), ..OVERLAPPED::default() });
        let transfer = Transfer { pipe, direction, event, status, buffer: Vec::new(), is_under_way: false };
        Ok((transfer, File::options().access_mode(theirs).open(name)?))
    }

    /// The bytes to write, or the room to read into. `None` while a transfer is under way.
    pub(super) fn buffer(&mut self) -> Option<&mut Vec<u8>> {
        (!self.is_under_way).then_some(&mut self.buffer)
    }

    /// What to wait for, if a transfer is under way.
    pub(super) fn event(&self) -> Option<RawHandle> {
        self.is_under_way.then(|| self.event.as_raw_handle())
    }

    /// Starts to read into the buffer or to write it, unless that is under way.
    pub(super) fn start(&mut self) -> io::Result<()> {
        if self.is_under_way {
            return Ok(());
        }
        let pipe = self.pipe.as_raw_handle();
        let start = self.buffer.as_mut_ptr();
        let length = self.buffer.len() as u32;
        // SAFETY: the buffer and the status are left alone until `finish` or `drop` has seen the transfer end.
        let result = check(unsafe {
            match self.direction {
                Direction::FromChild => ReadFile(pipe, start, length, ptr::null_mut(), &mut *self.status),
                Direction::ToChild => WriteFile(pipe, start, length, ptr::null_mut(), &mut *self.status),
            }
        });
        self.is_under_way = result.is_ok() || has_code(&result, ERROR_IO_PENDING);
        if self.is_under_way { Ok(()) } else { result }
    }

    /// Returns the number of bytes if a transfer has just ended.
    pub(super) fn finish(&mut self) -> io::Result<Option<usize>> {
        if !self.is_under_way {
            return Ok(None);
        }
        let mut count = 0;
        // SAFETY: the status is the one that the transfer began with.
        let result = check(unsafe { GetOverlappedResult(self.pipe.as_raw_handle(), &*self.status, &mut count, 0) });
        self.is_under_way = has_code(&result, ERROR_IO_INCOMPLETE);
        if self.is_under_way { Ok(None) } else { result.map(|()| Some(count as usize)) }
    }
}

impl Drop for Transfer {
    fn drop(&mut self) {
        if self.is_under_way {
            // SAFETY: the second call waits until the system has let go of the buffer and the status.
            unsafe {
                CancelIoEx(self.pipe.as_raw_handle(), &*self.status);
                GetOverlappedResult(self.pipe.as_raw_handle(), &*self.status, &mut 0, 1);
            }
        }
    }
}

fn has_code(result: &io::Result<()>, code: u32) -> bool {
    result.as_ref().is_err_and(|error| error.raw_os_error() == Some(code as i32))
}
