-- A refused notice is tried once more when the way to the owner works again. Those refused before stay as they are.
ALTER TABLE outbox ADD COLUMN resent INTEGER NOT NULL DEFAULT 0;
UPDATE outbox SET resent = 1 WHERE state = 'failed' AND approval IS NULL;
