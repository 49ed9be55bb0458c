//! A message in parts, so that each view can show as much of it as fits.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::escape::escape_lines;
use super::format::shorten;

const MAX_LINE_WIDTH: usize = 1000;

/// Every part is already escaped, and so is safe to print. Public JSON has it as one string.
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
        match self.most_telling_detail() {
            Some(detail) => format!("{}. {}", self.summary, shorten(detail.trim_start_matches("= help: "), 300)),
            None => self.summary.clone(),
        }
    }

    /// Advice if the details begin with some, or else the first line that names an error, or else the last line.
    fn most_telling_detail(&self) -> Option<&str> {
        let lines = || self.details.iter().map(|line| line.trim());
        let advice = lines().next().filter(|line| is_sentence(line));
        advice.or_else(|| lines().find(|line| names_an_error(line))).or_else(|| lines().rfind(|line| !line.is_empty()))
    }

    /// The lines that follow the summary.
    pub fn rest(&self) -> impl Iterator<Item = String> {
        self.command.iter().map(|command| format!("$ {command}")).chain(self.details.iter().cloned())
    }
}

/// A line quoted from a file is none, as it begins with a number or a mark.
fn is_sentence(line: &str) -> bool {
    line.starts_with(char::is_uppercase) && line.ends_with(['.', '"'])
}

/// A line with `***` is from `make`, and says only that a step failed.
fn names_an_error(line: &str) -> bool {
    const SIGNS: [&str; 4] = ["error", "help: ", "no such file", "not found"];
    let line = line.to_lowercase();
    SIGNS.iter().any(|sign| line.contains(sign)) && !line.contains("***")
}

impl From<String> for Explanation {
    /// The first line is the summary, and the others are the details.
    fn from(text: String) -> Explanation {
        let mut lines = escape_lines(&text);
        let summary = lines.next().unwrap_or_default();
        Explanation { summary, command: None, details: lines.collect() }.bounded()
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
        for line in self.rest() {
            write!(formatter, "\n{line}")?;
        }
        Ok(())
    }
}
