//! Accepting connections, within limits on their number and on how slow they may be.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use referee_engine::system::{Cancel, reserve_descriptors};
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

const MAX_CONNECTIONS: u64 = 1_000;
/// The games need descriptors too, and connections must never take those.
const SPARE_DESCRIPTORS: u64 = 1_000;
/// How long a client may take over a request's headers, or stay idle between requests.
const HEADER_TIME: Duration = Duration::from_secs(10);
const MAX_HEADER_BYTES: usize = 32 * 1024;
/// After this a connection takes no further request. After as long again it is cut, whatever it is doing.
pub const CONNECTION_TIME: Duration = Duration::from_secs(5 * 60);
const TICK: Duration = Duration::from_millis(50);
const BUSY: &str = "HTTP/1.1 503 Service Unavailable\r\ncontent-type: application/json\r\nretry-after: 5\r\n\
                    connection: close\r\n\r\n{\"error\":\"too many connections are open; try again in a moment\"}";

/// Serves until it is cancelled.
pub async fn serve(listener: TcpListener, routes: Router, cancel: &Cancel) {
    let descriptors = reserve_descriptors(MAX_CONNECTIONS + SPARE_DESCRIPTORS);
    let room = Arc::new(Semaphore::new(MAX_CONNECTIONS.min(descriptors / 2) as usize));
    while !cancel.is_set() {
        match timeout(TICK, listener.accept()).await {
            Ok(Ok((stream, _))) => admit(stream, &routes, &room).await,
            // The system is short of something, which may pass.
            Ok(Err(_)) => sleep(TICK).await,
            // Nobody came. It is time to look at `cancel` again.
            Err(_) => {}
        }
    }
}

/// Answers the connection on a task of its own, or turns it away if there is no room.
async fn admit(mut stream: TcpStream, routes: &Router, room: &Arc<Semaphore>) {
    let Ok(permit) = room.clone().try_acquire_owned() else {
        // A new connection's buffer is empty, so this does not wait.
        let _ = timeout(TICK, stream.write_all(BUSY.as_bytes())).await;
        return;
    };
    let routes = routes.clone();
    tokio::spawn(async move {
        let _permit = permit;
        answer(stream, routes).await;
    });
}

async fn answer(stream: TcpStream, routes: Router) {
    let _ = stream.set_nodelay(true);
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEADER_TIME).max_buf_size(MAX_HEADER_BYTES);
    let mut connection = std::pin::pin!(http.serve_connection(TokioIo::new(stream), TowerToHyperService::new(routes)));
    if timeout(CONNECTION_TIME, connection.as_mut()).await.is_err() {
        connection.as_mut().graceful_shutdown();
        let _ = timeout(CONNECTION_TIME, connection).await;
    }
}
