//! Finding the source file that a bot starts from, and the usual way to run it.

use std::collections::{BTreeMap, BTreeSet};

use super::files::{Files, ancestors, file_name, has_suffix, join, parent, relative, stem};
use super::recipe::{Choice, PROGRAM, argument, command, program};
use super::{java, source};
use crate::prepare::languages::Usual;

/// The files that could be the bot, after all that the evidence rules out.
pub(super) struct Mains {
    pub(super) paths: Vec<String>,
    /// Whether they read standard input, as every bot must.
    pub(super) read_input: bool,
}

fn usual(path: &str) -> Option<&'static Usual> {
    source::language(path)?.usual.as_ref().filter(|usual| has_suffix(path, usual.sources))
}

pub(super) fn find(files: &Files) -> Mains {
    let sources: Vec<(&str, &Usual)> = files.own().filter_map(|path| Some((path, usual(path)?))).collect();
    let references: BTreeMap<&str, BTreeSet<String>> =
        sources.iter().map(|&(path, _)| (path, source::references(files, path))).collect();
    // Who uses each name, so that every step below takes one pass over the files.
    let mut users: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (&path, names) in &references {
        names.iter().for_each(|name| users.entry(name).or_default().push(path));
    }
    let users_of = |path: &str| [stem(path), file_name(path)].map(|name| users.get(name).map_or(&[][..], |it| it));

    let reads_input = |&&(path, usual): &&(&str, &Usual)| {
        let text = files.text(path);
        usual.input.iter().any(|sign| text.contains(sign))
    };
    let mut pending: Vec<&str> = sources.iter().filter(reads_input).map(|&(path, _)| path).collect();
    let (mut readers, mut seen_names) = (BTreeSet::from_iter(pending.clone()), BTreeSet::new());
    while let Some(path) = pending.pop() {
        let new_users = users_of(path).into_iter().flatten().filter(|_| !seen_names.contains(file_name(path)));
        pending.extend(new_users.filter(|user| readers.insert(**user)));
        seen_names.insert(file_name(path));
    }

    let can_start = |&&(path, usual): &&(&str, &Usual)| match usual.build {
        Some(_) => source::has_main(&files.text(path)),
        None => !matches!(file_name(path), "__init__.py" | "setup.py") && !files.text(path).trim().is_empty(),
    };
    let mut paths: Vec<&str> = sources.iter().filter(can_start).map(|&(path, _)| path).collect();
    let tests: BTreeSet<&str> = references.keys().copied().filter(|path| source::is_test(path)).collect();
    // A script that is imported can still be meant to run, if it says so.
    let is_library = |path: &str| {
        let is_used = users_of(path).into_iter().flatten().any(|user| *user != path && !tests.contains(user));
        let runs_itself =
            usual(path).is_some_and(|usual| usual.build.is_some()) || files.text(path).contains("__main__");
        is_used && !runs_itself
    };
    let evidence: [&dyn Fn(&str) -> bool; 3] =
        [&|path| readers.contains(path), &|path| !tests.contains(path), &|path| !is_library(path)];
    for fits in evidence {
        let fitting: Vec<&str> = paths.iter().copied().filter(|path| fits(path)).collect();
        paths = if fitting.is_empty() { paths } else { fitting };
    }
    if let [first, second] = paths[..] {
        let imports = |[user, used]: &[&str; 2]| has_suffix(used, &["py"]) && source::is_named(used, &references[user]);
        let pair = [[first, second], [second, first]].into_iter().find(imports);
        paths = pair.and_then(|[user, used]| importer_or_imported(files, user, used)).map_or(paths, |main| vec![main]);
    }
    let read_input = paths.iter().any(|path| readers.contains(path));
    Mains { paths: paths.into_iter().map(str::to_owned).collect(), read_input }
}

/// For two Python scripts of which one imports the other: the importer if it starts the other's loop, and otherwise,
/// as with a script that only analyses the bot, the imported one. `None` if the importer has a loop of its own.
fn importer_or_imported<'a>(files: &Files, user: &'a str, used: &'a str) -> Option<&'a str> {
    let (of_user, of_used, signs) = (files.text(user), files.text(used), usual(used)?.input);
    let before_loop = &of_used[..signs.iter().filter_map(|sign| of_used.find(sign)).min()?];
    let function = before_loop
        .lines()
        .rev()
        .find_map(|line| source::words(line.strip_prefix("def ").or(line.strip_prefix("class "))?).next());
    let defines_main = of_user.contains("def main(") && !of_user.contains(".main(");
    let starts_loop = source::words(&of_user)
        .any(|word| (Some(word) == function || word == "main") && !(word == "main" && defines_main));
    (!signs.iter().any(|sign| of_user.contains(sign))).then_some(if starts_loop { user } else { used })
}

/// How to build and run the bot that starts from `main`, which `find` returned.
pub(super) fn choice(files: &mut Files, main: &str) -> Option<Choice> {
    let (usual, folder) = (usual(main)?, project_folder(files, parent(main)).to_owned());
    let script = || command(usual.command, [argument(main, &folder)]);
    Some(match (source::language(main)?.names[0], usual.build) {
        ("java", Some(build)) => java::choice(files, main, build, usual.command),
        ("rust", Some(build)) => compiled(&folder, command(build, [argument(main, &folder)])),
        (_, Some(build)) => compiled(&folder, command(build, c_arguments(files, main, &folder))),
        ("python", None) => python_module(files, main, usual).unwrap_or_else(|| Choice::runs(&folder, None, script())),
        _ => {
            declare_module_type(files, main);
            Choice::runs(&folder, None, script())
        }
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
fn c_arguments(files: &Files, main: &str, folder: &str) -> Vec<String> {
    let own: Vec<&str> = files.own().filter(|path| relative(path, folder).is_some()).collect();
    let code = own.iter().copied().filter(|path| has_suffix(path, &["c", "cpp", "cc", "cxx"]));
    let included: BTreeSet<String> = code.clone().flat_map(|path| source::references(files, path)).collect();
    let belongs = |path: &&str| {
        let is_test = source::is_test(relative(path, folder).unwrap_or(path));
        !is_test && !source::has_main(&files.text(path)) && !included.contains(file_name(path))
    };
    let headers = own.iter().filter(|path| has_suffix(path, &["h", "hpp"]));
    let header_folders: BTreeSet<&str> = headers.filter_map(|path| relative(parent(path), folder)).collect();
    let sources = [main].into_iter().chain(code.filter(belongs)).map(|path| argument(path, folder));
    let includes = header_folders.into_iter().map(|inner| format!("-I{}", program(inner)));
    sources.chain(includes).chain(["-lm".into(), "-pthread".into()]).collect()
}

/// A file that imports from its own package runs only as a module, from the folder above that package.
fn python_module(files: &Files, main: &str, usual: &Usual) -> Option<Choice> {
    let mut package = Some(parent(main)).filter(|folder| !folder.is_empty())?;
    while !parent(package).is_empty() && files.has(&join(parent(package), "__init__.py")) {
        package = parent(package);
    }
    let name = file_name(package);
    let imports = ["from .".into(), format!("from {name}."), format!("import {name}.")];
    let has_namesake = files.has(&join(parent(main), &format!("{name}.py")));
    let is_import = |line: &str| {
        imports.iter().any(|start| line.starts_with(start))
            || !has_namesake && line.starts_with(&format!("from {name} "))
    };
    let module = relative(main, parent(package))?.strip_suffix(".py")?.replace('/', ".");
    let is_module = files.text(main).lines().any(is_import);
    is_module.then(|| Choice::runs(parent(package), None, command(usual.command, ["-m".into(), module])))
}

/// Without a `package.json`, Node would look above the submission, and older versions would refuse `import`.
fn declare_module_type(files: &mut Files, main: &str) {
    let mut folders = ancestors(parent(main));
    if has_suffix(main, &["js"]) && !folders.any(|folder| files.has(&join(folder, "package.json"))) {
        let is_module = files.text(main).lines().any(|line| line.starts_with("import "));
        let kind = if is_module { "module" } else { "commonjs" };
        let folder = project_folder(files, parent(main));
        files.set_text(&join(folder, "package.json"), format!("{{\"type\":\"{kind}\"}}\n"));
    }
}
