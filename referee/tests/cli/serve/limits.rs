//! Every limit of the site.

use std::io::Read;

use super::raw::{begin, status_of, upload_header};
use super::*;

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
    for number in 2..=5 {
        site.upload("ada", bot(&format!("# {number}"))).is(202);
    }
    assert_has(site.upload("ada", bot("# one more")).is(429)["error"].as_str().unwrap(), "5 uploads an hour");
    site.upload("bo", bot("")).is(202);
}

#[test]
fn unreadable_uploads_use_no_hourly_slot_up_to_a_bound() {
    let Some(site) = Site::new("uploads_per_hour = 2") else { return };
    let unreadable = |caller| site.upload_file(caller, "bot.zip", "PK").status;
    assert_eq!([unreadable("ada"), unreadable("ada")], [422, 422]);
    assert_eq!([1, 2, 3].map(|number| site.upload("ada", bot(&format!("# {number}"))).status), [202, 202, 429]);
    assert_eq!(["bo"; 5].map(unreadable), [422, 422, 422, 422, 429]);
}

#[test]
fn refused_files_are_kept_only_within_the_quota() {
    let Some(site) = Site::new("stored_mb = 1") else { return };
    for letter in ["a", "b", "c"] {
        site.upload_file("ada", "bot.zip", letter.repeat(600 << 10)).is(422);
    }
    assert_eq!(site.arena.shell("find club/refused -type f -size +500k").stdout.lines().count(), 1);
    assert_eq!(site.arena.events("club", "ada")[1..], ["refused by entrant"; 3]);
}

#[test]
fn at_the_storage_limit_old_builds_are_freed_and_made_again_when_needed() {
    let Some(site) = Site::new("stored_mb = 1") else { return };
    for number in 1..=4 {
        let first = format!("[ -s table ] || exit 1 # {number}");
        site.upload_with_build("ada", &first, "head -c 400000 /dev/zero > table").is(202);
        assert_eq!(site.checked("ada", number)["status"], "active");
    }
    let games = || site.arena.json("ladder history club ada")["versions"][0]["games"].as_u64().unwrap();
    site.restore("ada", 1).is(200);
    site.server.as_ref().unwrap().signal(Signal::TERM);
    site.arena.await_no_processes();
    let before = games();
    let leaderboard = site.arena.json("ladder run club --games 200");
    assert!(games() > before && standing(&leaderboard, "ada")["first_fault"].is_null(), "{leaderboard}");
}

#[test]
fn slow_clients_are_cut_off_and_hold_nobody_up() {
    let Some(site) = Site::new("") else { return };
    let mut in_header = begin(&site, "GET / HTTP/1.1\r\nho");
    let mut in_upload = begin(&site, &(upload_header(&site, "content-length: 100") + "#!"));
    eventually("its upload is under way", || site.has_upload_under_way());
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
