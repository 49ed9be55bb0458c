//! What can be told from a source file without compiling it.

use std::collections::HashSet;
use std::path::Path;

use super::paths::{file_name, has_suffix, stem};
use crate::prepare::languages::Language;

/// How far after `main` its `{` or `;` is looked for.
const MAX_SIGNATURE_BYTES: usize = 200;

pub(super) fn language(path: &str) -> Option<&'static Language> {
    Language::of_file(Path::new(&file_name(path).to_lowercase()))
}

/// Whether it is named like code that a person writes.
pub(super) fn is_code(path: &str) -> bool {
    language(path).is_some() && !has_suffix(path, &["class", "jar", "so", "wasm", "dll", "exe"])
}

/// The names that a source file imports, includes or opens. They may name no file at all.
pub(super) fn references<'a>(path: &str, text: &'a str) -> HashSet<&'a str> {
    let mut names = HashSet::new();
    if !is_code(path) {
        return names;
    }
    let is_java = has_suffix(path, &["java"]);
    for line in text.lines().map(str::trim_start) {
        let is_import = ["import ", "from ", "mod ", "pub mod "].iter().any(|start| line.starts_with(start));
        let is_comment = line.starts_with(['/', '*']);
        // Java uses the classes of its own package without importing them.
        if is_import || (is_java && !is_comment) {
            names.extend(words(line));
        }
        let quoted = line.split(['"', '\'']).skip(1).step_by(2);
        let quoted_paths = quoted.filter(|quoted| quoted.contains(['.', '/']));
        for part in quoted_paths.flat_map(|quoted| quoted.split('/')) {
            names.insert(part);
            // A header comes with the file that implements it.
            if has_suffix(part, &["h", "hpp"]) {
                names.insert(stem(part));
            }
        }
    }
    names
}

/// Whether a file or folder is among some references. Code is imported without its suffix.
pub(super) fn is_named(path: &str, is_referred_to: impl Fn(&str) -> bool) -> bool {
    is_referred_to(file_name(path)) || (language(path).is_some() && is_referred_to(stem(path)))
}

pub(super) fn is_test(path: &str) -> bool {
    let name = stem(path);
    let lower = path.to_lowercase();
    let is_test_word = |word: &str| matches!(word, "test" | "tests" | "conftest" | "spec");
    lower.split(['/', '_', '-', '.']).any(is_test_word) || name.starts_with("Test") || name.ends_with("Test")
}

/// Whether it defines a function named `main`.
pub(super) fn has_main(text: &str) -> bool {
    let mut code = text.lines().map(str::trim_start).filter(|line| !line.starts_with(['/', '*']));
    code.any(|line| line.match_indices("main").any(|(at, name)| defines_main(&line[..at], &line[at + name.len()..])))
}

/// `before` and `after` are the parts of a line around the word `main`.
fn defines_main(before: &str, after: &str) -> bool {
    let after = &after[..after.floor_char_boundary(MAX_SIGNATURE_BYTES)];
    let types = ["int", "void", "fn", "func", "auto", "signed", "_t"];
    let follows_type = before.ends_with([' ', '\t']) && types.iter().any(|word| before.trim_end().ends_with(word));
    // A call or a declaration ends before any body begins.
    let has_no_body = after.find(['{', ';']).is_some_and(|end| after[end..].starts_with(';'));
    (before.is_empty() || follows_type) && after.trim_start().starts_with('(') && !has_no_body
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_').filter(|word| !word.is_empty())
}
