//! Project files that say what the program is: a Makefile, `Cargo.toml` and `package.json`.

use toml::Table;

use super::files::Files;
use super::paths::{file_name, join, parent, stem};
use super::recipe::{Choice, command, program};
use super::sources::{MAX_START_BYTES, Sources};
use super::{makefile, node, source};

/// The programs that a file says its project has, each with a name for messages. Other files name none.
pub(super) fn programs(files: &Files, sources: &Sources, path: &str) -> Vec<(String, Choice)> {
    let folder = parent(path);
    let text = sources.text(path);
    let mut programs: Vec<(String, Choice)> = match file_name(path) {
        "Makefile" | "makefile" | "GNUmakefile" => {
            // What was built on another machine must not count as up to date.
            let choice = |name: &str| Choice::runs(folder, Some(command("make -B", [])), vec![program(name)]);
            makefile::programs(text).into_iter().map(|name| (name.clone(), choice(&name))).collect()
        }
        "Cargo.toml" => {
            let choice = |name: &str| {
                let build = command("cargo build --release --quiet --target-dir target", [format!("--bin={name}")]);
                Choice::runs(folder, Some(build), vec![program(&format!("target/release/{name}"))])
            };
            cargo_programs(files, folder, text).into_iter().map(|name| (name.clone(), choice(&name))).collect()
        }
        "package.json" => node::package_choice(files, sources, folder).into_iter().collect(),
        _ => Vec::new(),
    };
    if programs.iter().any(|(name, _)| !source::is_test(name)) {
        programs.retain(|(name, _)| !source::is_test(name));
    }
    programs.into_iter().map(|(name, choice)| (format!("{name} in {path}"), choice)).collect()
}

fn cargo_programs(files: &Files, folder: &str, text: &str) -> Vec<String> {
    let Ok(manifest) = text.parse::<Table>() else {
        // Cargo's own message says best what is wrong.
        return vec!["bot".into()];
    };
    let name = |table: &toml::Value| Some(table.get("name")?.as_str()?.to_owned());
    let declared = manifest.get("bin").and_then(toml::Value::as_array);
    let mut names: Vec<String> = declared.into_iter().flatten().filter_map(name).collect();
    if names.is_empty()
        && files.has(&join(folder, "src/main.rs"))
        && let Some(package) = manifest.get("package").and_then(name)
    {
        names.push(package);
    }
    if names.is_empty() {
        names.extend(files.inside(&join(folder, "src/bin")).map(|path| stem(path).to_owned()));
    }
    names
}

/// Makes a Rust project its own workspace. Otherwise Cargo would search the folders above the copy for one.
pub(super) fn detach_from_workspace(files: &mut Files, folder: &str) {
    let path = join(folder, "Cargo.toml");
    if files.bytes(&path).len() > MAX_START_BYTES {
        return;
    }
    let text = String::from_utf8_lossy(files.bytes(&path));
    if text.contains("[package]") && !text.contains("workspace") {
        let detached = [files.bytes(&path), b"\n[workspace]\n"].concat();
        files.set(&path, detached);
    }
}
