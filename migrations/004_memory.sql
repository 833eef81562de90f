-- What the owner asked briefd to keep in mind. Nothing but the owner's own commands writes here.
CREATE TABLE memories (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    kind     TEXT NOT NULL CHECK (kind IN ('note', 'more', 'less')),
    text     TEXT NOT NULL,
    -- NULL: every briefing.
    briefing TEXT,
    origin   TEXT NOT NULL,
    at       INTEGER NOT NULL
) STRICT;
