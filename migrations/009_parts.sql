-- Tells an item from others at the same link. It is also the end of `key`.
ALTER TABLE items ADD COLUMN part TEXT NOT NULL DEFAULT '';

-- When the page was last tried, so that a correction is found.
ALTER TABLE articles ADD COLUMN read_at INTEGER;
