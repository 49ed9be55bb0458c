//! What may not change during a season, and how one ends.

use super::*;

#[test]
fn the_conditions_can_change_only_until_there_are_games() {
    let arena = small_ladder("");
    set(&arena, "move_ms = 30000", "move_ms = 20000");
    arena.ok("ladder run lab --games 20");
    for (old, new, change) in [
        ("move_ms = 20000", "move_ms = 50", "`move_ms` was 20000, and is now 50"),
        ("rows = 6", "rows = 7", "`rows` was 6"),
        ("games = 20", "games = 10", "`games` was 20"),
    ] {
        set(&arena, old, new);
        for command in ["run lab", "add lab random", "final lab --dry-run"] {
            arena
                .run(&format!("ladder {command}"))
                .exits(2)
                .says(change)
                .says(&format!("--from lab{}ladder.toml", std::path::MAIN_SEPARATOR));
        }
        assert_eq!(arena.games("lab")[0]["rules"]["rows"], 6);
        set(&arena, new, old);
    }
    arena.ok("ladder new next --from lab/ladder.toml --rows 8");
    arena.ok("ladder run next --games 20");
    assert!(arena.games("next")[0]["rules"]["rows"] == 8 && arena.games("next").len() == 20);
    arena.ok(&format!(
        "ladder new league --from {}",
        quote(&repository().join("tournaments/league.toml").to_string_lossy())
    ));
}

#[test]
fn entries_end_when_the_ladder_closes() {
    let arena = small_ladder("");
    set(&arena, "keep_mb", "closes = 2999-01-01\nkeep_mb");
    assert_eq!(add(&arena, "random"), ["random@1 active"]);
    let mut last = "2999-01-01";
    for time in ["2020-01-31T18:00:00+01:00", "2020-01-31T18:00:00", "'2020-01-31 18:00'", "2020-01-31"] {
        set(&arena, &format!("closes = {}", std::mem::replace(&mut last, time)), &format!("closes = {time}"));
        assert_has(&arena.run("ladder add lab density").exits(1).stdout, "entries closed at 2020-0");
    }
    arena.run("ladder restore lab density").exits(2).says("entries closed");
    arena.ok("ladder run lab --games 20");
    set(&arena, "closes = 2020-01-31", "closes = 'Friday'");
    arena.run("leaderboard lab").exits(2).says("no date and time");
}

#[test]
#[cfg_attr(windows, ignore = "it sets the time zone with TZ")]
fn a_named_time_zone_and_a_bare_hour_are_obeyed() {
    let arena = small_ladder("");
    let file = std::fs::read_to_string(arena.path("lab/ladder.toml")).unwrap();
    for (closes, in_utc) in [("2020-06-30T18:00[America/New_York]", "22:00"), ("2020-06-30 18", "18:00")] {
        arena.write("lab/ladder.toml", format!("closes = '{closes}'\n{file}"));
        let ran = arena.run_with("TZ", "UTC", "ladder add lab random").exits(1);
        assert_has(&ran.stdout, &format!("entries closed at 2020-06-30 {in_utc} UTC"));
    }
}

#[test]
fn the_final_plays_the_active_versions_afresh_whole_or_in_shards() {
    let arena = small_ladder("");
    write_bot(&arena, "ada", "", "random");
    add(&arena, "ada");
    write_bot(&arena, "ada", "--touch written --expect-one-line built", "density");
    add_build(&arena, "ada", "--add-line built");
    add(&arena, "ada --name 'a \"d\" a'");
    arena.ok("ladder retire lab ada");
    arena.ok("ladder run lab --games 60");

    assert_eq!(arena.json("ladder final lab --dry-run --rounds 2 --seed 5")["games"], 120);
    assert_eq!(add(&arena, "hunt"), ["hunt@1 unchanged"]);
    for shard in [1, 2] {
        arena.ok(&format!("tournament lab/final.toml --shard {shard}/2 --out {shard}.db"));
    }
    arena.ok("merge 1.db 2.db --out merged.db");
    arena.run("ladder final lab --out merged.db").exits(2).says("already exists");
    assert_eq!(add(&arena, "hunt"), ["hunt@1 unchanged"]);

    let whole = arena.json("ladder final lab --rounds 2 --seed 5 --out final.db");
    assert!(whole["anchor"] == "parity" && standing(&whole, "a \"d\" a")["first_fault"].is_null());
    assert_eq!(arena.ok("export final.db"), arena.ok("export merged.db"));
    assert_eq!(add(&arena, "random"), ["random@null rejected"]);
    assert_eq!(arena.json("ladder final lab --schedule knockout --out cup.db")["schedule"], "knockout");
    assert_eq!(arena.json("leaderboard lab")["games"], 60);
    let mut builds = std::fs::read_dir(arena.path("lab/builds")).unwrap().map(|build| build.unwrap().path());
    assert!(builds.any(|build| build.join("built").exists() && !build.join("written").exists()));
}

#[test]
fn a_refused_final_changes_nothing() {
    let arena = small_ladder("");
    write_bot(&arena, "ada", "", "random");
    add(&arena, "ada");
    arena.ok("ladder final lab --dry-run --seed 5");
    let copy = std::fs::read_dir(arena.path("lab/final")).unwrap().next().unwrap().unwrap().path();
    std::fs::write(copy.join("left-by-the-first"), "").unwrap();
    let files = || ["lab/final.toml", "lab/ladder.toml"].map(|file| std::fs::read(arena.path(file)).unwrap());
    let before = files();
    arena.write("taken.db", "");
    for (flags, cause) in [
        ("--out taken.db", "already exists"),
        ("--out new.db --schedule knockout --rounds 2", "--rounds does not apply"),
        ("--out new.db --stages 2", "--stages does not apply"),
        ("--out new.db --schedule gauntlet --panel hunter", "did you mean hunt?"),
        ("--dry-run --panel hunt", "--panel does not apply"),
    ] {
        arena.run(&format!("ladder final lab --seed 6 {flags}")).exits(2).says(cause);
        assert!(files() == before && copy.join("left-by-the-first").exists(), "{flags}");
        assert!(!arena.path("new.db").exists());
    }
}
