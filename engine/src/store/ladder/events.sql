-- A ladder's log. No row is ever changed. Which version of a bot counts follows from these rows alone.

CREATE TABLE events (
    id      INTEGER PRIMARY KEY,  -- in the order in which they were stored
    time    INTEGER NOT NULL,  -- microseconds since 1970; for an upload, when it began
    bot     TEXT NOT NULL,
    event   TEXT NOT NULL,  -- as `referee ladder log` names it
    version INTEGER,
    actor   TEXT NOT NULL,  -- organiser, entrant or referee
    reason  TEXT,  -- JSON
    file    TEXT  -- where a refused upload is kept
) STRICT;
CREATE INDEX events_by_bot ON events (bot, time);
