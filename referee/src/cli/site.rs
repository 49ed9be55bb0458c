//! Talking to a site, for `submit`, `pull` and `--like`.

use std::env;
use std::io::ErrorKind;
use std::net::IpAddr;
use std::time::Duration;

use referee_engine::error::{Error, Result};
use referee_engine::text::{self, Explanation};
use serde::de::DeserializeOwned;
use ureq::http::{Response, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body, Proxy};

use crate::print::console;

const TOKEN_VARIABLE: &str = "REFEREE_TOKEN";
const MAX_REQUEST_TIME: Duration = Duration::from_secs(300);
/// The longest answer is a match of 10,000 games on the largest board.
const MAX_ANSWER_BYTES: u64 = 256 << 20;

pub struct Site {
    /// Without a slash at its end.
    address: String,
    /// Whether a token would cross the network unencrypted.
    is_open_to_listeners: bool,
    agent: Agent,
    authorization: Option<String>,
}

/// Why a request came to nothing.
pub enum Problem {
    /// The site itself says that it has no such thing.
    NotFound(Error),
    /// Neither the site nor its proxy could answer. It may be restarting.
    Unreachable(Error),
    Refused(Error),
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Error {
        let (Problem::NotFound(error) | Problem::Unreachable(error) | Problem::Refused(error)) = problem;
        error
    }
}

impl Site {
    /// `flag` is the one that `url` was given with.
    pub fn new(flag: &str, url: &str) -> Result<Site> {
        // An invitation link, or one of the site's pages, will do as well.
        let address = url.trim().split(['#', '?']).next().unwrap_or_default().trim_end_matches('/');
        let address = ["/join", "/me", "/rules"].iter().find_map(|page| address.strip_suffix(page)).unwrap_or(address);
        let uri = address.parse::<Uri>().ok().filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        let Some(uri) = uri else {
            return Err(Error::Input(format!("{flag} is no web address\nWrite it like https://example.org/club")));
        };
        #[expect(deprecated, reason = "it lacks post-quantum key exchange, but builds far more quickly than aws-lc")]
        let provider = rustls::crypto::ring::default_provider();
        // This fails only if a provider is installed already.
        let _ = provider.install_default();
        let config = Agent::config_builder()
            .http_status_as_error(false)
            // The token is meant for this address alone.
            .max_redirects(0)
            .timeout_global(Some(MAX_REQUEST_TIME))
            .proxy(proxy_for(&uri, |name| env::var(name).ok())?)
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build());
        Ok(Site {
            address: address.to_owned(),
            is_open_to_listeners: uri.scheme_str() == Some("http") && !is_this_machine(&uri),
            agent: config.build().into(),
            authorization: None,
        })
    }

    /// Takes the entrant's token from the environment.
    pub fn signed_in(self) -> Result<Site> {
        let given = env::var(TOKEN_VARIABLE).unwrap_or_default();
        let token = given.rsplit("token=").next().unwrap_or_default().trim();
        if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            let advice = "Set it to the part of your invitation link after `token=`.";
            return Err(Error::Input(format!("{TOKEN_VARIABLE} holds no token\n{advice}")));
        }
        if self.is_open_to_listeners {
            console::warn("this address has no https, so your token crosses the network unencrypted");
        }
        Ok(Site { authorization: Some(format!("Bearer {token}")), ..self })
    }

    /// `route` follows `/api/v1/`.
    pub fn get<T: DeserializeOwned>(&self, route: &str) -> Result<T, Problem> {
        let mut request = self.agent.get(format!("{}/api/v1/{route}", self.address));
        if let Some(authorization) = &self.authorization {
            request = request.header("authorization", authorization);
        }
        self.read(request.call())
    }

    pub fn post<T: DeserializeOwned>(&self, route: &str, query: &[(&str, &str)], body: &[u8]) -> Result<T, Problem> {
        let mut request =
            self.agent.post(format!("{}/api/v1/{route}", self.address)).query_pairs(query.iter().copied());
        if let Some(authorization) = &self.authorization {
            request = request.header("authorization", authorization);
        }
        match request.send(body) {
            // Some proxies refuse a large upload in this way.
            Err(ureq::Error::Io(error))
                if matches!(error.kind(), ErrorKind::BrokenPipe | ErrorKind::ConnectionReset) =>
            {
                Err(Problem::Unreachable(Error::Failed(format!(
                    "{} cut the upload off\nTry again. If it is large, it may be over the limit of a proxy in front of the site.",
                    text::escape(&self.address)
                ))))
            }
            response => self.read(response),
        }
    }

    fn read<T: DeserializeOwned>(&self, response: Result<Response<Body>, ureq::Error>) -> Result<T, Problem> {
        let site = text::escape(&self.address);
        let unreachable = |error: ureq::Error| {
            let why = text::escape(&error.to_string());
            Problem::Unreachable(Error::Failed(format!(
                "cannot reach {site}: {why}\nCheck the address and your connection."
            )))
        };
        let mut response = response.map_err(unreachable)?;
        let status = response.status();
        let body = response.body_mut().with_config().limit(MAX_ANSWER_BYTES).read_to_vec();
        let body = if status.is_success() { body.map_err(unreachable)? } else { body.unwrap_or_default() };
        if status.is_success()
            && let Ok(answer) = serde_json::from_slice(&body)
        {
            return Ok(answer);
        }
        let json: serde_json::Value = serde_json::from_slice(&body).unwrap_or_default();
        let said = json["error"].as_str().map(Explanation::from);
        let failed = |why: &str| Error::Failed(format!("{site} {why}"));
        Err(match (status.as_u16(), said) {
            (401, Some(_)) => Problem::Refused(Error::Input(format!(
                "{site} does not know the token in {TOKEN_VARIABLE}\nCheck it, or ask the organiser for a new link."
            ))),
            (404, Some(said)) => Problem::NotFound(failed(&format!(
                "answered: {said}\nCheck the address, with its path. If it is right, the site may run an older referee."
            ))),
            (500.., Some(said)) => Problem::Unreachable(failed(&format!("could not do it: {said}"))),
            (_, Some(said)) => Problem::Refused(failed(&format!("refused it: {said}"))),
            (413, None) => Problem::Refused(failed(
                "has a proxy in front that refuses an upload of this size\n\
                 Leave out what the bot does not need, or ask the organiser to raise the proxy's limit.",
            )),
            (502..=504, None) => Problem::Unreachable(failed(&format!(
                "is not running: the proxy in front of it answered {status}\nTry again later, or tell the organiser."
            ))),
            (_, None) => Problem::Refused(failed(&format!(
                "answered {status}, and not as a referee site does\nCheck the address, with its https and its path."
            ))),
        })
    }
}

fn is_this_machine(uri: &Uri) -> bool {
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost") || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

/// The proxy that the environment sets for this kind of address. Left alone, ureq would take any that is set.
fn proxy_for(uri: &Uri, variable: impl Fn(&str) -> Option<String>) -> Result<Option<Proxy>> {
    let either_case =
        |name: &str| variable(&name.to_lowercase()).or_else(|| variable(name)).filter(|set| !set.is_empty());
    let host = uri.host().unwrap_or_default().to_lowercase();
    let is_exempt = either_case("NO_PROXY").unwrap_or_default().split(',').any(|entry| {
        let domain = entry.trim().trim_start_matches(['*', '.']).to_lowercase();
        entry.trim() == "*" || (!domain.is_empty() && (host == domain || host.ends_with(&format!(".{domain}"))))
    });
    if is_exempt || is_this_machine(uri) {
        return Ok(None);
    }
    let own = if uri.scheme_str() == Some("https") { "HTTPS_PROXY" } else { "HTTP_PROXY" };
    let Some((name, value)) = [own, "ALL_PROXY"].into_iter().find_map(|name| Some((name, either_case(name)?))) else {
        return Ok(None);
    };
    let advice = "Write it like http://proxy.example.org:3128, or unset it.";
    Proxy::new(&value).map(Some).map_err(|_| Error::Input(format!("{name} holds no proxy's address\n{advice}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_is_this_machine() {
        for (host, is_ours) in [
            ("localhost:8080", true),
            ("127.0.0.1", true),
            ("[::1]:80", true),
            ("localhost.example.org", false),
            ("127.0.0.1.example.org", false),
            ("localhost@example.org", false),
        ] {
            assert_eq!(is_this_machine(&format!("http://{host}/club").parse().unwrap()), is_ours, "{host}");
        }
    }

    #[test]
    fn a_proxy_is_used_only_for_its_own_kind_of_address() {
        let chosen = |address: &str, set: &[(&str, &str)]| {
            let variable = |name: &str| set.iter().find(|(own, _)| *own == name).map(|(_, value)| value.to_string());
            proxy_for(&address.parse().unwrap(), variable).unwrap().map(|proxy| proxy.host().to_owned())
        };
        let secure = ("HTTPS_PROXY", "http://secure:1");
        assert_eq!(chosen("http://example.org", &[secure]), None);
        assert_eq!(chosen("https://example.org", &[secure, ("ALL_PROXY", "http://any:1")]).unwrap(), "secure");
        assert_eq!(chosen("http://example.org", &[secure, ("http_proxy", "plain:1")]).unwrap(), "plain");
        assert_eq!(chosen("https://club.example.org", &[secure, ("no_proxy", "other, .example.org")]), None);
        assert_eq!(chosen("https://notexample.org", &[secure, ("NO_PROXY", "example.org")]).unwrap(), "secure");
        assert_eq!(chosen("https://localhost", &[secure]), None);
    }
}
