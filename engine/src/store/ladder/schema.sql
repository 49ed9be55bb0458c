-- Ladder format 2. docs/ladder.md describes it.

CREATE TABLE ladder (
    referee_version TEXT NOT NULL,
    created         TEXT NOT NULL,
    seed            TEXT NOT NULL,
    conditions      TEXT  -- JSON: the rules, limits and match length; null until the first match is stored
) STRICT;

CREATE TABLE versions (
    id       INTEGER PRIMARY KEY,  -- from 0, with no gaps
    bot      TEXT NOT NULL,
    number   INTEGER NOT NULL,
    added    TEXT NOT NULL,
    note     TEXT NOT NULL,
    hash     TEXT NOT NULL,  -- of its source and command, or a builtin's name and version
    program  TEXT,  -- JSON, with a `dir` from the top of `source`; null if the submission could not be read
    source   TEXT,  -- its folder in sources/
    findings TEXT NOT NULL DEFAULT '[]',  -- JSON: what its last check found at each step
    languages TEXT,  -- JSON: PATH and the like, as they were when it passed its check
    UNIQUE (bot, number)
) STRICT;

-- A match is stored whole or not at all, and is never removed.
CREATE TABLE matches (
    id         INTEGER PRIMARY KEY,  -- in the order in which they ended
    round      INTEGER NOT NULL,  -- the number that its seeds come from
    bot_a      INTEGER NOT NULL,  -- a version; it shoots first in odd games
    bot_b      INTEGER NOT NULL,
    first_game INTEGER NOT NULL,
    games      INTEGER NOT NULL,
    wins_a     INTEGER NOT NULL,
    wins_b     INTEGER NOT NULL,
    bytes      INTEGER NOT NULL,  -- what its rows in games, faults and logs take; 0 once they are pruned
    tallies    TEXT,  -- JSON: what it added to each version's row in `tallies`; null if it is from format 1
    is_void    INTEGER NOT NULL DEFAULT 0  -- 1 once either bot has been rejudged; it then has no games
) STRICT;

-- Sums over all of a version's games.
CREATE TABLE tallies (
    bot               INTEGER PRIMARY KEY,  -- a version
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
    memory            INTEGER NOT NULL
) STRICT;

-- The tables of events.sql, course.sql and games.sql follow.
