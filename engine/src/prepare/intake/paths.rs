//! Paths inside a submission. They are relative, have `/` between their parts, and hold no `.` or `..`.
//! The top folder is `""`.

use referee_process::sys;

use super::refusal::{Refusal, shown};
use crate::spec::BOT_FILE;

const MAX_PATH_BYTES: usize = 1000;
const MAX_NAME_BYTES: usize = 255;

/// The path that `written` stands for inside `folder`. It is refused if it leads out of that folder.
pub(super) fn checked_path(folder: &str, written: &str) -> Result<String, Refusal> {
    let refuse = |why: &str| format!("the path {} {why}\nPack the bot's own folder again.", shown(written));
    if is_absolute(written) {
        return Err(refuse("leads outside the submission"));
    }
    let mut parts = Vec::new();
    // Some Windows programs put backslashes in archives.
    for part in written.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => {
                parts.pop().ok_or_else(|| refuse("leads outside the submission"))?;
            }
            _ if part.contains('\0') => return Err(refuse("is no file name")),
            _ if !sys::allows_name(part) => {
                return Err(format!("this system allows no file named `{}`\nRename it, or leave it out.", shown(part)));
            }
            _ => parts.push(part),
        }
    }
    let path = if parts.is_empty() { folder.to_owned() } else { join(folder, &parts.join("/")) };
    let is_too_long = path.len() > MAX_PATH_BYTES || parts.iter().any(|part| part.len() > MAX_NAME_BYTES);
    if is_too_long { Err(refuse("is too long")) } else { Ok(path) }
}

pub(super) fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..])
}

pub(super) fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// A folder, and then each folder above it.
pub(super) fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| (!folder.is_empty()).then(|| parent(folder)))
}

pub(super) fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// A file's name up to its first dot.
pub(super) fn stem(path: &str) -> &str {
    file_name(path).split('.').next().unwrap_or_default()
}

pub(super) fn has_suffix(path: &str, suffixes: &[&str]) -> bool {
    path.rsplit_once('.').is_some_and(|(_, own)| suffixes.iter().any(|suffix| own.eq_ignore_ascii_case(suffix)))
}

pub(super) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

/// The path from `folder`, if it is inside it.
pub(super) fn relative<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    if folder.is_empty() { Some(path) } else { path.strip_prefix(folder)?.strip_prefix('/') }
}

/// How many folders lie between the top and this path.
pub(super) fn depth(path: &str) -> usize {
    path.bytes().filter(|&byte| byte == b'/').count()
}

/// `Bot.toml.txt` counts too, as Notepad adds a hidden `.txt` and Windows ignores letter case.
pub(super) fn is_bot_file(path: &str) -> bool {
    file_name(path).to_lowercase().trim_end_matches(".txt") == BOT_FILE
}
