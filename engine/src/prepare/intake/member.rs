//! What the readers of zip and tar archives have in common.

use std::io::Read;

use unicode_normalization::UnicodeNormalization;

use super::paths::checked_path;
use super::refusal::Refusal;

/// One thing in an archive.
pub(super) enum Member<'a> {
    Folder,
    /// Its target is followed from the link's own folder.
    Link(String),
    /// Its target is followed from the top of the archive.
    HardLink(String),
    File {
        content: &'a mut dyn Read,
        stated_bytes: u64,
        is_executable: bool,
    },
    /// A device, a pipe or a socket.
    Other,
}

/// Is shown the members of an archive, in the order in which they were packed.
pub(super) trait Visitor {
    /// A member that is not wanted is not opened.
    fn wants(&mut self, path: &str) -> bool;

    fn take(&mut self, path: &str, member: Member<'_>) -> Result<(), Refusal>;
}

/// The path of a member of an archive that is unpacked into `folder`.
pub(super) fn member_path(folder: &str, name: &str) -> Result<String, Refusal> {
    // Dropbox packs the top folder under this name.
    if name == "/" { Ok(folder.to_owned()) } else { checked_path(folder, &composed(name)) }
}

/// macOS may store `ü` as two characters, while a program that opens the file has it as one.
pub(super) fn composed(name: &str) -> String {
    if name.is_ascii() { name.to_owned() } else { name.nfc().collect() }
}
