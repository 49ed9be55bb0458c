//! Starting and stopping the server.

use std::net::{SocketAddr, TcpListener};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::thread;

use referee_engine::error::{Error, Result, cause};
use referee_engine::ladder::{self, Ladder, LadderResult, UploadLog};
use referee_engine::pool::Workers;
use referee_engine::system::Cancel;
use referee_engine::text;
use tokio::sync::{Semaphore, watch};

use super::site::Site;
use super::snapshot::Snapshot;
use super::{background, connections, routes};

const MAX_EVENT_STREAMS: usize = 500;
const MAX_BLOCKING_THREADS: usize = 32;
const MAX_PAGES_MADE: usize = 16;
/// Each may take 300 MB of memory.
const MAX_UPLOADS_UNPACKED: usize = 4;

pub struct Server {
    site: Arc<Site>,
    listener: TcpListener,
    pub address: SocketAddr,
}

impl Server {
    /// Opens the results and the port.
    pub fn open(path: &Path, listen: &str, workers: Workers) -> LadderResult<Server> {
        let ladder = if ladder::is_ladder(path) { Some(Ladder::open(path)?) } else { None };
        let path = ladder.as_ref().map_or(path, Ladder::path).to_owned();
        let serving = ladder.as_ref().map(Ladder::begin_serving).transpose()?;
        let snapshot = Snapshot::read(&path, serving.as_ref())?;
        let (listener, address) = listen_on(listen)?;
        if let Some(ladder) = &ladder {
            ladder.remember_address(&format!("http://{address}"))?;
        }
        let ascii_name = text::file_stem(snapshot.contest.name()).replace(|letter: char| !letter.is_ascii(), "_");
        let site = Site {
            path,
            cancel: Cancel::default(),
            cookie_name: format!("referee-{ascii_name}"),
            latest: watch::Sender::new(snapshot.into()),
            refreshing: Mutex::default(),
            ladder: ladder.map(Mutex::new),
            serving,
            workers,
            checking: Mutex::default(),
            uploads: UploadLog::default(),
            trial_uploads: UploadLog::default(),
            browser_matches: Mutex::default(),
            reviews: Default::default(),
            page_turn: Semaphore::new(MAX_PAGES_MADE).into(),
            upload_turn: Semaphore::new(MAX_UPLOADS_UNPACKED).into(),
            event_streams: Semaphore::new(MAX_EVENT_STREAMS).into(),
        };
        Ok(Server { site: site.into(), listener, address })
    }

    /// Whether entrants can upload to it.
    pub fn takes_uploads(&self) -> bool {
        self.site.ladder.is_some() && self.site.snapshot().contest.conditions().sandbox
    }

    /// Serves until there is an interrupt.
    pub fn run(self) -> Result<()> {
        let fail = |error| Error::Shortage(format!("cannot start the server: {}", cause(&error)));
        let mut builder = tokio::runtime::Builder::new_current_thread();
        let runtime = builder.enable_all().max_blocking_threads(MAX_BLOCKING_THREADS).build().map_err(fail)?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(self.listener) }).map_err(fail)?;
        let site = &self.site;
        thread::scope(|scope| {
            let start_threads = || {
                thread::Builder::new().spawn_scoped(scope, || background::read_results(site))?;
                if let Some(serving) = &site.serving {
                    thread::Builder::new().spawn_scoped(scope, || background::make_reviews(site))?;
                    thread::Builder::new().spawn_scoped(scope, || background::run_ladder(site, serving))?;
                    if !site.workers.includes_this_machine() {
                        thread::Builder::new().spawn_scoped(scope, || background::ask_for_languages(site, serving))?;
                    }
                }
                Ok(())
            };
            let started = start_threads();
            if started.is_ok() {
                runtime.block_on(connections::serve(listener, routes::routes(site.clone()), &site.cancel));
            }
            site.cancel.set();
            runtime.shutdown_background();
            started.map_err(Error::no_thread)
        })
    }
}

fn listen_on(address: &str) -> Result<(TcpListener, SocketAddr)> {
    let refuse = |error| {
        Error::Input(format!(
            "cannot listen on {}: {}\nGive another address or port, as in --listen 127.0.0.1:8081",
            text::escape(address),
            cause(&error)
        ))
    };
    let listener = TcpListener::bind(address).map_err(refuse)?;
    listener.set_nonblocking(true).map_err(refuse)?;
    let bound = listener.local_addr().map_err(refuse)?;
    Ok((listener, bound))
}
