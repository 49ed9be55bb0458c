//! No entrant can hold up another.

use super::*;

fn site_with_workers(workers: u32) -> Site {
    let mut site = Site::not_started(Arena::new(), "--sandbox", "");
    site.start_with(site.arena.command(&format!("serve club --listen 127.0.0.1:0 -j {workers}")));
    site
}

#[track_caller]
fn await_placed(site: &Site, name: &str) {
    eventually("the bot is placed", || site.get("", &format!("/api/v1/bots/{name}")).text.contains(r#""placed":true"#));
}

#[test]
fn sleeping_builds_delay_only_their_own_entrant() {
    if !has_sandbox() {
        return;
    }
    for workers in [1, 2] {
        let site = site_with_workers(workers);
        site.upload_held_at("ada", "first");
        site.await_arrival_at("first");
        site.upload_held_at("ada", "second");
        site.upload_held_at("ada", "third");
        site.enter("bo", "");
        await_placed(&site, "bo");
        let under_way = ["first", "second", "third"].into_iter().filter(|gate| site.is_waiting_at(gate));
        assert_eq!(under_way.count(), 1);
    }
}

#[test]
fn a_slow_bot_delays_only_its_own_entrant_and_retiring_it_ends_its_match() {
    if !has_sandbox() {
        return;
    }
    for workers in [1, 2] {
        let site = site_with_workers(workers);
        site.upload("ada", site.slow_bot("match")).is(202);
        site.await_arrival_at("match");
        site.enter("bo", "");
        await_placed(&site, "bo");
        site.arena.ok("ladder retire club ada");
        eventually("its match is ended", || !site.is_waiting_at("match"));
        assert_eq!(site.arena.json("ladder history club ada")["versions"][0]["games"], 0);
    }
}

#[test]
fn what_a_build_leaves_locked_stops_neither_the_queue_nor_a_backup_nor_the_final() {
    if !has_sandbox() {
        return;
    }
    let mut site = Site::not_started(Arena::without_root(), "--sandbox", "");
    site.start("club");
    let locks = "mkdir cache; touch cache/file secret; chmod 555 cache; chmod 000 secret";
    for _ in 0..2 {
        site.upload_with_build("ada", "", &format!("{locks}; exit 1")).is(202);
        assert_eq!(site.statuses("ada"), ["rejected"]);
    }
    site.upload_with_build("ada", "", locks).is(202);
    site.enter("bo", "");
    assert_eq!(site.statuses("ada"), ["rejected", "active"]);
    site.arena.ok("ladder rejudge club ada");
    site.arena.ok("ladder backup club copy");
    let leaderboard = site.arena.json("ladder final club --games 2 -j 1 --out final.db");
    assert_eq!(standing(&leaderboard, "ada")["games"], 6);
}
