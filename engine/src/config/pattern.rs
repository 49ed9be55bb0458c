//! Finding the paths that a pattern such as `submissions/*` matches.
//!
//! The `glob` crate's own search passes over a name that is not UTF-8, and a student's work would go missing with it.

use std::path::{Component, Path, PathBuf};

use glob::Pattern;
use walkdir::WalkDir;

/// A problem, and advice.
type Mistake = (String, &'static str);

/// The pattern is relative to `folder`. The paths come in the order of their names.
pub(super) fn matching_paths(folder: &Path, pattern: &str) -> Result<Vec<PathBuf>, Mistake> {
    let mut paths = vec![folder.to_owned()];
    for part in Path::new(pattern).components().filter(|part| *part != Component::CurDir) {
        let mut next = Vec::new();
        for path in paths.iter().filter(|path| path.is_dir()) {
            next.extend(matches_in(path, &part.as_os_str().to_string_lossy())?);
        }
        paths = next;
    }
    if pattern.ends_with('/') {
        paths.retain(|path| path.is_dir());
    }
    paths.sort();
    Ok(paths)
}

fn matches_in(folder: &Path, part: &str) -> Result<Vec<PathBuf>, Mistake> {
    if !part.contains(['*', '?', '[']) {
        let path = folder.join(part);
        return Ok(if path.symlink_metadata().is_ok() { vec![path] } else { Vec::new() });
    }
    let no_pattern =
        |error: glob::PatternError| (format!("this is no pattern: {}", error.msg), "write \"submissions/*\"");
    let pattern = Pattern::new(part).map_err(no_pattern)?;
    let is_any_depth = part == "**";
    let walk = if is_any_depth { WalkDir::new(folder) } else { WalkDir::new(folder).min_depth(1).max_depth(1) };
    let mut paths = Vec::new();
    for entry in walk {
        let entry = entry.map_err(|error| (error.to_string(), "make that folder readable"))?;
        let fits =
            if is_any_depth { entry.path().is_dir() } else { pattern.matches(&entry.file_name().to_string_lossy()) };
        if fits {
            paths.push(entry.into_path());
        }
    }
    Ok(paths)
}
