//! Requests that are sent by hand, so that they can be slow or unfinished.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use super::*;

/// Sends the start of a request, and leaves the connection open.
pub fn begin(site: &Site, text: &str) -> TcpStream {
    let mut stream = TcpStream::connect(site.url.trim_start_matches("http://").trim_end_matches('/')).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(40))).unwrap();
    stream.write_all(text.as_bytes()).map(|()| stream).unwrap()
}

pub fn status_of(stream: &mut TcpStream) -> String {
    let mut start = [0; 12];
    stream.read_exact(&mut start).map(|()| String::from_utf8_lossy(&start[9..]).into()).unwrap()
}

/// For an upload of Bo's.
pub fn upload_header(site: &Site, length: &str) -> String {
    format!(
        "POST /api/v1/versions?filename=a.sh HTTP/1.1\r\nhost: x\r\nauthorization: Bearer {}\r\n{length}\r\n\r\n",
        site.tokens[1]
    )
}

impl Site {
    pub fn has_upload_under_way(&self) -> bool {
        fs::read_dir(self.arena.path("club/.work/uploads")).is_ok_and(|mut uploads| uploads.next().is_some())
    }

    /// Bo's upload begins before `meanwhile`, and ends after it. Returns the status of the answer.
    pub fn upload_around(&self, source: &str, meanwhile: impl FnOnce() + Send) -> String {
        // A comment at its end comes a byte at a time, as an upload that pauses is cut off.
        let mut padding = 20_000;
        let header = upload_header(self, &format!("content-length: {}", source.len() + padding));
        let mut stream = begin(self, &(header + source));
        eventually("the upload is under way", || self.has_upload_under_way());
        std::thread::scope(|scope| {
            let other = scope.spawn(meanwhile);
            eventually("the rest is done", || {
                stream.write_all(b"#").unwrap();
                padding -= 1;
                other.is_finished()
            });
        });
        stream.write_all("#".repeat(padding).as_bytes()).unwrap();
        status_of(&mut stream)
    }
}
