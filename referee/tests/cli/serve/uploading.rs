//! From an upload to a rating.

use std::io::{BufRead, BufReader};

use super::*;

#[test]
fn an_upload_is_checked_played_and_announced_and_an_earlier_one_can_be_brought_back() {
    let Some(mut site) = Site::new("") else { return };
    let stream = ureq::Agent::from(ureq::Agent::config_builder().proxy(None).build())
        .get(format!("{}api/v1/events", site.url))
        .call();
    let mut events = BufReader::new(stream.unwrap().into_body().into_reader()).lines().map(Result::unwrap);
    let accepted = site.upload("ada", bot("")).is(202);
    assert!(accepted["bot"] == "ada" && accepted["version"] == 1);
    assert_eq!(site.checked("ada", 1)["steps"][0]["result"], "passed");
    assert!(events.any(|line| line.starts_with("data:") && line.contains(r#""complete":true"#)));
    assert_eq!(site.upload("ada", bot("")).is(202)["status"], "unchanged");
    site.upload("ada", bot("# again")).is(202);
    assert_eq!([&site.checked("ada", 2)["status"], &site.checked("ada", 1)["status"]], ["active", "replaced"]);

    let restore = |caller| site.send(caller, "POST /api/v1/bots/ada/versions/1/restore", &[], "");
    assert_eq!(["", "bo", "ada"].map(|caller| restore(caller).status), [401, 403, 200]);
    site.await_rest();
    assert_eq!(standing(&site.get("", "/api/v1/leaderboard").is(200), "ada")["version"], 1);
    site.arena.ok("ladder add club random");
    eventually("it places what was added", || {
        standing(&site.arena.json("leaderboard club"), "random")["placed"] == true
    });
    site.arena.ok("ladder retire club ada");
    eventually("the bot is gone", || !site.get("", "/api/v1/leaderboard").text.contains("\"ada"));
    restore("ada").is(403);
    assert_eq!(site.checked("ada", 1)["status"], "retired");
    assert_eq!(site.get("", "/api/v1/bots/ada").is(200)["versions"][0]["status"], "retired");

    let server = site.server.take().unwrap();
    server.signal(Signal::TERM);
    server.finish().exits(0);
    site.arena.await_no_processes();
}

#[test]
fn an_accepted_upload_survives_a_kill() {
    let Some(mut site) = Site::new("") else { return };
    for number in 1..=3 {
        site.upload("ada", bot(&format!("sleep 0.0{number}"))).is(202);
        site.server = None;
        site.start("club");
        assert_eq!(site.checked("ada", number)["status"], "active");
    }
}

#[test]
fn submit_waits_for_the_check_and_gives_its_verdict() {
    let Some(site) = Site::new("") else { return };
    let submit = |token: &str, more: &str| -> Ran {
        let mut command = site.arena.command(&format!("submit mine --to {} {more}", site.url));
        command.env("REFEREE_TOKEN", token).env("NO_PROXY", "*").output().unwrap().into()
    };
    site.arena.write("mine/bot.toml", "command = 'sh bot.sh'");
    site.arena.write("mine/bot.sh", bot(""));
    assert_has(&submit(&site.tokens[0], "").exits(0).stdout, "ada@1: active");
    assert_has(&submit(&site.tokens[0], "--format json").exits(0).stdout, r#""status":"unchanged""#);
    let link = format!("{}join#token={}", site.url, site.tokens[0]);
    let mut with_link = site.arena.command(&format!("submit mine --to {}", quote(&link)));
    let ran: Ran = with_link.env("REFEREE_TOKEN", &link).env("NO_PROXY", "*").output().unwrap().into();
    assert_has(&ran.exits(0).stdout, "ada@1: unchanged");
    site.arena.write("mine/bot.sh", "echo no luck >&2; exit 1");
    assert_has(&submit(&site.tokens[0], "").exits(1).stdout, "stderr no luck");
    submit("wrong", "").exits(2).says("does not know the token");
    submit("", "").exits(2).says("holds no token");
    site.configure("closes = 2020-01-01");
    site.await_close();
    submit(&site.tokens[0], "").exits(1).says("entries closed at");
}
