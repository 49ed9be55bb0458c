//! A folder of submissions, some of them broken.

use serde_json::Value;

use crate::support::*;

fn submissions(head: &str) -> Arena {
    let arena = Arena::new();
    let command = format!("command = {}", Value::from(scripted("")));
    arena.write(
        "cup.toml",
        format!("entries = ['handed in/*']\nsandbox = false\ngames = 2\n{head}\n[[bot]]\nbuiltin = 'hunt'"),
    );
    for (name, file) in [
        ("zoë", command.clone()),
        ("ada", format!("{command}\nbuild = {}", one_off("--touch built"))),
        ("hunt", command.clone()),
        (".git", command.clone()),
        ("no-compile", format!("{command}\nbuild = {}", one_off("--log 'line 3: oops' --exit 1"))),
        ("no-program", "command = './bot'".into()),
        ("typo", "comand = './bot'".into()),
    ] {
        arena.write(&format!("handed in/{name}/bot.toml"), file);
    }
    arena.write("handed in/no-file/essay.pdf", "");
    arena.write("handed in/list.txt", "");
    arena
}

#[test]
fn broken_entries_are_excluded_with_their_reasons_and_the_rest_play() {
    let arena = submissions("");
    let plan = arena.json("tournament cup.toml --dry-run");
    assert_eq!((&plan["bots"], &plan["games"]), (&serde_json::json!(["hunt", "ada", "zoë"]), &6.into()));
    assert!(arena.path("handed in/ada/built").exists() && !arena.path("results").exists());
    let excluded = plan["excluded"].as_array().unwrap();
    assert_eq!(column(excluded, "bot"), ["hunt", "no-compile", "no-file", "no-program", "typo"]);
    let causes =
        ["another bot has this name", "line 3: oops", "no program, only essay.pdf", "no `./bot`", "mean `command`"];
    for (reason, cause) in column(excluded, "reason").iter().zip(causes) {
        assert_has(reason, cause);
    }
    assert_has(&arena.ok("tournament cup.toml --dry-run"), "line 3: oops");

    assert_has(&arena.ok("tournament cup.toml"), "no-compile: its build exited with status 1");
    let leaderboard = arena.json("leaderboard");
    assert_eq!((&leaderboard["excluded"], &leaderboard["games"]), (&plan["excluded"], &plan["games"]));
    let sheet = arena.run("leaderboard --format csv").exits(0).says("no-compile is excluded");
    assert_eq!(sheet.stdout.lines().count(), 4);
    assert_has(&arena.run("check cup.toml --games 1").exits(1).stdout, "5 of 8 failed");
}

#[test]
fn a_bot_table_takes_the_place_of_the_entry_in_its_folder_and_must_run() {
    let arena = submissions(&format!("[[bot]]\nname = 'late'\ndir = 'handed in/no-file'\ncommand = {}", one_off("")));
    let plan = arena.json("tournament cup.toml --dry-run");
    assert!(plan["bots"][0] == "late" && !plan["excluded"].to_string().contains("no-file"));
    submissions("[[bot]]\ndir = 'handed in/no-compile'").run("tournament cup.toml").exits(2).says("line 3: oops");
}

#[test]
fn an_entry_that_a_bot_table_repairs_is_not_also_excluded() {
    let command = Value::from(scripted(""));
    for table in ["dir = 'handed in/no-file/inner'", "name = 'no-file'"] {
        let arena = submissions(&format!("[[bot]]\n{table}\ncommand = {command}"));
        arena.write("handed in/no-file/inner/notes", "");
        let plan = arena.json("tournament cup.toml --dry-run");
        assert!(!plan["excluded"].to_string().contains("no-file"), "{plan}");
    }
}

#[test]
fn a_field_that_cannot_be_played_is_refused() {
    let arena = submissions("schedule = 'gauntlet'\npanel = ['no-compile']");
    arena.run("tournament cup.toml").exits(2).says("the gauntlet needs no-compile");
    for (pattern, problem) in [
        ("handed in/no-*", "too few bots are left"),
        ("handed out/*", "no submission matches"),
        ("handed in", "write \"handed in/*\""),
        ("handed in/[", "this is no pattern"),
    ] {
        arena.write("cup.toml", format!("entries = '{pattern}'\nsandbox = false"));
        arena.run("tournament cup.toml").exits(2).says(problem);
    }
}
