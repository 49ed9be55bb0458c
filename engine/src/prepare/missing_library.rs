//! Telling from what a bot or its build wrote that it lacks a library, and saying what there is here.

use std::path::Path;

use super::listing::files_in;
use crate::text;

/// One line, if `output` shows that a library is missing. `python_packages` are the organiser's.
pub(super) fn hint(dir: &Path, output: &str, python_packages: &[String], is_sandboxed: bool) -> Option<String> {
    if let Some(name) = between(output, "No module named '", "'") {
        let name = name.split('.').next().unwrap_or_default();
        return Some(other_case(dir, name).unwrap_or_else(|| python(dir, name, python_packages, is_sandboxed)));
    }
    if let Some(name) = between(output, "No matching distribution found for ", "\n") {
        return Some(python(dir, name, python_packages, is_sandboxed));
    }
    let of_node = ["Cannot find module '", "Cannot find package '"];
    if let Some(name) = of_node.iter().find_map(|start| between(output, start, "'")) {
        return Some(node(dir, name));
    }
    if let Some(tool) = missing_npm_tool(dir, output) {
        return Some(npm(tool));
    }
    java(dir, output).or_else(|| go(output)).or_else(|| rust(output))
}

fn python(dir: &Path, name: &str, packages: &[String], is_sandboxed: bool) -> String {
    let list = ["requirements.txt", "pyproject.toml"].into_iter().find(|list| dir.join(list).is_file());
    let list = list.map(|list| format!(" The referee does not install what {list} lists.")).unwrap_or_default();
    let here = match packages {
        [] if is_sandboxed => {
            " No Python packages are listed here, and the sandbox hides those installed with --user.".into()
        }
        [] => String::new(),
        _ => format!(" The Python packages here are {}.", text::list(packages.iter().map(String::as_str), "and")),
    };
    format!(
        "It needs the Python package `{}`, which is not installed.{here}{list} \
         Put it in the bot's folder, or ask the organiser to add it to `python_packages`.",
        shown(name)
    )
}

fn node(dir: &Path, name: &str) -> String {
    let is_file = name.starts_with(['.', '/']) || name.contains(":\\");
    if !is_file {
        return npm(name);
    }
    let file = name.rsplit(['/', '\\']).next().unwrap_or_default();
    let stem = file.split('.').next().unwrap_or_default();
    other_case(dir, stem).unwrap_or_else(|| format!("It imports `{}`, which is not among its files.", shown(file)))
}

fn npm(name: &str) -> String {
    format!(
        "It needs `{}` from npm, which is not installed. There are no npm packages here, and the referee does not \
         install what package.json lists. Hand in node_modules too, with include = [\"node_modules\"] in bot.toml, \
         or bundle the bot into one file.",
        shown(name)
    )
}

/// A script of `package.json` has called a program that `npm install` would have put there, such as `tsc`.
fn missing_npm_tool<'a>(dir: &Path, output: &'a str) -> Option<&'a str> {
    let line = output.lines().find(|line| line.starts_with("sh: ") && line.ends_with("not found"))?;
    line.rsplit(": ").nth(1).filter(|_| dir.join("package.json").is_file())
}

fn java(dir: &Path, output: &str) -> Option<String> {
    let signs = [
        ("error: package ", " does not exist"),
        ("java.lang.NoClassDefFoundError: ", "\n"),
        ("Could not resolve all files for configuration '", "'"),
        ("Could not transfer artifact ", " "),
    ];
    let name = signs.iter().find_map(|(start, end)| between(output, start, end))?.replace('/', ".");
    let folder = format!("{}/", name.replace('.', "/"));
    // A class in no package, or in one of the bot's own, is no library.
    if !name.contains('.') || name.contains(' ') || files_in(dir).any(|file| file.contains(&folder)) {
        return None;
    }
    let list = ["pom.xml", "build.gradle", "build.gradle.kts"].into_iter().find(|list| dir.join(list).is_file());
    let list = list.map(|list| format!(", and the referee does not fetch what {list} lists")).unwrap_or_default();
    Some(format!(
        "It needs the Java library `{}`, which is not installed. There is only Java's own library here{list}. \
         Put the library's jar in the bot's folder.",
        shown(&name)
    ))
}

fn go(output: &str) -> Option<String> {
    let signs = [("no required module provides package ", ";"), ("go: downloading ", " "), ("providing package ", " ")];
    let name = signs.iter().find_map(|(start, end)| between(output, start, end))?;
    let is_missing = !output.contains("go: downloading ") || output.contains("GOPROXY=off");
    is_missing.then(|| {
        format!(
            "It needs the Go module `{}`, which is not installed. Run `go mod vendor`, and hand in the vendor folder too.",
            shown(name)
        )
    })
}

fn rust(output: &str) -> Option<String> {
    let name = between(output, "no matching package named `", "`").filter(|_| output.contains("offline"))?;
    Some(format!(
        "It needs the crate `{}`, which is not installed. Run `cargo vendor`, and hand in what that makes too.",
        shown(name)
    ))
}

/// The bot may have the file itself, under a name that works only where letter case is ignored.
fn other_case(dir: &Path, name: &str) -> Option<String> {
    let file = files_in(dir).find(|file| {
        let stem = Path::new(file).file_stem().unwrap_or_default();
        stem != name && stem.eq_ignore_ascii_case(name)
    })?;
    Some(format!("It imports `{}`, but the file is `{}`. Letter case matters here.", shown(name), shown(&file)))
}

/// The text between two marks on one line.
fn between<'a>(output: &'a str, start: &str, end: &str) -> Option<&'a str> {
    let (_, rest) = output.split_once(start)?;
    let line = rest.lines().next()?;
    if end == "\n" { Some(line.trim()) } else { Some(line.split_once(end)?.0) }
}

fn shown(name: &str) -> String {
    text::shorten(&text::escape(name), 60)
}
