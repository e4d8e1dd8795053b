-- Passages depend on the model's tokenizer and window. A new revision takes them out of every set.
CREATE TABLE {passages} (
    document_id text COLLATE "C" NOT NULL REFERENCES texts ON DELETE CASCADE,
    position integer NOT NULL,
    start_offset integer NOT NULL,
    end_offset integer NOT NULL,
    digest bytea NOT NULL, -- of the passage's text: its key in the vector table
    text text NOT NULL, -- a copy, since cutting it from a long text would read all that comes before it
    PRIMARY KEY (document_id, position)
);

-- A vector outlives the revision that it was made for, so that an edit back costs nothing. Only current ones are searched.
CREATE TABLE {vectors} (
    document_id text COLLATE "C" NOT NULL REFERENCES documents ON DELETE CASCADE,
    digest bytea NOT NULL,
    current boolean NOT NULL,
    embedding halfvec({dimensions}) STORAGE PLAIN NOT NULL,
    PRIMARY KEY (document_id, digest)
) WITH (toast_tuple_target = 8160);  -- or a vector of 1,000 dimensions would push its row's id out to another table
CREATE INDEX ON {vectors} (digest);
