-- A ladder's log. Only `rename` and `forget` change a row. Which version of a bot counts follows from these rows alone.

CREATE TABLE events (
    id      INTEGER PRIMARY KEY,  -- in the order in which they were stored
    time    INTEGER NOT NULL,  -- microseconds since 1970; for an upload, when it began
    bot     TEXT NOT NULL,
    event   TEXT NOT NULL,  -- as `referee ladder log` names it
    version INTEGER,
    actor   TEXT NOT NULL,  -- organiser, staff, entrant or referee
    reason  TEXT,  -- JSON
    file    TEXT,  -- where a refused upload is kept
    who       TEXT,  -- the name of the member of staff
    deadline  INTEGER,  -- of an extension, or the one that a late upload missed
    milestone TEXT  -- that an extension is for
) STRICT;
CREATE INDEX events_by_bot ON events (bot, time);
