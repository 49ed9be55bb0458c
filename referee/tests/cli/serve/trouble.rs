//! The organiser's mistakes and the machine's trouble cost an entrant nothing.

use super::*;

#[test]
fn with_a_mistake_in_its_settings_a_server_keeps_the_last_good_ones_and_says_so() {
    if !has_sandbox() {
        return;
    }
    let mut site = Site::not_started(Arena::new(), "--sandbox", "");
    site.arena.write("club/class.csv", "match,name\n1,ada\n2,bo\n");
    site.configure("roster = 'class.csv'");
    site.start("club");
    site.await_rest();
    let settings = fs::read_to_string(site.arena.path("club/ladder.toml")).unwrap();
    let mistakes = [
        ("ladder.toml", format!("closes = 'Friday'\n{settings}").into_bytes(), "no date and time"),
        ("class.csv", b"match,name\n1,ada\n1,bo\n2,ada\n".to_vec(), "class.csv"),
        ("ladder.toml", settings.replace("rows = 5", "rows = 6").into_bytes(), "`rows` was 5"),
    ];
    let health = || {
        let answer = site.get("", "/healthz");
        assert_eq!(answer.status, 200);
        answer.text
    };
    for (number, (file, content, logged)) in mistakes.into_iter().enumerate() {
        let path = format!("club/{file}");
        fs::copy(site.arena.path(&path), site.arena.path("good")).unwrap();
        site.arena.write("bad", content);
        site.arena.rename("bad", &path);
        eventually("it warns", || health().starts_with("warning:"));
        site.enter("ada", &format!("# {number}"));
        eventually("it logs the mistake", || site.log().contains(logged));
        site.arena.rename("good", &path);
        eventually("it is well again", || health() == "ok\n");
    }
    assert!(site.arena.games("club").iter().all(|game| game["rules"]["rows"] == 5));

    site.configure("closes = 2020-01-01");
    site.await_close();
    site.arena.write("club/ladder.toml", "");
    eventually("it warns of the empty file", || health().starts_with("warning:"));
    site.upload("ada", bot("# late")).is(403);

    site.arena.write("club/ladder.toml", "uplod_mb = 1");
    for urgent in ["revoke club bo", "backup club copy", "log club"] {
        site.arena.run(&format!("ladder {urgent}")).exits(0).says("has a mistake");
    }
}

#[test]
fn a_check_that_cannot_be_done_is_tried_again_later() {
    if !has_sandbox() {
        return;
    }
    let mut site = Site::not_started(Arena::new(), "--sandbox", "");
    let temporary = site.arena.path("tmp");
    fs::create_dir(&temporary).unwrap();
    let mut serve = site.arena.command("serve club --listen 127.0.0.1:0 -j 1");
    serve.env("TMPDIR", &temporary);
    site.start_with(serve);
    site.await_rest();
    site.arena.rename("tmp", "gone");
    site.arena.write("tmp", "a file is in the way");
    site.upload("ada", bot("")).is(202);
    eventually("the check fails", || site.log().contains("ada@1 still waits"));
    assert_eq!(site.arena.statuses("club", "ada"), ["queued"]);
    fs::remove_file(&temporary).unwrap();
    site.arena.rename("gone", "tmp");
    assert_eq!(site.statuses("ada"), ["active"]);
}

#[test]
fn a_build_that_cannot_be_begun_stops_nothing_else() {
    let Some(site) = Site::new("") else { return };
    let builds = site.arena.path("club/builds");
    if builds.exists() {
        fs::remove_dir(&builds).unwrap();
    }
    fs::write(&builds, "a file is in the way").unwrap();
    site.upload_with_build("ada", "", "true").is(202);
    eventually("the check fails", || site.log().contains("ada@1 still waits"));
    site.enter("bo", "");
    eventually("others play", || standing(&site.arena.json("leaderboard club"), "bo")["placed"] == true);
    fs::remove_file(&builds).unwrap();
    assert_eq!(site.statuses("ada"), ["active"]);
}

#[test]
fn the_working_folder_may_be_deleted_while_it_serves() {
    let Some(site) = Site::new("") else { return };
    site.enter("ada", "");
    site.await_rest();
    site.arena.shell("mv club/.work gone; rm -rf gone");
    site.enter("ada", "# second");
    site.arena.run("serve club --listen 127.0.0.1:0").exits(2).says("already serving");
}
