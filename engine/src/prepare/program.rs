//! What to run, and finding it before play.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::{env, fs};

use rustix::fs::{Access, access};
use serde::{Deserialize, Serialize};

use super::Confinement;
use crate::text;

/// Everything needed to start a bot or a build.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Launch {
    pub program: Program,
    pub arguments: Vec<String>,
    pub dir: PathBuf,
    /// Set on top of the referee's own environment, or the sandbox's.
    pub env: BTreeMap<String, String>,
    /// For the referee to watch. A confined program's bound is in `confinement`, and its keeper watches that.
    pub memory_bytes: Option<u64>,
    pub confinement: Option<Confinement>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Program {
    /// The running referee's own executable.
    Referee,
    At(PathBuf),
}

/// Finds a command's program as a shell in `dir` would, or says what is wrong and how to mend it.
pub fn locate(argv: &[String], dir: &Path, env: &BTreeMap<String, String>) -> Result<PathBuf, String> {
    let Some(name) = argv.first() else { return Err("the command is empty".into()) };
    if !dir.is_dir() {
        return Err(format!("its folder {} does not exist", text::path(dir)));
    }
    let search_path = env.get("PATH").map(OsString::from).or_else(|| env::var_os("PATH")).unwrap_or_default();
    let program = find(name, dir, &search_path).ok_or_else(|| not_found(argv, dir, &search_path))?;
    if !is_executable(&program) {
        let shown = text::shell_word(&program.to_string_lossy());
        return Err(format!(
            "{shown} is not executable\nRun `chmod +x {shown}`, or begin the command with its interpreter."
        ));
    }
    check_first_line(&program, dir, &search_path)?;
    check_script(argv, dir)?;
    Ok(program)
}

fn find(name: &str, dir: &Path, search_path: &OsString) -> Option<PathBuf> {
    if name.contains('/') {
        return Some(dir.join(name).components().collect::<PathBuf>()).filter(|path| path.is_file());
    }
    env::split_paths(search_path).map(|folder| dir.join(folder).join(name)).find(|path| is_executable(path))
}

fn is_executable(path: &Path) -> bool {
    path.is_file() && access(path, Access::EXEC_OK).is_ok()
}

fn not_found(argv: &[String], dir: &Path, search_path: &OsString) -> String {
    let (name, folder) = (text::inert(&argv[0]), text::path(dir));
    let unsplit = (2..=argv.len()).map(|words| argv[..words].join(" ")).find(|path| dir.join(path).is_file());
    if let Some(path) = unsplit {
        format!("there is no `{name}` in {folder}\nQuote a path with spaces: {}", text::shell_word(&path))
    } else if name.contains('/') {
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

/// The kernel reports a script's bad first line only as "not found" or "bad format".
fn check_first_line(program: &Path, dir: &Path, search_path: &OsString) -> Result<(), String> {
    let mut head = Vec::new();
    if fs::File::open(program).and_then(|file| file.take(256).read_to_end(&mut head)).is_err() {
        return Ok(());
    }
    let shown = text::path(program);
    let Some(line) = head.strip_prefix(b"#!").and_then(|rest| rest.split(|&byte| byte == b'\n').next()) else {
        let is_text = !head.contains(&0);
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
    let interpreter = match line.split_whitespace().collect::<Vec<_>>()[..] {
        ["/usr/bin/env", name] | [name, ..] => name,
        [] => "",
    };
    match find(interpreter, dir, search_path) {
        Some(_) => Ok(()),
        None => Err(format!(
            "{shown} needs `{}`, which is not installed\nInstall it, or mend the #! line.",
            text::inert(interpreter)
        )),
    }
}

/// `python3 bot.py` with no `bot.py` is as missing as a missing program.
fn check_script(argv: &[String], dir: &Path) -> Result<(), String> {
    const INTERPRETERS: [&str; 10] = ["python", "pypy", "node", "ruby", "perl", "php", "lua", "sh", "bash", "java"];
    const SCRIPTS: [&str; 10] = ["py", "js", "mjs", "rb", "pl", "php", "lua", "sh", "java", "jar"];
    let program =
        argv[0].rsplit('/').next().unwrap_or_default().trim_end_matches(|c: char| c == '.' || c.is_ascii_digit());
    let Some(script) = argv[1..].iter().find(|word| !matches!(word.as_str(), "-u" | "-jar")) else { return Ok(()) };
    let is_script =
        !script.starts_with('-') && script.rsplit_once('.').is_some_and(|(_, ending)| SCRIPTS.contains(&ending));
    if INTERPRETERS.contains(&program) && is_script && !dir.join(script).exists() {
        return Err(format!(
            "there is no `{}` in {}\nCheck the path, or set `dir` to the bot's folder.",
            text::inert(script),
            text::path(dir)
        ));
    }
    Ok(())
}
