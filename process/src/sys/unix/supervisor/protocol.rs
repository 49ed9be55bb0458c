//! What the referee and a keeper say to each other, over a socket that only they hold.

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

use super::{Excess, Launch};

/// What a keeper is to run. It comes with the bot's stdin, stdout and stderr.
/// `None` in its place tells the keeper to exit once it has no program.
#[derive(Serialize, Deserialize)]
pub(super) struct Orders {
    pub(super) launch: Launch,
    /// For a confined program.
    pub(super) scratch: Option<PathBuf>,
}

/// What a keeper tells the referee.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Notice {
    Started {
        pid: i32,
    },
    NotStarted {
        errno: i32,
    },
    NotConfined {
        why: String,
    },
    /// A free keeper has no process left, and waits for new orders. Any other exits.
    Ended {
        wait_status: i32,
        is_free: bool,
    },
    Stopped(Excess),
}

/// One JSON line.
pub(super) fn tell(mut socket: &UnixStream, value: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    socket.write_all(&line)
}

/// Up to three descriptors, and then a value.
pub(super) fn hand_over(socket: &UnixStream, descriptors: &[BorrowedFd<'_>], value: &impl Serialize) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
    let mut rights = SendAncillaryBuffer::new(&mut space);
    rights.push(SendAncillaryMessage::ScmRights(descriptors));
    sendmsg(socket, &[IoSlice::new(b" ")], &mut rights, SendFlags::empty())?;
    tell(socket, value)
}

pub(super) fn take_over<T: DeserializeOwned>(socket: &UnixStream) -> io::Result<(Vec<OwnedFd>, T)> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
    let mut rights = RecvAncillaryBuffer::new(&mut space);
    recvmsg(socket, &mut [IoSliceMut::new(&mut [0])], &mut rights, RecvFlags::empty())?;
    let descriptors: Vec<OwnedFd> = match rights.drain().next() {
        Some(RecvAncillaryMessage::ScmRights(descriptors)) => descriptors.collect(),
        _ => Vec::new(),
    };
    descriptors.iter().try_for_each(|descriptor| fcntl_setfd(descriptor, FdFlags::CLOEXEC))?;
    let mut line = String::new();
    BufReader::new(socket).read_line(&mut line)?;
    Ok((descriptors, serde_json::from_str(&line)?))
}
