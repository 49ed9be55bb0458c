//! Turning what was handed in into a bot: a folder, an archive, or one source file.
//!
//! A submission is read into memory within the limits, looked at there, and only then written out as a copy. So the
//! original never changes, and nothing is written for a submission that is refused.

mod archive;
mod copy;
mod files;
mod folder;
mod java;
mod mains;
mod makefile;
mod project;
mod recipe;
mod recognise;
mod revision;
mod source;
mod submission;
#[cfg(test)]
mod tests;

pub use archive::{MAX_ARCHIVE_BYTES, is_archive, pack_zip};
pub use copy::{COPIES_FOLDER, copy_into};
pub use files::disk_bytes;
pub use recipe::Recipe;
pub use revision::copy_revision;
pub use submission::{Original, Submission, is_submission, name_of};
