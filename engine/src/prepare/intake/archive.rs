//! Zip and tar archives. When one is unpacked, the sizes in its headers are never believed.

use std::io::{self, Cursor, Read, Write};

use flate2::read::MultiGzDecoder;
use tar::EntryType;
use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::files::{self, Files, MAX_BYTES, MAX_FILES, Refusal, checked_path, damaged, has_suffix, is_leftover};

pub const MAX_ARCHIVE_BYTES: u64 = 50 << 20;
/// A tar file has a header and padding for each file.
const MAX_TAR_BYTES: u64 = MAX_BYTES + 4096 * MAX_FILES as u64;
const MAX_LINK_BYTES: u64 = 4096;

/// Whether a file is named like an archive. Kinds that cannot be unpacked count too, so that their authors are told.
pub fn is_archive(name: &str) -> bool {
    has_suffix(name, &["zip", "tar", "gz", "tgz", "rar", "7z", "xz", "bz2", "zst"])
}

pub(super) fn too_large() -> Refusal {
    format!("the archive is over the limit of {} MB\nLeave out what the bot does not need.", MAX_ARCHIVE_BYTES >> 20)
}

/// Adds an archive's files to `folder`. Its content decides its kind, as people rename archives.
pub(super) fn unpack(archive: &[u8], folder: &str, files: &mut Files) -> Result<(), Refusal> {
    let unsupported = |kind| Err(format!("it is a {kind} archive, which cannot be read\nHand in a zip or a tar.gz."));
    match archive {
        _ if archive.len() as u64 > MAX_ARCHIVE_BYTES => Err(too_large()),
        [] => Err(damaged("the archive is an empty file")),
        _ if archive.get(257..262) == Some(b"ustar") => unpack_tar(archive, folder, files),
        [b'P', b'K', ..] => unpack_zip(archive, folder, files),
        [0x1f, 0x8b, ..] => unpack_tar(MultiGzDecoder::new(archive), folder, files),
        [b'R', b'a', b'r', b'!', ..] => unsupported("RAR"),
        [b'7', b'z', 0xbc, ..] => unsupported("7z"),
        [0xfd, b'7', b'z', ..] => unsupported("tar.xz"),
        [b'B', b'Z', b'h', ..] => unsupported("tar.bz2"),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => unsupported("tar.zst"),
        _ => Err(damaged("it is named like an archive, but is no zip or tar.gz")),
    }?;
    files.copy_links()
}

/// A zip of files, each given by its path, its bytes, and whether it is executable.
pub fn pack_zip<'a>(files: impl IntoIterator<Item = (String, &'a [u8], bool)>) -> io::Result<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes, is_executable) in files {
        let mode = if is_executable { 0o755 } else { 0o644 };
        archive.start_file(path, SimpleFileOptions::default().unix_permissions(mode))?;
        archive.write_all(bytes)?;
    }
    Ok(archive.finish()?.into_inner())
}

fn unpack_zip(archive: &[u8], folder: &str, files: &mut Files) -> Result<(), Refusal> {
    let mut archive = ZipArchive::new(Cursor::new(archive)).map_err(zip_refusal)?;
    for index in 0..archive.len() {
        let header = archive.by_index_data(index).map_err(zip_refusal)?;
        let name = header.name().map_err(zip_refusal)?;
        let path = checked_path(folder, &name)?;
        let is_folder = name.ends_with(['/', '\\']);
        if is_leftover(&path) {
            continue;
        }
        if header.encrypted() {
            return Err("the archive is encrypted\nPack it again without a password.".into());
        }
        let mut entry = archive.by_index(index).map_err(zip_refusal)?;
        if is_folder {
            files.add_folder(&path)?;
        } else if entry.is_symlink() {
            let target = io::read_to_string(entry.by_ref().take(MAX_LINK_BYTES)).map_err(damaged)?;
            files.add_link(&path, files::parent(&path), &target)?;
        } else {
            let is_executable = entry.unix_mode().is_some_and(|mode| mode & 0o100 != 0);
            files.add(&path, entry, is_executable)?;
        }
    }
    Ok(())
}

fn zip_refusal(error: ZipError) -> Refusal {
    match error {
        ZipError::CompressionMethodNotSupported(_) => {
            "the zip uses an unusual kind of compression\nPack it again with the usual one, Deflate.".into()
        }
        _ => damaged(error),
    }
}

fn unpack_tar(stream: impl Read, folder: &str, files: &mut Files) -> Result<(), Refusal> {
    // Files that are left out must still be decompressed, so the whole stream is bounded too.
    let mut archive = tar::Archive::new(stream.take(MAX_TAR_BYTES));
    let mut outcome = read_tar(&mut archive, folder, files);
    let mut rest = archive.into_inner();
    // Gzip's checksum comes at the very end.
    if outcome.is_ok()
        && let Err(error) = io::copy(&mut rest, &mut io::sink())
    {
        outcome = Err(damaged(error));
    }
    // A stream that was cut off at the limit looks damaged, so the limit is reported first.
    if rest.limit() == 0 { Err(files::too_large()) } else { outcome }
}

fn read_tar(archive: &mut tar::Archive<impl Read>, folder: &str, files: &mut Files) -> Result<(), Refusal> {
    for entry in archive.entries().map_err(damaged)? {
        let entry = entry.map_err(damaged)?;
        let path = checked_path(folder, &String::from_utf8_lossy(&entry.path_bytes()))?;
        if is_leftover(&path) {
            continue;
        }
        let target = String::from_utf8_lossy(&entry.link_name_bytes().unwrap_or_default()).into_owned();
        match entry.header().entry_type() {
            EntryType::XGlobalHeader => {}
            EntryType::Directory => files.add_folder(&path)?,
            EntryType::Symlink => files.add_link(&path, files::parent(&path), &target)?,
            EntryType::Link => files.add_link(&path, folder, &target)?,
            EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                let is_executable = entry.header().mode().is_ok_and(|mode| mode & 0o100 != 0);
                files.add(&path, entry, is_executable)?;
            }
            _ => return Err(files::not_a_file(&path)),
        }
    }
    Ok(())
}
