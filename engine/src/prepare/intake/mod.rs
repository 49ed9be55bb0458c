//! Turning what was handed in into a bot: a folder, an archive, or one source file.
//!
//! A submission is read into memory within the limits, looked at there, and only then written out as a copy. So the
//! original never changes, and nothing is written for a submission that is refused.

mod archive;
mod built;
mod copy;
mod files;
mod folder;
mod git_rules;
mod java;
mod left_out;
mod mains;
mod makefile;
mod member;
mod no_bot;
mod node;
mod paths;
mod project;
mod recipe;
mod recognise;
mod refusal;
mod revision;
mod selection;
mod source;
mod sources;
mod submission;
mod tar_reader;
#[cfg(test)]
mod tests;
mod working_tree;
mod zip_reader;

pub use archive::{is_archive, pack_zip};
pub(super) use copy::copy_for_workers;
pub use copy::{copy_into, copy_version};
pub use files::disk_bytes;
pub use folder::Ignored;
pub use recipe::Recipe;
pub use refusal::MAX_ARCHIVE_BYTES;
pub use revision::Checkout;
pub use selection::{MAX_INCLUDES, check_include, only_includes};
pub use submission::{Original, Submission, is_submission, name_of};

pub use super::copies::COPIES_FOLDER;
