//! What can be told from a source file without compiling it.

use std::collections::BTreeSet;
use std::path::Path;

use super::files::{Files, file_name, has_suffix, stem};
use crate::prepare::languages::Language;

pub(super) fn language(path: &str) -> Option<&'static Language> {
    Language::of_file(Path::new(&file_name(path).to_lowercase()))
}

/// The names that a source file imports, includes or opens. They may name no file at all.
pub(super) fn references(files: &Files, path: &str) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    if language(path).is_none() || has_suffix(path, &["class", "jar", "so", "wasm", "dll", "exe"]) {
        return names;
    }
    let text = files.text(path);
    let is_java = has_suffix(path, &["java"]);
    for line in text.lines().map(str::trim_start) {
        let is_import = ["import ", "from ", "mod ", "pub mod "].iter().any(|start| line.starts_with(start));
        let is_comment = line.starts_with(['/', '*']);
        // Java uses the classes of its own package without importing them.
        if is_import || (is_java && !is_comment) {
            names.extend(words(line).map(str::to_owned));
        }
        let quoted = line.split(['"', '\'']).skip(1).step_by(2);
        let quoted_paths = quoted.filter(|quoted| quoted.contains(['.', '/']));
        for part in quoted_paths.flat_map(|quoted| quoted.split('/')) {
            names.insert(part.to_owned());
            // A header comes with the file that implements it.
            if has_suffix(part, &["h", "hpp"]) {
                names.insert(stem(part).to_owned());
            }
        }
    }
    names
}

/// Whether a file or folder is among the `references`. Code is imported without its suffix.
pub(super) fn is_named(path: &str, references: &BTreeSet<String>) -> bool {
    references.contains(file_name(path)) || (language(path).is_some() && references.contains(stem(path)))
}

pub(super) fn is_test(path: &str) -> bool {
    let name = stem(path);
    let lower = path.to_lowercase();
    let is_test_word = |word: &str| matches!(word, "test" | "tests" | "conftest" | "spec");
    lower.split(['/', '_', '-', '.']).any(is_test_word) || name.starts_with("Test") || name.ends_with("Test")
}

/// Whether it defines a function named `main`.
pub(super) fn has_main(text: &str) -> bool {
    let defines_main = |line: &str| {
        let before = line.split_once('(').map_or("", |(before, _)| before).trim();
        let is_comment = before.starts_with(['/', '*']);
        let is_call = line.trim_end().ends_with(");");
        words(before).last() == Some("main") && !is_comment && !is_call
    };
    text.lines().any(defines_main)
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_').filter(|word| !word.is_empty())
}
