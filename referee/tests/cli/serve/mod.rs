//! The real server on loopback, as each kind of caller. `web/tests/site.test.js` drives its pages in a browser.

mod access;
mod choices;
mod deadline;
mod fairness;
mod gates;
mod laptop;
mod limits;
mod playing;
mod raw;
mod staff;
mod term;
mod trouble;
mod upkeep;
mod uploading;
mod workers;

use std::fs::{self, File};
use std::process::Command;

use serde_json::Value;
use ureq::http::{HeaderMap, Request};

use crate::class::tar_gz;
use crate::support::*;

/// A bot in shell that shoots the cells of a 5x5 board in order. It does `FIRST` when it starts.
const BOT: &str = r#"#!/bin/sh
FIRST
while read -r line; do case $line in
  '{"type":"place"'*) cells=$(for r in 1 2 3 4 5; do for c in A B C D E; do echo $c$r; done; done); set -- $cells; echo '{"ships":"random"}';;
  '{"type":"shoot"'*) echo "{\"shot\":\"$1\"}"; shift;;
  *) echo '{}';;
esac; done
"#;

fn bot(first: &str) -> String {
    BOT.replace("FIRST", first)
}

/// The archive of a bot that does `first` when it starts, and whose build is the shell script `build`.
fn with_build(first: &str, build: &str) -> Vec<u8> {
    let settings = "command = 'sh bot.sh'\nbuild = 'sh build.sh'";
    tar_gz(&[("bot.toml", settings), ("bot.sh", &bot(first)), ("build.sh", build)])
}

struct Site {
    // Declared first, so that it is stopped before its folder is removed.
    server: Option<Running>,
    arena: Arena,
    url: String,
    /// Ada's, and Bo's.
    tokens: [String; 2],
}

struct Answer {
    status: u16,
    headers: HeaderMap,
    text: String,
}

impl Answer {
    #[track_caller]
    fn is(self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text);
        let json: Value = serde_json::from_str(&self.text).unwrap_or_default();
        assert!(status < 400 || json["error"].is_string(), "{}", self.text);
        json
    }
}

impl Site {
    /// A sandboxed ladder on a small board, with these lines at the top of its settings.
    fn new(settings: &str) -> Option<Site> {
        has_sandbox().then(|| Site::of_ladder("--sandbox", settings))
    }

    /// Without the sandbox, there are no entrants.
    fn of_ladder(flags: &str, settings: &str) -> Site {
        let mut site = Site::not_started(Arena::new(), flags, settings);
        site.start("club");
        site
    }

    fn without_ladder(arena: Arena) -> Site {
        Site { server: None, arena, url: String::new(), tokens: Default::default() }
    }

    fn not_started(arena: Arena, flags: &str, settings: &str) -> Site {
        let mut site = Site::without_ladder(arena);
        let has_entrants = flags.contains("--sandbox");
        let readable = if has_entrants { site.make_gates() } else { String::new() };
        // The limits are longer than a test waits for anything, so no timeout can end a wait at a gate.
        let limits = "--move-ms 120000 --start-ms 120000";
        let seed = "a-secret-seed-of-some-length";
        site.arena.ok(&format!("ladder new club {flags} {readable} {limits} --size 5 --games 10 --seed {seed}"));
        site.arena.ok("ladder retire club admiral");
        site.arena.ok("ladder retire club density");
        if has_entrants {
            let invited = site.arena.json("ladder invite club ada bo");
            site.tokens = [0, 1].map(|index| invited[index]["token"].as_str().unwrap().to_owned());
        }
        site.configure(&format!("placed_within = 200\n{settings}"));
        site
    }

    fn configure(&self, settings: &str) {
        let file = fs::read_to_string(self.arena.path("club/ladder.toml")).unwrap();
        let is_set = |line: &&str| settings.lines().any(|new| new.split(' ').next() == line.split(' ').next());
        let rest = Vec::from_iter(file.lines().filter(|line| !is_set(line))).join("\n");
        self.arena.write("club/new.toml", format!("{settings}\n{rest}"));
        fs::rename(self.arena.path("club/new.toml"), self.arena.path("club/ladder.toml")).unwrap();
    }

    fn start(&mut self, results: &str) {
        self.start_with(self.arena.command(&format!("serve {results} --listen 127.0.0.1:0 -j 1")));
    }

    fn start_with(&mut self, mut serve: Command) {
        let log = File::options().create(true).append(true).open(self.arena.path("log")).unwrap();
        self.url = self.server.insert(Running::of(serve.stderr(log))).first_line();
    }

    fn log(&self) -> String {
        fs::read_to_string(self.arena.path("log")).unwrap()
    }

    /// `request` is a method and a path. `caller` is `ada`, `bo`, any other token, or nothing.
    fn send(&self, caller: &str, request: &str, headers: &[(&str, &str)], body: impl AsRef<[u8]>) -> Answer {
        let (method, path) = request.split_once(" /").unwrap();
        let mut request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        let token = ["ada", "bo"].iter().position(|name| *name == caller).map_or(caller, |index| &self.tokens[index]);
        if !token.is_empty() {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let agent: ureq::Agent =
            ureq::Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None).build().into();
        let (parts, mut body) = agent.run(request.body(body.as_ref()).unwrap()).unwrap().into_parts();
        let text = String::from_utf8_lossy(&body.read_to_vec().unwrap()).into();
        Answer { status: parts.status.as_u16(), headers: parts.headers, text }
    }

    fn get(&self, caller: &str, path: &str) -> Answer {
        self.send(caller, &format!("GET {path}"), &[], "")
    }

    fn upload(&self, caller: &str, content: impl AsRef<[u8]>) -> Answer {
        self.send(caller, "POST /api/v1/versions?filename=bot.sh&note=note-of-mine", &[], content)
    }

    fn upload_file(&self, caller: &str, name: &str, content: impl AsRef<[u8]>) -> Answer {
        self.send(caller, &format!("POST /api/v1/versions?filename={name}"), &[], content)
    }

    fn upload_with_build(&self, caller: &str, first: &str, build: &str) -> Answer {
        self.upload_file(caller, "bot.tar.gz", with_build(first, build))
    }

    fn restore(&self, bot: &str, number: u32) -> Answer {
        self.send(bot, &format!("POST /api/v1/bots/{bot}/versions/{number}/restore"), &[], "")
    }

    /// Uploads a bot that does `first`, and waits until it plays.
    #[track_caller]
    fn enter(&self, name: &str, first: &str) {
        let number = self.upload(name, bot(first)).is(202)["version"].as_u64().unwrap();
        assert_eq!(self.checked(name, number as u32)["status"], "active");
    }

    /// Waits until none of a bot's versions is queued, and gives the status of each.
    #[track_caller]
    fn statuses(&self, bot: &str) -> Vec<String> {
        let statuses = || self.arena.statuses("club", bot);
        eventually("every version is checked", || statuses().iter().all(|status| status != "queued"));
        statuses()
    }

    fn await_close(&self) {
        eventually("entries close", || self.get("ada", "/me").text.contains("Entries have closed"));
    }

    /// Waits for a version's check, and returns what its owner is told.
    fn checked(&self, bot: &str, number: u32) -> Value {
        let version = || self.get(bot, &format!("/api/v1/bots/{bot}/versions/{number}")).is(200);
        eventually("the version is checked", || {
            !["queued", "checking"].contains(&version()["status"].as_str().unwrap())
        });
        version()
    }

    fn await_rest(&self) {
        eventually("every version is placed", || self.get("", "/api/v1/leaderboard").is(200)["complete"] == true);
    }
}
