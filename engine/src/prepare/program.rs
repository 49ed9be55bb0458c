//! Finding a command's program before play, and saying what is wrong if it cannot run.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::{self, Path, PathBuf};

use referee_process::sys;

use super::host::Host;
use super::languages::Language;
use super::reach::Reach;
use super::{binary, hints, windows};
use crate::spec::Command;
use crate::system::RealPath;
use crate::text;

/// How many of a command's first words are tried as one path with unquoted spaces.
const MAX_WORDS_IN_A_PATH: usize = 16;

/// Finds a command's program as a shell in `dir` would, or says what is wrong and how to fix it.
pub fn locate(argv: &[String], dir: &Path, env: &BTreeMap<String, String>) -> Result<PathBuf, String> {
    locate_within(&Reach::ANYWHERE, argv, dir, env)
}

/// The same for a bot's command or its build, as `host` would run it.
pub(super) fn locate_on(host: &Host, argv: &[String], command: &Command) -> Result<PathBuf, String> {
    let reach = Reach::of(command.top(), host);
    let (env, _) = host.changes_for(command);
    let mut visible = host.sandbox().map(|sandbox| sandbox.env.clone()).unwrap_or_default();
    visible.extend(env.clone());
    locate_within(&reach, argv, &command.dir, &visible).map_err(|why| {
        // The sandbox's PATH leaves out the folders that it hides.
        let find_with = |env| find(argv.first()?, &command.dir, &search_path(env));
        match find_with(&env) {
            Some(hidden) if find_with(&visible).is_none() => out_of_reach(&hidden),
            _ => why,
        }
    })
}

/// Whether a command's program and script are there. Nothing is opened.
pub(super) fn is_present(argv: &[String], dir: &Path, env: &BTreeMap<String, String>) -> bool {
    let has_program = argv.first().is_some_and(|name| find(name, dir, &search_path(env)).is_some());
    dir.is_dir() && has_program && check_script(argv, dir).is_ok()
}

fn locate_within(
    reach: &Reach,
    argv: &[String],
    dir: &Path,
    env: &BTreeMap<String, String>,
) -> Result<PathBuf, String> {
    let Some(name) = argv.first() else { return Err("the command is empty".into()) };
    if !dir.is_dir() {
        return Err(format!("its folder {} does not exist", text::path(dir)));
    }
    let search_path = search_path(env);
    let program = find(name, dir, &search_path).ok_or_else(|| not_found(argv, dir, &search_path))?;
    if !reach.has(&program) {
        return Err(out_of_reach(&program.real_path().unwrap_or(program)));
    }
    let head = reach.first_bytes(&program);
    if let Some(system) = binary::foreign(&head)
        && !sys::has_handler_for(&head)
    {
        return Err(format!("`{}` {}", text::escape(name), binary::explain(system)));
    }
    if cfg!(unix) {
        check_execute_bit(&program)?;
        check_first_line(reach, &program, &head, dir, &search_path)?;
    }
    check_script(argv, dir)?;
    Ok(program)
}

fn out_of_reach(program: &Path) -> String {
    format!(
        "`{}` is outside the sandbox, at {}\n\
         Put it in the bot's folder, or have the organiser add its folder to `sandbox_read`.",
        text::escape(&program.file_name().unwrap_or_default().to_string_lossy()),
        text::path(program)
    )
}

/// The bot's own PATH if it sets one, and otherwise the referee's.
fn search_path(own_env: &BTreeMap<String, String>) -> OsString {
    let is_path = |key: &str| if cfg!(windows) { key.eq_ignore_ascii_case("PATH") } else { key == "PATH" };
    match own_env.iter().find(|(key, _)| is_path(key)) {
        Some((_, path)) => path.into(),
        None => env::var_os("PATH").unwrap_or_default(),
    }
}

/// A name with a slash is found even if it is not executable, so that the error can say so.
fn find(name: &str, dir: &Path, search_path: &OsString) -> Option<PathBuf> {
    if cfg!(windows) {
        return windows::find(name, dir, search_path);
    }
    if name.contains('/') {
        let path: PathBuf = dir.join(name).components().collect();
        return path.is_file().then_some(path);
    }
    which::which_in(name, Some(search_path), dir).ok()
}

fn not_found(argv: &[String], dir: &Path, search_path: &OsString) -> String {
    let name = text::escape(&argv[0]);
    let folder = text::path(dir);
    let unsplit = (2..=argv.len().min(MAX_WORDS_IN_A_PATH))
        .map(|words| argv[..words].join(" "))
        .find(|path| dir.join(path).is_file());
    let is_meant_as_path = name.contains(['/', '\\', '.', '~', '$']) && !dir.join(&argv[0]).is_file();
    if cfg!(windows)
        && let Some(why) = windows::explain_missing(&argv[0], dir, search_path)
    {
        why
    } else if let Ok(target) = dir.join(&argv[0]).read_link() {
        let advice = "If it is in a virtual environment from another machine, delete that or make it again.";
        format!("`{name}` is a link to {}, which does not exist\n{advice}", text::path(&target))
    } else if let Some(path) = unsplit {
        format!("there is no `{name}` in {folder}\nQuote a path with spaces: {}", text::shell_word(&path))
    } else if let Some(usual) = usual_name(&argv[0]).filter(|usual| find(usual, dir, search_path).is_some()) {
        format!("`{name}` is not on PATH, but `{usual}` is\nBegin the command with `{usual}`.")
    } else if is_meant_as_path && let Some((found, fix)) = hints::for_missing_file(&argv[0], dir) {
        format!("there is no `{name}` in {folder}{found}\n{fix}")
    } else if name.contains(path::is_separator) {
        format!("there is no `{name}` in {folder}\nCheck the path, or add a `build` command that makes it.")
    } else if dir.join(&argv[0]).is_file() {
        format!("`{name}` is not on PATH\nFor the file in {folder}, write `./{name}`, or begin with its interpreter.")
    } else if name.contains('=') {
        format!("`{name}` is no program: commands run without a shell\nSet variables with `env = {{ NAME = 1 }}`.")
    } else {
        let searched = text::path(Path::new(search_path));
        format!("`{name}` is not on PATH, nor in {folder}\nInstall it, or give its path. PATH is {searched}")
    }
}

/// The name on this system of an interpreter that is named as on Windows, such as `py` or `node.exe`.
fn usual_name(program: &str) -> Option<&'static str> {
    let name = program.rsplit(['/', '\\']).next()?.to_lowercase();
    let name = name.trim_end_matches(".exe");
    let language = Language::named(name).or_else(|| Language::of_interpreter(name))?;
    language.runtime.interpreters.first().copied()
}

fn check_execute_bit(program: &Path) -> Result<(), String> {
    if which::which(program).is_ok() {
        return Ok(());
    }
    let shown = text::shell_word(&program.to_string_lossy());
    Err(format!("{shown} is not executable\nRun `chmod +x {shown}`, or begin the command with its interpreter."))
}

/// The kernel reports a script's bad first line only as "not found" or "bad format".
fn check_first_line(
    reach: &Reach,
    program: &Path,
    head: &[u8],
    dir: &Path,
    search_path: &OsString,
) -> Result<(), String> {
    let shown = text::path(program);
    if head.starts_with(binary::BYTE_ORDER_MARK) && binary::is_script(head) {
        return Err(format!(
            "{shown} has a byte-order mark before its #! line, which breaks that line\n\
             Save it as UTF-8 without a BOM, or begin the command with its interpreter."
        ));
    }
    let Some(line) = head.strip_prefix(b"#!").and_then(|rest| rest.split(|&byte| byte == b'\n').next()) else {
        // A program that cannot be read may still run.
        let is_text = !head.contains(&0) && reach.open(program).is_ok();
        let advice = "Add one, such as `#!/bin/sh`, or begin the command with its interpreter.";
        return if is_text { Err(format!("{shown} does not begin with a #! line\n{advice}")) } else { Ok(()) };
    };
    if line.ends_with(b"\r") {
        return Err(format!(
            "{shown} has Windows line endings, which break its #! line\n\
             Save it with LF endings, or begin the command with its interpreter."
        ));
    }
    let line = String::from_utf8_lossy(line);
    let words: Vec<&str> = line.split_whitespace().collect();
    let interpreter = match words[..] {
        ["/usr/bin/env", name] | [name, ..] => name,
        [] => "",
    };
    if find(interpreter, dir, search_path).is_none() {
        let interpreter = text::escape(interpreter);
        return Err(format!("{shown} needs `{interpreter}`, which is not installed\nInstall it, or fix the #! line."));
    }
    Ok(())
}

/// Catches a command such as `python3 bot.py` when there is no `bot.py`.
fn check_script(argv: &[String], dir: &Path) -> Result<(), String> {
    let Some(script) = argv[1..].iter().find(|word| !matches!(word.as_str(), "-u" | "-jar")) else { return Ok(()) };
    if Language::of_interpreter(&argv[0]).is_none() {
        return Ok(());
    }
    if script.ends_with(".ipynb") {
        return Err(format!(
            "`{}` is a notebook, which cannot run as a bot\nExport it as a script.",
            text::escape(script)
        ));
    }
    let is_script =
        Language::of_file(Path::new(script)).is_some_and(|language| !language.runtime.interpreters.is_empty());
    if is_script && !script.starts_with('-') && !dir.join(script).exists() {
        let otherwise = || (String::new(), "Add that file, or correct the command or its `dir`.".into());
        let (found, fix) = hints::for_missing_file(script, dir).unwrap_or_else(otherwise);
        return Err(format!("there is no `{}` in {}{found}\n{fix}", text::escape(script), text::path(dir)));
    }
    Ok(())
}
