//! A whole term, from the gradebook's export to the file that goes back into it.

use std::collections::BTreeMap;

use referee_engine::Timestamp;

use super::*;

/// As Canvas exports it.
const GRADEBOOK: &str = r#"Student,ID,Team,Bots (7)
    Points Possible,,,20
"Lovelace, Ada",1001,Owls,
"Babbage, Bo",1002,Owls,
"Müller, Zoë",1003,Heron,
"Copley, Cy",1004,Kite,
"Late, Lee",1005,Lark,
"Later, Lou",1006,Wren,
"Dropout, Dee",1007,Swan,
"Weaver, Wes",1008,Dove,
"Nobody, Nat",1009,Tern,
"#;

const FILLED: &str = r#"Student,ID,Team,Bots (7)
    Points Possible,,,20
"Lovelace, Ada",1001,Owls,20
"Babbage, Bo",1002,Owls,20
"Müller, Zoë",1003,Heron,20
"Copley, Cy",1004,Kite,20
"Late, Lee",1005,Lark,0
"Later, Lou",1006,Wren,0
"Weaver, Wes",1008,Dove,20
"Nobody, Nat",1009,Tern,0
"#;

const NEVER: &str = "2099-01-01";

/// It shoots the rows in this order, and wins about half of its games against `random`.
fn shooter(rows: &str) -> String {
    bot("").replace("1 2 3 4 5", rows)
}

/// It passes its check, but wins no game from the tenth on.
fn weak(rows: &str) -> String {
    shooter(rows).replacen("case $line in", "case $line in *'\"game\":'[1-9][0-9]*) exit 3;; esac; case $line in", 1)
}

struct Term {
    site: Site,
    /// By the student's ID.
    tokens: BTreeMap<String, String>,
}

impl Term {
    fn begin() -> Term {
        let mut site = Site::without_ladder(Arena::new());
        site.arena.write("grades.csv", GRADEBOOK);
        site.arena.write("class.toml", "roster = { file = 'grades.csv', match = 'Student', name = 'Team' }");
        let limits = "--move-ms 120000 --start-ms 120000";
        site.arena.ok(&format!("ladder new club --from class.toml --size 5 --games 10 --seed term {limits}"));
        site.arena.ok("ladder retire club admiral");
        site.arena.ok("ladder retire club density");
        site.configure("placed_within = 200");
        let milestone =
            format!("name = 'beat random'\nby = {NEVER}\nagainst = 'random'\nshare = 0.25\ngames = 50\npoints = 20");
        let settings = fs::read_to_string(site.arena.path("club/ladder.toml")).unwrap();
        site.arena.write("club/ladder.toml", format!("{settings}\n[[milestone]]\n{milestone}"));
        let invited = site.arena.json("ladder invite club --roster");
        let id_and_token = |row: &Value| ["ID", "token"].map(|field| row[field].as_str().unwrap().to_owned()).into();
        let tokens = invited.as_array().unwrap().iter().map(id_and_token).collect();
        site.start("club");
        Term { site, tokens }
    }

    #[track_caller]
    fn upload(&self, id: &str, source: &str, status: u16) {
        let answer = self.site.upload(&self.tokens[id], source).is(status);
        if let Some(bot) = answer["bot"].as_str() {
            assert_eq!(self.site.statuses(bot).last().unwrap(), "active");
        }
    }

    fn end_milestone(&self) {
        let settings = fs::read_to_string(self.site.arena.path("club/ladder.toml")).unwrap();
        self.site.arena.write("club/new.toml", settings.replace(NEVER, &Timestamp::now().to_string()));
        self.site.arena.rename("club/new.toml", "club/ladder.toml");
    }

    /// The columns of the marks that do not depend on how the ladder's games went.
    fn marks(&self, flags: &str) -> String {
        let header = include_str!("term-marks.csv").lines().next().unwrap();
        let cell = |value: &Value| value.to_string().replace(['"', '[', ']'], "").replace("null", "").replace(".0", "");
        let line = |mark: &Value| Vec::from_iter(header.split(',').map(|name| cell(&mark[name]))).join(",") + "\n";
        let marks = self.site.arena.json(&format!("marks club {flags}"));
        format!("{header}\n{}", String::from_iter(marks.as_array().unwrap().iter().map(line)))
    }
}

#[test]
fn a_whole_term_ends_in_the_expected_marks() {
    if !has_sandbox() {
        return;
    }
    let mut term = Term::begin();
    let arena = &term.site.arena;
    assert_eq!(term.tokens.len(), 9);

    // The first weeks: downloads from both platforms, and uploads to the site.
    arena.write("canvas/lovelaceada_1001_501_bot.sh", shooter("1 2 3 4 5"));
    arena.write("canvas/dropoutdee_1007_502_bot.sh", bot("echo work-of-dee >&2").replace("1 2 3 4 5", "5 1 2 3 4"));
    arena.write("week1/Zoë Müller_77_assignsubmission_file_bot.sh", weak("2 1 3 4 5"));
    arena.write("week1/Wes Weaver_78_assignsubmission_file/bot.sh", weak("3 1 2 4 5"));
    arena.write("week2/Zoë Müller_93_assignsubmission_file/bot.sh", shooter("2 3 4 5 1"));
    for download in ["canvas", "week1", "week2"] {
        arena.ok(&format!("ladder add club {download}"));
    }
    assert_eq!(term.site.upload(&term.tokens["1002"], shooter("1 2 3 4 5")).is(202)["bot"], "Owls");
    term.upload("1004", &shooter("2 3 4 5 1").replace("cells", "my_own_list"), 202);
    term.upload("1005", &weak("4 1 2 3 5"), 202);
    let before_the_milestone = Timestamp::now();

    // Both send a better bot after the milestone, and only one of them is given the time.
    term.end_milestone();
    term.upload("1008", &shooter("3 4 5 1 2"), 202);
    arena.ok(&format!("ladder extend club Dove --milestone 'beat random' --until {}", Timestamp::now()));

    // Both upload after entries close, and only one of them is given the time.
    term.site.configure(&format!("closes = {}", Timestamp::now()));
    eventually("entries close", || term.site.get(&term.tokens["1005"], "/me").text.contains("Entries have closed"));
    term.upload("1005", &shooter("4 5 1 2 3"), 403);
    term.upload("1006", &shooter("5 4 3 2 1"), 403);
    term.site.upload("a-wrong-token", bot("")).is(401);
    assert_has(&term.marks(""), "Lark,played,1,true");
    arena.ok(&format!("ladder extend club Lark --until {}", Timestamp::now()));

    arena.shell("grep -rq work-of-dee club").exits(0);
    arena.ok("ladder forget club Swan");
    term.site.server = None;
    let arena = &term.site.arena;
    arena.ok("ladder run club -j 1");
    assert_eq!(arena.shell("grep -rlE 'work-of-dee|Dropout|dropoutdee|Swan' club").stdout, "");

    assert_eq!(term.marks(""), include_str!("term-marks.csv"));
    assert_has(&term.marks(&format!("--at {before_the_milestone}")), "Lark,played,1,false,,0,pending");
    arena.ok("marks club --fill Bots --out import.csv");
    assert_eq!(fs::read_to_string(arena.path("import.csv")).unwrap(), format!("\u{feff}{FILLED}"));
    arena.ok("ladder sources club sources");
    assert_eq!(fs::read_to_string(arena.path("sources/Lark/bot.sh")).unwrap(), shooter("4 5 1 2 3"));

    arena.ok("ladder rejudge club Dove");
    arena.run("ladder final club --top 4 --out final.db").exits(2).says("some versions are not placed");
    arena.ok("ladder run club -j 1");
    arena.ok("ladder final club --no-builtins --top 4 --games 2 -j 1 --out final.db");
    let finalists = arena.json("leaderboard final.db")["standings"].take();
    assert!(finalists.as_array().unwrap().len() == 4 && !finalists.to_string().contains("parity"));
    let marks = arena.json("marks final.db");
    let missing = marks.as_array().unwrap().iter().filter(|mark| mark["status"] == "missing");
    assert_eq!(Vec::from_iter(missing.map(|mark| &mark["bot"])), ["Tern"]);
    assert!(marks[2]["version"] == 2 && marks[2]["same_as"][0] == "Kite");
    assert_eq!(marks[2]["handed_in"], arena.json("marks club")[2]["handed_in"]);

    arena.ok("ladder new next --from club/ladder.toml");
    assert_eq!(arena.shell("grep -rl Lovelace next").stdout, "");
}

#[test]
fn the_gradebook_gets_no_zero_for_a_student_who_has_time_or_points() {
    if !has_sandbox() {
        return;
    }
    let mut term = Term::begin();
    term.upload("1008", &shooter("1 2 3 4 5"), 202);
    term.site.server = None;
    let arena = &term.site.arena;
    term.site.configure(&format!("closes = {}", Timestamp::now()));
    term.end_milestone();
    arena.run("ladder extend club Lark --until 2098-01-01").exits(0).says("for beat random");
    arena.run("ladder extend club 'Late, Lee' --until 2098-01-01").exits(2).says("Lark");
    arena.ok("ladder run club -j 1");
    let filled = arena.ok("marks club --fill Bots");
    assert!(["Lark,\n", "Dove,20\n", "Wren,0\n"].iter().all(|ending| filled.contains(ending)), "{filled}");

    arena.write("club/roster.csv", GRADEBOOK.replace("Dove", "Duck"));
    arena.run("marks club --fill Bots").exits(2).says("Dove has points, but no row");
    assert_has(&arena.ok("marks club"), "no row of the roster has this name");
}

#[test]
fn a_renamed_bot_keeps_its_versions_and_link_and_no_slip_makes_a_second_entrant() {
    let Some(site) = Site::new("") else { return };
    site.enter("ada", "");
    site.arena.run("ladder invite club Adá").exits(2).says("ada");
    site.arena.run("ladder rename club ada Bo").exits(2).says("in use");
    site.arena.ok("ladder rename club ada Falcon");
    let next = site.upload("ada", bot("# again")).is(202);
    assert!(next["bot"] == "Falcon" && next["version"] == 2);
    assert_eq!(site.statuses("Falcon"), ["replaced", "active"]);
    site.arena.run("ladder invite club ada").exits(2).says("Falcon");
    site.arena.run("ladder extend club ada --until 2099-01-01").exits(2).says("Falcon");
}

#[test]
fn a_class_is_in_the_sandbox_unasked_and_cannot_play_through_the_referees_own_program() {
    if !has_sandbox() {
        return;
    }
    let arena = Arena::new();
    let outside = arena.path("outside");
    arena.write("in/honest/bot.sh", bot(&format!("touch '{}'", outside.display())));
    arena.write("in/wrapper/bot.sh", format!("#!/bin/sh\nexec '{}' bot admiral", env!("CARGO_BIN_EXE_referee")));
    arena.write(
        "class.toml",
        "entries = 'in/*'\ngames = 2\nrules = { rows = 5, columns = 5, ships = [3] }\nlimits.move_ms = 30000",
    );
    let leaderboard = arena.json("tournament class.toml");
    assert!(
        standing(&leaderboard, "honest")["wins"] == 2 && standing(&leaderboard, "wrapper")["first_fault"].is_object()
    );
    arena.write("in/third/bot.sh", bot(""));
    for name in ["honest", "third"] {
        arena.write(&format!("in/{name}/bot.toml"), "command = 'sh bot.sh'");
    }
    for (ladder, class) in [("whole", "in"), ("listed", "in/honest in/third in/wrapper")] {
        arena.ok(&format!("ladder new {ladder} --size 5 --move-ms 30000"));
        arena.run(&format!("ladder add {ladder} {class}")).exits(1).says("now has sandbox = true");
    }
    assert!(!outside.exists());
}
