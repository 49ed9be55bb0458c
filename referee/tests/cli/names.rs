//! Different bots look different, and a name stays text.

use crate::support::*;

#[test]
fn long_names_are_told_apart_and_shown_whole_where_there_is_room() {
    let arena = Arena::new();
    let names = ["alice", "bruno", "carol"].map(|name| format!("battleship-{name}-final-version"));
    arena.tournament("games = 2", &names.each_ref().map(|name| (name.as_str(), "hunt")));
    let narrow = arena.ok("tournament cup.toml");
    let rows = Vec::from_iter(narrow.lines().skip(4).take(3)).concat();
    assert!(["alice", "bruno", "carol"].iter().all(|name| rows.contains(name)), "{narrow}");
    let wide = Ran::from(arena.command("leaderboard").env("COLUMNS", "200").output().unwrap()).stdout;
    assert!(names.iter().all(|name| wide.contains(name) && !rows.contains(name)), "{wide}");
    arena.run("games --bot brunno").exits(2).says("Did you mean battleship-bruno-final-version?");
}

#[test]
#[cfg_attr(windows, ignore = "it needs a Unix shell")]
fn a_bot_is_named_after_its_script_and_numbered_names_get_a_legend() {
    let arena = Arena::new();
    arena.write("weights.bin", "");
    for folder in ["a", "b"] {
        arena.write(&format!("{folder}/bot.sh"), format!("exec {}", scripted("")));
    }
    let bots = "'sh a/bot.sh weights.bin' 'sh b/bot.sh'";
    for command in [format!("match {bots} --games 1"), "leaderboard".into(), format!("bench {bots} --games 1")] {
        assert_has(&arena.ok(&command), "bot is `sh a/bot.sh weights.bin`, and bot-2 is `sh b/bot.sh`.");
    }
}

#[test]
#[cfg_attr(windows, ignore = "it needs a Unix shell")]
fn tables_that_run_one_script_are_named_after_their_data_files() {
    let arena = Arena::new();
    for file in ["bot.sh", "a.bin", "b.bin"] {
        arena.write(file, "");
    }
    arena.write("cup.toml", "bot = [{ command = 'sh bot.sh a.bin' }, { command = 'sh bot.sh b.bin' }]");
    assert_eq!(arena.json("tournament cup.toml --dry-run")["bots"], serde_json::json!(["a", "b"]));
}

#[test]
fn in_markdown_a_name_mentions_nobody_and_links_to_no_issue() {
    let arena = Arena::new();
    arena.tournament("games = 1", &[("@ada", "hunt"), ("#12 GH-3", "hunt")]);
    let markdown = arena.ok("tournament cup.toml --format markdown");
    assert!(["@ada", "#12", "GH-3"].iter().all(|link| !markdown.contains(link)), "{markdown}");
    assert_has(&markdown.replace(['\u{200b}', '\\'], ""), "| @ada |");
}
