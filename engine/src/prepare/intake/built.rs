//! Telling what a build has made from what was handed in ready-made.

use std::collections::BTreeSet;

use super::files::Files;
use super::left_out::Why;
use super::paths::{file_name, has_suffix, stem};
use crate::prepare::binary;

/// The endings of source files that are compiled into objects and programs.
const COMPILED: &[&str] = &["c", "cc", "cpp", "cxx", "s", "rs", "go", "cs", "hs", "zig", "swift", "dart"];

/// Leaves out what has its source beside it. It would count as a change, and a build could take it for up to date.
pub(super) fn leave_out(files: &mut Files) {
    let stems_of = |suffixes: &[&str]| -> BTreeSet<&str> {
        files.own().filter(|path| has_suffix(path, suffixes)).map(stem).collect()
    };
    let compiled = stems_of(COMPILED);
    let classes = stems_of(&["java", "kt", "scala"]);
    let is_built = |path: &&str| {
        if has_suffix(path, &["class"]) {
            // An inner class is named like `Bot$Cell`.
            classes.contains(stem(path).split('$').next().unwrap_or_default())
        } else if has_suffix(path, &["o", "obj"]) {
            compiled.contains(stem(path))
        } else {
            let is_named_as_program = !file_name(path).contains('.') || has_suffix(path, &["out", "exe"]);
            !compiled.is_empty() && is_named_as_program && binary::is_binary(files.bytes(path))
        }
    };
    let built = files.own().filter(is_built).filter(|path| !files.selection.is_included(path));
    for path in built.map(str::to_owned).collect::<Vec<_>>() {
        files.by_path.remove(&path);
        files.left_out.add(Why::Built, &path);
    }
}
