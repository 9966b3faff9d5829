-- The log. `token` is random, and so tells this state of this book from any other.
CREATE TABLE entries (
    id INTEGER PRIMARY KEY,
    token INTEGER NOT NULL,
    time TEXT NOT NULL,
    author TEXT NOT NULL,
    action TEXT NOT NULL,
    what TEXT NOT NULL,
    reason TEXT,
    undone_by INTEGER
) STRICT;

-- Each fact as JSON. It is in force from its `entry` until it is `retired` by another.
-- `first` is the row of its first version, which keeps its place in the order.
CREATE TABLE facts (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    first INTEGER,
    ticket TEXT,
    day TEXT,
    is_tested INTEGER NOT NULL,
    body TEXT NOT NULL,
    checksum INTEGER NOT NULL,
    entry INTEGER NOT NULL,
    retired INTEGER
) STRICT;

CREATE UNIQUE INDEX by_key ON facts (kind, key) WHERE retired IS NULL;
CREATE INDEX by_ticket ON facts (kind, ticket) WHERE retired IS NULL AND ticket IS NOT NULL;
CREATE INDEX by_day ON facts (kind, day) WHERE retired IS NULL;

-- The calibrated model, which can always be made again.
CREATE TABLE cache (
    id INTEGER PRIMARY KEY,
    stamp TEXT NOT NULL,
    body TEXT NOT NULL,
    checksum INTEGER NOT NULL
) STRICT;
