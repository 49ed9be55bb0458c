-- The matches that a worker played, in a run or on a ladder. The table is made for the first of them.
CREATE TABLE IF NOT EXISTS main.played_on (
    match INTEGER PRIMARY KEY,
    host  TEXT NOT NULL
) STRICT;
