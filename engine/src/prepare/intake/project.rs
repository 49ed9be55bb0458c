//! Project files that say what the program is: a Makefile, `Cargo.toml` and `package.json`.

use toml::Table;

use super::files::{Files, checked_path, file_name, join, parent, stem};
use super::recipe::{Choice, argument, command, program};
use super::{makefile, source};

/// A longer project file is not read.
const MAX_BYTES: usize = 256 * 1024;

/// The programs that a file says its project has, each with a name for messages. Other files name none.
pub(super) fn programs(files: &Files, path: &str) -> Vec<(String, Choice)> {
    if files.by_path[path].bytes.len() > MAX_BYTES {
        return Vec::new();
    }
    let folder = parent(path);
    let text = || files.text(path);
    let mut programs: Vec<(String, Choice)> = match file_name(path) {
        "Makefile" | "makefile" | "GNUmakefile" => {
            // What was built on another machine must not count as up to date.
            let choice = |name: &str| Choice::runs(folder, Some(command("make -B", [])), vec![program(name)]);
            makefile::programs(&text()).into_iter().map(|name| (name.clone(), choice(&name))).collect()
        }
        "Cargo.toml" => {
            let choice = |name: &str| {
                let build = command("cargo build --release --quiet --target-dir target", [format!("--bin={name}")]);
                Choice::runs(folder, Some(build), vec![program(&format!("target/release/{name}"))])
            };
            cargo_programs(files, folder, &text()).into_iter().map(|name| (name.clone(), choice(&name))).collect()
        }
        "package.json" => {
            let choice = |main: &str| Choice::runs(folder, None, command("node", [argument(main, folder)]));
            node_main(files, folder, &text()).map(|main| (main.clone(), choice(&main))).into_iter().collect()
        }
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
    let text = files.text(&path);
    if text.len() <= MAX_BYTES && text.contains("[package]") && !text.contains("workspace") {
        files.set_text(&path, format!("{text}\n[workspace]\n"));
    }
}

/// The file that `npm start` would run with Node, or else the package's `main`.
fn node_main(files: &Files, folder: &str, text: &str) -> Option<String> {
    let package: serde_json::Value = serde_json::from_str(text).ok()?;
    let started = package["scripts"]["start"].as_str().and_then(|script| script.strip_prefix("node "));
    let written = [started, package["main"].as_str()].into_iter().flatten();
    written.filter_map(|main| checked_path(folder, main.trim()).ok()).find(|main| files.has(main))
}
