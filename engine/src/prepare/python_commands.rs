//! Commands that name their author's own Python environment, which is on their laptop and not here.

use super::host::Host;
use super::languages::Language;
use super::program::locate_on;
use crate::spec::Command;

/// The options of `uv run` that take the next word as their value.
#[rustfmt::skip]
const UV_VALUE_OPTIONS: &[&str] = &[
    "--with", "-w", "--with-requirements", "--python", "-p", "--project", "--extra", "--group", "--no-group",
    "--only-group", "--package", "--env-file", "--index", "--cache-dir",
];

/// The words to start in place of `argv`, which is the bot's command or its build.
///
/// `.venv/bin/python` and `uv run` become `python3`, which has the organiser's packages if there are any. Without
/// such packages, that happens only if the bot's own way is missing here.
pub(super) fn adapt(argv: &[String], command: &Command, host: &Host) -> Vec<String> {
    let has_packages = !host.python_packages().is_empty();
    let program = argv.first().map_or("", String::as_str);
    let adapted = if program == "uv" {
        let is_missing = || locate_on(host, &argv[..1], command).is_err();
        uv_arguments(&argv[1..]).filter(|_| has_packages || is_missing())
    } else if let Some(start) = environment_program(program) {
        let path = command.dir.join(program.replace('\\', "/"));
        let is_missing = path.symlink_metadata().is_err() && locate_on(host, &argv[..1], command).is_err();
        // A build may make an environment of its own, from packages that were handed in.
        let is_built = command.build.is_some() && path.is_file();
        (is_missing || (has_packages && !is_built)).then(|| [start, argv[1..].to_vec()].concat())
    } else {
        None
    };
    match adapted {
        Some(arguments) => [vec!["python3".into()], arguments].concat(),
        None => argv.to_vec(),
    }
}

/// For the Python or the pip of a virtual environment in the bot's folder: the first arguments that make Python do the same.
fn environment_program(program: &str) -> Option<Vec<String>> {
    let parts: Vec<&str> = program.split(['/', '\\']).filter(|part| *part != ".").collect();
    let [environment, "bin" | "Scripts", name] = parts[..] else { return None };
    let name = name.trim_end_matches(".exe");
    if environment.is_empty() {
        None
    } else if matches!(name, "pip" | "pip3") {
        Some(vec!["-m".into(), "pip".into()])
    } else {
        is_python(name).then(Vec::new)
    }
}

/// The arguments that make Python do what `uv` would with these.
fn uv_arguments(words: &[String]) -> Option<Vec<String>> {
    let mut rest = words;
    let mut is_running = false;
    loop {
        let (word, after) = rest.split_first()?;
        rest = match word.as_str() {
            // It would only install packages.
            "sync" if !is_running => return Some(vec!["-c".into(), String::new()]),
            "run" if !is_running => {
                is_running = true;
                after
            }
            "-m" | "--module" => return Some([&["-m".into()], after].concat()),
            option if UV_VALUE_OPTIONS.contains(&option) => after.get(1..)?,
            option if option.starts_with('-') => after,
            program if is_running && is_python(program) => return Some(after.to_vec()),
            script if is_running && script.ends_with(".py") => return Some(rest.to_vec()),
            _ => return None,
        };
    }
}

fn is_python(program: &str) -> bool {
    Language::of_interpreter(program).is_some_and(|language| language.names[0] == "python")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn uv_is_understood_with_and_without_its_options() {
        for (written, for_python) in [
            ("run bot.py --fast", Some("bot.py --fast")),
            ("--quiet run --with numpy --no-sync python3.12 -u bot.py", Some("-u bot.py")),
            ("run -p 3.12 -m mybot.main", Some("-m mybot.main")),
            ("sync --frozen", Some("-c ")),
            ("run mybot", None),
            ("run --with", None),
            ("pip install numpy", None),
        ] {
            let words: Vec<String> = written.split(' ').map(str::to_owned).collect();
            assert_eq!(uv_arguments(&words).map(|words| words.join(" ")).as_deref(), for_python, "{written}");
        }
    }
}
