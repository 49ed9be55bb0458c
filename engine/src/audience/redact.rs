//! Hides the organiser's paths and environment values, which a bot's output may quote.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;

use crate::record::{Fault, Finding, LogEntry};
use crate::results::Contest;
use crate::spec::{BotId, BotSpec, Command};
use crate::text::{Explanation, Untrusted};

/// A shorter value, such as `3` or `true`, cannot be told from a log's own words.
const SHORTEST_SECRET: usize = 6;
const HIDDEN: &str = "…";
/// How absolute paths begin on the usual systems. Text such as `/3/4` or `/hit/miss` is no path.
#[rustfmt::skip]
const USUAL_ROOTS: &[&str] = &[
    "home", "Users", "root", "usr", "opt", "srv", "var", "tmp", "private", "mnt", "media", "Volumes", "etc", "lib", "bin",
    "nix", "run", "data", "scratch", "afs", "net", "nfs", "export", "Library", "Applications",
];

/// Its methods name every field of what they copy, so that a new field cannot slip through.
pub(super) struct Redactor<'a> {
    /// The values that `env` sets.
    secrets: Vec<&'a str>,
    /// Folders with a space or the like in their names, where a path would seem to end.
    odd_folders: Vec<String>,
    /// The organiser's folders, and all those above them. Their names may be those of people.
    folders: BTreeSet<String>,
}

impl<'a> Redactor<'a> {
    /// Each bot has its own redactor. Otherwise one entrant's `env` could hide words in the others' faults.
    /// From the bot's own entrant, it does not hide the values that they set themselves.
    pub fn of_bot(contest: &'a Contest, bot: BotId, is_for_owner: bool) -> Redactor<'a> {
        let mut folders: Vec<&Path> = contest.file().and_then(Path::parent).into_iter().collect();
        let mut values = Vec::new();
        if let Some(command) = contest.bots()[bot].command() {
            folders.push(&command.dir);
            folders.extend(command.argv.iter().filter_map(|word| Path::new(word).parent()));
            if !(is_for_owner && command.is_env_own) {
                values.extend(command.env.values().map(String::as_str));
            }
        }
        Redactor::hiding(&folders, &values)
    }

    /// An excluded entry's folder is not stored, but it lies among the others.
    pub fn of_excluded(contest: &'a Contest) -> Redactor<'a> {
        let commands = contest.bots().iter().filter_map(BotSpec::command);
        let folders = commands.map(|command| command.dir.as_path());
        let paths: Vec<&Path> = folders.chain(contest.file().and_then(Path::parent)).collect();
        Redactor::hiding(&paths, &[])
    }

    pub fn of_trial(contest: &'a Contest, given: Option<&'a Command>) -> Redactor<'a> {
        let folders: Vec<&Path> = contest.file().and_then(Path::parent).into_iter().collect();
        let values: Vec<&str> = given.iter().flat_map(|command| command.env.values()).map(String::as_str).collect();
        Redactor::hiding(&folders, &values)
    }

    fn hiding(paths: &[&Path], values: &[&'a str]) -> Redactor<'a> {
        let paths: Vec<String> = paths.iter().filter_map(|path| path.to_str()).map(with_slashes).collect();
        let absolute = paths.iter().map(|path| without_drive(path)).filter(|path| path.starts_with('/'));
        let folders = absolute.flat_map(|path| Path::new(path).ancestors()).filter_map(Path::to_str);
        let odd_folders = folders.clone().filter(|folder| !last_part(folder).chars().all(is_path_char));
        let secrets = values.iter().copied().filter(|value| value.len() >= SHORTEST_SECRET);
        Redactor {
            secrets: longest_first(secrets),
            odd_folders: longest_first(odd_folders).into_iter().map(str::to_owned).collect(),
            folders: folders.map(str::to_owned).collect(),
        }
    }

    pub fn finding(&self, finding: &Finding) -> Finding {
        Finding {
            step: finding.step,
            grade: finding.grade,
            detail: self.explanation(&finding.detail),
            fault: finding.fault.as_ref().map(|fault| self.fault(fault)),
            log: finding.log.iter().map(|entry| self.log_entry(entry)).collect(),
        }
    }

    pub fn fault(&self, fault: &Fault) -> Fault {
        Fault {
            by: fault.by,
            message: fault.message,
            reason: fault.reason,
            detail: self.untrusted(&fault.detail),
            asked: self.untrusted(&fault.asked),
            reply: self.untrusted(&fault.reply),
            hint: self.untrusted(&fault.hint),
            stderr: self.untrusted(&fault.stderr),
            predates_rerun: fault.predates_rerun,
        }
    }

    pub fn log_entry(&self, entry: &LogEntry) -> LogEntry {
        LogEntry {
            by: entry.by,
            moment: entry.moment,
            stream: entry.stream,
            text: self.untrusted(&entry.text),
            time_ms: entry.time_ms,
            retry_error: entry.retry_error.as_ref().map(|error| self.apply(error)),
        }
    }

    /// The command that repeats a build is the organiser's, so it is left out.
    pub fn explanation(&self, explanation: &Explanation) -> Explanation {
        Explanation {
            summary: self.apply(&explanation.summary),
            command: None,
            details: explanation.details.iter().map(|line| self.apply(line)).collect(),
        }
    }

    pub fn untrusted(&self, text: &Untrusted) -> Untrusted {
        self.apply(text.raw()).into()
    }

    /// A variable's value becomes `…`, and an absolute path `…/file.py`.
    fn apply(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for secret in &self.secrets {
            text = text.replace(secret, HIDDEN);
        }
        let text: String = text.split_inclusive('\n').map(with_slashes).collect();
        self.hide_paths(&text)
    }

    fn hide_paths(&self, text: &str) -> String {
        let mut redacted = String::with_capacity(text.len());
        let mut rest = text;
        while let Some(slash) = rest.find('/') {
            redacted += &rest[..slash];
            rest = &rest[slash..];
            let known = self.known_folder(rest);
            let end = rest[known..].find(|next| !is_path_char(next)).map_or(rest.len(), |end| known + end);
            let path = &rest[..end];
            rest = &rest[end..];

            if known > 0 || (may_begin_path(&redacted) && self.is_path(path, &redacted)) {
                redacted += HIDDEN;
                if path.len() > known && self.may_show_last_part(path) {
                    redacted += "/";
                    redacted += last_part(path);
                }
            } else {
                redacted += path;
            }
        }
        redacted + rest
    }

    /// `text` begins with a slash, and follows `before`.
    fn is_path(&self, text: &str, before: &str) -> bool {
        let Some((root, _)) = text.trim_matches('/').split_once('/') else { return false };
        let is_known_root = USUAL_ROOTS.contains(&root) || self.folders.contains(&format!("/{root}"));
        let mut before = before.chars().rev();
        let follows_drive = before.next() == Some(':') && before.next().is_some_and(|drive| drive.is_ascii_uppercase());
        is_known_root || follows_drive || has_ending(text)
    }

    /// The name of a file or a program may be the cause of a failure. That of a folder may be a person's.
    fn may_show_last_part(&self, path: &str) -> bool {
        let path = path.trim_end_matches(['/', '.']);
        let (above, _) = path.rsplit_once('/').unwrap_or_default();
        let has_folders_inside =
            self.folders.iter().any(|folder| folder.strip_prefix(above).is_some_and(|rest| rest.starts_with('/')));
        let is_like_a_home = path.trim_matches('/').matches('/').count() < 2 || has_folders_inside;
        !self.folders.contains(path) && (has_ending(path) || !is_like_a_home)
    }

    /// The length of the odd folder that the text begins with, perhaps after the slashes of `file://`; else 0.
    fn known_folder(&self, text: &str) -> usize {
        let skipped = if text.starts_with("///") { 2 } else { 0 };
        let folder = self.odd_folders.iter().find(|folder| text[skipped..].starts_with(*folder));
        folder.map_or(0, |folder| skipped + folder.len())
    }
}

/// Turns backslashes into slashes from the first Windows path on. Results made on Windows may be read on any system.
fn with_slashes(line: &str) -> String {
    let mut backslashes = line.match_indices('\\').map(|(at, _)| at);
    let start = backslashes.find(|&at| begins_windows_path(line, at)).unwrap_or(line.len());
    let (before, path) = line.split_at(start);
    // Python doubles each backslash when it quotes a path.
    before.to_owned() + &path.replace(r"\\", "/").replace('\\', "/")
}

/// Whether the backslash at `at` is the first one of a path such as `C:\Users` or `\\server\home`.
fn begins_windows_path(line: &str, at: usize) -> bool {
    let mut before = line[..at].chars().rev();
    match before.next() {
        Some(':') => {
            let has_drive_letter = before.next().is_some_and(|drive| drive.is_ascii_alphabetic());
            let is_inside_word = before.next().is_some_and(char::is_alphanumeric);
            has_drive_letter && !is_inside_word
        }
        None | Some(' ' | '"' | '(') => line[at..].starts_with(r"\\"),
        Some(_) => false,
    }
}

fn without_drive(path: &str) -> &str {
    match path.split_once(':') {
        Some((drive, rest)) if drive.len() == 1 => rest,
        _ => path,
    }
}

fn longest_first<'a>(texts: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let sorted: BTreeSet<_> = texts.map(|text| (Reverse(text.len()), text)).collect();
    sorted.into_iter().map(|(_, text)| text).collect()
}

fn last_part(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

/// Whether it ends as a file's name does, such as in `.py`.
fn has_ending(path: &str) -> bool {
    let name = last_part(path).trim_matches('.');
    name.rsplit_once('.').is_some_and(|(_, ending)| ending.starts_with(char::is_alphabetic))
}

fn is_path_char(character: char) -> bool {
    character.is_alphanumeric() || "/._-+~@%".contains(character)
}

/// Whether an absolute path can start after `before`. It cannot start inside a word, as in `1/2/3` or
/// `src/bin/bot.rs`, unless that word is a compiler flag or a colour code.
fn may_begin_path(before: &str) -> bool {
    let word = &before[before.trim_end_matches(is_path_char).len()..];
    let is_flag = word.starts_with('-') && word.chars().count() == 2;
    word.is_empty() || is_flag || ends_with_colour_code(before)
}

fn ends_with_colour_code(text: &str) -> bool {
    let Some(code) = text.strip_suffix('m') else { return false };
    code.trim_end_matches(|character: char| character.is_ascii_digit() || character == ';').ends_with("\x1b[")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_and_set_values_are_hidden_and_other_text_is_kept() {
        let folder = Path::new("/home/kim/class 4b/Ada L");
        let redactor = Redactor::hiding(&[folder], &["hunter2", "3"]);
        for (written, shown) in [
            (r#"File "/home/kim/class 4b/Ada L/bot.py", line 3"#, r#"File "…/bot.py", line 3"#),
            ("at file:///home/kim/class 4b/bo/bot.mjs:7:1", "at file:…/bot.mjs:7:1"),
            ("HOME=/home/kim PWD=/home/kim/class 4b", "HOME=… PWD=…"),
            ("cc -I/opt/kim/include \x1b[1;35m/usr/lib/é.py\x1b[0m", "cc -I…/include \x1b[1;35m…/é.py\x1b[0m"),
            ("sh: /usr/local/bin/uvtool: not found", "sh: …/uvtool: not found"),
            ("in /home/kim/class 4b/Bo and /home/lee.", "in … and …"),
            ("the token is hunter2 at level 3", "the token is … at level 3"),
        ] {
            assert_eq!(redactor.apply(written), shown);
        }
        for kept in ["hit 3/10 / 1/2/3 // src/bin/bot.rs ./a/b.c </b> /", "seen /3/4 /1.5/2.5 /hit/miss", ""] {
            assert_eq!(redactor.apply(kept), kept);
        }
    }

    #[test]
    fn windows_paths_are_hidden_on_every_system() {
        let redactor = Redactor::hiding(&[Path::new(r"C:\Users\Kim Lee\my bot")], &[]);
        for (written, shown) in [
            (r#"File "C:\Users\Kim Lee\my bot\bot.py", line 3"#, r#"File "C:…/bot.py", line 3"#),
            (r"No such file: 'C:\\Users\\Kim Lee\\w.json'", "No such file: 'C:…/w.json'"),
            (r"at \\server\kim\bot.mjs:7", "at …/bot.mjs:7"),
            (r"said:\n caf\xe9", r"said:\n caf\xe9"),
        ] {
            assert_eq!(redactor.apply(written), shown);
        }
    }
}
