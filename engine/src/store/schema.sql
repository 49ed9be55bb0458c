-- Results format 3. docs/results.md describes it.

CREATE TABLE run (
    referee_version TEXT NOT NULL,
    started         TEXT NOT NULL,
    settings        TEXT NOT NULL,  -- JSON, as in shapes/settings.rs
    complete        INTEGER NOT NULL,
    rounded_times   INTEGER NOT NULL DEFAULT 0  -- 1 if the run began in format 1, whose times were rounded
) STRICT;

CREATE TABLE bots (
    id          INTEGER PRIMARY KEY,  -- from 0, as in settings
    name        TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    files       TEXT  -- JSON: each file's path and hash; null for a builtin, and in a run that began in format 1
) STRICT;

-- The bots whose programs changed during the run.
CREATE TABLE changes (
    bot  INTEGER PRIMARY KEY,
    file TEXT  -- the name of the first file that was seen to change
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

-- Written only if the settings have `heat`.
CREATE TABLE heat (
    game INTEGER PRIMARY KEY,
    maps BLOB NOT NULL  -- for each map, little-endian: its shot's index in 32 bits, then a 32-bit float for each cell
) STRICT;

-- Written only by `referee tune`: the tuned bot's values in this match, and in later ones that have no row.
CREATE TABLE trials (
    match  INTEGER PRIMARY KEY,
    params TEXT NOT NULL  -- JSON
) STRICT;

-- The tables games, faults and logs follow, as in games.sql.
