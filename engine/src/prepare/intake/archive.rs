//! Unpacking an archive into a submission's files, and packing a zip.

use std::io::{self, Cursor, Read, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::files::Files;
use super::member::{Member, Visitor};
use super::paths::{file_name, has_suffix, is_bot_file, parent};
use super::refusal::{MAX_ARCHIVE_BYTES, Refusal, archive_too_large, damaged, not_a_file};
use super::selection::{ENVIRONMENT_MARK, MAX_BOT_FILE_BYTES, Selection};
use super::tar_reader::{self, Gunzip};
use super::zip_reader;

/// Whether a file is named like an archive. Kinds that cannot be unpacked count too, so that their authors are told.
pub fn is_archive(name: &str) -> bool {
    has_suffix(name, &["zip", "tar", "gz", "tgz", "rar", "7z", "xz", "bz2", "zst"])
}

/// Adds an archive's files to `folder`.
pub(super) fn unpack(archive: &[u8], folder: &str, files: &mut Files) -> Result<(), Refusal> {
    // What says that a file is to be left out, or kept, may come after that file. So the archive is gone through twice.
    visit(archive, folder, &mut files.selection)?;
    visit(archive, folder, &mut Unpacking { folder, files })?;
    files.copy_links()
}

/// Its content decides its kind, as people rename archives.
fn visit(archive: &[u8], folder: &str, visitor: &mut dyn Visitor) -> Result<(), Refusal> {
    let unsupported = |kind| Err(format!("it is a {kind} archive, which cannot be read\nHand in a zip or a tar.gz."));
    match archive {
        _ if archive.len() as u64 > MAX_ARCHIVE_BYTES => Err(archive_too_large()),
        [] => Err(damaged("the archive is an empty file")),
        _ if tar_reader::is_tar(archive) => tar_reader::visit(archive, folder, visitor),
        [0x1f, 0x8b, ..] => tar_reader::visit(Gunzip::new(archive), folder, visitor),
        [b'R', b'a', b'r', b'!', ..] => unsupported("RAR"),
        [b'7', b'z', 0xbc, ..] => unsupported("7z"),
        [0xfd, b'7', b'z', ..] => unsupported("tar.xz"),
        [b'B', b'Z', b'h', ..] => unsupported("tar.bz2"),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => unsupported("tar.zst"),
        _ if zip_reader::is_zip(archive) => zip_reader::visit(archive, folder, visitor),
        _ => Err(damaged("it is named like an archive, but is no zip or tar.gz")),
    }
}

impl Visitor for Selection {
    fn wants(&mut self, path: &str) -> bool {
        if file_name(path) == ENVIRONMENT_MARK {
            self.add_environment(parent(path));
        }
        is_bot_file(path) && self.has_room_for_bot_file() && self.reason_to_leave_out(path).is_none()
    }

    fn take(&mut self, path: &str, member: Member<'_>) -> Result<(), Refusal> {
        if let Member::File { content, .. } = member {
            let mut bytes = Vec::new();
            content.take(MAX_BOT_FILE_BYTES).read_to_end(&mut bytes).map_err(damaged)?;
            self.add_bot_file(path, &bytes);
        }
        Ok(())
    }
}

struct Unpacking<'a> {
    folder: &'a str,
    files: &'a mut Files,
}

impl Visitor for Unpacking<'_> {
    fn wants(&mut self, path: &str) -> bool {
        !self.files.leaves_out(path)
    }

    fn take(&mut self, path: &str, member: Member<'_>) -> Result<(), Refusal> {
        match member {
            Member::Folder => self.files.add_folder(path),
            Member::Link(target) => self.files.add_link(path, parent(path), &target),
            Member::HardLink(target) => self.files.add_link(path, self.folder, &target),
            Member::File { content, stated_bytes, is_executable } => {
                self.files.add(path, content, stated_bytes, is_executable)
            }
            Member::Other => Err(not_a_file(path)),
        }
    }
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
