//! Reading a zip archive. The sizes in its headers are never believed.

use std::cell::Cell;
use std::io::{self, Cursor, Read, Seek, SeekFrom};

use zip::{CompressionMethod, SUPPORTED_COMPRESSION_METHODS, ZipArchive};

use super::member::{Member, Visitor, composed, member_path};
use super::refusal::{Refusal, damaged, too_many};

/// A zip's list of members is held in memory, those that are left out too. This is room for some 50,000.
const MAX_LIST_BYTES: u64 = 6 << 20;
/// The end of a zip may have a comment of up to 64 KiB after it.
const END_BYTES: usize = 66 << 10;
const MAX_LINK_BYTES: u64 = 4096;

/// A zip is known by its end, as other bytes may come before it.
pub(super) fn is_zip(archive: &[u8]) -> bool {
    let end = &archive[archive.len().saturating_sub(END_BYTES)..];
    archive.starts_with(b"PK") || end.windows(4).any(|mark| mark == b"PK\x05\x06")
}

pub(super) fn visit(bytes: &[u8], folder: &str, visitor: &mut dyn Visitor) -> Result<(), Refusal> {
    let allowance = Cell::new(MAX_LIST_BYTES);
    let opened = ZipArchive::new(Metered { bytes: Cursor::new(bytes), allowance: &allowance });
    if allowance.get() == 0 {
        return Err(too_many("files"));
    }
    let mut archive = opened.map_err(damaged)?;
    // No byte has to be read twice, unless members overlap so as to make endless work.
    allowance.set(2 * bytes.len() as u64 + MAX_LIST_BYTES);
    for index in 0..archive.len() {
        let header = archive.by_index_data(index).map_err(damaged)?;
        let name = header.name().map_err(damaged)?;
        let path = member_path(folder, &name)?;
        if !visitor.wants(&path) {
            continue;
        }
        if name.ends_with(['/', '\\']) {
            visitor.take(&path, Member::Folder)?;
            continue;
        }
        if header.encrypted() {
            return Err("the archive is encrypted\nPack it again without a password.".into());
        }
        if !SUPPORTED_COMPRESSION_METHODS.contains(&header.compression()) {
            return Err(unread_method(header.compression()));
        }
        let mut entry = archive.by_index(index).map_err(damaged)?;
        let member = if entry.is_symlink() {
            Member::Link(composed(&io::read_to_string(entry.by_ref().take(MAX_LINK_BYTES)).map_err(damaged)?))
        } else {
            let is_executable = entry.unix_mode().is_some_and(|mode| mode & 0o100 != 0);
            Member::File { stated_bytes: entry.size(), is_executable, content: &mut entry }
        };
        visitor.take(&path, member)?;
    }
    Ok(())
}

fn unread_method(method: CompressionMethod) -> Refusal {
    let method = match method {
        CompressionMethod::SHRINK => "Shrink",
        CompressionMethod::IMPLODE => "Implode",
        CompressionMethod::LZMA => "LZMA",
        CompressionMethod::ZSTD | CompressionMethod::ZSTD_DEPRECATED => "Zstandard",
        CompressionMethod::XZ => "xz",
        CompressionMethod::PPMD => "PPMd",
        _ => "an unusual method",
    };
    format!(
        "the zip is compressed with {method}, which the referee does not read\nPack it again with Deflate, the usual method."
    )
}

/// Fails once more has been read than is allowed.
struct Metered<'a> {
    bytes: Cursor<&'a [u8]>,
    allowance: &'a Cell<u64>,
}

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.allowance.get() == 0 {
            return Err(io::Error::other("its members overlap"));
        }
        let count = self.bytes.read(buffer)?;
        self.allowance.set(self.allowance.get().saturating_sub(count as u64));
        Ok(count)
    }
}

impl Seek for Metered<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.bytes.seek(to)
    }
}
