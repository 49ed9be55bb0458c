//! `referee submit`.

use std::path::Path;
use std::time::Duration;
use std::{fs, thread};

use clap::Args;
use referee_engine::config::Content;
use referee_engine::error::{Error, Result, cause};
use referee_engine::ladder::{TrialReport, TrialStatus};
use referee_engine::prepare::intake::{self, MAX_ARCHIVE_BYTES};
use referee_engine::record::Finding;
use referee_engine::spec::ReportedStatus;
use referee_engine::text::{self, Explanation, Untrusted};
use referee_web::report::in_address;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::options::Output;
use super::site::{Problem, Site};
use crate::print::additions::{self, Outcome};
use crate::print::{console, trial};

const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// The site may be restarting, and will then go on with the check.
const MAX_FAILED_POLLS: u32 = 60;

#[derive(Args)]
pub struct Submit {
    /// A bot's folder, archive or source file
    bot: String,
    /// The site's address; your token is taken from REFEREE_TOKEN
    #[arg(long, value_name = "URL")]
    to: String,
    /// What has changed
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    note: String,
    /// Only try it: the site builds, checks and briefly plays it, and the version that plays stays
    #[arg(long)]
    trial: bool,
    #[command(flatten)]
    output: Output,
}

/// What the site says of a version.
#[derive(Deserialize)]
struct Version {
    bot: Untrusted,
    version: u32,
    status: ReportedStatus,
    reason: Option<Explanation>,
    #[serde(default)]
    steps: Vec<Finding>,
}

impl Submit {
    pub fn run(self) -> Result<()> {
        let site = Site::new("--to", &self.to)?.signed_in()?;
        let (name, bytes) = self.pack()?;
        if self.trial { self.try_out(&site, &name, &bytes) } else { self.hand_in(&site, &name, &bytes) }
    }

    fn hand_in(&self, site: &Site, name: &str, bytes: &[u8]) -> Result<()> {
        let received: Version = site.post("versions", &[("filename", name), ("note", &self.note)], bytes)?;
        let route = format!("bots/{}/versions/{}", in_address(&received.bot), received.version);
        let progress =
            |now: &Version| now.status.is_waiting().then(|| format!("{}@{}: {}", now.bot, now.version, now.status));
        let Version { bot, version, status, reason, steps } = await_verdict(site, &route, received, progress)?;
        let outcomes = [Outcome::from_site(bot, version, status, reason, steps)];
        let written = console::print(|out| additions::write(out, &outcomes, None, self.output.format));
        if outcomes[0].is_rejected() { Err(Error::Unmet) } else { written }
    }

    fn try_out(&self, site: &Site, name: &str, bytes: &[u8]) -> Result<()> {
        let received: TrialReport = site.post("trials", &[("filename", name)], bytes)?;
        let route = format!("trials/{}", received.id);
        let progress = |now: &TrialReport| now.status.is_waiting().then(|| format!("Trial: {}", now.status));
        let report = await_verdict(site, &route, received, progress).map_err(|problem| match problem {
            Problem::NotFound(_) => Error::Failed(
                "the site has dropped this trial, as it was restarted or you have sent another\nSend it again.".into(),
            ),
            other => other.into(),
        })?;
        let written = console::print(|out| trial::write(out, &report, self.output.format));
        if report.status == TrialStatus::Rejected { Err(Error::Unmet) } else { written }
    }

    /// The name and the bytes to send. An archive goes as it is, and anything else as a zip of what a copy would hold.
    fn pack(&self) -> Result<(String, Vec<u8>)> {
        let path = Path::new(&self.bot);
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let refuse = |why: &str| Error::Input(format!("cannot send {}: {why}", text::path(path)));
        if intake::is_archive(&name)
            && path.metadata().is_ok_and(|about| about.is_file() && about.len() <= MAX_ARCHIVE_BYTES)
        {
            console::note(format_args!("Sending {} as it is", text::path(path)));
            return Ok((name, fs::read(path).map_err(|error| refuse(&cause(&error)))?));
        }
        let submission = Content::read_to_send(&self.bot, true)?.map_err(|why| refuse(&why.to_string()))?;
        console::note(trial::what_is_sent(&submission, self.trial));
        Ok(("bot.zip".into(), submission.to_zip().map_err(|error| refuse(&cause(&error)))?))
    }
}

/// Asks until `progress` has nothing more to say.
fn await_verdict<T: DeserializeOwned>(
    site: &Site,
    route: &str,
    mut answer: T,
    progress: impl Fn(&T) -> Option<String>,
) -> Result<T, Problem> {
    let mut shown = String::new();
    let mut failures = 0;
    while let Some(line) = progress(&answer) {
        if line != shown {
            console::note(&line);
            shown = line;
        }
        thread::sleep(POLL_INTERVAL);
        match site.get(route) {
            Ok(now) => {
                answer = now;
                failures = 0;
            }
            Err(Problem::Unreachable(_)) if failures < MAX_FAILED_POLLS => failures += 1,
            Err(problem) => return Err(problem),
        }
    }
    Ok(answer)
}
