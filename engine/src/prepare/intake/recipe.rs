//! How a submission is to be built and run.

use super::paths::relative;

/// Where a compiled bot is put. Few submissions have a file or folder of this name.
pub(super) const PROGRAM: &str = "bot.out";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Recipe {
    /// The submission has a `bot.toml`, under this name.
    BotFile(String),
    /// The command that the organiser gave applies.
    Given,
    Recognised {
        build: Option<Vec<String>>,
        argv: Vec<String>,
    },
}

/// A recipe, and the folder of the submission that it is for.
pub(super) struct Choice {
    pub(super) folder: String,
    pub(super) recipe: Recipe,
}

impl Choice {
    pub(super) fn runs(folder: &str, build: Option<Vec<String>>, argv: Vec<String>) -> Choice {
        Choice { folder: folder.to_owned(), recipe: Recipe::Recognised { build, argv } }
    }
}

/// The words of a fixed command, and then some more.
pub(super) fn command(fixed: &str, more: impl IntoIterator<Item = String>) -> Vec<String> {
    fixed.split_whitespace().map(str::to_owned).chain(more).collect()
}

/// A file as a word of a command that runs in `folder`. No program may take its name for an option.
pub(super) fn argument(path: &str, folder: &str) -> String {
    let path = relative(path, folder).unwrap_or(path);
    if path.starts_with(['-', '@']) { program(path) } else { path.to_owned() }
}

/// A file in the bot's folder as the first word of a command.
pub(super) fn program(path: &str) -> String {
    format!("./{}", path.trim_start_matches("./"))
}
