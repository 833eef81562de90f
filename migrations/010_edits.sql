-- On a mail that waits for the owner to finish editing: its draft, and the first revision that it tells of.
ALTER TABLE outbox ADD COLUMN about_draft INTEGER;
ALTER TABLE outbox ADD COLUMN from_revision INTEGER;
