-- Who may sign in to the site, and who once could. A token itself is never stored.
CREATE TABLE tokens (
    token_hash TEXT PRIMARY KEY,  -- BLAKE3
    name       TEXT NOT NULL,  -- of a bot, or of a member of staff
    is_staff   INTEGER NOT NULL,
    member     TEXT NOT NULL,  -- the `match` of the roster's row that it is for, or empty
    created    TEXT NOT NULL,
    first_used TEXT,
    ended      TEXT  -- revoked or replaced; null while it works
) STRICT;

-- A roster or a download may still have a bot's earlier name.
CREATE TABLE renames (
    old TEXT PRIMARY KEY,
    new TEXT NOT NULL
) STRICT;

-- How versions did in games that are the same for all: a milestone's, or those that find copies.
CREATE TABLE assessments (
    key     TEXT NOT NULL,  -- a hash of all that decides the games, apart from the version
    version INTEGER NOT NULL,  -- -1 for a builtin, whose name is then in the key
    wins    INTEGER NOT NULL,
    moves   TEXT,  -- a hash of its shots; null if it made a fault
    starter TEXT,  -- the language of the starter that its source is
    PRIMARY KEY (key, version)
) STRICT;
