-- Only a finished shard has this table.
CREATE TABLE data_files (
    bot   INTEGER PRIMARY KEY,
    files TEXT NOT NULL  -- JSON: the path and hash of each file that is not in `bots`, and that the bot did not write to
) STRICT;
