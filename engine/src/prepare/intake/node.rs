//! JavaScript projects, and their `package.json`.

use serde_json::Value;

use super::files::Files;
use super::paths::{ancestors, checked_path, has_suffix, join, parent};
use super::recipe::{Choice, argument, command};
use super::sources::Sources;

const PACKAGE_FILE: &str = "package.json";

/// The file that `npm start` would run with Node, or else the package's `main`, and how to build and run it.
pub(super) fn package_choice(files: &Files, sources: &Sources, folder: &str) -> Option<(String, Choice)> {
    let package = package_in(sources, folder)?;
    let build = build_of(&package);
    let written = [started_file(&package), package["main"].as_str()].into_iter().flatten();
    let paths: Vec<String> = written.filter_map(|main| checked_path(folder, main.trim()).ok()).collect();
    // The build may be about to make it. But `npm init` writes this `main` whether or not there is such a file.
    let may_be_built = |main: &&String| build.is_some() && **main != join(folder, "index.js");
    let main = paths.iter().find(|main| files.has(main) || may_be_built(main))?.clone();
    let choice = Choice::runs(folder, build, command("node", [argument(&main, folder)]));
    Some((main, choice))
}

/// How to run a script that no `package.json` names. `folder` is where it would run by itself.
pub(super) fn script_choice(files: &mut Files, sources: &Sources, main: &str, folder: &str) -> Choice {
    let runs_in = |folder, build| Choice::runs(folder, build, command("node", [argument(main, folder)]));
    match ancestors(parent(main)).find(|above| files.has(&join(above, PACKAGE_FILE))) {
        Some(project) => match package_in(sources, project).as_ref().and_then(build_of) {
            Some(build) => runs_in(project, Some(build)),
            None => runs_in(folder, None),
        },
        None => {
            // Without this file, Node would look above the submission, and older versions would refuse `import`.
            if has_suffix(main, &["js"]) {
                let is_module = sources.text(main).lines().any(|line| line.starts_with("import "));
                let kind = if is_module { "module" } else { "commonjs" };
                files.set(&join(folder, PACKAGE_FILE), format!("{{\"type\":\"{kind}\"}}\n").into());
            }
            runs_in(folder, None)
        }
    }
}

fn package_in(sources: &Sources, folder: &str) -> Option<Value> {
    serde_json::from_str(sources.text(&join(folder, PACKAGE_FILE))).ok()
}

fn build_of(package: &Value) -> Option<Vec<String>> {
    package["scripts"]["build"].is_string().then(|| command("npm run --silent build", []))
}

/// From a script such as `tsc && node --enable-source-maps dist/bot.js`.
fn started_file(package: &Value) -> Option<&str> {
    let last_command = package["scripts"]["start"].as_str()?.rsplit("&&").next()?;
    let rest = last_command.trim().strip_prefix("node ")?;
    rest.split_whitespace().find(|word| !word.starts_with('-')).filter(|word| *word != ".")
}
