//! A bot as it was at a git revision, copied apart from the working tree.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{ChildStdout, Stdio};

use super::copy::write_once;
use super::git_rules::git_in;
use crate::error::{Error, Result, cause};
use crate::text::{self, Untrusted};

/// Copies the folder `bot`, or the folder of that file, into `copies`. Returns the path of `bot` there.
pub fn copy_revision(copies: &Path, name: &Untrusted, bot: &Path, revision: &str) -> Result<PathBuf> {
    let refuse = |why: &str| Error::Input(format!("cannot use {}@{}: {why}", text::path(bot), text::escape(revision)));
    let file = bot.file_name().filter(|_| bot.is_file());
    let folder = match bot.parent() {
        Some(parent) if file.is_some() => Path::new(".").join(parent),
        _ => Path::new(".").join(bot),
    };
    let git = |arguments: &[&str]| git_in(&folder, arguments);
    let resolve = |object: &str, missing: &str| {
        let output = git(&["rev-parse", "--verify", "--quiet", "--end-of-options", object]).output();
        let output = output.map_err(|error| refuse(&format!("git cannot be run: {}\nInstall git.", cause(&error))))?;
        if output.status.success() {
            return Ok(text::from_bytes(&output.stdout).trim().to_owned());
        }
        let stderr = text::from_bytes(&output.stderr);
        match text::escape_lines(&stderr).next() {
            Some(complaint) => Err(refuse(&format!("git says: {complaint}\nThe bot must be in a git repository."))),
            None => Err(refuse(missing)),
        }
    };
    let unknown = "git knows no such commit\n`git log --oneline` lists them. In CI, fetch more than the last one.";
    let commit = resolve(&format!("{revision}^{{commit}}"), unknown)?;
    let absent = "it is not in that commit\nCommit it, or name a later revision.";
    resolve(&format!("{commit}:./{}", file.unwrap_or_default().to_string_lossy()), absent)?;
    let tree = resolve(&format!("{commit}:./"), absent)?;

    let copy = copies.join(format!("{}-{tree:.16}", text::file_stem(name)));
    write_once(&copy, name, |draft| {
        let mut archive = git(&["archive", "--format=tar", &commit]).stdout(Stdio::piped()).spawn()?;
        let unpacked = archive.stdout.take().map_or(Ok(()), |stream| unpack(stream, draft));
        // Wait for git even if unpacking failed, so that no process is left behind.
        let status = archive.wait()?;
        unpacked?;
        if status.success() { Ok(()) } else { Err(io::Error::other("git archive failed")) }
    })?;
    Ok(match file {
        Some(file) => copy.join(file),
        None => copy,
    })
}

fn unpack(mut stream: ChildStdout, folder: &Path) -> io::Result<()> {
    tar::Archive::new(&mut stream).unpack(folder)?;
    // Git fails if the padding at the end of the archive is not read.
    io::copy(&mut stream, &mut io::sink())?;
    Ok(())
}
