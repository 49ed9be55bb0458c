//! Keeps the organiser's machine off the page: what a bot writes may quote its paths and its environment.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;

use crate::config::{BotSpec, Command, Settings};
use crate::text;

/// A shorter value, such as `3` or `true`, cannot be told from a log's own words.
const SHORTEST_SECRET: usize = 6;

pub struct Redactor<'a> {
    /// The values that any bot's `env` sets, with their names; the longest first.
    variables: Vec<(&'a str, &'a str)>,
    /// Folders with a space or the like in their names, where a path would seem to end; the longest first.
    odd_folders: Vec<&'a str>,
}

impl<'a> Redactor<'a> {
    pub fn new(settings: &'a Settings) -> Redactor<'a> {
        Redactor::hiding(settings.bots.iter().filter_map(BotSpec::command), settings.file.as_deref())
    }

    fn hiding(commands: impl Iterator<Item = &'a Command> + Clone, file: Option<&'a Path>) -> Redactor<'a> {
        let variables = commands.clone().flat_map(|command| &command.env);
        let variables = variables.filter(|(_, value)| value.len() >= SHORTEST_SECRET);
        let variables: BTreeSet<_> = variables.map(|(name, value)| (Reverse(value.len()), &**value, &**name)).collect();
        let paths = commands.flat_map(|command| command.argv.iter().map(Path::new).chain([&*command.dir]));
        let folders =
            paths.chain(file).filter(|path| path.is_absolute()).flat_map(Path::ancestors).filter_map(Path::to_str);
        let odd = folders.filter(|folder| !last_part(folder).chars().all(is_in_path));
        let odd: BTreeSet<_> = odd.map(|folder| (Reverse(folder.len()), folder)).collect();
        Redactor {
            variables: variables.into_iter().map(|(_, value, name)| (value, name)).collect(),
            odd_folders: odd.into_iter().map(|(_, folder)| folder).collect(),
        }
    }

    /// Redacted and inert, with its line breaks kept.
    pub fn inert_lines(&self, text: &str) -> String {
        text::inert_lines(&self.apply(text)).collect::<Vec<_>>().join("\n")
    }

    /// A variable's value becomes `$NAME`, and an absolute path `…/file.py`.
    pub fn apply(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for (value, name) in &self.variables {
            if text.contains(value) {
                text = text.replace(value, &format!("${name}"));
            }
        }
        let (mut redacted, mut rest) = (String::with_capacity(text.len()), text.as_str());
        while let Some(slash) = rest.find('/') {
            redacted += &rest[..slash];
            rest = &rest[slash..];
            let known =
                self.odd_folders.iter().find(|folder| rest.starts_with(**folder)).map_or(0, |folder| folder.len());
            let path = &rest[..rest[known..].find(|next| !is_in_path(next)).map_or(rest.len(), |end| known + end)];
            if known > 0 || (path.trim_matches('/').contains('/') && may_begin_path(&redacted)) {
                redacted += "…";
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
        let env = [("TOKEN", "hunter2"), ("LEVEL", "3")].map(|(name, value)| (name.into(), value.into()));
        let command = Command { dir: "/home/kim/class 4b/Ada L".into(), env: env.into(), ..Command::default() };
        let redactor = Redactor::hiding([&command].into_iter(), None);
        for (written, shown) in [
            (r#"File "/home/kim/class 4b/Ada L/bot.py", line 3"#, r#"File "…/bot.py", line 3"#),
            ("at file:///home/kim/class 4b/bo/bot.mjs:7:1", "at file:…/bot.mjs:7:1"),
            ("HOME=/home/kim PWD=/home/kim/class 4b", "HOME=… PWD=…"),
            ("cc -I/opt/kim/include \x1b[1;35m/usr/lib/é.py\x1b[0m", "cc -I… \x1b[1;35m…/é.py\x1b[0m"),
            ("the token is hunter2 at level 3", "the token is $TOKEN at level 3"),
        ] {
            assert_eq!(redactor.apply(written), shown);
        }
        for kept in ["hit 3/10 / 1/2/3 // src/bin/bot.rs ./a/b.c </b> /", ""] {
            assert_eq!(redactor.apply(kept), kept);
        }
    }
}
