//! A class's submissions as Moodle and Canvas export them, from the folder to the marks.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Write};

use serde_json::Value;

use crate::support::*;

fn starter(file: &str) -> String {
    fs::read_to_string(repository().join("bots/starters").join(file)).unwrap()
}

pub fn zip(files: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, content) in files {
        archive.start_file(*path, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn tar_gz(files: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    for (path, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        archive.append_data(&mut header, path, content.as_bytes()).unwrap();
    }
    archive.into_inner().unwrap().finish().unwrap()
}

/// What one student handed in, and the status and the words of the reason that their row must have.
/// In a path, `M` stands for the student's folder in Moodle, and `C` for their prefix in Canvas.
type Student = (Vec<(&'static str, Vec<u8>)>, &'static str, &'static str);

fn students() -> Vec<Student> {
    let python = starter("python/bot.py");
    let js = starter("javascript/bot.mjs");
    let c = starter("c/bot.c");
    let cpp = starter("c++/bot.cpp");
    let java = starter("java/Bot.java");
    let text = |text: &str| text.as_bytes().to_vec();
    let with = |command: &str| vec![("M/bot.toml", text(command)), ("M/src/bot.py", text(&python))];
    let plays = |files| (files, "played", "");
    let rust = r##"fn main() { let mut shots = 0; for line in std::io::stdin().lines().map_while(Result::ok) {
        if line.contains(r#""type":"place""#) { shots = 0; println!(r#"{{"ships":"random"}}"#) }
        else if line.contains(r#""type":"shoot""#) { println!(r#"{{"shot":"{}{}"}}"#, char::from(65 + shots % 10), shots / 10 + 1); shots += 1 }
        else { println!("{{}}") } } }"##;
    vec![
        plays(with("command = 'python3 src/bot.py'")),
        plays(vec![("M/My Bot (1).py", text(&python.replace('\n', "\r\n"))), ("M/report.pdf", text(""))]),
        plays(vec![(
            "M/final.zip",
            zip(&[("a\\b\\bot.py", &python), ("a\\b\\bot.toml.txt", "command = 'python3 bot.py'")]),
        )]),
        plays(vec![("Cbot.zip", zip(&[("bot/main.c", &c), ("__MACOSX/bot/._main.c", ""), ("bot/.DS_Store", "")]))]),
        plays(vec![("Cbot.tar.gz", tar_gz(&[("./x/ai.c", &c), ("./x/ai", "stale"), ("./x/Makefile", "ai: ai.c\n")]))]),
        plays(vec![("Cbot-2.py", text(&python))]),
        plays(vec![
            ("Cmain.py", text("import brain\nopen('w.json')\nbrain.main()")),
            ("Cbrain-1.py", text(&python)),
            ("Cw.json", text("")),
        ]),
        plays(vec![("CBot-1.java", [b"\xef\xbb\xbf// M\xfcller\n", java.as_bytes()].concat())]),
        plays(vec![("M/p/src/edu/uni/Bot.java", text(&format!("package edu.uni;\n{java}")))]),
        plays(vec![("M/index.js", text(&js))]),
        plays(vec![("M/deep/er/bot.cpp", text(&cpp))]),
        plays(vec![("Cbot.rs", text(rust))]),
        plays(vec![
            ("M/p/Cargo.toml", text("[package]\nname = 'p'\nedition = '2021'")),
            ("M/p/src/main.rs", text(rust)),
        ]),
        (
            vec![("M/bot.py", text("import no_such_package")), ("M/requirements.txt", text(""))],
            "played",
            "requirements.txt",
        ),
        (vec![("M/bot.py", text(&python)), ("M/bot_old.py", text(&python))], "excluded", "bot.py, bot_old.py"),
        (vec![("Cwork.ipynb", text("{}"))], "excluded", "is a notebook"),
        (vec![("Cbot.zip", zip(&[("bot.py", &python)])[..200].to_vec())], "excluded", "damaged"),
        (vec![("Cbot.zip", zip(&[("bot.py", &python), ("../../../escaped", "")]))], "excluded", "leads outside"),
        (vec![("M/bot.exe", text("MZ\0"))], "excluded", "built for Windows"),
        (vec![("M/bot.c", text("int main(void) {\n oops\n}"))], "excluded", "bot.c:2"),
        (with("command = 'python3 src/Bot.py'"), "excluded", "there is `src/bot.py`. Letter case"),
        (with("command = 'python3 src\\bot.py'"), "excluded", "not with a backslash"),
        (with("command = 'py src/bot.py'"), "excluded", "but `python3` is"),
        (vec![("Cessay.pdf", text(""))], "excluded", "handed in no program"),
        (vec![], "missing", "no entry matches"),
    ]
}

fn originals(arena: &Arena) -> String {
    arena.shell("find submissions -type f -exec cksum {} + -o -print | sort").exits(0).stdout
}

#[test]
fn every_student_gets_the_right_row() {
    if !["python3", "node", "javac", "c++", "make"].into_iter().all(has_program) || !has_sandbox() {
        return;
    }
    let arena = Arena::new();
    let students = students();
    let mut roster = "\u{feff}Match;Name;Student\r\n".to_owned();
    for (number, (files, ..)) in (7001..).zip(&students) {
        roster += &format!("{number};team-{};Sécretive, {number}\r\n", number - 7000);
        for (path, content) in files {
            let start = if path.starts_with('M') {
                format!("Sécretive Name_{number}_assignsubmission_file_")
            } else {
                format!("secretive_{number}_55_")
            };
            arena.write(&format!("submissions/{start}{}", &path[1..]), content);
        }
    }
    arena.write("submissions/secretive-stranger.py", starter("python/bot.py"));
    arena.write("class.csv", roster);
    arena.write(
        "class.toml",
        "entries = 'submissions/*'\nroster = 'class.csv'\nsandbox = true\nschedule = 'gauntlet'\npanel = 'hunt'\n\
         seed = 'the same games in every run'\nanchor = 'hunt'\ngames = 2\nlimits = { move_ms = 30000, start_ms = 60000 }\n[[bot]]\nbuiltin = 'hunt'",
    );
    let before = originals(&arena);
    let ran = arena.run("tournament class.toml").exits(0);
    ran.says("team-6 has no bot.toml, so it runs `python3 bot.py`").says("secretive-stranger.py matches no row");
    assert!(originals(&arena) == before && !arena.path("escaped").exists());

    let sheet = arena.ok("marks");
    let rows: Vec<BTreeMap<String, String>> =
        csv::Reader::from_reader(sheet.as_bytes()).deserialize().flatten().collect();
    assert!(sheet.starts_with("bot,status,rank,elo,games,wins,faults,reason,match,name,Student,version,"), "{sheet}");
    assert_eq!(rows.len(), students.len() + 1);
    for ((number, row), (_, status, reason)) in (1..).zip(&rows).zip(&students) {
        assert_eq!([&row["bot"], &row["status"]], [&format!("team-{number}"), *status], "{row:?}");
        assert!(row["reason"].contains(reason) && row["reason"].is_empty() == reason.is_empty(), "{row:?}");
        assert_eq!(row["Student"], format!("Sécretive, {}", 7000 + number));
        assert_eq!(row["games"], if *status == "played" { "2" } else { "0" });
    }
    assert_eq!([&rows[25]["bot"], &rows[25]["status"]], ["entry-1", "played"]);
    assert_eq!(arena.json("leaderboard")["skipped"][0]["path"], "submissions/secretive_7024_55_essay.pdf");

    arena.ok("report --out public.html");
    arena.ok("report --all-bots --out pages");
    assert_eq!(fs::read_dir(arena.path("pages")).unwrap().count(), 24);
    assert_has(&fs::read_to_string(arena.path("pages/team-20.html")).unwrap(), "bot.c:2");
    let pages = ["public.html", "pages/team-1.html"].map(|page| fs::read_to_string(arena.path(page)).unwrap());
    for published in pages.into_iter().chain([arena.ok("leaderboard --format markdown"), arena.ok("export")]) {
        // A page holds moves in base 64, which spell a short word now and then.
        assert!(!published.to_lowercase().contains("cretive") && !published.contains("_70"), "{published}");
    }
}

fn small_class(head: &str) -> Arena {
    let arena = Arena::new();
    for name in ["ada_1", "ada_2", "bo"] {
        arena.write(&format!("in/{name}/bot.toml"), format!("command = {}", Value::from(scripted(""))));
        arena.write(&format!("in/{name}/author.txt"), name);
    }
    arena.write("in/cy/essay.pdf", "");
    arena.write("class.toml", format!("entries = 'in/*'\nsandbox = false\ngames = 2\n{head}"));
    arena
}

#[test]
fn a_row_with_two_entries_is_reported_and_a_rosters_text_stays_text() {
    let arena = small_class("roster = 'class.csv'");
    arena.write("class.csv", "match\tname\trank\nada\tA\t=1+1\nbo\tB\n");
    arena.run("tournament class.toml").exits(0).says("line 2 of the roster matches 2 entries: ada_1, ada_2");
    let marks = arena.json("marks");
    assert_eq!(column(marks.as_array().unwrap(), "bot"), ["A", "A-2", "B", "entry-1"]);
    assert!(marks[1]["roster_rank"] == "=1+1" && marks[1]["rank"].is_u64() && marks[3]["status"] == "excluded");
    assert_has(&arena.ok("marks"), ",ada,A,'=1+1");
    assert!(!arena.json("leaderboard").to_string().contains("1+1"));
}

#[test]
fn bench_takes_a_tournament_file_and_a_mark_does_not_depend_on_the_class() {
    let arena = small_class("seed = 1\nschedule = 'knockout'");
    let whole = arena.json("bench class.toml --games 4");
    assert_eq!(column(whole["bots"].as_array().unwrap(), "bot"), ["ada_1", "ada_2", "bo"]);
    assert_eq!(whole["excluded"][0]["bot"], "cy");
    assert_eq!(whole["bots"][2]["mean"], arena.json("bench in/bo --games 4 --seed 1")["bots"][0]["mean"]);
}

#[test]
fn the_organisers_command_applies_only_where_there_is_no_bot_file() {
    let arena = small_class(&format!("[entry]\ncommand = {}", Value::from(scripted("--at shoot --exit 3"))));
    arena.ok("tournament class.toml");
    let marks = arena.json("marks");
    let faulty = marks.as_array().unwrap().iter().filter(|mark| mark["faults"] != 0);
    assert_eq!(Vec::from_iter(faulty.map(|mark| &mark["bot"])), ["cy"]);
}

#[test]
fn an_archive_or_a_source_file_is_a_bot_on_the_command_line() {
    if !has_program("python3") {
        return;
    }
    let arena = Arena::new();
    let python = starter("python/bot.py");
    arena.write("ada.tar.gz", tar_gz(&[("x/bot.py", &python)]));
    arena.write("mine.py", "import brain\nopen('data/weights.txt')\nbrain.main()");
    arena.write("brain.py", &python);
    arena.write("data/weights.txt", "");
    arena.write("other.py", &python);
    let leaderboard = arena.json("match ada.tar.gz mine.py --games 2 --move-ms 30000");
    assert!(["ada", "mine"].iter().all(|bot| standing(&leaderboard, bot)["first_fault"].is_null()), "{leaderboard}");
    arena.write("broken.zip", "PK");
    arena.run("check broken.zip").exits(2).says("broken.zip cannot run: it is damaged");
}

#[test]
fn resume_finds_the_bots_after_the_project_has_moved() {
    let arena = Arena::new();
    let waiting = scripted("--at start --touch ../../started --wait-for ../../go");
    arena.write("old/subs/mine/bot.toml", format!("command = {}", Value::from(waiting)));
    arena.write("old/subs/mine/code.py", "");
    let mut command = arena.command("match subs/mine hunt --games 2 --start-ms 60000 --out results/run.db");
    let running = Running::of(command.current_dir(arena.path("old")));
    arena.await_file("old/started");
    running.signal(Signal::INT);
    running.finish().exits(130);
    arena.write("old/go", "");
    arena.rename("old/subs", "away");
    arena.run_in("old", "resume").exits(2).says("If the whole project has moved");
    arena.rename("away", "old/subs");
    arena.rename("old", "new");
    arena.run("resume new/results/run.db").exits(0).says("were found in");
    let leaderboard = arena.run_in("new", "leaderboard --format json").stdout;
    assert!(leaderboard.contains(r#""complete":true,"games":2"#) && leaderboard.contains(r#""changed":[]"#));
}

#[test]
#[cfg_attr(windows, ignore = "Windows lets nobody rename an open results file")]
fn a_results_file_that_is_renamed_during_the_run_is_said_to_be() {
    let arena = Arena::new();
    let running = arena.start("match hunt parity --games 10000000 --out a.db");
    eventually("a game is stored", || arena.run("replay a.db --game 1").code == Some(0));
    fs::rename(arena.path("a.db"), arena.path("b.db")).unwrap();
    let ran = running.finish().exits(1).says("it was moved, renamed or deleted").says("with its new path");
    assert!(!ran.stderr.contains("disk"));
}
