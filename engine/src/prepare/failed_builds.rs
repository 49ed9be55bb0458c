//! The entries whose builds failed, written down beside the tournament file for the runs that use `--no-build`.
//!
//! Without it, such a run would find an entry's interpreter or an old binary, and let the entry play.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::build::BuildFailures;
use crate::error::{Error, Result, cause};
use crate::spec::{BotSpec, PerBot};
use crate::text::{self, Explanation, Untrusted};

/// The file that lists them, which need not exist.
pub(super) struct FailedBuilds(PathBuf);

/// An explanation in its parts.
#[derive(Serialize, Deserialize)]
struct Failure {
    summary: String,
    command: Option<String>,
    details: Vec<String>,
}

impl FailedBuilds {
    pub(super) fn beside(tournament_file: &Path) -> FailedBuilds {
        let name = tournament_file.file_name().unwrap_or_default().display();
        FailedBuilds(tournament_file.with_file_name(format!(".{name}.failed-builds")))
    }

    pub(super) fn exists(&self) -> bool {
        self.0.exists()
    }

    /// It only warns if it cannot, as this run does not need the file.
    pub(super) fn write(&self, bots: &PerBot<BotSpec>, failures: &BuildFailures) {
        let mut by_name = BTreeMap::new();
        for (&bot, why) in failures {
            let Explanation { summary, command, details } = why.clone();
            by_name.insert(&bots[bot].name, Failure { summary, command, details });
        }
        let written = if !by_name.is_empty() {
            serde_json::to_string(&by_name).map_err(io::Error::from).and_then(|json| text::replace_file(&self.0, &json))
        } else if self.exists() {
            fs::remove_file(&self.0)
        } else {
            Ok(())
        };
        if let Err(error) = written {
            let path = text::path(&self.0);
            log::warn!(
                "cannot write {path} ({}), so a run with --no-build would not know which builds failed",
                error.kind()
            );
        }
    }

    pub(super) fn read(&self, bots: &PerBot<BotSpec>) -> Result<BuildFailures> {
        let by_name = fs::read(&self.0).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
        let mut by_name: BTreeMap<Untrusted, Failure> = match by_name {
            Ok(by_name) => by_name,
            Err(error) if error.kind() == ErrorKind::NotFound => BTreeMap::new(),
            Err(error) => {
                return Err(Error::Input(format!(
                    "cannot read {}: {}\nRun --dry-run again, which writes it.",
                    text::path(&self.0),
                    cause(&error)
                )));
            }
        };
        let mut failures = BuildFailures::new();
        for (id, bot) in bots.iter_enumerated().filter(|(_, bot)| bot.is_entry()) {
            if let Some(Failure { summary, command, details }) = by_name.remove(&bot.name) {
                // Anyone may have edited the file, so its text is escaped again.
                let why = Explanation {
                    summary: text::escape(&summary),
                    command: command.as_deref().map(text::escape),
                    details: details.iter().map(|line| text::escape(line)).collect(),
                };
                failures.insert(id, why);
            }
        }
        Ok(failures)
    }
}
