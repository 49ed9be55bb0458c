//! Every limit of the site.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use super::*;

/// Sends the start of a request, and leaves the connection open.
fn begin(site: &Site, text: &str) -> TcpStream {
    let mut stream = TcpStream::connect(site.url.trim_start_matches("http://").trim_end_matches('/')).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(40))).unwrap();
    stream.write_all(text.as_bytes()).map(|()| stream).unwrap()
}

fn status_of(stream: &mut TcpStream) -> String {
    let mut start = [0; 12];
    stream.read_exact(&mut start).map(|()| String::from_utf8_lossy(&start[9..]).into()).unwrap()
}

fn upload_header(site: &Site, length: &str) -> String {
    format!(
        "POST /api/v1/versions?filename=a.sh HTTP/1.1\r\nhost: x\r\nauthorization: Bearer {}\r\n{length}\r\n\r\n",
        site.tokens[1]
    )
}

#[test]
fn uploads_are_limited_in_size_number_and_room() {
    let Some(site) = Site::new("upload_mb = 1\nuploads_per_hour = 5\nstored_mb = 1") else { return };
    let padded = |kb: usize| bot(&"#".repeat(kb << 10));
    site.upload("", bot("")).is(401);
    site.upload("ada", padded(1100)).is(413);
    assert_eq!(status_of(&mut begin(&site, &upload_header(&site, "content-length: 99999999999"))), "413");
    let chunks = format!("100001\r\n{}\r\n", "#".repeat(0x10_0001));
    assert_eq!(status_of(&mut begin(&site, &(upload_header(&site, "transfer-encoding: chunked") + &chunks))), "413");

    site.send("ada", "POST /api/v1/versions", &[], bot("")).is(422);
    let damaged = site.send("ada", "POST /api/v1/versions?filename=..%2F..%2Fbot.zip", &[], "PK").is(422);
    assert_has(damaged["error"].as_str().unwrap(), "damaged");
    site.send("ada", "POST /api/v1/versions?filename=essay.pdf", &[], "text").is(422);
    site.upload("ada", padded(600)).is(202);
    assert_has(site.upload("ada", padded(601)).is(413)["error"].as_str().unwrap(), "more than their 1 MB");
    site.upload("ada", bot("")).is(202);
    assert_has(site.upload("ada", bot("# one more")).is(429)["error"].as_str().unwrap(), "5 uploads an hour");
    site.upload("bo", bot("")).is(202);
}

#[test]
fn one_entrant_cannot_fill_the_queue() {
    let Some(site) = Site::new("") else { return };
    let statuses = [1, 2, 3, 4].map(|number| site.upload("ada", bot(&format!("sleep 3{number}"))).status);
    assert_eq!(statuses, [202, 202, 202, 429]);
    site.upload("bo", bot("")).is(202);
}

#[test]
fn slow_clients_are_cut_off_and_hold_nobody_up() {
    let Some(site) = Site::new("") else { return };
    let mut in_header = begin(&site, "GET / HTTP/1.1\r\nho");
    let mut in_upload = begin(&site, &(upload_header(&site, "content-length: 100") + "#!"));
    eventually("its upload is under way", || fs::read_dir(site.arena.path("club/.work/uploads")).unwrap().count() > 0);
    site.upload("bo", bot("")).is(429);
    site.upload("ada", bot("")).is(202);
    assert_eq!(status_of(&mut in_upload), "408");
    in_header.read_to_end(&mut Vec::new()).unwrap();
    site.upload("bo", bot("")).is(202);
}

#[test]
fn event_streams_and_connections_past_their_limits_are_refused() {
    let site = Site::of_ladder("", "");
    if !has(referee_engine::system::reserve_descriptors(2000) >= 2000, "2,000 open files") {
        return;
    }
    let listen = || begin(&site, "GET /api/v1/events HTTP/1.1\r\nhost: x\r\n\r\n");
    let mut streams = Vec::from_iter((0..500).map(|_| listen()));
    assert!(streams.iter_mut().all(|stream| status_of(stream) == "200"));
    site.get("", "/api/v1/events").is(503);
    site.get("", "/healthz").is(200);
    let idle = Vec::from_iter((0..500).map(|_| begin(&site, "")));
    assert_eq!(status_of(&mut begin(&site, "")), "503");
    drop((streams, idle));
    // A connection that is still refused may be reset before its answer is read.
    let mut start = [0; 12];
    eventually("there is room again", || listen().read_exact(&mut start).is_ok() && start.ends_with(b"200"));
}
