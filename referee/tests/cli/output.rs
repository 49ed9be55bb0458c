//! What is printed, in every format, with other people's text in it.

use unicode_width::UnicodeWidthStr;

use crate::support::*;

const HOSTILE: &str = "=1+1 <b>|*x*\u{1b}[2J\u{202e}";

fn hostile_league() -> Arena {
    let arena = Arena::new();
    let rude = format!("--at shoot --game 2 --log '{HOSTILE}' --say '{HOSTILE}'");
    let long = "戦艦 with a name that goes on and on, for longer than any column could ever hold";
    arena.tournament("games = 2\nseed = 1\nrules.rows = 6", &[(HOSTILE, &rude), (long, "hunt"), ("parity", "parity")]);
    arena.ok("tournament cup.toml --out run.db");
    arena
}

#[test]
fn names_and_logs_stay_text_in_every_format() {
    let arena = hostile_league();
    let mut commands = vec!["export --logs".into(), "replay --match 2".into(), format!("logs --bot '{HOSTILE}'")];
    for format in ["table", "json", "csv", "markdown"] {
        commands.extend(["leaderboard", "games"].map(|command| format!("{command} --format {format}")));
    }
    for command in commands {
        let printed = arena.ok(&format!("{command} run.db"));
        assert!(printed.contains("1+1") && !printed.contains(['\u{1b}', '\u{202e}']), "{command}: {printed}");
    }
    assert_eq!(standing(&arena.json("leaderboard run.db"), HOSTILE)["faults"]["bad_reply"], 2);
    assert_has(&arena.ok("leaderboard run.db --format markdown"), r"| =1+1 &lt;b&gt;\|\*x\*\\x1b\[2J");
    let csv = arena.ok("leaderboard run.db --format csv");
    let rows: Vec<_> = csv::Reader::from_reader(csv.as_bytes()).into_records().map(Result::unwrap).collect();
    assert!(rows.len() == 3 && rows.iter().any(|row| row[1].starts_with("'=1+1")), "{csv}");
}

#[test]
fn tables_fit_80_columns_and_explain_the_first_fault() {
    let arena = hostile_league();
    let leaderboard = arena.ok("leaderboard run.db");
    for line in leaderboard.lines().chain(arena.ok("games run.db").lines()) {
        assert!(line.width() <= 80, "{line}");
    }
    for words in ["95% interval", "Head to head", "gave a bad reply to shoot", "referee replay run.db --game"] {
        assert_has(&leaderboard, words);
    }
    assert_eq!(arena.json("games run.db --faults").as_array().unwrap().len(), 2);
    assert_eq!(arena.json("games run.db --bot parity").as_array().unwrap().len(), 4);
    assert_eq!(arena.json("games run.db --bot parity --faults").as_array().unwrap().len(), 0);
}

#[test]
fn colour_follows_the_terminal_and_no_color() {
    let arena = Arena::new();
    arena.ok("match hunt parity --games 2");
    let is_coloured = |variables: &str| {
        let script = format!("TERM=xterm {variables} script -qec '\"$REFEREE\" leaderboard' /dev/null");
        arena.shell(&script).exits(0).stdout.contains('\u{1b}')
    };
    if has_program("script") {
        assert!(is_coloured("") && !is_coloured("NO_COLOR=1"));
    }
    assert!(!arena.ok("leaderboard").contains('\u{1b}'));
}

#[test]
#[cfg_attr(windows, ignore = "it needs a Unix shell")]
fn output_piped_into_head_ends_quietly() {
    let arena = Arena::new();
    arena.ok("match random random --games 60");
    for command in ["export", "replay --match 1", "games", "leaderboard"] {
        let ran = arena.shell(&format!("set -o pipefail; \"$REFEREE\" {command} | head -c 1")).exits(0);
        assert_eq!((ran.stdout.len(), &*ran.stderr), (1, ""), "{command}");
    }
    arena.shell("\"$REFEREE\" export > /dev/full").exits(1).says("no space left");
}

#[test]
fn a_plain_replay_has_a_frame_for_each_shot() {
    let arena = Arena::new();
    let shots = arena.duel("", "--games 1 --size 5")[0]["shots"].as_array().unwrap().len();
    let replay = arena.ok("replay --game 1 --plain");
    assert_eq!(replay.lines().filter(|line| line.starts_with("Shot ")).count(), shots);
    assert_has(&replay, "wins, sinking the fleet");
    arena.run("replay --game 2").exits(2).says("has no game 2");
}

#[test]
fn a_match_is_summed_up_as_a_lead_or_as_level() {
    let arena = Arena::new();
    let loses_game = |game| quote(&scripted(&format!("--at place --game {game} --exit 1")));
    let play = |games| arena.ok(&format!("match {} {} --games {games}", loses_game(1), loses_game(2)));
    assert_has(&play(1), "scripted_bot-2 leads scripted_bot by");
    assert_has(&play(2), "scripted_bot and scripted_bot-2 are level");
}
