-- What each chat channel would be sent, as JSON.
ALTER TABLE offers ADD COLUMN channels TEXT NOT NULL DEFAULT '[]';

-- Null for a mail. For an issue, a hash of the approved destination; for a notice, 'owner'.
ALTER TABLE outbox ADD COLUMN channel TEXT;
-- A long issue takes several messages, and a retry goes on after those that arrived.
ALTER TABLE outbox ADD COLUMN parts_sent INTEGER NOT NULL DEFAULT 0;
CREATE INDEX outbox_of_channels ON outbox (state) WHERE channel IS NOT NULL;
