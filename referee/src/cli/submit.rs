//! `referee submit`.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, thread};

use clap::Args;
use referee_engine::config::{Content, Variant};
use referee_engine::error::{Error, Result, cause};
use referee_engine::prepare::intake::{self, MAX_ARCHIVE_BYTES, Original, Submission};
use referee_engine::record::Finding;
use referee_engine::spec::ReportedStatus;
use referee_engine::text::{self, Explanation, Untrusted};
use referee_web::report::in_address;
use serde::Deserialize;
use ureq::http::Response;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

use super::options::Output;
use crate::print::additions::{self, Outcome};
use crate::print::console;

const TOKEN_VARIABLE: &str = "REFEREE_TOKEN";
const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// The site may be restarting, and will then go on with the check.
const MAX_FAILED_POLLS: u32 = 60;
const MAX_REQUEST_TIME: Duration = Duration::from_secs(300);

#[derive(Args)]
pub struct Submit {
    /// A bot's folder, archive or source file
    bot: PathBuf,
    /// The site's address; your token is taken from REFEREE_TOKEN
    #[arg(long, value_name = "URL")]
    to: String,
    /// What has changed
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    note: String,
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
        let site = self.site()?;
        let authorization = format!("Bearer {}", token()?);
        let (name, bytes) = pack(&self.bot)?;
        #[expect(deprecated, reason = "it lacks post-quantum key exchange, but builds far more quickly than aws-lc")]
        let provider = rustls::crypto::ring::default_provider();
        // This fails only if a provider is installed already.
        let _ = provider.install_default();
        let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build();
        // A redirect is not followed, as the token is meant for this address alone.
        let config =
            Agent::config_builder().http_status_as_error(false).max_redirects(0).timeout_global(Some(MAX_REQUEST_TIME));
        let agent: Agent = config.tls_config(tls).build().into();

        let upload = agent.post(format!("{site}/api/v1/versions")).query("filename", name).query("note", &self.note);
        let mut version = answer(site, upload.header("authorization", &authorization).send(&bytes[..]))?;
        let address = format!("{site}/api/v1/bots/{}/versions/{}", in_address(&version.bot), version.version);
        let mut shown = None;
        let mut failures = 0;
        while version.status.is_waiting() {
            if shown != Some(version.status) {
                console::note(format_args!("{}@{}: {}", version.bot, version.version, version.status));
                shown = Some(version.status);
            }
            thread::sleep(POLL_INTERVAL);
            match answer(site, agent.get(&address).header("authorization", &authorization).call()) {
                Ok(now) => {
                    version = now;
                    failures = 0;
                }
                Err(Error::Failed(_)) if failures < MAX_FAILED_POLLS => failures += 1,
                Err(error) => return Err(error),
            }
        }
        let Version { bot, version, status, reason, steps } = version;
        let outcomes = [Outcome::from_site(bot, version, status, reason, steps)];
        let written = console::print(|out| additions::write(out, &outcomes, None, self.output.format));
        if outcomes[0].is_rejected() { Err(Error::Unmet) } else { written }
    }

    fn site(&self) -> Result<&str> {
        // The invitation link, or the entrant's own page, will do as well.
        let site = self.to.split(['#', '?']).next().unwrap_or_default().trim_end_matches('/');
        let site = site.strip_suffix("/join").or(site.strip_suffix("/me")).unwrap_or(site);
        let Some(("http" | "https", rest)) = site.split_once("://") else {
            return Err(Error::Input("--to is no web address\nWrite it like https://example.org/club".into()));
        };
        if site.starts_with("http:") && !["localhost", "127.0.0.1", "[::1]"].iter().any(|host| rest.starts_with(host)) {
            console::warn("this address has no https, so your token crosses the network unencrypted");
        }
        Ok(site)
    }
}

fn token() -> Result<String> {
    let given = env::var(TOKEN_VARIABLE).unwrap_or_default();
    let token = given.rsplit("token=").next().unwrap_or_default().trim();
    if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        let advice = "Set it to the part of your invitation link after `token=`.";
        return Err(Error::Input(format!("{TOKEN_VARIABLE} holds no token\n{advice}")));
    }
    Ok(token.to_owned())
}

/// The name and the bytes to send. A folder is zipped without its caches and build products.
fn pack(bot: &Path) -> Result<(String, Vec<u8>)> {
    let name = bot.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let refuse = |why: &str| Error::Input(format!("cannot send {}: {why}", text::path(bot)));
    let zip = |read: Result<(Submission, _), Explanation>| {
        let (submission, _) = read.map_err(|why| refuse(&why.to_string()))?;
        Ok(("bot.zip".into(), submission.to_zip().map_err(|error| refuse(&cause(&error)))?))
    };
    if let Some(Variant { path, values, .. }) = Variant::parse(&bot.to_string_lossy())? {
        return zip(Content::read_variant(&Original::InContext(path), &values));
    }
    let about = bot
        .metadata()
        .map_err(|error| refuse(&format!("{}\nName a bot's folder, archive or source file.", cause(&error))))?;
    if intake::is_archive(&name) && about.is_file() && about.len() <= MAX_ARCHIVE_BYTES {
        return Ok((name, fs::read(bot).map_err(|error| refuse(&cause(&error)))?));
    }
    zip(Content::read(&Original::InContext(bot.to_owned()), None, false))
}

fn answer(site: &str, response: Result<Response<Body>, ureq::Error>) -> Result<Version> {
    let site = text::escape(site);
    let unreachable = |error: ureq::Error| {
        Error::Failed(format!(
            "cannot reach {site}: {}\nCheck the address and your connection.",
            text::escape(&error.to_string())
        ))
    };
    let mut response = response.map_err(unreachable)?;
    let status = response.status();
    let body = response.body_mut().read_to_vec().map_err(unreachable)?;
    if let Some(version) = serde_json::from_slice(&body).ok().filter(|_| status.is_success()) {
        return Ok(version);
    }
    let said = serde_json::from_slice::<serde_json::Value>(&body)
        .ok()
        .and_then(|json| Some(Explanation::from(json["error"].as_str()?)));
    Err(match (status.as_u16(), said) {
        (401, _) => Error::Input(format!(
            "{site} does not know the token in {TOKEN_VARIABLE}\nCheck it, or ask the organiser for a new link."
        )),
        (_, Some(said)) if status != 404 => Error::Failed(format!("{site} refused it: {said}")),
        _ => Error::Failed(format!(
            "{site} answered {status}, and not as a referee site does\nCheck the address, with its https and its path."
        )),
    })
}
