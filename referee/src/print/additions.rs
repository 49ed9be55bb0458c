//! What became of the bots that were added to a ladder.

use std::io::{self, Write};
use std::path::Path;

use referee_engine::export::json;
use referee_engine::ladder::{Added, Addition};
use referee_engine::record::{Finding, Grade, Step};
use referee_engine::spec::{ReportedStatus, Status};
use referee_engine::text::{Explanation, Untrusted};
use serde::Serialize;

use super::console::{self, BAD, FAINT, GOOD, STRONG, paint};
use super::findings::write_finding;
use super::table::{Cell, Format, Table};

/// Scripts depend on these fields: add, but never rename or remove.
#[derive(Serialize)]
pub struct Outcome {
    bot: Untrusted,
    /// `None` if it was refused before it got a number.
    version: Option<u32>,
    status: ReportedStatus,
    reason: Option<Explanation>,
    steps: Vec<Finding>,
    /// What intake decided for it.
    #[serde(skip)]
    chosen: Option<Untrusted>,
}

impl Outcome {
    pub fn new(Addition { added, version, findings, chosen }: Addition) -> Outcome {
        let (status, reason) = match (added, version.status) {
            (_, Status::Rejected) => (ReportedStatus::Rejected, version.reason),
            (Added::Unchanged(_), Status::Active) => (ReportedStatus::Unchanged, None),
            (Added::Unchanged(_), status) => {
                let why =
                    if status == Status::Retired { "the bot is retired" } else { "a newer upload or choice stands" };
                let reason = format!("it was added before, and {why}; `referee ladder restore` brings it back");
                (ReportedStatus::Unchanged, Some(reason.into()))
            }
            (Added::Restored(_), Status::Active) => {
                (ReportedStatus::Active, Some("it is the same as this earlier version, which keeps its games".into()))
            }
            (Added::New(_) | Added::Restored(_), status) => (status.into(), None),
        };
        let mut outcome = Outcome::from_site(version.bot, version.number, status, reason, Vec::new());
        if let Added::New(_) = added {
            outcome.steps = findings;
            outcome.chosen = chosen;
        }
        outcome
    }

    pub fn from_site(
        bot: Untrusted,
        version: u32,
        status: ReportedStatus,
        reason: Option<Explanation>,
        steps: Vec<Finding>,
    ) -> Outcome {
        Outcome { bot, version: Some(version), status, reason, steps, chosen: None }
    }

    pub fn refused(bot: &Untrusted, why: Explanation) -> Outcome {
        Outcome {
            bot: bot.clone(),
            version: None,
            status: ReportedStatus::Rejected,
            reason: Some(why),
            steps: Vec::new(),
            chosen: None,
        }
    }

    pub fn is_rejected(&self) -> bool {
        matches!(self.status, ReportedStatus::Rejected)
    }
}

pub fn write(out: &mut dyn Write, outcomes: &[Outcome], ladder: Option<&Path>, format: Format) -> io::Result<()> {
    match format {
        Format::Json => json::write_line(out, &outcomes),
        Format::Csv | Format::Markdown => {
            let mut table = Table::new(["bot", "version", "status", "reason"]);
            for Outcome { bot, version, status, reason, .. } in outcomes {
                let reason = reason.as_ref().map(Explanation::brief).unwrap_or_default();
                table.rows.push(vec![
                    Cell::text(bot),
                    Cell::maybe(*version, ""),
                    Cell::text(status),
                    Cell::text(reason),
                ]);
            }
            table.write(out, format)
        }
        Format::Table => {
            outcomes.iter().try_for_each(|outcome| write_text(out, outcome))?;
            if let Some(ladder) =
                ladder.filter(|_| outcomes.iter().any(|outcome| outcome.status == ReportedStatus::Active))
            {
                writeln!(
                    out,
                    "\n{}",
                    console::suggestion("Play the ladder:", &console::results_command("ladder run", ladder, ""))
                )?;
            }
            Ok(())
        }
    }
}

fn write_text(out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
    let Outcome { bot, version, status, reason, steps, chosen } = outcome;
    let name = version.map_or(bot.to_string(), |version| format!("{bot}@{version}"));
    let style = match *status {
        ReportedStatus::Active => GOOD,
        ReportedStatus::Rejected => BAD,
        _ => FAINT,
    };
    writeln!(out, "{}: {}", paint(STRONG, name), paint(style, status))?;
    if let Some(chosen) = chosen {
        console::paragraph(out, 2, &format!("It {chosen}"))?;
    }
    for step in steps.iter().filter(|step| step.grade != Grade::Passed || step.step == Step::Files) {
        write_finding(out, step)?;
    }
    if let Some(reason) = reason.as_ref().filter(|_| steps.is_empty()) {
        console::paragraph(out, 2, &reason.summary)?;
        reason.rest().try_for_each(|line| writeln!(out, "  {line}"))?;
    }
    Ok(())
}
