//! Reading a tar archive, with or without gzip. The sizes in its headers are never believed.

use std::cell::Cell;
use std::io::{self, Read};

use flate2::bufread::GzDecoder;
use tar::{EntryType, Header};

use super::member::{Member, Visitor, composed, member_path};
use super::refusal::{MAX_BYTES, MAX_FILES, Refusal, damaged, too_large};

/// Files that are left out must still be decompressed, so the whole stream is bounded. Each file has headers and padding.
const MAX_STREAM_BYTES: u64 = MAX_BYTES + 4096 * MAX_FILES as u64;
/// The headers of one member are held in memory. They may have its extended attributes in them.
const MAX_HEADER_BYTES: u64 = 1 << 20;
const BLOCK_BYTES: usize = 512;

/// The oldest kind of tar has no mark, and is known by its header's checksum.
pub(super) fn is_tar(archive: &[u8]) -> bool {
    let Some(block) = archive.get(..BLOCK_BYTES) else { return false };
    let mut header = Header::from_byte_slice(block).clone();
    let stated = header.cksum().ok();
    header.set_cksum();
    block[257..].starts_with(b"ustar") || stated == header.cksum().ok()
}

pub(super) fn visit(stream: impl Read, folder: &str, visitor: &mut dyn Visitor) -> Result<(), Refusal> {
    let header_room = Cell::new(None);
    let mut archive = tar::Archive::new(Metered { stream: stream.take(MAX_STREAM_BYTES), header_room: &header_room });
    let mut outcome = visit_members(&mut archive, &header_room, folder, visitor);
    let mut rest = archive.into_inner().stream;
    // Gzip's checksum comes at the very end.
    if outcome.is_ok()
        && let Err(error) = io::copy(&mut rest, &mut io::sink())
    {
        outcome = Err(damaged(error));
    }
    // A stream that was cut off at the limit looks damaged, so the limit is reported first.
    if rest.limit() == 0 { Err(too_large()) } else { outcome }
}

fn visit_members(
    archive: &mut tar::Archive<impl Read>,
    header_room: &Cell<Option<u64>>,
    folder: &str,
    visitor: &mut dyn Visitor,
) -> Result<(), Refusal> {
    let mut entries = archive.entries().map_err(damaged)?;
    // The holes in a sparse file are no part of the stream, so this has a bound of its own.
    let mut may_skip = MAX_STREAM_BYTES;
    loop {
        header_room.set(Some(MAX_HEADER_BYTES));
        let Some(entry) = entries.next() else { return Ok(()) };
        header_room.set(None);
        let mut entry = entry.map_err(damaged)?;
        let kind = entry.header().entry_type();
        if kind != EntryType::XGlobalHeader {
            let path = member_path(folder, &String::from_utf8_lossy(&entry.path_bytes()))?;
            if visitor.wants(&path) {
                visitor.take(&path, member(&mut entry))?;
            }
        }
        may_skip -= io::copy(&mut entry.take(may_skip), &mut io::sink()).map_err(damaged)?;
        if may_skip == 0 {
            return Err(too_large());
        }
    }
}

fn member<'a>(entry: &'a mut tar::Entry<'_, impl Read>) -> Member<'a> {
    let target = composed(&String::from_utf8_lossy(&entry.link_name_bytes().unwrap_or_default()));
    match entry.header().entry_type() {
        EntryType::Directory => Member::Folder,
        // The oldest kind of tar marks a folder only so.
        EntryType::Regular if entry.path_bytes().ends_with(b"/") => Member::Folder,
        EntryType::Symlink => Member::Link(target),
        EntryType::Link => Member::HardLink(target),
        EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
            let is_executable = entry.header().mode().is_ok_and(|mode| mode & 0o100 != 0);
            Member::File { stated_bytes: entry.size(), is_executable, content: entry }
        }
        _ => Member::Other,
    }
}

/// Fails if a member's headers go on for too long.
struct Metered<'a, R> {
    stream: R,
    /// `None` while a member's content is read.
    header_room: &'a Cell<Option<u64>>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let room = self.header_room.get();
        if room == Some(0) {
            return Err(io::Error::other("the header of one file is over 1 MB long"));
        }
        let count = self.stream.read(buffer)?;
        self.header_room.set(room.map(|room| room.saturating_sub(count as u64)));
        Ok(count)
    }
}

/// A gzip file may be several joined together. Zeroes may follow the last, as macOS's `tar` pads what it writes to a pipe.
pub(super) struct Gunzip<'a>(GzDecoder<&'a [u8]>);

impl<'a> Gunzip<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Gunzip<'a> {
        Gunzip(GzDecoder::new(bytes))
    }
}

impl Read for Gunzip<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.0.read(buffer)?;
            let rest = *self.0.get_ref();
            if count > 0 || buffer.is_empty() || rest.first().is_none_or(|&byte| byte == 0) {
                return Ok(count);
            }
            self.0.reset(rest);
        }
    }
}
