//! Backing a site up, rejudging while it serves, and moving it to a new release.

use super::*;

#[test]
fn a_backup_that_is_made_during_play_is_a_whole_ladder_with_working_tokens() {
    let Some(mut site) = Site::new("") else { return };
    site.configure("placed_within = 5");
    site.upload_with_build("ada", "cat built >&2 || exit 1", "echo built-by-ada > built").is(202);
    site.checked("ada", 1);
    eventually("it plays", || standing(&site.arena.json("leaderboard club"), "ada")["games"].as_u64() > Some(0));
    site.upload_file("bo", "bot.zip", "PK and no more").is(422);
    site.upload_held_at("bo", "queued");
    site.arena.ok("ladder backup club backups/first");
    site.arena.run("ladder backup club backups/first").exits(2).says("not empty");
    fs::create_dir(site.arena.path("empty")).unwrap();
    site.arena.ok("ladder backup club empty");
    site.server = None;

    let database = rusqlite::Connection::open(site.arena.path("backups/first/ladder.db")).unwrap();
    assert_eq!(database.query_one("PRAGMA journal_mode", [], |row| row.get::<_, String>(0)).unwrap(), "wal");
    let exported = site.arena.ok("export backups/first --logs");
    assert!(exported.contains("built-by-ada") && site.arena.ok("export club --logs").starts_with(&exported));
    assert_eq!(site.arena.json("ladder log backups/first"), site.arena.json("ladder log club"));
    site.arena.shell("grep -r 'PK and no more' backups/first/refused").exits(0);

    site.arena.rename("club", "lost");
    site.arena.rename("backups/first", "club");
    site.configure("placed_within = 200");
    site.open("queued");
    site.start("club");
    assert_eq!(site.statuses("bo"), ["active"]);
    site.await_rest();
    assert!(standing(&site.arena.json("leaderboard club"), "ada")["first_fault"].is_null());
    site.enter("ada", "# second");
}

#[test]
fn a_server_plays_on_under_the_rules_that_a_rejudge_has_adopted() {
    let Some(site) = Site::new("") else { return };
    site.enter("ada", "");
    site.await_rest();
    site.configure("games = 4");
    site.arena.ok("ladder rejudge club");
    eventually("all are placed again", || site.arena.json("leaderboard club")["complete"] == true);
    let games = site.arena.games("club");
    assert!(!games.is_empty() && games.iter().all(|game| game["game"].as_u64() <= Some(4)));
    eventually("it is well", || site.get("", "/healthz").text == "ok\n");
    site.enter("ada", "# second");
}

fn sample(name: &str) -> std::path::PathBuf {
    repository().join("referee/tests/formats").join(name)
}

/// Ada restored her first version, Bo has a token and a queued version, and Cy is retired.
fn site_of_format_1() -> Site {
    let mut site = Site::without_ladder(Arena::new());
    site.arena.copy_in(&sample("ladder-1-site"), "club");
    site.tokens[1] = fs::read_to_string(sample("ladder-1-site.token")).unwrap().trim().to_owned();
    site
}

#[test]
fn a_site_of_format_1_keeps_its_versions_games_and_logs_and_gains_a_record() {
    let Site { arena, .. } = site_of_format_1();
    assert_eq!(arena.ok("export club --logs"), fs::read_to_string(sample("ladder-1-site.jsonl")).unwrap());
    assert_eq!(arena.statuses("club", "ada"), ["active", "replaced", "rejected"]);
    assert_eq!(arena.statuses("club", "bo"), ["active", "queued"]);
    assert_eq!(arena.statuses("club", "cy"), ["retired"]);
    for (name, expected) in [
        ("ada", &["handed_in 1", "passed 1", "handed_in 2", "passed 2", "handed_in 3", "rejected 3", "restored 1"][..]),
        ("bo", &["invited", "handed_in 1", "passed 1", "handed_in 2"]),
        ("cy", &["handed_in 1", "passed 1", "retired"]),
    ] {
        let events = arena.events("club", name);
        let is_logged = |wanted: &&str| events.iter().any(|event| event.starts_with(wanted));
        assert!(expected.iter().all(is_logged), "{name}: {events:?}");
    }
}

#[test]
fn a_site_of_format_1_reruns_its_games_checks_what_was_queued_and_knows_its_tokens() {
    if !has_sandbox() {
        return;
    }
    let mut site = site_of_format_1();
    let rerun = site.arena.json("rerun club --game 2 --bot ada");
    assert!(rerun["differences"] == 0 && rerun["messages"].as_u64() > Some(8), "{rerun}");
    site.start("club");
    assert_eq!(site.statuses("bo"), ["replaced", "active"]);
    assert_eq!(site.get("", &format!("/join?token={}", site.tokens[1])).status, 303);
    site.enter("bo", "# third");
    assert_eq!(site.statuses("ada"), ["active", "replaced", "rejected"]);
}
