-- The matches whose games show signs of depending on each other, as in record/dependence.rs.
-- It only saves time: in a file without this table, the same is worked out from the games.
CREATE TABLE dependence (
    match   INTEGER PRIMARY KEY,
    repeats REAL NOT NULL,
    drift   REAL NOT NULL
) STRICT;
