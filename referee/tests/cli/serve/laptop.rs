//! From an author's laptop to a site and back: the rules, a trial, what is sent, and `pull`.

use std::io::{Read, Write};
use std::net::TcpListener;

use super::*;

impl Site {
    /// Runs a command as Ada at home. `SITE` in it stands for the site's address.
    fn at_home(&self, arguments: &str) -> Ran {
        let mut command = self.arena.command(&arguments.replace("SITE", &self.url));
        // Nothing listens there, and an http address on this machine needs no proxy.
        command.env("HTTPS_PROXY", "http://127.0.0.1:1").env_remove("NO_PROXY").env_remove("no_proxy");
        command.env("REFEREE_TOKEN", &self.tokens[0]).output().unwrap().into()
    }

    fn write_mine(&self, settings: &str, first: &str) {
        self.arena.write("mine/bot.toml", format!("command = 'sh bot.sh'\n{settings}"));
        self.arena.write("mine/bot.sh", bot(first));
    }

    fn await_trial(&self, caller: &str, id: &Value) -> Value {
        let report = || self.get(caller, &format!("/api/v1/trials/{id}")).is(200);
        eventually("the trial ends", || !["queued", "checking"].contains(&report()["status"].as_str().unwrap()));
        report()
    }

    fn send_trial(&self, caller: &str, archive: Vec<u8>) -> Answer {
        self.send(caller, "POST /api/v1/trials?filename=bot.tar.gz", &[], archive)
    }
}

#[test]
fn the_rules_are_public_and_can_be_played_at_home() {
    let Some(site) = Site::new("closes = 2099-01-01T12:00:00Z") else { return };
    let rules = site.get("", "/api/v1/rules").is(200);
    assert_eq!(
        (&rules["rules"]["rows"], &rules["limits"]["move_ms"], &rules["games"]),
        (&5.into(), &120_000.into(), &10.into())
    );
    assert_eq!(rules["closes"], "2099-01-01T12:00:00Z");
    assert_eq!(rules["python_packages"], serde_json::json!([]));
    let languages = rules["languages"].as_array().unwrap();
    let rust = languages.iter().find(|language| language["name"] == "rust").unwrap();
    assert!(rust["version"].as_str().unwrap().starts_with("1."), "{rust}");
    assert_has(&site.get("", "/rules").text, &format!("<dt>Rust</dt><dd>{}</dd>", rust["version"].as_str().unwrap()));

    for like in ["SITE", "club"] {
        site.at_home(&format!("match hunt parity --like {like} --games 1 --bank-ms 7 --wire")).exits(0);
        assert_eq!(site.arena.games("")[0]["rules"], rules["rules"]);
        assert_has(&site.arena.ok("logs --bot hunt"), r#""move_ms":120000,"bank_ms":7"#);
    }
    site.at_home("check hunt --like nowhere").exits(2).says("there is no nowhere");
}

#[test]
fn a_trial_is_checked_and_played_and_changes_nothing() {
    let Some(site) = Site::new("uploads_per_hour = 3") else { return };
    site.enter("ada", "");
    let events = site.arena.events("club", "ada");
    site.write_mine("", "# another");
    let tried = site.at_home("submit mine --to SITE --trial").exits(0).says("B bot.toml");
    assert_has(&tried.stdout, "Trial of ada: passed");
    assert_has(&tried.stdout, "of 20 games against parity");

    let failing = site.send_trial("ada", with_build("", "echo \"no luck in $PWD/x.c\"; exit 1")).is(202);
    let report = site.await_trial("ada", &failing["trial"]);
    assert_eq!((&report["status"], &report["result"]), (&"rejected".into(), &Value::Null));
    assert_has(&report.to_string(), "no luck in …/x.c");
    assert_has(&site.get("ada", "/me").text, "no luck in …/x.c");
    assert!(!site.get("bo", "/me").text.contains("no luck"));
    let route = format!("/api/v1/trials/{}", failing["trial"]);
    assert_eq!(["", "bo"].map(|caller| site.get(caller, &route).status), [401, 404]);
    site.send_trial("ada", b"no archive".into()).is(422);

    // Trials have used up their own allowance, and not that for uploads.
    site.send_trial("ada", with_build("", "")).is(202);
    site.send_trial("ada", with_build("", "")).is(429);
    assert_eq!(site.arena.events("club", "ada"), events);
    assert_eq!(site.statuses("ada"), ["active"]);
    site.enter("ada", "# still allowed");
    eventually("no trial's files are left", || {
        fs::read_dir(site.arena.path("club/.work/trials")).unwrap().count() == 0
    });
}

#[test]
fn an_endless_trial_holds_up_nobody_and_gives_way_to_the_next() {
    let Some(site) = Site::new("") else { return };
    let endless = site.send_trial("ada", with_build("", "sleep 100")).is(202);
    let route = format!("/api/v1/trials/{}", endless["trial"]);
    eventually("it is being built", || site.get("ada", &route).is(200)["status"] == "checking");
    site.enter("bo", "");
    site.enter("ada", "");
    let next = site.send_trial("ada", with_build("", "")).is(202);
    assert_eq!(site.await_trial("ada", &next["trial"])["status"], "passed");
    site.get("ada", &route).is(404);
    eventually("its files are gone", || fs::read_dir(site.arena.path("club/.work/trials")).unwrap().count() == 0);
}

#[test]
fn submit_leaves_out_what_git_ignores_unless_it_is_included_or_tracked() {
    let Some(site) = Site::new("") else { return };
    if !has_program("git") {
        return;
    }
    site.write_mine("include = ['data/*.npz']", "cat data/w.npz forced.log >&2 || exit 1");
    site.arena.write(".gitignore", "*.log");
    site.arena.write("mine/.gitignore", ".env\r\ndata/\r\n");
    for name in [".env", "data/w.npz", "data/training.csv", "old.log", "forced.log"] {
        site.arena.write(&format!("mine/{name}"), "");
    }
    site.arena.shell("git init -q && git add -f mine/forced.log").exits(0);
    let left_out = "leaves out .env, data/training.csv, old.log (ignored by git)";
    assert_has(&site.at_home("check mine --like SITE").exits(0).stdout, left_out);
    site.at_home("submit mine --to SITE").exits(0).says(left_out);
    let stored = site.arena.shell("cd club/sources/ada-* && find . -type f | sort").stdout;
    assert_eq!(stored, "./.gitignore\n./bot.sh\n./bot.toml\n./data/w.npz\n./forced.log\n");

    site.write_mine("include = ['gone.npz']", "");
    site.at_home("submit mine --to SITE").exits(2).says("includes `gone.npz`, but there is no such file");
}

#[test]
fn a_proxys_refusal_is_named_as_that() {
    let mut site = Site::without_ladder(Arena::new());
    site.tokens[0] = "any".into();
    site.write_mine("", "");
    for (status, words) in [("413 Too Large", "refuses an upload of this size"), ("502 Bad Gateway", "is not running")]
    {
        let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
        site.url = format!("http://{}", proxy.local_addr().unwrap());
        let answering = std::thread::spawn(move || {
            let (mut stream, _) = proxy.accept().unwrap();
            assert!(stream.read(&mut [0; 4096]).unwrap() > 0);
            write!(stream, "HTTP/1.1 {status}\r\nContent-Length: 6\r\nConnection: close\r\n\r\n<html>").unwrap();
            let _ = stream.read_to_end(&mut Vec::new());
        });
        site.at_home("submit mine --to SITE").exits(1).says(words);
        answering.join().unwrap();
    }
}

#[test]
fn pulled_games_rerun_exactly_and_hold_nothing_of_anyone_elses() {
    if !has_sandbox() {
        return;
    }
    let site = Site::of_ladder("--sandbox --retries 1", "");
    site.enter("bo", "echo secret-of-bo >&2");
    // Its shots follow from its seed, and the first of each game is illegal.
    let seeded = r#"while read -r line; do case $line in
  '{"type":"place"'*) seed=${line#*'"seed":'}; seed=${seed%%[,\}]*}; n=$((seed % 25)); bad=Z9; echo '{"ships":"random"}';;
  '{"type":"shoot"'*) cell=$bad; bad=
    [ -n "$cell" ] || { n=$(((n + 1) % 25)); set -- A B C D E; shift $((n % 5)); cell=$1$((n / 5 + 1)); }
    echo "$MODE /3/4" >&2; echo "{\"shot\":\"$cell\"}";;
  *) echo '{}';;
esac; done; exit"#;
    site.write_mine("env = { MODE = 'greedy' }", seeded);
    site.at_home("pull --from SITE --out mine.db").exits(1).says("no games of ada");
    site.at_home("submit mine --to SITE").exits(0);
    site.await_rest();
    site.at_home("pull --from SITE --out mine.db").exits(0);

    let arena = &site.arena;
    let pulled = arena.games("mine.db");
    let mut on_site = arena.games("club");
    on_site.retain(|game| game["bots"].to_string().contains("ada@"));
    assert!(!pulled.is_empty() && pulled == on_site);
    let last = &pulled.last().unwrap()["id"];
    assert_has(&arena.ok(&format!("logs mine.db --bot ada --game {last}")), "greedy /3/4");
    assert_eq!(arena.json(&format!("rerun mine.db --bot ada --game {last} --with mine"))["differences"], 0);
    let input = |results: &str| arena.ok(&format!("rerun {results} --bot ada --game {last} --input"));
    assert_eq!(input("mine.db"), input("club"));
    for command in ["leaderboard mine.db", "games mine.db --bot ada --lost", "report mine.db --out mine.html"] {
        arena.ok(command);
    }
    arena.ok(&format!("replay mine.db --plain --game {last}"));

    arena.run(&format!("rerun mine.db --bot ada --game {last}")).exits(2).says("as in --with mybot");
    let other = pulled.last().unwrap()["bots"].as_array().unwrap().iter().find(|name| *name != "ada@1").unwrap();
    arena.run(&format!("rerun mine.db --bot {other} --game {last} --input")).exits(2).says("does not tell");
    let file = String::from_utf8_lossy(&fs::read(arena.path("mine.db")).unwrap()).into_owned();
    for private in ["secret-of-bo", "a-secret-seed", "the arena"] {
        assert!(!file.contains(private), "{private}");
    }
    let not_hers = arena.games("club").into_iter().find(|game| !game["bots"].to_string().contains("ada@")).unwrap();
    site.get("ada", &format!("/api/v1/pull/{}", not_hers["match"])).is(404);
    for route in ["/api/v1/pull", "/api/v1/pull/1"] {
        site.get("", route).is(401);
    }
}

#[test]
fn a_fault_after_the_check_of_a_trial_is_shown() {
    let Some(site) = Site::new("") else { return };
    let counts_games =
        r#"read() { command read "$@" && case $line in *'"game":15,'*) echo tired >&2; exit 3;; esac; }"#;
    let sent = site.send_trial("ada", with_build(counts_games, "")).is(202);
    let report = site.await_trial("ada", &sent["trial"]);
    assert_eq!(report["status"], "passed");
    assert_has(&report["steps"].to_string(), "in game 15 against parity");
    assert_has(&site.get("ada", "/me").text, "tired");
}
