-- A revision as it is put to the owner: exactly what would be sent, and to whom.
CREATE TABLE offers (
    draft      INTEGER NOT NULL,
    revision   INTEGER NOT NULL,
    token      TEXT NOT NULL UNIQUE,
    recipients TEXT NOT NULL,
    issue      TEXT NOT NULL,
    offered    INTEGER NOT NULL,
    reminded   INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (draft, revision),
    FOREIGN KEY (draft, revision) REFERENCES revisions (draft, number)
) STRICT;

-- The stories behind a draft's entries and near misses, as JSON, for later changes.
CREATE TABLE stories (
    draft   INTEGER PRIMARY KEY REFERENCES drafts,
    content TEXT NOT NULL
) STRICT;

CREATE TABLE approvals (
    draft    INTEGER PRIMARY KEY,
    revision INTEGER NOT NULL,
    who      TEXT NOT NULL,
    how      TEXT NOT NULL,
    at       INTEGER NOT NULL,
    archived INTEGER NOT NULL DEFAULT 0,
    -- What the owner has heard of its delivery: 'nothing', 'progress' or 'result'.
    reported TEXT NOT NULL DEFAULT 'nothing',
    FOREIGN KEY (draft, revision) REFERENCES offers
) STRICT;

CREATE TABLE rejections (
    draft  INTEGER PRIMARY KEY REFERENCES drafts,
    who    TEXT NOT NULL,
    how    TEXT NOT NULL,
    at     INTEGER NOT NULL,
    reason TEXT NOT NULL
) STRICT;

-- A row is an issue, which needs an approval, or a notice, which has no address and goes to the owner.
CREATE TABLE outbox (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    approval  INTEGER REFERENCES approvals,
    recipient TEXT COLLATE NOCASE,
    notice    TEXT,
    -- 'claimed': a sender took it. 'sending': the body has begun, so it may have arrived.
    state     TEXT NOT NULL DEFAULT 'queued'
              CHECK (state IN ('queued', 'claimed', 'sending', 'sent', 'failed', 'unknown', 'skipped', 'cancelled')),
    attempts  INTEGER NOT NULL DEFAULT 0,
    due       INTEGER NOT NULL DEFAULT 0,
    changed   INTEGER NOT NULL,
    detail    TEXT,
    -- Makes the Message-ID, by which a bounce is matched.
    nonce     TEXT NOT NULL UNIQUE,
    UNIQUE (approval, recipient),
    CHECK ((approval IS NOT NULL AND recipient IS NOT NULL AND notice IS NULL)
        OR (approval IS NULL AND recipient IS NULL AND notice IS NOT NULL))
) STRICT;
CREATE INDEX outbox_by_state ON outbox (state, approval);

-- Outlasts the config's list, so that taking an address out and putting it back resubscribes nobody.
CREATE TABLE subscribers (
    briefing TEXT NOT NULL,
    address  TEXT NOT NULL COLLATE NOCASE,
    token    TEXT NOT NULL UNIQUE,
    stopped  TEXT CHECK (stopped IN ('unsubscribed', 'suspended')),
    PRIMARY KEY (briefing, address)
) STRICT;

-- Hashes of sign-in codes and of browser sessions.
CREATE TABLE passes (
    hash    TEXT PRIMARY KEY,
    kind    TEXT NOT NULL CHECK (kind IN ('code', 'session')),
    expires INTEGER NOT NULL
) STRICT;

-- Replies that were acted on, as one may show in two folders.
CREATE TABLE handled_mail (hash TEXT PRIMARY KEY) STRICT;

-- Small facts as JSON, such as how far a mailbox was read.
CREATE TABLE marks (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;

-- The scheduled times of each briefing that have come, and what became of them.
CREATE TABLE slots (
    briefing   TEXT NOT NULL,
    slot       INTEGER NOT NULL,
    state      TEXT NOT NULL CHECK (state IN ('trying', 'done', 'failed')),
    attempts   INTEGER NOT NULL DEFAULT 0,
    due        INTEGER NOT NULL DEFAULT 0,
    words_only INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (briefing, slot)
) STRICT;
