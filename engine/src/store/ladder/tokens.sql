-- The teachers and assistants who may sign in to the site.
CREATE TABLE staff (
    name       TEXT PRIMARY KEY,
    token_hash TEXT NOT NULL UNIQUE,  -- BLAKE3
    created    TEXT NOT NULL
) STRICT;

-- The tokens that no longer work, so that whoever comes with one can be told why.
CREATE TABLE ended_tokens (
    token_hash  TEXT PRIMARY KEY,
    was_revoked INTEGER NOT NULL  -- 0 if a newer invitation replaced it
) STRICT;
