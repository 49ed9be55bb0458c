-- The games of a run or of a ladder. A change here is a change to both formats.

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
    fault TEXT NOT NULL  -- JSON, as in shapes/game.rs
) STRICT;
CREATE INDEX faults_by_game ON faults (game);
CREATE INDEX faults_by_bot ON faults (bot, game);

CREATE TABLE logs (
    game  INTEGER NOT NULL,
    bot   INTEGER NOT NULL,
    entry TEXT NOT NULL  -- JSON, as in shapes/game.rs
) STRICT;
CREATE INDEX logs_by_game ON logs (game);
