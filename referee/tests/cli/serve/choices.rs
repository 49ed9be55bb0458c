//! What plays is an entrant's last choice that passes its check.

use super::*;

#[test]
fn a_check_that_ends_late_undoes_no_later_choice() {
    let Some(site) = Site::new("") else { return };
    site.enter("ada", "");
    site.upload_held_at("ada", "second");
    site.restore("ada", 1).is(200);
    site.open("second");
    assert_eq!(site.statuses("ada"), ["active", "replaced"]);

    site.upload_held_at("ada", "third");
    site.upload("ada", bot("")).is(202);
    site.open("third");
    assert_eq!(site.statuses("ada"), ["active", "replaced", "replaced"]);
}

#[test]
fn the_newest_file_plays_again_when_it_is_sent_after_a_restore() {
    let Some(site) = Site::new("") else { return };
    site.enter("ada", "");
    site.enter("ada", "# second");
    site.restore("ada", 1).is(200);
    let receipt = site.upload("ada", bot("# second")).is(202);
    assert!(receipt["version"] == 2 && receipt["status"] == "active", "{receipt}");
    assert_eq!(site.statuses("ada"), ["replaced", "active"]);
}

#[test]
fn of_many_queued_versions_the_last_that_passes_plays() {
    let Some(site) = Site::new("") else { return };
    site.upload_held_at("ada", "first");
    site.await_arrival_at("first");
    for first in ["# good", "# better", "exit 4", "exit 5"] {
        site.upload("ada", bot(first)).is(202);
    }
    site.open("first");
    assert_eq!(site.statuses("ada"), ["replaced", "replaced", "active", "rejected", "rejected"]);
}

#[test]
fn an_upload_counts_from_when_it_began() {
    let Some(site) = Site::new("") else { return };
    site.enter("bo", "");
    site.enter("bo", "# second");
    let status = site.upload_around(&bot("# third"), || assert_eq!(site.restore("bo", 1).status, 200));
    assert_eq!(status, "202");
    assert_eq!(site.statuses("bo"), ["active", "replaced", "replaced"]);
}

#[test]
fn retiring_a_bot_ends_its_check_and_only_a_later_upload_brings_it_back() {
    let Some(site) = Site::new("") else { return };
    site.enter("ada", "");
    site.upload_held_at("ada", "second");
    site.await_arrival_at("second");
    site.arena.ok("ladder retire club ada");
    eventually("its build is ended", || !site.is_waiting_at("second"));
    site.open("second");
    let statuses = site.statuses("ada");
    assert!(statuses[0] != "active" && statuses[1] == "retired", "{statuses:?}");
    site.enter("ada", "# third");
}

#[test]
fn last_weeks_download_does_not_replace_a_newer_upload() {
    let Some(site) = Site::new("") else { return };
    site.arena.write("download/ada.sh", bot(""));
    let add = || site.arena.json("ladder add club download/ada.sh")[0]["status"].take();
    assert_eq!(add(), "active");
    site.enter("ada", "# newer");
    assert_eq!(add(), "unchanged");
    assert_eq!(site.statuses("ada"), ["replaced", "active"]);
    site.arena.write("download/ada.sh", bot("# this week"));
    assert_eq!(add(), "active");
}

#[test]
fn the_log_says_who_did_what_and_when() {
    let Some(site) = Site::new("") else { return };
    site.enter("ada", "");
    site.upload("ada", bot("exit 3")).is(202);
    site.checked("ada", 2);
    site.upload_file("ada", "bot.zip", "PK").is(422);
    site.enter("ada", "# third");
    site.restore("ada", 1).is(200);
    for command in ["restore club ada@3", "revoke club ada", "retire club ada"] {
        site.arena.ok(&format!("ladder {command}"));
    }
    let expected = [
        "invited by organiser",
        "handed_in 1 by entrant",
        "passed 1 by referee",
        "handed_in 2 by entrant",
        "rejected 2 by referee",
        "refused by entrant",
        "handed_in 3 by entrant",
        "passed 3 by referee",
        "restored 1 by entrant",
        "restored 3 by organiser",
        "revoked by organiser",
        "retired by organiser",
    ];
    assert_eq!(site.arena.events("club", "ada"), expected);
    let log = site.arena.json("ladder log club");
    let events = log.as_array().unwrap();
    assert!(column(events, "bot").contains(&"bo"));
    // Only whole seconds are sure to sort as text.
    assert!(column(events, "time").iter().map(|time| &time[..19]).is_sorted());
    assert_has(&site.arena.ok("ladder log club ada"), "damaged");
}
