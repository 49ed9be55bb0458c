//! What the referee and a supervisor say to each other, over a socket that only they hold.

use std::io::{self, BufRead, BufReader, IoSlice, IoSliceMut, Write};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use rustix::io::{FdFlags, fcntl_setfd};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
    recvmsg, sendmsg,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::ending::ExceededLimit;
use crate::launch::Launch;
use crate::reading::Reaping;

/// The hidden argument that makes the referee's executable act as a supervisor.
pub(super) const ARGUMENT: &str = "--supervise-bot";

/// What a supervisor is to run. It comes with the bot's stdin, stdout and stderr.
/// Sending `None` instead tells the supervisor to exit once it has no program.
#[derive(Serialize, Deserialize)]
pub(crate) struct Request {
    pub(crate) launch: Launch,
    /// The scratch folder, if the program is confined.
    pub(crate) scratch: Option<PathBuf>,
}

/// What a supervisor tells the referee.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Status {
    /// Holds the program's process id.
    Started(i32),
    /// Holds the `errno`.
    NotStarted(i32),
    NotConfined(String),
    /// Sent when it changes, while the program runs.
    Reaping(Reaping),
    /// A free supervisor has no process left, and waits for the next request. Any other exits.
    Ended {
        wait_status: i32,
        is_free: bool,
    },
    Stopped(ExceededLimit),
}

/// Sends a value as one line of JSON.
pub(crate) fn send(mut socket: &UnixStream, value: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    socket.write_all(&line)
}

/// Sends up to three file descriptors, and then a value.
pub(crate) fn send_with_fds(socket: &UnixStream, fds: &[BorrowedFd<'_>], value: &impl Serialize) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
    let mut rights = SendAncillaryBuffer::new(&mut space);
    if !fds.is_empty() {
        rights.push(SendAncillaryMessage::ScmRights(fds));
    }
    sendmsg(socket, &[IoSlice::new(b" ")], &mut rights, SendFlags::empty())?;
    send(socket, value)
}

pub(crate) fn receive_with_fds<T: DeserializeOwned>(socket: &UnixStream) -> io::Result<(Vec<OwnedFd>, T)> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
    let mut rights = RecvAncillaryBuffer::new(&mut space);
    recvmsg(socket, &mut [IoSliceMut::new(&mut [0])], &mut rights, RecvFlags::empty())?;
    let descriptors: Vec<OwnedFd> = match rights.drain().next() {
        Some(RecvAncillaryMessage::ScmRights(descriptors)) => descriptors.collect(),
        _ => Vec::new(),
    };
    for descriptor in &descriptors {
        fcntl_setfd(descriptor, FdFlags::CLOEXEC)?;
    }
    let mut line = String::new();
    BufReader::new(socket).read_line(&mut line)?;
    Ok((descriptors, serde_json::from_str(&line)?))
}
