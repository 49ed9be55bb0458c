//! A bot's files on their way to a worker, as a tar archive that is known by its hash.

use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use walkdir::WalkDir;

use crate::error::{Error, Result, cause};
use crate::text;

/// A copy that the referee has made, so it has no links, and never changes.
pub(crate) struct SentFolder {
    path: PathBuf,
    hash: OnceLock<String>,
}

impl SentFolder {
    pub(crate) fn new(path: &Path) -> SentFolder {
        SentFolder { path: path.to_owned(), hash: OnceLock::new() }
    }

    /// The files are read when it is first asked for.
    pub(crate) fn hash(&self) -> Result<&str> {
        if let Some(hash) = self.hash.get() {
            return Ok(hash);
        }
        let mut hasher = blake3::Hasher::new();
        self.pack(&mut hasher)?;
        Ok(self.hash.get_or_init(|| hasher.finalize().to_string()))
    }

    /// The same files always give the same bytes.
    pub(super) fn pack(&self, output: &mut dyn Write) -> Result<()> {
        let mut archive = tar::Builder::new(output);
        archive.mode(tar::HeaderMode::Deterministic);
        archive.follow_symlinks(false);
        archive.sparse(false);
        let mut add_all = || {
            for entry in WalkDir::new(&self.path).min_depth(1).sort_by_file_name() {
                let path = entry?.into_path();
                archive.append_path_with_name(&path, path.strip_prefix(&self.path).unwrap_or(&path))?;
            }
            archive.finish()
        };
        add_all().map_err(|error| Error::Failed(format!("cannot send {}: {}", text::path(&self.path), cause(&error))))
    }
}

/// Writes what `pack` made into the new folder `to`, if it has this hash.
pub(crate) fn unpack_folder(archive: &mut dyn Read, hash: &str, to: &Path) -> io::Result<()> {
    let mut whole = tempfile::tempfile()?;
    io::copy(archive, &mut whole)?;
    whole.rewind()?;
    if blake3::Hasher::new().update_reader(&whole)?.finalize().to_string() != hash {
        return Err(io::Error::other("they did not arrive as they were sent"));
    }
    whole.rewind()?;
    tar::Archive::new(io::BufReader::new(whole)).unpack(to)
}
