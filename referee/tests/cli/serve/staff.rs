//! The staff's routes, as each kind of caller.

use serde_json::json;

use super::*;

const READING: [&str; 4] = ["/staff", "/staff/marks.csv", "/staff/bots/ada", "/staff/sources/ada@1?file=bot.sh"];
const ACTS: [&str; 4] = ["extend", "rejudge", "retire", "invite"];

fn act(site: &Site, caller: &str, act: &str, headers: &[(&str, &str)]) -> Answer {
    let headers = [headers, &[("content-type", "application/json")]].concat();
    let details = json!({"until": "2099-02-01T00:00:00Z"});
    site.send(caller, &format!("POST /staff/bots/ada/{act}"), &headers, details.to_string())
}

fn staff_token(site: &Site, name: &str) -> String {
    site.arena.json(&format!("ladder invite club {name} --staff"))[0]["token"].as_str().unwrap().to_owned()
}

#[test]
fn only_staff_read_or_change_anything_and_the_record_says_who() {
    let Some(site) = Site::new("closes = 2099-01-01") else { return };
    site.enter("ada", "# source-of-ada");
    site.enter("bo", "# source-of-bo");
    let [kim, former] = ["kim", "former"].map(|name| staff_token(&site, name));
    site.arena.ok("ladder revoke club former");
    let events = site.arena.events("club", "ada");

    for (caller, status) in [("", 401), ("not-a-token", 401), (former.as_str(), 401), ("ada", 403), ("bo", 403)] {
        for path in READING {
            let answer = site.get(caller, path);
            assert!(answer.status == status && !answer.text.contains("source-of"), "{caller} at {path}");
        }
        for name in ACTS {
            assert_eq!(act(&site, caller, name, &[]).status, status, "{caller} and {name}");
        }
    }
    let joined = site.get("", &format!("/join?token={kim}"));
    let cookie = joined.headers["set-cookie"].to_str().unwrap().split(';').next().unwrap();
    for name in ACTS {
        assert_eq!(act(&site, "", name, &[("cookie", cookie), ("sec-fetch-site", "cross-site")]).status, 403);
    }
    assert_eq!(site.arena.events("club", "ada"), events);

    eventually("staff see the copy", || site.get(&kim, "/staff").text.contains("same source or moves as bo"));
    for (caller, path) in [("ada", "/me"), ("ada", "/api/v1/bots/ada"), ("", "/bots/ada"), ("", "/api/v1/leaderboard")]
    {
        assert!(["same source", "same_as"].iter().all(|words| !site.get(caller, path).text.contains(words)));
    }
    let [_, marks, _, source] = READING.map(|path| site.get(&kim, path)).map(|answer| {
        assert_eq!(answer.status, 200, "{}", answer.text);
        answer
    });
    assert!(marks.text.starts_with("\u{feff}bot,status") && marks.text.contains("\nada,played"));
    assert!(source.text.contains("source-of-ada") && source.headers["content-type"] == "text/plain; charset=utf-8");
    for path in
        ["/staff/sources/ada@1?file=../../ladder.toml", "/staff/sources/ada@9?file=bot.sh", "/staff/bots/nobody"]
    {
        assert_eq!(site.get(&kim, path).status, 404, "{path}");
    }

    for name in ACTS {
        act(&site, &kim, name, &[]).is(200);
    }
    let log = site.arena.json("ladder log club ada");
    let by_kim = log.as_array().unwrap().iter().filter(|line| line["by"] == "staff" && line["who"] == "kim");
    assert_eq!(Vec::from_iter(by_kim.map(|line| &line["event"])), ["extended", "rejudged", "retired", "invited"]);
    site.upload("ada", bot("")).is(401);
}
