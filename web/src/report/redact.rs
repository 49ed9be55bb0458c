//! Keeps the organiser's machine off the page: what a bot writes may quote its paths and its environment.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;

use crate::config::{BotSpec, Command, Settings};
use crate::text;

/// A shorter value, such as `3` or `true`, cannot be told from a log's own words.
const SHORTEST_SECRET: usize = 6;
const HIDDEN: &str = "…";

pub struct Redactor<'a> {
    /// The values that `env` sets.
    secrets: Vec<&'a str>,
    /// Folders with a space or the like in their names, where a path would seem to end.
    odd_folders: Vec<&'a str>,
}

impl<'a> Redactor<'a> {
    /// Each bot has its own, or an entrant's `env` could blank words out of the others' faults.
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
        let folders = paths.filter(|path| path.is_absolute()).flat_map(Path::ancestors).filter_map(Path::to_str);
        Redactor {
            secrets: longest_first(values.filter(|value| value.len() >= SHORTEST_SECRET)),
            odd_folders: longest_first(folders.filter(|folder| !last_part(folder).chars().all(is_in_path))),
        }
    }

    /// Redacted and inert, with its line breaks kept.
    pub fn inert_lines(&self, text: &str) -> String {
        text::inert_lines(&self.apply(text)).collect::<Vec<_>>().join("\n")
    }

    /// A variable's value becomes `…`, and an absolute path `…/file.py`.
    pub fn apply(&self, text: &str) -> String {
        let text = self.secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, HIDDEN));
        let (mut redacted, mut rest) = (String::with_capacity(text.len()), text.as_str());
        while let Some(slash) = rest.find('/') {
            redacted += &rest[..slash];
            rest = &rest[slash..];
            let known = self.known_folder(rest);
            let path = &rest[..rest[known..].find(|next| !is_in_path(next)).map_or(rest.len(), |end| known + end)];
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
        let folder = self.odd_folders.iter().find(|folder| text[skipped..].starts_with(**folder));
        folder.map_or(0, |folder| skipped + folder.len())
    }
}

fn longest_first<'a>(texts: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let sorted: BTreeSet<_> = texts.map(|text| (Reverse(text.len()), text)).collect();
    sorted.into_iter().map(|(_, text)| text).collect()
}

fn last_part(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

fn is_in_path(character: char) -> bool {
    character.is_alphanumeric() || "/._-+~@%".contains(character)
}

/// Not within a word, as in `1/2/3` or `src/bin/bot.rs`, unless that is a compiler's flag or a colour code.
fn may_begin_path(before: &str) -> bool {
    let mut word = before.chars().rev().take_while(|&character| is_in_path(character));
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
}
