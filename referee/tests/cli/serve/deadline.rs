//! Around the time when entries close.

use super::*;

/// What the bots of a final logged.
fn logs_of_final(site: &Site) -> String {
    site.arena.ok("export final.db --logs")
}

#[test]
fn an_upload_that_began_in_time_is_accepted_and_the_final_waits_for_it() {
    let Some(site) = Site::new("") else { return };
    let mut final_round = None;
    let status = site.upload_around(&bot("echo just-in-time >&2"), || {
        final_round = Some(site.arena.start("ladder final club --games 2 -j 1 --out final.db"));
        site.await_close();
        site.upload("ada", bot("echo too-late >&2")).is(403);
    });
    assert_eq!(status, "202");
    final_round.unwrap().finish().exits(0);
    let logs = logs_of_final(&site);
    assert!(logs.contains("just-in-time") && !logs.contains("too-late"));
}

#[test]
fn the_final_waits_for_a_check_that_the_server_has_begun() {
    let Some(site) = Site::new("") else { return };
    site.enter("ada", "echo first-try >&2");
    site.upload_held_at("ada", "second-try");
    site.await_arrival_at("second-try");
    let final_round = site.arena.start("ladder final club --games 2 -j 1 --out final.db");
    site.await_close();
    site.open("second-try");
    final_round.finish().exits(0);
    let logs = logs_of_final(&site);
    assert!(logs.contains("second-try") && !logs.contains("first-try"));
}

#[test]
fn without_a_server_a_dry_run_of_the_final_or_a_run_does_the_checks_that_are_left() {
    let Some(mut site) = Site::new("") else { return };
    for (gate, command) in [("first", "run club -j 1"), ("second", "final club --dry-run")] {
        if site.server.is_none() {
            site.start("club");
        }
        site.upload_held_at("ada", gate);
        site.server = None;
        site.open(gate);
        site.arena.ok(&format!("ladder {command}"));
        assert_eq!(site.arena.statuses("club", "ada").last().unwrap(), "active", "{command}");
    }
    site.arena.shell("grep -r 'echo second' club/final").exits(0);
}

#[test]
fn nobody_who_sent_something_is_marked_as_missing() {
    if !has_sandbox() {
        return;
    }
    let mut site = Site::not_started(Arena::new(), "--sandbox", "upload_mb = 1");
    site.arena.write("club/class.csv", "match,name\n1,ada\n2,bo\n3,cy\n4,di\n");
    site.configure("roster = 'class.csv'");
    let token_of_cy = site.arena.json("ladder invite club cy")[0]["token"].take();
    site.start("club");
    site.upload_file("ada", "bot.zip", "PK and no more").is(422);
    site.upload(token_of_cy.as_str().unwrap(), bot(&"#".repeat(1100 << 10))).is(413);
    site.configure("closes = 2020-01-01");
    site.await_close();
    site.upload("bo", bot("# too late")).is(403);

    let marks = site.arena.json("marks club");
    assert_eq!(column(marks.as_array().unwrap(), "status"), ["excluded", "excluded", "excluded", "missing"]);
    for (row, (name, reason)) in [("ada", "damaged"), ("bo", "closed"), ("cy", "1 MB")].into_iter().enumerate() {
        assert_has(marks[row]["reason"].as_str().unwrap(), reason);
        assert_eq!(site.arena.events("club", name), ["invited by organiser", "refused by entrant"]);
        let refusal = site.arena.json(&format!("ladder log club {name}"))[1].take();
        assert_has(refusal["reason"].as_str().unwrap(), reason);
        assert_eq!(refusal["file"].is_string(), name != "cy");
    }
    site.arena.shell("grep -r 'PK and no more' club/refused && grep -r '# too late' club/refused").exits(0);
    assert_has(&site.get("ada", "/me").text, "Your last upload was refused: it is damaged");
    site.arena.run("ladder history club ada").exits(2).says("its upload was refused");
    site.arena
        .run("ladder invite club adb")
        .exits(0)
        .says("not on the roster, so their marks will belong to no student");

    site.arena.ok("ladder final club --games 2 -j 1 --out final.db");
    assert_eq!(site.arena.json("marks final.db"), marks);
}
