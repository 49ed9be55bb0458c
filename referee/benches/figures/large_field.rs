//! A finished round-robin of very many bots, made in seconds. To play one of 1,000 bots takes about half an hour.

use std::process::Stdio;
use std::thread;
use std::time::{Duration, Instant};

use crate::scale;
use crate::workspace::Workspace;

/// This many games are really played.
const PLAYED_GAMES: u64 = 2000;

/// Gives each pair of bots a copy of one of the matches that were played.
const COPY_MATCHES: &str = "
    BEGIN;
    CREATE TEMP TABLE played AS SELECT row_number() OVER (ORDER BY id) - 1 AS number, * FROM matches WHERE finished;
    CREATE TEMP TABLE played_games AS SELECT * FROM games;
    CREATE TEMP TABLE played_tallies AS SELECT * FROM tallies;
    CREATE TEMP TABLE pairs AS
        SELECT row_number() OVER (ORDER BY b.id - a.id, a.id) AS id, a.id AS bot_a, b.id AS bot_b
        FROM bots AS a JOIN bots AS b ON a.id < b.id;
    CREATE TEMP TABLE copies AS
        SELECT pairs.*, played.id AS original, played.bot_a AS original_a, first_game, wins_a, wins_b
        FROM pairs JOIN played ON played.number = pairs.id % (SELECT count(*) FROM played);

    DELETE FROM matches;
    DELETE FROM games;
    DELETE FROM tallies;
    DELETE FROM faults;
    DELETE FROM logs;
    INSERT INTO matches SELECT id, 1, bot_a, bot_b, 2 * id - 1, 2, wins_a, wins_b, 1 FROM copies;
    INSERT INTO games
        SELECT 2 * copies.id - 1 + game.id - first_game, copies.id, winner, reason, moves
        FROM copies JOIN played_games AS game ON game.match = original;
    INSERT INTO tallies
        SELECT copies.id, iif(bot = original_a, bot_a, bot_b), sinkings, sinking_shots, moves, move_micros,
            0, 0, 0, 0, 0, 0, 0
        FROM copies JOIN played_tallies AS tally ON tally.match = original;
    UPDATE run SET complete = 1;
    COMMIT;";

/// Writes `run.db`. The workspace's referee begins the tournament of `bots-full`, and the rest is copied from that.
pub fn make_run(workspace: &Workspace, bots: u64) {
    scale::write_large_cup(workspace, bots);
    play_the_beginning(workspace);
    rusqlite::Connection::open(workspace.path("run.db")).unwrap().execute_batch(COPY_MATCHES).unwrap();
    assert_eq!(workspace.json("leaderboard run.db")["games"], bots * (bots - 1));
}

fn play_the_beginning(workspace: &Workspace) {
    let mut command = workspace.command("tournament cup.toml --out run.db");
    let mut tournament = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let began = Instant::now();
    while !scale::is_game_stored(workspace, PLAYED_GAMES) && began.elapsed() < Duration::from_secs(60) {
        thread::sleep(Duration::from_millis(500));
    }
    tournament.kill().unwrap();
    tournament.wait().unwrap();
}
