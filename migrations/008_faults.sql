-- What is wrong with the service. A row that has ended stays until its end has been told.
CREATE TABLE faults (
    kind         TEXT NOT NULL,
    -- The briefing, channel or task, if the kind has several.
    subject      TEXT NOT NULL,
    detail       TEXT NOT NULL,
    since        INTEGER NOT NULL,
    ended        INTEGER,
    told_by_mail INTEGER NOT NULL DEFAULT 0,
    told_by_chat INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (kind, subject)
) STRICT;
INSERT INTO faults (kind, subject, detail, since, told_by_mail, told_by_chat)
SELECT 'run', briefing, 'the scheduled run was given up', max(slot), 1, 1 FROM slots
WHERE state = 'failed' AND NOT EXISTS (
    SELECT 1 FROM runs WHERE runs.briefing = slots.briefing AND window_to >= slot
                         AND outcome NOT IN ('failed', 'interrupted', 'running'))
GROUP BY briefing;

-- The secret in the link that shows a draft. Links that were already mailed keep working.
ALTER TABLE offers ADD COLUMN view_token TEXT;
UPDATE offers SET view_token = token;
CREATE UNIQUE INDEX offers_by_view_token ON offers (view_token);

-- From when a row's tries are timed. Null: from its approval.
ALTER TABLE outbox ADD COLUMN since INTEGER;
UPDATE outbox SET since = changed WHERE approval IS NULL;
-- It was approved with no [mail], so it may be saved as a file.
ALTER TABLE outbox ADD COLUMN may_be_file INTEGER NOT NULL DEFAULT 0;
UPDATE outbox SET may_be_file = 1 WHERE approval IN (SELECT approval FROM outbox WHERE detail LIKE 'written to %');
DROP INDEX outbox_by_state;
CREATE INDEX outbox_by_state ON outbox (state, approval, attempts);
