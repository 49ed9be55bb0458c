//! Finding the source file that a bot starts from, and the usual way to run it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::files::Files;
use super::paths::{ancestors, file_name, has_suffix, join, parent, relative, stem};
use super::recipe::{Choice, PROGRAM, argument, command, program};
use super::sources::Sources;
use super::{java, node, source};
use crate::prepare::languages::Usual;

/// The files that could be the bot, once those that the evidence speaks against are left out.
pub(super) struct Mains {
    pub(super) paths: Vec<String>,
    /// Whether they read standard input, as every bot must.
    pub(super) read_input: bool,
}

/// Whether it is a source file in a language that needs no `bot.toml`.
pub(super) fn can_be_recognised(path: &str) -> bool {
    usual(path).is_some()
}

fn usual(path: &str) -> Option<&'static Usual> {
    source::language(path)?.usual.as_ref().filter(|usual| has_suffix(path, usual.sources))
}

/// Which source files import, include or open which.
struct Imports<'a> {
    /// The files that refer to each name that a source file has, with or without its suffix.
    users: BTreeMap<&'a str, BTreeSet<&'a str>>,
}

impl<'a> Imports<'a> {
    fn new(sources: &'a Sources, paths: &[&'a str]) -> Imports<'a> {
        let known: HashSet<&str> = paths.iter().flat_map(|path| [stem(path), file_name(path)]).collect();
        let mut users: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for &path in paths {
            for name in source::references(path, sources.text(path)).intersection(&known) {
                users.entry(name).or_default().insert(path);
            }
        }
        Imports { users }
    }

    fn users_of(&self, path: &str) -> impl Iterator<Item = &'a str> {
        [stem(path), file_name(path)].into_iter().filter_map(|name| self.users.get(name)).flatten().copied()
    }

    fn imports_python(&self, user: &str, used: &str) -> bool {
        has_suffix(used, &["py"]) && self.users_of(used).any(|other| other == user)
    }
}

pub(super) fn find(files: &Files, sources: &Sources) -> Mains {
    let all: Vec<&str> = sources.paths().filter(|path| usual(path).is_some()).collect();
    let imports = Imports::new(sources, &all);
    let readers = readers_of_input(sources, &all, &imports);
    let tests: BTreeSet<&str> = all.iter().copied().filter(|path| source::is_test(path)).collect();
    let is_library = |path: &str| {
        let is_used = imports.users_of(path).any(|user| user != path && !tests.contains(user));
        // A script that is imported can still be meant to run, if it says so.
        let runs_itself = is_compiled(path) || sources.text(path).contains("__main__");
        is_used && !runs_itself
    };

    let mut paths: Vec<&str> = all.iter().copied().filter(|path| can_start(sources, path)).collect();
    prefer(&mut paths, |path| readers.contains(path));
    prefer(&mut paths, |path| !tests.contains(path));
    prefer(&mut paths, |path| !is_library(path));
    if let [first, second] = paths[..]
        && let Some(main) = main_of_pair(sources, &imports, first, second)
    {
        paths = vec![main];
    }
    // A package that was copied in may have scripts of its own.
    prefer(&mut paths, |path| !files.has(&join(parent(path), "__init__.py")));
    let read_input = paths.iter().any(|path| readers.contains(path));
    Mains { paths: paths.into_iter().map(str::to_owned).collect(), read_input }
}

/// Keeps only the paths that fit, unless none does.
fn prefer(paths: &mut Vec<&str>, fits: impl Fn(&str) -> bool) {
    let fitting: Vec<&str> = paths.iter().copied().filter(|path| fits(path)).collect();
    if !fitting.is_empty() {
        *paths = fitting;
    }
}

/// The files that read standard input, themselves or through a file that they use.
fn readers_of_input<'a>(sources: &Sources, all: &[&'a str], imports: &Imports<'a>) -> BTreeSet<&'a str> {
    let mut pending: Vec<&str> = all.iter().copied().filter(|path| reads_input(sources, path)).collect();
    // The files of a Go module use each other without naming each other.
    if pending.iter().any(|path| has_suffix(path, &["go"])) {
        pending.extend(all.iter().filter(|path| has_suffix(path, &["go"])));
    }
    let mut readers: BTreeSet<&str> = pending.iter().copied().collect();
    let mut seen_names = BTreeSet::new();
    while let Some(path) = pending.pop() {
        // Files of one name have the same users.
        if !seen_names.insert(file_name(path)) {
            continue;
        }
        for user in imports.users_of(path) {
            if readers.insert(user) {
                pending.push(user);
            }
        }
    }
    readers
}

fn reads_input(sources: &Sources, path: &str) -> bool {
    let text = sources.text(path);
    usual(path).is_some_and(|usual| usual.input.iter().any(|sign| text.contains(sign)))
}

fn is_compiled(path: &str) -> bool {
    usual(path).is_some_and(|usual| usual.build.is_some())
}

fn can_start(sources: &Sources, path: &str) -> bool {
    if is_compiled(path) {
        source::has_main(sources.text(path))
    } else {
        !matches!(file_name(path), "__init__.py" | "setup.py") && !sources.text(path).trim().is_empty()
    }
}

/// Picks between two Python scripts, if one imports the other.
fn main_of_pair<'a>(sources: &Sources, imports: &Imports<'_>, first: &'a str, second: &'a str) -> Option<&'a str> {
    if imports.imports_python(first, second) {
        importer_or_imported(sources, first, second)
    } else if imports.imports_python(second, first) {
        importer_or_imported(sources, second, first)
    } else {
        None
    }
}

/// The importer is the bot if it starts the other's input loop. Otherwise it only analyses the bot, or the like.
/// `None` if the importer has a loop of its own.
fn importer_or_imported<'a>(sources: &Sources, user: &'a str, used: &'a str) -> Option<&'a str> {
    let of_user = sources.text(user);
    let of_used = sources.text(used);
    let signs = usual(used)?.input;
    if signs.iter().any(|sign| of_user.contains(sign)) {
        return None;
    }
    let loop_start = signs.iter().filter_map(|sign| of_used.find(sign)).min()?;
    let around_loop = of_used[..loop_start].lines().rev().find_map(defined_name);
    let has_own_main = of_user.contains("def main(") && !of_user.contains(".main(");
    let starts_loop = source::words(of_user).any(|word| match word {
        "main" => !has_own_main,
        _ => Some(word) == around_loop,
    });
    Some(if starts_loop { user } else { used })
}

/// The function or class that a line of Python begins to define, at the outermost level.
fn defined_name(line: &str) -> Option<&str> {
    let rest = line.strip_prefix("def ").or(line.strip_prefix("class "))?;
    source::words(rest).next()
}

/// How to build and run the bot that starts from `main`, which `find` returned.
pub(super) fn choice(files: &mut Files, sources: &Sources, main: &str) -> Option<Choice> {
    let usual = usual(main)?;
    let folder = project_folder(files, parent(main));
    let script = || Choice::runs(folder, None, command(usual.command, [argument(main, folder)]));
    Some(match (source::language(main)?.names[0], usual.build) {
        ("java", Some(build)) => java::choice(files, sources, main, build, usual.command),
        ("go", Some(build)) => go_choice(files, sources, main, build),
        ("rust", Some(build)) => compiled(folder, command(build, [argument(main, folder)])),
        (_, Some(build)) => compiled(folder, command(build, c_arguments(files, sources, main, folder))),
        ("python", None) => python_module(files, sources, main, usual).unwrap_or_else(script),
        _ => node::script_choice(files, sources, main, folder),
    })
}

/// The folder to run in: that of the code, or the one above a `src` that holds nothing but code.
fn project_folder<'a>(files: &Files, code: &'a str) -> &'a str {
    let is_only_code = file_name(code) == "src" && files.inside(code).all(|path| source::language(path).is_some());
    if is_only_code { parent(code) } else { code }
}

fn compiled(folder: &str, mut build: Vec<String>) -> Choice {
    build.extend(["-o".into(), PROGRAM.into()]);
    Choice::runs(folder, Some(build), vec![program(PROGRAM)])
}

/// The main file, the other C and C++ files that belong with it, the folders of the headers, and the usual libraries.
fn c_arguments(files: &Files, sources: &Sources, main: &str, folder: &str) -> Vec<String> {
    let own: Vec<&str> = files.own().filter(|path| relative(path, folder).is_some()).collect();
    let code = own.iter().copied().filter(|path| has_suffix(path, &["c", "cpp", "cc", "cxx"]));
    let included: HashSet<&str> = code.clone().flat_map(|path| source::references(path, sources.text(path))).collect();
    let belongs = |path: &&str| {
        let is_test = source::is_test(relative(path, folder).unwrap_or(path));
        !is_test && !source::has_main(sources.text(path)) && !included.contains(file_name(path))
    };
    let headers = own.iter().filter(|path| has_suffix(path, &["h", "hpp"]));
    let header_folders: BTreeSet<&str> = headers.filter_map(|path| relative(parent(path), folder)).collect();
    let to_compile = [main].into_iter().chain(code.filter(belongs)).map(|path| argument(path, folder));
    let includes = header_folders.into_iter().map(|inner| format!("-I{}", program(inner)));
    to_compile.chain(includes).chain(["-lm".into(), "-pthread".into()]).collect()
}

/// A file that imports from its own package runs only as a module, from the folder above that package.
fn python_module(files: &Files, sources: &Sources, main: &str, usual: &Usual) -> Option<Choice> {
    let mut package = Some(parent(main)).filter(|folder| !folder.is_empty())?;
    while !parent(package).is_empty() && files.has(&join(parent(package), "__init__.py")) {
        package = parent(package);
    }
    let name = file_name(package);
    let imports = ["from .".into(), format!("from {name}."), format!("import {name}.")];
    let has_namesake = files.has(&join(parent(main), &format!("{name}.py")));
    let is_import = |line: &str| {
        imports.iter().any(|start| line.starts_with(start))
            || (!has_namesake && line.starts_with(&format!("from {name} ")))
    };
    let module = relative(main, parent(package))?.strip_suffix(".py")?.replace('/', ".");
    let is_module = sources.text(main).lines().any(is_import);
    is_module.then(|| Choice::runs(parent(package), None, command(usual.command, ["-m".into(), module])))
}

/// A module's package is built by its folder. Without a `go.mod`, Go must be given each file.
fn go_choice(files: &Files, sources: &Sources, main: &str, build: &str) -> Choice {
    let package = parent(main);
    let mut build = command(build, ["-o".into(), PROGRAM.into()]);
    let module = ancestors(package).find(|folder| files.has(&join(folder, "go.mod")));
    if let Some(module) = module {
        build.push(program(relative(package, module).unwrap_or_default()));
    } else {
        let is_beside = |path: &&str| parent(path) == package && has_suffix(path, &["go"]);
        let belongs = |path: &&str| !path.ends_with("_test.go") && !source::has_main(sources.text(path));
        let others = files.inside(package).filter(is_beside).filter(belongs);
        build.extend([main].into_iter().chain(others).map(|path| argument(path, package)));
    }
    Choice::runs(module.unwrap_or(package), Some(build), vec![program(PROGRAM)])
}
