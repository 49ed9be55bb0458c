//! Java's rules on file names and packages.

use std::collections::BTreeSet;

use super::files::{Files, has_suffix, parent, relative, stem};
use super::recipe::{Choice, argument, command};
use super::source::{self, words};

const CLASSES: &str = "classes.out";

/// Undoes what `javac` would refuse: a byte-order mark, a comment that is not UTF-8, and a file that an upload
/// or a download has renamed.
pub(super) fn repair(files: &mut Files) {
    for path in Vec::from_iter(files.own().filter(|path| has_suffix(path, &["java"])).map(str::to_owned)) {
        let text = files.text(&path).into_owned();
        files.set_text(&path, text.clone());
        let public = declared_types(&text).find(|(is_public, _)| *is_public);
        public.into_iter().for_each(|(_, name)| files.rename(&path, &format!("{name}.java")));
    }
}

pub(super) fn choice(files: &Files, main: &str, compile: &str, run: &str) -> Choice {
    let text = files.text(main);
    let package = package(&text);
    // The folders of a package are optional for `javac`, which is given every file.
    let root =
        parent(main).strip_suffix(&package.replace('.', "/")).filter(|root| root.is_empty() || root.ends_with('/'));
    let root = root.map_or(parent(main), |root| root.trim_end_matches('/'));
    let above = ["src/main/java", "src"].iter().find_map(|usual| root.strip_suffix(usual));
    let folder = above.filter(|above| above.is_empty() || above.ends_with('/')).unwrap_or(root).trim_end_matches('/');

    let used = source::references(files, main);
    let belongs = |path: &&str| {
        let is_extra = |inner| {
            source::is_test(inner)
                || files.text(path).contains("import org.junit")
                || source::has_main(&files.text(path))
        };
        has_suffix(path, &["java"])
            && relative(path, root).is_some_and(|inner| !is_extra(inner) || used.contains(stem(path)))
    };
    let mut sources: Vec<&str> = files.own().filter(belongs).collect();
    // Of two copies of one class, the one in a folder such as `old` is the deeper.
    sources.sort_by_key(|path| path.matches('/').count());
    let mut classes = BTreeSet::new();
    let sources = [main].into_iter().chain(sources);
    let sources = sources.filter(|path| classes.insert((self::package(&files.text(path)), stem(path))));

    let jars = files.own().filter(|path| has_suffix(path, &["jar"])).filter_map(|path| relative(path, folder));
    let class_path = Vec::from_iter([CLASSES].into_iter().chain(jars)).join(if cfg!(windows) { ";" } else { ":" });
    let options = ["-d", CLASSES, "-cp", &class_path].map(str::to_owned);
    let build = command(compile, options.into_iter().chain(sources.map(|path| argument(path, folder))));
    let before_main = &text[..text.find("void main").unwrap_or(text.len())];
    let class = declared_types(before_main).last().map_or(stem(main), |(_, name)| name);
    let class = if package.is_empty() { class.to_owned() } else { format!("{package}.{class}") };
    Choice::runs(folder, Some(build), command(run, ["-cp".into(), class_path, class]))
}

fn package(text: &str) -> String {
    let declared = text.lines().find_map(|line| line.trim().strip_prefix("package ")?.split_once(';'));
    declared.map_or(String::new(), |(name, _)| Vec::from_iter(words(name)).join("."))
}

/// The names of the outermost types, which are declared without indentation, and whether each is public.
fn declared_types(text: &str) -> impl Iterator<Item = (bool, &str)> {
    text.lines().filter(|line| line.starts_with(char::is_alphabetic)).filter_map(|line| {
        let mut words = words(line).skip_while(|word| matches!(*word, "public" | "final" | "abstract" | "sealed"));
        let is_type = matches!(words.next()?, "class" | "interface" | "enum" | "record");
        Some((line.starts_with("public"), words.next()?)).filter(|_| is_type)
    })
}
