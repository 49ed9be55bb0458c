//! Java's rules on file names and packages.

use std::collections::BTreeSet;

use super::files::Files;
use super::paths::{depth, has_suffix, parent, relative, stem};
use super::recipe::{Choice, argument, command};
use super::source::{self, words};
use super::sources::{MAX_START_BYTES, Sources};

const CLASSES: &str = "classes.out";

/// Undoes what `javac` would refuse: a byte-order mark, a comment that is not UTF-8, and a file that an upload
/// or a download has renamed. Returns the sources as they are afterwards.
pub(super) fn repair(files: &mut Files, sources: Sources) -> Sources {
    let mut is_changed = false;
    for path in sources.paths().filter(|path| has_suffix(path, &["java"])) {
        let text = sources.text(path);
        // Storing the decoded text leaves plain UTF-8.
        if files.bytes(path).len() <= MAX_START_BYTES && files.bytes(path) != text.as_bytes() {
            files.set(path, text.into());
        }
        if let Some((_, name)) = declared_types(text).find(|(is_public, _)| *is_public) {
            files.rename(path, &format!("{name}.java"));
            is_changed |= !files.has(path);
        }
    }
    if is_changed { Sources::of(files) } else { sources }
}

/// How to build and run the bot that starts from `main`. `compile` and `run` are the starts of the two commands.
pub(super) fn choice(files: &Files, sources: &Sources, main: &str, compile: &str, run: &str) -> Choice {
    let text = sources.text(main);
    let root = source_root(main, &package(text));
    let folder = project_folder(root);
    let class_path = class_path(files, folder);

    let mut build = command(compile, ["-d", CLASSES, "-cp", &class_path].map(str::to_owned));
    for path in to_compile(files, sources, main, root) {
        build.push(argument(path, folder));
    }
    let argv = command(run, ["-cp".into(), class_path, main_class(main, text)]);
    Choice::runs(folder, Some(build), argv)
}

/// The folder that the packages start from. Their folders are optional for `javac`, which is given every file.
fn source_root<'a>(main: &'a str, package: &str) -> &'a str {
    match parent(main).strip_suffix(&package.replace('.', "/")) {
        Some(root) if root.is_empty() || root.ends_with('/') => root.trim_end_matches('/'),
        _ => parent(main),
    }
}

/// The folder to run in: the one above `src/main/java` or `src`, or else the root of the sources.
fn project_folder(root: &str) -> &str {
    let above = ["src/main/java", "src"].iter().find_map(|usual| root.strip_suffix(usual));
    let folder = above.filter(|above| above.is_empty() || above.ends_with('/')).unwrap_or(root);
    folder.trim_end_matches('/')
}

/// The files to compile, with `main` first. Tests and other programs are left out, unless `main` uses them.
fn to_compile<'a>(files: &'a Files, sources: &Sources, main: &'a str, root: &str) -> Vec<&'a str> {
    let used = source::references(main, sources.text(main));
    let mut paths = Vec::new();
    for path in files.own().filter(|path| has_suffix(path, &["java"])) {
        let Some(inner) = relative(path, root) else { continue };
        let text = sources.text(path);
        let is_extra = source::is_test(inner) || text.contains("import org.junit") || source::has_main(text);
        if !is_extra || used.contains(stem(path)) {
            paths.push(path);
        }
    }
    // Of two copies of one class, keep the higher. The deeper is in a folder such as `old`.
    paths.sort_by_cached_key(|path| depth(path));
    paths.insert(0, main);
    let mut classes = BTreeSet::new();
    paths.retain(|&path| !sources.has(path) || classes.insert((package(sources.text(path)), stem(path))));
    paths
}

/// The compiled classes, and every jar in the bot's folder.
fn class_path(files: &Files, folder: &str) -> String {
    let jars = files.own().filter(|path| has_suffix(path, &["jar"]));
    let mut parts = vec![CLASSES];
    parts.extend(jars.filter_map(|path| relative(path, folder)));
    parts.join(if cfg!(windows) { ";" } else { ":" })
}

/// The full name of the class that has the `main` method.
fn main_class(path: &str, text: &str) -> String {
    let before_main = &text[..text.find("void main").unwrap_or(text.len())];
    let class = declared_types(before_main).last().map_or(stem(path), |(_, name)| name);
    let package = package(text);
    if package.is_empty() { class.to_owned() } else { format!("{package}.{class}") }
}

fn package(text: &str) -> String {
    let declared = text.lines().find_map(|line| line.trim().strip_prefix("package ")?.split_once(';'));
    let Some((name, _)) = declared else { return String::new() };
    let parts: Vec<&str> = words(name).collect();
    parts.join(".")
}

/// The names of the outermost types, which are declared without indentation, and whether each is public.
fn declared_types(text: &str) -> impl Iterator<Item = (bool, &str)> {
    text.lines().filter(|line| line.starts_with(char::is_alphabetic)).filter_map(|line| {
        let mut words = words(line).skip_while(|word| matches!(*word, "public" | "final" | "abstract" | "sealed"));
        let keyword = words.next()?;
        let name = words.next()?;
        let is_type = matches!(keyword, "class" | "interface" | "enum" | "record");
        is_type.then_some((line.starts_with("public"), name))
    })
}
