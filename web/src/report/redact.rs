//! Hides the organiser's paths and environment values, which a bot's output may quote.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;

use referee_engine::spec::{BotSpec, Command, Settings};
use referee_engine::text::{self, Untrusted};

/// A shorter value, such as `3` or `true`, cannot be told from a log's own words.
const SHORTEST_SECRET: usize = 6;
const HIDDEN: &str = "…";

pub struct Redactor<'a> {
    /// The values that `env` sets.
    secrets: Vec<&'a str>,
    /// Folders with a space or the like in their names, where a path would seem to end.
    odd_folders: Vec<String>,
}

impl<'a> Redactor<'a> {
    /// Each bot has its own redactor. Otherwise one entrant's `env` could hide words in the others' faults.
    pub fn of_bot(settings: &'a Settings, bot: &'a BotSpec) -> Redactor<'a> {
        let commands = || bot.command().into_iter();
        let paths = commands().flat_map(|command| command.argv.iter().map(Path::new).chain([&*command.dir]));
        let values = commands().flat_map(|command| command.env.values().map(String::as_str));
        Redactor::hiding(paths.chain(settings.file.as_deref()), values)
    }

    /// An excluded entry's folder is not stored, but it lies among the others.
    pub fn of_excluded(settings: &'a Settings) -> Redactor<'a> {
        let folders = settings.bots.iter().filter_map(BotSpec::command).filter_map(|Command { dir, .. }| dir.parent());
        Redactor::hiding(folders.chain(settings.file.as_deref()), std::iter::empty())
    }

    fn hiding(paths: impl Iterator<Item = &'a Path>, values: impl Iterator<Item = &'a str>) -> Redactor<'a> {
        let paths = Vec::from_iter(paths.filter_map(Path::to_str).map(with_slashes));
        let absolute = paths.iter().map(|path| without_drive(path)).filter(|path| path.starts_with('/'));
        let folders = absolute.flat_map(|path| Path::new(path).ancestors()).filter_map(Path::to_str);
        let odd_folders = longest_first(folders.filter(|folder| !last_part(folder).chars().all(is_path_char)));
        Redactor {
            secrets: longest_first(values.filter(|value| value.len() >= SHORTEST_SECRET)),
            odd_folders: odd_folders.into_iter().map(str::to_owned).collect(),
        }
    }

    /// Redacts the text and escapes its control characters, but keeps its line breaks.
    pub fn escape_lines(&self, text: &Untrusted) -> String {
        text::escape_lines(&self.apply(text.raw())).collect::<Vec<_>>().join("\n")
    }

    /// A variable's value becomes `…`, and an absolute path `…/file.py`.
    pub fn apply(&self, text: &str) -> String {
        let text = self.secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, HIDDEN));
        let text: String = text.split_inclusive('\n').map(with_slashes).collect();
        let (mut redacted, mut rest) = (String::with_capacity(text.len()), text.as_str());
        while let Some(slash) = rest.find('/') {
            redacted += &rest[..slash];
            rest = &rest[slash..];
            let known = self.known_folder(rest);
            let path = &rest[..rest[known..].find(|next| !is_path_char(next)).map_or(rest.len(), |end| known + end)];
            if known > 0 || (path.trim_matches('/').contains('/') && may_begin_path(&redacted)) {
                redacted += HIDDEN;
                // A folder's name may be a user's, so only what looks like a file's is kept.
                if path.len() > known && last_part(path).trim_matches('.').contains('.') {
                    redacted.extend(["/", last_part(path)]);
                }
            } else {
                redacted += path;
            }
            rest = &rest[path.len()..];
        }
        redacted + rest
    }

    /// The length of the odd folder that the text begins with, perhaps after the slashes of `file://`; else 0.
    fn known_folder(&self, text: &str) -> usize {
        let skipped = if text.starts_with("///") { 2 } else { 0 };
        let folder = self.odd_folders.iter().find(|folder| text[skipped..].starts_with(*folder));
        folder.map_or(0, |folder| skipped + folder.len())
    }
}

/// Turns backslashes into slashes from the first Windows path on, such as `C:\Users` or `\\server\home`.
/// Results made on Windows may be read on any system.
fn with_slashes(line: &str) -> String {
    let is_start = |&at: &usize| {
        let mut before = line[..at].chars().rev();
        match (before.next(), before.next(), before.next()) {
            (Some(':'), Some(drive), word) => drive.is_ascii_alphabetic() && !word.is_some_and(char::is_alphanumeric),
            (None | Some(' ' | '"' | '('), ..) => line[at..].starts_with(r"\\"),
            _ => false,
        }
    };
    let start = line.match_indices('\\').map(|(at, _)| at).find(is_start).unwrap_or(line.len());
    // Python doubles each backslash when it quotes a path.
    format!("{}{}", &line[..start], line[start..].replace(r"\\", "/").replace('\\', "/"))
}

fn without_drive(path: &str) -> &str {
    path.split_once(':').filter(|(drive, _)| drive.len() == 1).map_or(path, |(_, rest)| rest)
}

fn longest_first<'a>(texts: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let sorted: BTreeSet<_> = texts.map(|text| (Reverse(text.len()), text)).collect();
    sorted.into_iter().map(|(_, text)| text).collect()
}

fn last_part(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

fn is_path_char(character: char) -> bool {
    character.is_alphanumeric() || "/._-+~@%".contains(character)
}

/// Whether an absolute path can start after `before`. It cannot start inside a word, as in `1/2/3` or
/// `src/bin/bot.rs`, unless that word is a compiler flag or a colour code.
fn may_begin_path(before: &str) -> bool {
    let mut word = before.chars().rev().take_while(|&character| is_path_char(character));
    let is_colour = |code: &str| code.trim_end_matches(|c: char| c.is_ascii_digit() || c == ';').ends_with("\x1b[");
    matches!([word.next(), word.next(), word.next()], [None, ..] | [_, Some('-'), None])
        || before.strip_suffix('m').is_some_and(is_colour)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_and_set_values_are_hidden_and_other_text_is_kept() {
        let folder = Path::new("/home/kim/class 4b/Ada L");
        let redactor = Redactor::hiding([folder].into_iter(), ["hunter2", "3"].into_iter());
        for (written, shown) in [
            (r#"File "/home/kim/class 4b/Ada L/bot.py", line 3"#, r#"File "…/bot.py", line 3"#),
            ("at file:///home/kim/class 4b/bo/bot.mjs:7:1", "at file:…/bot.mjs:7:1"),
            ("HOME=/home/kim PWD=/home/kim/class 4b", "HOME=… PWD=…"),
            ("cc -I/opt/kim/include \x1b[1;35m/usr/lib/é.py\x1b[0m", "cc -I… \x1b[1;35m…/é.py\x1b[0m"),
            ("the token is hunter2 at level 3", "the token is … at level 3"),
        ] {
            assert_eq!(redactor.apply(written), shown);
        }
        for kept in ["hit 3/10 / 1/2/3 // src/bin/bot.rs ./a/b.c </b> /", ""] {
            assert_eq!(redactor.apply(kept), kept);
        }
    }

    #[test]
    fn windows_paths_are_hidden_on_every_system() {
        let redactor = Redactor::hiding([Path::new(r"C:\Users\Kim Lee\my bot")].into_iter(), std::iter::empty());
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
