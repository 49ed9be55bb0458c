-- Only the results of `referee pull` have this table. They lack the seed that a run's seeds follow from.
CREATE TABLE seeds (
    game      INTEGER PRIMARY KEY,
    side      INTEGER NOT NULL,  -- that of the bot whose games were pulled
    for_bot   TEXT NOT NULL,  -- the number that it was sent in `place`
    for_fleet TEXT NOT NULL  -- the number that its fleet was drawn from, if it left that to the referee
) STRICT;
