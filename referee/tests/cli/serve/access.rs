//! Who gets what.

use serde_json::json;

use super::*;

/// Ada and Bo each have a bot that logs a secret and crashes in its ninth game, and a version that does not build.
fn busy_site(settings: &str) -> Option<Site> {
    let site = Site::new(settings)?;
    for name in ["ada", "bo"] {
        let source = bot(&format!("echo log-of-{name} in $PWD >&2 # source-of-{name}"));
        let crashes = "case $line in *'\"game\":9,\"seed'*) exit 3;; esac; case $line in";
        site.upload(name, source.replacen("case $line in", crashes, 1)).is(202);
        assert_eq!(site.checked(name, 1)["status"], "active");
        site.send(name, "POST /api/v1/versions?filename=bot.c", &[], format!("int main() {{\n build_of_{name}\n}}"))
            .is(202);
        assert_eq!(site.checked(name, 2)["status"], "rejected");
    }
    site.await_rest();
    Some(site)
}

/// The id and the match of a game between these two, which is the ninth of its match.
fn game_between(site: &Site, bots: [&str; 2]) -> [u64; 2] {
    let is_wanted = |game: &&Value| game["game"] == 9 && bots.iter().all(|bot| game["bots"].to_string().contains(bot));
    let games = site.arena.games("club");
    ["id", "match"].map(|field| games.iter().find(is_wanted).unwrap()[field].as_u64().unwrap())
}

#[test]
fn no_route_gives_any_caller_what_is_not_theirs() {
    let Some(site) = busy_site("") else { return };
    let ([own, own_match], [shared, shared_match]) =
        (game_between(&site, ["ada", "parity"]), game_between(&site, ["ada", "bo"]));
    let [public, public_match] = game_between(&site, ["hunt", "parity"]);
    let open = [
        "/",
        "/healthz",
        "/me",
        "/join",
        "/rules",
        "/play",
        "/screen",
        "/screen/0",
        "/screen/7",
        "/games",
        "/replays",
        "/replays?faults=1",
        "/history/ada",
        "/bots/ada",
        "/bots/ada@2",
        "/bots/parity",
        "/starters/c%2B%2B.zip",
        "/assets/site/page.js",
        "/api/v1/leaderboard",
        "/api/v1/bots/ada",
        "/api/v1/bots/ada/versions/1",
        "/api/v1/bots/ada/versions/2",
        "/api/v1/games",
        "/api/v1/games?bot=ada",
        &format!("/api/v1/games/{public}"),
        &format!("/matches/{public_match}"),
    ]
    .map(|path| (path.to_owned(), [200; 4]));
    let guarded = [
        (format!("/api/v1/games/{own}"), [401, 401, 403, 200]),
        (format!("/matches/{own_match}"), [401, 401, 403, 200]),
        (format!("/replays/{own}"), [401, 401, 403, 200]),
        // The bots write their logs in the first game.
        (format!("/replays/{}", shared - 8), [401, 401, 200, 200]),
        (format!("/api/v1/games/{shared}"), [401, 401, 200, 200]),
        (format!("/matches/{shared_match}"), [401, 401, 200, 200]),
    ];
    let missing = [
        "/bots/nobody",
        "/api/v1/bots/ada/versions/9",
        "/api/v1/games/99999999",
        "/api/v1/games/18446744073709551615",
        "/matches/0",
        "/ladder.db",
        "/assets/..%2F..%2Fladder.toml",
        "/play/0123",
        "/api/v1/games?bot=nobody",
    ]
    .map(|path| (path.to_owned(), [404; 4]));
    let folder = site.arena.path("").file_name().unwrap().to_string_lossy().replace("the arena ", "");
    for (index, caller) in ["", "not-a-token", "bo", "ada"].into_iter().enumerate() {
        let mut all = String::new();
        for (path, statuses) in open.iter().chain(&guarded).chain(&missing) {
            let answer = site.get(caller, path);
            let policy = answer.headers["content-security-policy"].to_str().unwrap();
            assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"));
            assert_eq!(answer.status, statuses[index], "{caller} at {path}: {}", answer.text);
            all += &answer.text;
        }
        for secret in ["source-of", "secret-seed", &folder, &site.tokens[0], &site.tokens[1]] {
            assert!(!all.contains(secret), "{caller} got {secret}");
        }
        for (name, secret) in ["ada", "bo"]
            .into_iter()
            .flat_map(|name| [(name, format!("log-of-{name}")), (name, format!("build_of_{name}"))])
        {
            assert_eq!(all.contains(&secret), caller == name, "{caller} and {secret}");
        }
    }
    for caller in ["", "bo"] {
        assert!(
            ["/bots/ada", "/api/v1/bots/ada"].iter().all(|path| !site.get(caller, path).text.contains("note-of-mine"))
        );
        let listed = site.get(caller, "/api/v1/games?bot=ada").is(200)["games"].take();
        assert!(
            listed.as_array().unwrap().iter().all(|game| game["bots"].to_string().contains("bo@") && caller == "bo")
        );
    }
    let page = site.get("", "/bots/ada").text;
    assert!(page.contains(r#""hasCharts":false"#));
    let listed = site.get("", &format!("/replays?match={own_match}")).is(200);
    assert_eq!((&listed["entries"], &listed["private"]), (&json!([]), &json!(10)));

    // Staff see every game and log, and have no bot.
    let staff = site.arena.json("ladder invite club kim --staff")[0]["token"].as_str().unwrap().to_owned();
    let game = site.get(&staff, &format!("/replays/{}", shared - 8));
    assert!(game.status == 200 && game.text.contains("log-of-ada") && game.text.contains("log-of-bo"));
    assert_has(&site.get(&staff, "/screen/0").text, "ada@1");
    assert!(["", "ada"].iter().all(|caller| !site.get(caller, "/screen/0").text.contains("ada@1")));
    site.upload(&staff, bot("")).is(403);

    // Their projector's link shows the games alone, for as long as their own link works.
    let class = site.get(&staff, "/staff").text;
    let projector = class.split("join#token=").nth(1).unwrap().split('"').next().unwrap();
    assert_has(&site.get(projector, "/screen/0").text, "ada@1");
    let game = site.get(projector, &format!("/replays/{}", shared - 8));
    assert!(game.status == 200 && !game.text.contains("log-of"));
    site.get(projector, "/staff/marks.csv").is(403);
    site.upload(projector, bot("")).is(401);
    site.get(projector.trim_start_matches("projector-"), "/staff/marks.csv").is(401);
    site.arena.ok("ladder revoke club kim");
    site.get(projector, &format!("/replays/{shared}")).is(401);
    site.get(&staff, &format!("/replays/{shared}")).is(401);
    let public_board = site.get("", "/api/v1/leaderboard").is(200);
    assert!(public_board["seed"].is_null() && standing(&public_board, "ada")["first_fault"]["reason"] == "crash");
    assert!(!site.log().contains(&site.tokens[0]) && site.log().contains("ada@1 is uploaded"));
    let stored = site.arena.shell(&format!("grep -rl {} club", site.tokens[0]));
    assert_eq!(stored.stdout, "");
}

#[test]
fn with_all_replays_anyone_sees_every_game_page_by_page_but_no_log() {
    let Some(site) = busy_site("replays = 'all'") else { return };
    let [id, _] = game_between(&site, ["ada", "bo"]);
    let game = site.get("", &format!("/api/v1/games/{id}")).is(200);
    assert!(game["logs"].is_null() && game["faults"][0]["reason"] == "crash" && game["faults"][0]["stderr"].is_null());
    let mut ids = Vec::new();
    let mut before = Value::from(u32::MAX);
    while !before.is_null() {
        let mut page = site.get("", &format!("/api/v1/games?before={before}")).is(200);
        ids.extend(page["games"].as_array().unwrap().iter().map(|game| game["id"].as_u64().unwrap()));
        before = page["next_before"].take();
    }
    assert!(ids.len() > 100 && ids.iter().rev().copied().eq(1..=ids.len() as u64));
}

#[test]
fn every_filter_lists_just_the_games_that_the_export_has() {
    let Some(site) = busy_site("replays = 'all'") else { return };
    let games = site.arena.games("club");
    let plays = |game: &Value, bot: &str| game["bots"].to_string().contains(bot);
    for filter in
        ["", "&result=won", "&result=lost", "&against=bo", "&faults=true", "&against=hunt&result=lost&faults=true"]
    {
        let passes = |game: &&Value| {
            let has_won = game["winner"] == "ada@1";
            plays(game, "ada@")
                && (!filter.contains("=won") || has_won)
                && (!filter.contains("=lost") || !has_won)
                && (!filter.contains("=bo") || plays(game, "bo@"))
                && (!filter.contains("=hunt") || plays(game, "hunt"))
                && (!filter.contains("faults") || game["faults"][0].is_object())
        };
        let expected: Vec<Value> = games.iter().rev().filter(passes).map(|game| game["id"].clone()).collect();
        let mut listed = Vec::new();
        let mut before = Value::from(u32::MAX);
        while !before.is_null() {
            let mut page = site.get("", &format!("/api/v1/games?bot=ada{filter}&before={before}")).is(200);
            listed.extend(page["games"].as_array().unwrap().iter().map(|game| game["id"].clone()));
            before = page["next_before"].take();
        }
        assert!(!expected.is_empty() && listed == expected, "{filter}: {listed:?}");
    }
    site.get("", "/api/v1/games?result=won").is(400);
}

/// What the page of an invitation link sends.
fn join(site: &Site, headers: &[(&str, &str)], invitation: Value) -> Answer {
    site.send("", "POST /join", &[headers, &[("content-type", "application/json")]].concat(), invitation.to_string())
}

#[test]
fn a_link_signs_someone_else_out_only_if_they_agree_and_an_old_link_still_works() {
    let Some(site) = Site::new("url = 'https://example.org/club'") else { return };
    let old = site.get("", &format!("/join?token={}", site.tokens[0]));
    let cookie = old.headers["set-cookie"].to_str().unwrap();
    assert!(old.status == 303 && old.headers["location"] == "me" && cookie.ends_with("; Secure"));
    let cookie = ("cookie", cookie.split(';').next().unwrap());

    let asked = join(&site, &[cookie], json!({"token": site.tokens[1]}));
    assert!(!asked.headers.contains_key("set-cookie"));
    assert_eq!(asked.is(200), json!({"bot": "bo", "signed_in_as": "ada"}));
    let agreed = json!({"token": site.tokens[1], "may_switch": true});
    join(&site, &[cookie, ("sec-fetch-site", "cross-site")], agreed.clone()).is(403);
    let switched = join(&site, &[cookie], agreed);
    let cookie = switched.headers["set-cookie"].to_str().unwrap();
    assert!(cookie.contains(&site.tokens[1]) && cookie.ends_with("; Secure"));
    assert_has(join(&site, &[], json!({"token": "wrong"})).is(401)["error"].as_str().unwrap(), "is not valid");
}

#[test]
fn a_link_signs_in_by_a_cookie_until_it_is_revoked_and_other_origins_change_nothing() {
    let Some(site) = Site::new("") else { return };
    let link = site.arena.json("ladder invite club cy")[0]["link"].as_str().unwrap().to_owned();
    let token = link.strip_prefix(&format!("{}join#token=", site.url)).unwrap();
    let joined = join(&site, &[], json!({"token": token}));
    let cookie = joined.headers["set-cookie"].to_str().unwrap();
    assert!(joined.status == 200 && cookie.ends_with("HttpOnly; SameSite=Lax"));
    let cookie = ("cookie", cookie.split(';').next().unwrap());
    let upload =
        |header: (&str, &str)| site.send("", "POST /api/v1/versions?filename=a.sh&bot=cy", &[cookie, header], bot(""));
    for foreign in [("origin", "http://elsewhere.invalid"), ("origin", "null"), ("sec-fetch-site", "same-site")] {
        upload(foreign).is(403);
        site.send("", "POST /sign-out", &[cookie, foreign], "").is(403);
    }
    let rivals_link = format!("GET /join?token={}", site.tokens[1]);
    let asked = site.send("", &rivals_link, &[cookie], "");
    assert!(
        !asked.headers.contains_key("set-cookie") && asked.headers["location"].to_str().unwrap().starts_with("join#")
    );
    for other in ["versions?filename=a.sh", "versions?filename=a.sh&bot=bo", "trials?filename=a.sh&bot=bo"] {
        site.send("", &format!("POST /api/v1/{other}"), &[cookie], bot("")).is(409);
    }
    let own_origin = ("origin", site.url.trim_end_matches('/'));
    assert_eq!(upload(own_origin).is(202)["bot"], "cy");

    site.arena.ok("ladder revoke club cy");
    assert_has(upload(own_origin).is(401)["error"].as_str().unwrap(), "has revoked");
    site.arena.ok("ladder invite club ada");
    assert_has(site.upload("ada", bot("")).is(401)["error"].as_str().unwrap(), "has replaced");
    site.get("", &format!("/join?token={}", site.tokens[0])).is(401);
    site.get("", &format!("/{}", site.tokens[1])).is(404);
    assert!(site.tokens.iter().all(|token| !site.log().contains(token)) && !site.log().contains(&cookie.1[20..]));
}

#[test]
fn without_a_sandbox_or_a_ladder_nothing_is_taken_in() {
    let mut site = Site::without_ladder(Arena::new());
    site.arena.ok("ladder new open --size 5 --games 10");
    site.arena.run("ladder invite open ada").exits(2).says("no sandbox");
    site.start("open");
    assert_has(site.upload("any", bot("")).is(403)["error"].as_str().unwrap(), "no sandbox");
    site.arena.run("serve open --listen 127.0.0.1:0").exits(2).says("already serving");

    let _run = site.arena.start("match hunt parity --games 10000000 --out run.db -j 1");
    eventually("the run begins", || site.arena.run("leaderboard run.db").code == Some(0));
    site.start("run.db");
    site.upload("any", bot("")).is(403);
    let games = || site.get("", "/api/v1/leaderboard").is(200)["games"].as_u64().unwrap();
    let before = games();
    eventually("it shows more games", || games() > before);
    assert_eq!(site.get("", "/api/v1/games/1").is(200)["id"], 1);
    let taken = site.url.trim_start_matches("http://").trim_end_matches('/');
    site.arena.run(&format!("serve run.db --listen {taken}")).exits(2).says("cannot listen on");
}
