-- Instants are Unix seconds. A publication date is RFC 3339, or YYYY-MM-DD if no time is known.
-- `source` is a hash of the source's address or path.

CREATE TABLE polls (
    source TEXT NOT NULL,
    at     INTEGER NOT NULL,
    error  TEXT
) STRICT;
CREATE INDEX polls_by_source ON polls (source, at);

CREATE TABLE items (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    source     TEXT NOT NULL,
    key        TEXT NOT NULL,
    link       TEXT NOT NULL,
    canonical  TEXT NOT NULL,
    title      TEXT NOT NULL,
    published  TEXT,
    updated    TEXT,
    publisher  TEXT,
    forum      INTEGER NOT NULL,
    first_seen INTEGER NOT NULL,
    last_seen  INTEGER NOT NULL,
    links      TEXT NOT NULL,
    text       TEXT NOT NULL,
    UNIQUE (source, key)
) STRICT;
CREATE INDEX items_by_link ON items (canonical);

-- The page that an item links to.
CREATE TABLE articles (
    item      INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE,
    published TEXT,
    problem   TEXT,
    links     TEXT NOT NULL,
    text      TEXT NOT NULL
) STRICT;

-- Keyed by a hash of the text that was embedded.
CREATE TABLE embeddings (
    text_hash TEXT PRIMARY KEY,
    vector    BLOB NOT NULL
) STRICT;

-- Evidence. A document never changes: a page that does becomes a new document.
CREATE TABLE documents (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    content_hash TEXT NOT NULL UNIQUE,
    item         INTEGER REFERENCES items ON DELETE SET NULL,
    link         TEXT NOT NULL,
    published    TEXT,
    voice        TEXT NOT NULL,
    links        TEXT NOT NULL
) STRICT;
CREATE INDEX documents_by_item ON documents (item);

CREATE TABLE passages (
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    number   INTEGER NOT NULL,
    text     TEXT NOT NULL,
    PRIMARY KEY (document, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE runs (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    briefing    TEXT NOT NULL,
    window_from INTEGER NOT NULL,
    window_to   INTEGER NOT NULL,
    -- 'running', 'interrupted' or the run's outcome.
    outcome     TEXT NOT NULL
) STRICT;

-- Why each item was in or out of a run.
CREATE TABLE reasons (
    run    INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    item   INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    kind   TEXT NOT NULL,
    detail TEXT NOT NULL,
    PRIMARY KEY (item, run)
) STRICT, WITHOUT ROWID;

CREATE TABLE drafts (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    run      INTEGER NOT NULL REFERENCES runs,
    briefing TEXT NOT NULL,
    state    TEXT NOT NULL CHECK (state IN ('open', 'approved', 'rejected', 'replaced', 'standalone', 'empty'))
) STRICT;
CREATE UNIQUE INDEX one_open_draft ON drafts (briefing) WHERE state = 'open';

CREATE TABLE revisions (
    draft   INTEGER NOT NULL REFERENCES drafts,
    number  INTEGER NOT NULL,
    created INTEGER NOT NULL,
    -- The draft as JSON.
    content TEXT NOT NULL,
    PRIMARY KEY (draft, number)
) STRICT;
