//! Running a ladder, and reading it.

use std::fs;

use super::*;

#[test]
fn a_run_places_every_version_and_says_whether_the_new_one_is_better() {
    let arena = small_ladder("");
    write_bot(&arena, "ada", "--log 'hello there'", "random");
    add(&arena, "ada");
    assert_has(&arena.ok("leaderboard lab"), "? marks a version");
    let first = arena.json("ladder run lab");
    assert!(first["complete"] == true && first["anchor"] == "parity" && standing(&first, "parity")["elo"] == 0.0);
    assert!(first["standings"].as_array().unwrap().iter().all(|row| row["placed"] == true && row["active"] == true));
    let past = arena.ok("export lab");
    arena.run("ladder run lab").exits(0).says("placed already");

    write_bot(&arena, "ada", "", "density");
    add(&arena, "ada");
    let news = arena.ok("ladder run lab");
    assert_has(&news, "ada@2 is better than ada@1 by");
    assert_has(&news, "It gained against");
    assert!(arena.ok("export lab").starts_with(&past));
    let games = arena.games("lab");
    assert!(games[past.lines().count()..].iter().all(|game| !game["bots"].to_string().contains("ada@1")));

    let all = arena.json("leaderboard lab --all-versions")["standings"].take();
    let old = all.as_array().unwrap().iter().find(|row| row["bot"] == "ada" && row["version"] == 1).unwrap();
    assert!(old["active"] == false && old["games"] == standing(&first, "ada")["games"] && old["rank"] == 4);
    let history = arena.json("ladder history lab ada")["versions"].take();
    assert!(history[0]["elo"] == old["elo"] && history[1]["change"]["verdict"] == "better");

    let count = |flags: &str| arena.json(&format!("games lab {flags}")).as_array().unwrap().len();
    assert_eq!(count("--bot ada"), count("--bot ada@1") + count("--bot ada@2"));
    assert_has(&arena.ok("logs lab --bot ada"), "hello there");
    assert_has(&arena.ok("replay lab --match 2"), "@1");
    arena.ok("report lab --out lab.html");
    assert_has(&fs::read_to_string(arena.path("lab.html")).unwrap(), "ada@2 is better than ada@1");
    // The games between two versions that no longer play count too.
    for name in ["hunt", "parity"] {
        arena.ok(&format!("ladder retire lab {name}"));
    }
    let all = referee_engine::text::thousands(games.len() as u64);
    arena.run("report lab --out lab.html").exits(0).says(&format!("all {all} games"));
    arena.run("resume lab").exits(2).says("referee ladder run");
}

#[test]
fn a_run_can_be_given_games_or_time() {
    let arena = small_ladder("");
    assert_eq!(arena.json("ladder run lab --games 50")["games"], 60);
    assert!(arena.json("ladder run lab --for 500ms")["games"].as_u64() >= Some(60));
    arena.run("ladder run lab --for 10").exits(2).says("with its unit");
}

#[test]
#[cfg_attr(windows, ignore = "it needs a Unix shell")]
fn a_bot_that_passes_its_check_but_fails_in_every_match_loses_them_and_the_run_ends() {
    let arena = small_ladder("");
    // A check has fewer games than a match.
    let fails_in_a_match = r#"read -r hello; case $hello in *'"games":20,'*) exit 1;; esac
        { echo "$hello"; cat; } | "$REFEREE" bot hunt; exit"#;
    write_shell_bot(&arena, "dead", fails_in_a_match, "hunt");
    assert_eq!(add(&arena, "dead"), ["dead@1 active"]);
    let leaderboard = arena.json("ladder run lab");
    let dead = standing(&leaderboard, "dead");
    assert!(dead["placed"] == true && dead["wins"] == 0 && dead["games"].as_u64() < Some(2000), "{dead}");
}

#[test]
fn a_hopeless_bot_is_not_in_most_of_the_games() {
    let arena = Arena::new();
    arena.ok("ladder new lab --games 50 --seed 1");
    arena.ok("ladder retire lab admiral");
    arena.ok("ladder retire lab density");
    for arguments in ["random", "parity --name second", "parity --name third"] {
        add(&arena, arguments);
    }
    let all = arena.json("ladder run lab -j 1")["games"].as_u64().unwrap();
    let own = games_of(&arena, "random");
    assert!(2 * own <= all, "it is in {own} of {all} games");
}

#[test]
fn a_new_version_is_compared_with_the_one_that_it_replaced() {
    let arena = small_ladder("");
    for (folder, builtin) in [("strong", "density"), ("weak", "random")] {
        write_bot(&arena, folder, "", builtin);
        add(&arena, &format!("{folder} --name ada"));
        arena.ok("ladder run lab");
    }
    arena.ok("ladder restore lab ada@1");
    write_bot(&arena, "ada", "", "hunt");
    add(&arena, "ada");
    arena.ok("ladder run lab");
    let versions = arena.json("ladder history lab ada")["versions"].take();
    assert!(versions[1]["change"]["from_version"] == 1 && versions[2]["change"]["from_version"] == 1, "{versions}");
}

#[test]
fn a_running_ladder_takes_in_new_versions_refuses_a_second_runner_and_is_not_held_up_by_a_reader() {
    let arena = small_ladder("");
    let mut running = arena.start("ladder run lab --for 2m -j 1");
    let games = || arena.json("leaderboard lab")["games"].as_u64().unwrap();
    eventually("it plays", || games() > 0);
    arena.run("ladder run lab").exits(2).says("another referee is already running");

    let reader = database(&arena);
    reader.execute_batch("BEGIN").unwrap();
    let seen: u64 = reader.query_one("SELECT count(*) FROM games", [], |row| row.get(0)).unwrap();
    write_bot(&arena, "late", "", "hunt");
    assert_eq!(add(&arena, "late"), ["late@1 active"]);
    eventually("the new version is placed", || standing(&arena.json("leaderboard lab"), "late")["placed"] == true);
    assert!(games() > seen && running.is_running());
    running.signal(Signal::INT);
    running.finish().exits(130).says("Every finished match is kept");
    arena.await_no_processes();
}

#[test]
fn old_moves_and_logs_are_pruned_and_every_score_is_kept() {
    let arena = small_ladder("");
    add(&arena, &quote(&scripted("--at place --log-kb 30")));
    set(&arena, "keep_mb = 100", "keep_mb = 1");
    assert_eq!(arena.json("ladder run lab --games 600")["games"], 600);
    let kept = arena.games("lab");
    assert!(kept.len() < 300 && kept.last().unwrap()["id"] == 600 && kept.len().is_multiple_of(20));
    assert!(fs::metadata(arena.path("lab/ladder.db")).unwrap().len() < 1_400_000);
    assert_has(&arena.ok("logs lab --bot scripted_bot"), "256 KiB");
    arena.run("replay lab --game 1").exits(2).says("keep_mb");
    arena.run("report lab --out lab.html").exits(0).says("of 600 games");
    arena.ok("replay lab");
}

#[test]
fn a_ladder_of_format_1_opens_whole_and_plays_on() {
    let arena = Arena::new();
    let sample = repository().join("referee/tests/formats");
    arena.copy_in(&sample.join("ladder-1"), "lab");
    let exported = fs::read_to_string(sample.join("ladder-1.jsonl")).unwrap();
    assert_eq!(arena.ok("export lab --logs"), exported);
    let history = arena.json("ladder history lab ada")["versions"].take();
    assert_eq!(column(history.as_array().unwrap(), "status"), ["replaced", "rejected", "active"]);
    assert!(history[0]["note"] == "first try" && history[0]["elo"].is_f64());
    assert_has(&arena.ok("ladder history lab bo"), "giving up");
    if has_program("sh") {
        assert!(standing(&arena.json("ladder run lab --games 20"), "ada")["first_fault"].is_null());
    }
    assert!(arena.ok("export lab --logs").starts_with(&exported));
    database(&arena).execute_batch("PRAGMA user_version = 99").unwrap();
    arena.run("leaderboard lab").exits(2).says("from a later referee");
}

#[test]
fn rerun_is_exact_in_the_sandbox_for_a_built_bot_and_for_another_one() {
    if !has_sandbox() || !has_program("cc") {
        return;
    }
    let arena = small_ladder("--sandbox");
    arena.ok("new c ada");
    add(&arena, "ada");
    arena.ok("ladder run lab --games 60");
    let game = arena.json("games lab --bot ada")[3]["id"].clone();
    for with in ["", "--with ada"] {
        let rerun = arena.json(&format!("rerun lab --game {game} --bot ada {with}"));
        assert!(rerun["differences"] == 0 && rerun["messages"].as_u64() > Some(8), "{rerun}");
    }
}
