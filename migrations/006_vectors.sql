-- Vectors of two models cannot be compared, so each is kept under its model's name.
CREATE TABLE vectors (
    model     TEXT NOT NULL,
    text_hash TEXT NOT NULL,
    vector    BLOB NOT NULL,
    PRIMARY KEY (model, text_hash)
) STRICT;
INSERT INTO vectors SELECT 'sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2', text_hash, vector FROM embeddings;
DROP TABLE embeddings;

-- Headlines that a model wrote for an interest outside the catalogue, as JSON.
CREATE TABLE interest_examples (
    interest TEXT PRIMARY KEY,
    examples TEXT NOT NULL
) STRICT;
