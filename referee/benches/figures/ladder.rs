//! How long a ladder takes to settle a first bot's rating, and how it does when it has run for months.

use std::fs;

use referee_engine::stats::simulation::World;

use crate::scale::{observe, time};
use crate::workspace::{Workspace, bot_tables, median};

pub fn first_settling() {
    for _ in 0..5 {
        let workspace = Workspace::new();
        workspace.run("new python mybot");
        workspace.run("ladder new lab");
        let took = workspace.run("ladder add lab mybot").took + workspace.run("ladder run lab -j 2").took;
        let leaderboard = workspace.json("leaderboard lab");
        let row = leaderboard["standings"].as_array().unwrap().iter().find(|row| row["bot"] == "mybot").unwrap();
        let margin = row["elo_high"].as_f64().unwrap() - row["elo"].as_f64().unwrap();
        println!("{took:.1?}, {} games: {} Elo, give or take {margin:.0}", leaderboard["games"], row["elo"]);
    }
}

/// Each bot has ten versions, and has had 500 matches played for it.
pub fn at_scale(bots: usize) {
    let workspace = Workspace::new();
    workspace.run("ladder new lab");
    fill(&workspace, bots);
    println!("{bots} bots, {} versions, {} matches", 10 * bots, 500 * bots);
    // This fills the store, so that what follows has to prune as it goes.
    observe("run", workspace.command("ladder run lab --games 400000"));
    println!("  {:.0} MB on disk", fs::metadata(workspace.path("lab/ladder.db")).unwrap().len() as f64 / 1e6);
    for command in ["leaderboard lab", "leaderboard lab --all-versions", "ladder history lab 7"] {
        time(&workspace, command);
    }
    observe("leaderboard", workspace.command("leaderboard lab"));
    observe("report", workspace.command("report lab --out lab.html"));

    workspace.write("cup.toml", &format!("rounds = 5\n{}", bot_tables(16, "", &["hunt"])));
    let ratio = |_| {
        workspace.remove("cup.db");
        let as_tournament = workspace.run("tournament cup.toml --out cup.db").took;
        let as_ladder = workspace.run("ladder run lab --games 60000").took;
        as_tournament.div_duration_f64(as_ladder)
    };
    println!("  {:.0}% of a tournament's games a second", 100.0 * median((0..5).map(ratio)));
}

/// Writes a simulated past into the ladder. Every version is `hunt`, whatever its scores say.
pub fn fill(workspace: &Workspace, bots: usize) {
    let mut world = World::new(1, bots);
    for added in bots..10 * bots {
        let strength = world.typical_strength();
        let version = world.add(&(1 + added % (bots - 1)).to_string(), strength);
        // The matches are spread evenly over the versions that are added.
        let matches_by_now = 500 * bots * (added + 1 - bots) / (9 * bots);
        world.play_at_random(version, matches_by_now - world.scores.len());
    }
    let database = rusqlite::Connection::open(workspace.path("lab/ladder.db")).unwrap();
    let hash: String =
        database.query_one("SELECT hash FROM versions WHERE bot = 'hunt'", [], |row| row.get(0)).unwrap();
    // `against` has an earlier release make the ladder, which may then have format 1.
    let has_log = database.table_exists(None::<&str>, "events").unwrap();
    let other_table = if has_log { "events" } else { "bots" };
    database.execute_batch(&format!("BEGIN; DELETE FROM versions; DELETE FROM {other_table}")).unwrap();
    for (id, version) in (0u32..).zip(&world.versions.all) {
        let bot = if id == 0 { "parity" } else { version.bot.raw() };
        let sql = r#"INSERT INTO versions (id, bot, number, added, note, hash, program)
                     VALUES (?, ?, ?, '', '', ?, '{"builtin":"hunt"}')"#;
        database.execute(sql, (id, bot, version.number, if version.is_active() { &hash } else { "" })).unwrap();
        if has_log {
            let sql = "INSERT INTO events (time, bot, event, version, actor)
                       VALUES (?2, ?1, 'handed_in', ?2, 'organiser'), (?2, ?1, 'passed', ?2, 'referee')";
            database.execute(sql, (bot, id)).unwrap();
        } else {
            database.execute("UPDATE versions SET passed = 1 WHERE id = ?", [id]).unwrap();
            database.execute("REPLACE INTO bots VALUES (?1, ?2, ?2)", (bot, id)).unwrap();
        }
    }
    for (id, score) in (1u32..).zip(&world.scores) {
        let [first, second] = score.bots.map(|bot| bot.0 as u32);
        let sql = "INSERT INTO matches (id, round, bot_a, bot_b, first_game, games, wins_a, wins_b, bytes)
                   VALUES (?1, ?1, ?2, ?3, ?1 * 100 - 99, 100, ?4, ?5, 0)";
        database.execute(sql, (id, first, second, score.wins[0], score.wins[1])).unwrap();
    }
    database.execute_batch("COMMIT").unwrap();
}
