-- One row for each request to a hosted model. It is written with the worst case before the request
-- is sent, and corrected when the answer comes, so a crash cannot hide spending.
CREATE TABLE spending (
    id            INTEGER PRIMARY KEY,
    run           INTEGER REFERENCES runs ON DELETE SET NULL,
    at            INTEGER NOT NULL,
    input_tokens  INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cost          REAL NOT NULL
) STRICT;
CREATE INDEX spending_by_time ON spending (at);

-- The steps of a run, as JSON.
CREATE TABLE trace (
    id   INTEGER PRIMARY KEY,
    run  INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    step TEXT NOT NULL
) STRICT;
CREATE INDEX trace_by_run ON trace (run);

-- Holds terms that briefd has cut itself, as SQLite's tokenizers miss short Chinese words.
-- Items are indexed when they are first searched.
CREATE VIRTUAL TABLE item_terms USING fts5 (title, text, content = '', contentless_delete = 1);
CREATE TABLE unindexed_items (item INTEGER PRIMARY KEY) STRICT;
INSERT INTO unindexed_items SELECT id FROM items;

CREATE TRIGGER item_added AFTER INSERT ON items BEGIN
    INSERT INTO unindexed_items VALUES (new.id);
END;
CREATE TRIGGER item_changed AFTER UPDATE ON items WHEN old.title != new.title OR old.text != new.text BEGIN
    INSERT INTO unindexed_items SELECT new.id WHERE new.id NOT IN unindexed_items;
END;
CREATE TRIGGER article_added AFTER INSERT ON articles BEGIN
    INSERT INTO unindexed_items SELECT new.item WHERE new.item NOT IN unindexed_items;
END;
CREATE TRIGGER item_removed AFTER DELETE ON items BEGIN
    DELETE FROM item_terms WHERE rowid = old.id;
    DELETE FROM unindexed_items WHERE item = old.id;
END;
