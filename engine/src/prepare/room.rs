//! Whether a build may have failed only for want of room on the disk.

use std::io::{self, ErrorKind, Read};
use std::path::Path;

use referee_process::sys;

use crate::error::{Error, Result};
use crate::text;

/// With less room than this, no failure is held against a build.
const LITTLE_BYTES: u64 = 4 << 20;
/// The same for a build that says that it ran out, as a compiler then removes what it had written.
const LITTLE_IF_SAID_BYTES: u64 = 128 << 20;
const COMPLAINTS: [&str; 3] = ["no space left", "quota exceeded", "not enough space"];

/// Call when a build in `folder` has failed with this output.
pub(super) fn check(folder: &Path, output: &str) -> Result<()> {
    let output = output.to_lowercase();
    let is_said = COMPLAINTS.iter().any(|words| output.contains(words));
    let wanted = if is_said { LITTLE_IF_SAID_BYTES } else { LITTLE_BYTES };
    let problem = if sys::is_full(folder) || sys::free_bytes(folder).is_some_and(|free| free < wanted) {
        "is full, or nearly so"
    } else if is_over_quota(folder, wanted) {
        "has no more room within your quota"
    } else {
        return Ok(());
    };
    let folder = text::path(folder);
    Err(Error::Failed(format!(
        "a build failed, and the disk of {folder} {problem}\nMake room there; no bot was charged."
    )))
}

/// Only writing shows a quota on every filesystem.
fn is_over_quota(folder: &Path, bytes: u64) -> bool {
    let write = || {
        let mut file = tempfile::tempfile_in(folder)?;
        io::copy(&mut io::repeat(1).take(bytes), &mut file)?;
        file.sync_data()
    };
    write().is_err_and(|error| matches!(error.kind(), ErrorKind::QuotaExceeded | ErrorKind::StorageFull))
}
