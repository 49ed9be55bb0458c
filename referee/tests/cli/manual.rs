//! The programs, transcripts and files that the documentation shows, run as a reader would.

use std::fs;

use crate::support::*;

const COURSE: &str = "docs/contests.md";

fn blocks(page: &str, language: &str) -> Vec<String> {
    let page = fs::read_to_string(repository().join(page)).unwrap();
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| Some(block.strip_prefix(language)?.strip_prefix('\n')?.to_owned())).collect()
}

#[test]
#[cfg_attr(windows, ignore = "it needs a Unix shell")]
fn the_protocols_bot_plays_the_protocols_transcript() {
    if !has_program("python3") {
        return;
    }
    let arena = Arena::new();
    arena.write("bot.py", &blocks("protocol.md", "python")[0]);
    let commands = blocks("protocol.md", "sh").remove(0);
    let ran = arena.shell(&format!("set -e; referee() {{ \"$REFEREE\" \"$@\"; }}\n{commands}")).exits(0);
    let wire = ran.stdout.lines().filter_map(|line| Some(&line[line.find("> {").or(line.find("< {"))?..]));
    assert_eq!(wire.collect::<Vec<_>>(), blocks("protocol.md", "text")[0].lines().collect::<Vec<_>>());
}

#[test]
fn the_protocols_fleet_is_legal() {
    let flags = format!("--at place --say {}", quote(blocks("protocol.md", "json")[0].trim()));
    let games = Arena::new().duel(&flags, "--games 1");
    assert!(games[0]["reason"] == "sunk" && games[0]["fleets"][0][4]["at"] == "I9");
}

#[test]
fn the_documented_defaults_are_the_defaults() {
    let arena = Arena::new();
    let shown = blocks("docs/tournaments.md", "toml").remove(0);
    let settings = shown.split("[[bot]]").next().unwrap();
    let plan = |head: &str| {
        arena.tournament(head, &[("a", "hunt"), ("b", "hunt")]);
        arena.json("tournament cup.toml --dry-run")
    };
    assert_eq!(plan(settings), plan("name = 'league'"));
}

#[test]
fn the_example_tournaments_play_without_a_fault() {
    let has_python = has_program("python3");
    for (name, can_run, excluded) in
        [("league", true, 0), ("python", has_python, 0), ("contest", has_python && has_sandbox(), 1)]
    {
        if can_run {
            let arena = Arena::new();
            let file = repository().join(format!("tournaments/{name}.toml"));
            let leaderboard =
                arena.json(&format!("tournament {} --games 2 --move-ms 30000", quote(&file.to_string_lossy())));
            assert_eq!(leaderboard["excluded"].as_array().unwrap().len(), excluded);
            assert!(column(&arena.games(""), "reason").iter().all(|reason| *reason == "sunk"), "{name}");
        }
    }
}

#[test]
fn the_tutorials_last_bot_needs_fewer_shots_than_parity() {
    if !has_program("python3") {
        return;
    }
    let arena = Arena::new();
    arena.ok("new python mybot");
    let starter = fs::read_to_string(arena.path("mybot/bot.py")).unwrap();
    let page = "docs/tutorial.md";
    let added = blocks(page, "python")[1..].concat();
    arena.write("mybot/bot.py", starter.replace("def main(", &format!("{added}\ndef main(")));
    arena.write("mybot/bot.toml", format!("command = 'python3 bot.py'\n{}", blocks(page, "toml")[0]));
    let tuning = blocks(page, "console").pop().unwrap();
    let values = tuning.lines().find_map(|line| line.strip_prefix("The best values: ")).unwrap();
    let bench = arena.json(&format!("bench parity mybot:{values} --games 100 --seed 1 --move-ms 30000"));
    assert!(bench["bots"][1]["faults"] == 0 && bench["bots"][1]["difference_high"].as_f64() < Some(0.0), "{bench}");
}

/// The files of the manual's class, after these commands of its page.
fn manuals_class(settings: &str, commands: &str) -> Option<Arena> {
    if !has_program("python3") || !has_sandbox() {
        return None;
    }
    let arena = Arena::new();
    for path in ["Ada Lovelace_15_assignsubmission_file_/mine.py", "turingalan_1912_77_bot.py"] {
        arena.write(&format!("week1/{path}"), &blocks("protocol.md", "python")[0]);
    }
    arena.write("grades.csv", &blocks(COURSE, "csv")[0]);
    arena.write(
        "class.toml",
        format!("games = 2\nrules = {{ rows = 6, columns = 6, ships = [3, 2] }}\nlimits.move_ms = 30000\n{settings}"),
    );
    arena.shell(&format!("set -e; referee() {{ \"$REFEREE\" \"$@\"; }}\n{commands}")).exits(0);
    let marks = fs::read_to_string(arena.path("marks.csv")).unwrap();
    for row in ["Falcon,played", "Heron,played", "Kestrel,missing"] {
        assert_has(&marks, row);
    }
    Some(arena)
}

#[test]
fn a_teacher_gets_from_the_submissions_to_the_marks() {
    let commands = blocks(COURSE, "sh")[4].replace("bench", "bench --games 2");
    let Some(arena) = manuals_class(&blocks(COURSE, "toml")[2], &commands) else { return };
    assert!(arena.path("pages/Heron.html").exists());
}

#[test]
fn a_teacher_gets_through_a_term() {
    let toml = blocks(COURSE, "toml");
    let sh = blocks(COURSE, "sh");
    let add_milestone = format!("echo '{}' >>club/ladder.toml\n", toml[1]);
    let commands = [&sh[0], &add_milestone, &sh[1], &sh[2], &sh[3]].map(String::as_str).concat();
    // The download is unpacked already, and other tests serve and play a ladder.
    let is_left_out =
        |line: &&str| ["unzip", "referee serve", "referee ladder run"].iter().any(|it| line.starts_with(it));
    let commands = Vec::from_iter(commands.lines().filter(|line| !is_left_out(line))).join("\n");
    let Some(arena) = manuals_class(&toml[0], &commands.replace("2027-02-05", "2099-02-05")) else { return };
    assert_has(&fs::read_to_string(arena.path("import.csv")).unwrap(), "1906,Kestrel,0");
}

#[test]
fn every_link_between_the_pages_leads_somewhere() {
    let pages = ["", "docs"].into_iter().flat_map(|folder| fs::read_dir(repository().join(folder)).unwrap());
    for page in pages.map(|entry| entry.unwrap().path()).filter(|path| path.extension() == Some("md".as_ref())) {
        for link in fs::read_to_string(&page).unwrap().split("](").skip(1) {
            let file = link.split([')', '#']).next().unwrap();
            assert!(file.contains("://") || page.with_file_name(file).exists(), "{} links to {file}", page.display());
        }
    }
}
