//! The limits on a submission, and the words in which one is refused.

use crate::text;

pub(super) const MAX_BYTES: u64 = 200 << 20;
pub(super) const MAX_FILES: usize = 10_000;
pub const MAX_ARCHIVE_BYTES: u64 = 50 << 20;

/// Why a submission cannot be used: the cause, and on later lines the fix. It is escaped.
pub(super) type Refusal = String;

pub(super) fn shown(path: &str) -> String {
    text::shorten(&text::escape(path), 100)
}

/// The first few paths, for a message.
pub(super) fn listed(paths: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut paths = paths.into_iter();
    let first: Vec<String> = paths.by_ref().take(6).map(|path| shown(path.as_ref())).collect();
    let first = first.join(", ");
    match paths.count() {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}

pub(super) fn damaged(why: impl std::fmt::Display) -> Refusal {
    format!("it is damaged: {}\nPack it again, and hand that in.", text::shorten(&text::escape(&why.to_string()), 200))
}

pub(super) fn too_large() -> Refusal {
    format!("it is over the limit of {} MB unpacked\nLeave out what the bot does not need.", MAX_BYTES >> 20)
}

pub(super) fn not_a_file(path: &str) -> Refusal {
    format!("{} is a device, pipe or socket, and no ordinary file\nRemove it.", shown(path))
}

pub(super) fn too_many(things: &str) -> Refusal {
    let limit = text::thousands(MAX_FILES as u64);
    format!("it is over the limit of {limit} {things}\nLeave out what the bot does not need.")
}

pub(super) fn file_and_folder(path: &str) -> Refusal {
    damaged(format_args!("`{path}` is both a file and a folder"))
}

pub(super) fn archive_too_large() -> Refusal {
    format!("the archive is over the limit of {} MB\nLeave out what the bot does not need.", MAX_ARCHIVE_BYTES >> 20)
}
