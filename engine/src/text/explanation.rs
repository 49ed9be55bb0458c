//! A message in parts, so that each view can show as much of it as fits.

use super::format::shorten;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::escape::escape_lines;

/// JSON and results files hold an explanation as one string. This prefix marks the line with the command.
const PROMPT: &str = "$ ";
const MAX_LINE_WIDTH: usize = 1000;

/// Every part is already escaped, and so is safe to print.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Explanation {
    /// One line that makes sense alone.
    pub summary: String,
    /// A shell command that repeats what failed. It has the organiser's paths in it.
    pub command: Option<String>,
    /// Advice, or a build's output.
    pub details: Vec<String>,
}

impl Explanation {
    /// Cuts every line to a length that can be stored and printed for thousands of entries.
    pub fn bounded(self) -> Explanation {
        let cut = |line: &String| shorten(line, MAX_LINE_WIDTH);
        let details = self.details.iter().map(cut).collect();
        Explanation { summary: cut(&self.summary), command: self.command.as_ref().map(cut), details }
    }

    /// One line for a table: the summary, and the detail that says most, such as a compiler's first error.
    pub fn brief(&self) -> String {
        let lines = || self.details.iter().map(|line| line.trim());
        let is_error = |line: &&str| {
            let says_why =
                ["error", "help: ", "no such file", "not found"].iter().any(|sign| line.to_lowercase().contains(sign));
            says_why && !line.contains("***")
        };
        // The lines of a quoted file begin with a number or a mark.
        let first = lines().next().filter(|line| line.starts_with(char::is_uppercase) && line.ends_with(['.', '"']));
        match first.or_else(|| lines().find(is_error)).or_else(|| lines().rfind(|line| !line.is_empty())) {
            Some(detail) => format!("{}. {}", self.summary, shorten(detail.trim_start_matches("= help: "), 300)),
            None => self.summary.clone(),
        }
    }

    /// The lines that follow the summary.
    pub fn rest(&self) -> impl Iterator<Item = String> {
        self.command.iter().map(|command| format!("{PROMPT}{command}")).chain(self.details.iter().cloned())
    }
}

impl From<String> for Explanation {
    fn from(text: String) -> Explanation {
        let mut lines = escape_lines(&text).peekable();
        let summary = lines.next().unwrap_or_default();
        let command = lines.next_if(|line| line.starts_with(PROMPT)).map(|line| line[PROMPT.len()..].to_owned());
        Explanation { summary, command, details: lines.collect() }.bounded()
    }
}

impl From<&str> for Explanation {
    fn from(text: &str) -> Explanation {
        text.to_owned().into()
    }
}

impl From<Explanation> for String {
    fn from(explanation: Explanation) -> String {
        explanation.to_string()
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.summary)?;
        self.rest().try_for_each(|line| write!(formatter, "\n{line}"))
    }
}
