-- Results format 1. docs/results.md describes it.

CREATE TABLE run (
    referee_version TEXT NOT NULL,
    started         TEXT NOT NULL,
    settings        TEXT NOT NULL,  -- JSON
    complete        INTEGER NOT NULL
) STRICT;

CREATE TABLE bots (
    id          INTEGER PRIMARY KEY,  -- from 0, as in settings
    name        TEXT NOT NULL,
    fingerprint TEXT NOT NULL
) STRICT;

CREATE TABLE matches (
    id         INTEGER PRIMARY KEY,
    round      INTEGER NOT NULL,
    bot_a      INTEGER NOT NULL,  -- shoots first in odd games
    bot_b      INTEGER NOT NULL,
    first_game INTEGER NOT NULL,
    games      INTEGER NOT NULL DEFAULT 0,  -- played so far
    wins_a     INTEGER NOT NULL DEFAULT 0,
    wins_b     INTEGER NOT NULL DEFAULT 0,
    finished   INTEGER NOT NULL DEFAULT 0
) STRICT;

-- Sums over a match's games, written in the same transaction as they are.
CREATE TABLE tallies (
    match             INTEGER NOT NULL,
    bot               INTEGER NOT NULL,
    sinkings          INTEGER NOT NULL,
    sinking_shots     INTEGER NOT NULL,
    moves             INTEGER NOT NULL,
    move_micros       INTEGER NOT NULL,
    forfeits          INTEGER NOT NULL,
    illegal_placement INTEGER NOT NULL,
    illegal_shot      INTEGER NOT NULL,
    bad_reply         INTEGER NOT NULL,
    timeout           INTEGER NOT NULL,
    crash             INTEGER NOT NULL,
    memory            INTEGER NOT NULL,
    PRIMARY KEY (match, bot)
) STRICT, WITHOUT ROWID;

CREATE TABLE games (
    id     INTEGER PRIMARY KEY,
    match  INTEGER NOT NULL,
    winner INTEGER,  -- a side: 0 shot first, 1 second; null when both lost
    reason TEXT NOT NULL,
    moves  BLOB NOT NULL  -- fleets, shots and times
) STRICT;

CREATE TABLE faults (
    game  INTEGER NOT NULL,
    bot   INTEGER NOT NULL,
    fault TEXT NOT NULL  -- JSON, as in an exported game
) STRICT;
CREATE INDEX faults_by_game ON faults (game);
CREATE INDEX faults_by_bot ON faults (bot, game);

CREATE TABLE logs (
    game  INTEGER NOT NULL,
    bot   INTEGER NOT NULL,
    entry TEXT NOT NULL  -- JSON, as in an exported game
) STRICT;
CREATE INDEX logs_by_game ON logs (game);
