//! Starting and stopping the server.

use std::net::{SocketAddr, TcpListener};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::{fs, thread};

use referee_engine::error::{Error, Result, cause};
use referee_engine::ladder::{self, Ladder};
use referee_engine::pool::Workers;
use referee_engine::system::Cancel;
use referee_engine::text;
use tokio::sync::{Semaphore, watch};

use super::site::Site;
use super::snapshot::Snapshot;
use super::{background, connections, routes};

const MAX_EVENT_STREAMS: usize = 500;
const MAX_BLOCKING_THREADS: usize = 8;

pub struct Server {
    site: Arc<Site>,
    listener: TcpListener,
    pub address: SocketAddr,
    /// Only one server may take a ladder's uploads.
    _lock: Option<fs::File>,
}

impl Server {
    /// Opens the results and the port. Each line for the log goes to `log`.
    pub fn open(path: &Path, listen: &str, log: fn(&str)) -> Result<Server> {
        let ladder = ladder::is_ladder(path).then(|| Ladder::open_to_change(path)).transpose()?;
        let path = ladder.as_ref().map_or(path, |ladder| &ladder.path).to_owned();
        let snapshot = Snapshot::read(&path)?;
        let lock = ladder.as_ref().map(prepare_ladder).transpose()?;
        let refuse = |error| {
            let (listen, cause) = (text::escape(listen), cause(&error));
            Error::Input(format!(
                "cannot listen on {listen}: {cause}\nGive another address or port, as in --listen 127.0.0.1:8081"
            ))
        };
        let listener = TcpListener::bind(listen).map_err(refuse)?;
        let address = listener.set_nonblocking(true).and_then(|()| listener.local_addr()).map_err(refuse)?;
        ladder.iter().try_for_each(|ladder| ladder.remember_address(&format!("http://{address}")))?;
        let site = Site {
            path,
            log,
            cancel: Cancel::default(),
            cookie_name: format!(
                "referee-{}",
                text::file_stem(&snapshot.settings.name).replace(|it: char| !it.is_ascii(), "_")
            ),
            latest: watch::Sender::new(snapshot.into()),
            refreshing: Mutex::default(),
            uploads_folder: ladder.as_ref().map(|ladder| ladder.work("uploads")).unwrap_or_default(),
            store: ladder.map(|ladder| Mutex::new(ladder.store)),
            checking: Mutex::default(),
            uploads: Mutex::default(),
            duels: Mutex::default(),
            page_turn: Semaphore::new(1).into(),
            upload_turn: Semaphore::new(1).into(),
            event_streams: Semaphore::new(MAX_EVENT_STREAMS).into(),
        };
        Ok(Server { site: site.into(), listener, address, _lock: lock })
    }

    /// Whether entrants can upload to it.
    pub fn takes_uploads(&self) -> bool {
        self.site.store.is_some() && self.site.snapshot().settings.sandbox.is_some()
    }

    /// Serves until there is an interrupt.
    pub fn run(self, workers: Workers) -> Result<()> {
        let fail = |error| Error::Shortage(format!("cannot start the server: {}", cause(&error)));
        let mut builder = tokio::runtime::Builder::new_current_thread();
        let runtime = builder.enable_all().max_blocking_threads(MAX_BLOCKING_THREADS).build().map_err(fail)?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(self.listener) }).map_err(fail)?;
        let site = &self.site;
        let tasks: [&(dyn Fn() + Sync); 3] =
            [&|| background::read_results(site), &|| background::play_ladder(site, workers), &|| {
                background::check_uploads(site)
            }];
        thread::scope(|scope| {
            let mut tasks = tasks.into_iter().take(if site.store.is_some() { 3 } else { 1 });
            let started = tasks.try_for_each(|task| thread::Builder::new().spawn_scoped(scope, task).map(drop));
            if started.is_ok() {
                runtime.block_on(connections::serve(listener, routes::routes(site.clone()), &site.cancel));
            }
            site.cancel.set();
            runtime.shutdown_background();
            started.map_err(Error::no_thread)
        })
    }
}

/// Makes sure that this machine can play the ladder, and clears away the uploads that a killed server was receiving.
fn prepare_ladder(ladder: &Ladder) -> Result<fs::File> {
    ladder.settings(Vec::new())?;
    let taken = || {
        Error::Input(format!("another referee is already serving {}\nStop that one first.", text::path(&ladder.path)))
    };
    let lock = ladder.try_lock("serve")?.ok_or_else(taken)?;
    let uploads = ladder.work("uploads");
    let _ = fs::remove_dir_all(&uploads);
    fs::create_dir(&uploads)
        .map_err(|error| Error::Input(format!("cannot make {}: {}", text::path(&uploads), cause(&error))))?;
    Ok(lock)
}
