-- Each embedding recipe has a set of two tables, passages_RECIPE and vectors_RECIPE. The views `passages` and `vectors`
-- show the active set.
ALTER TABLE embedding_recipes
    ADD choice jsonb, -- the settings that load its model, with no key
    ADD wanted boolean NOT NULL DEFAULT false, -- the settings name it, and it is not active yet
    ADD closing boolean NOT NULL DEFAULT false, -- it is all but complete, so new documents are written to it too
    ADD misses bigint NOT NULL DEFAULT 0, -- counts the batches that were published without it while it was closing
    ADD CHECK (NOT (active AND wanted) AND (wanted OR NOT closing));
CREATE UNIQUE INDEX one_wanted_embedding ON embedding_recipes (wanted) WHERE wanted;

DO $$
DECLARE
    own text := (SELECT 'passages_' || recipe FROM embedding_recipes WHERE active);
BEGIN
    IF own IS NULL THEN
        DROP TABLE passages;
    ELSE
        EXECUTE format('ALTER TABLE passages RENAME TO %I', own);
        EXECUTE format('ALTER INDEX passages_pkey RENAME TO %I', own || '_pkey');
        EXECUTE format('CREATE VIEW passages AS SELECT * FROM %I', own);
    END IF;
END
$$;

CREATE FUNCTION retire_vectors(ids text[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    own text;
BEGIN
    FOR own IN SELECT 'vectors_' || recipe FROM embedding_recipes ORDER BY recipe LOOP
        EXECUTE format('UPDATE %I SET current = false WHERE document_id = ANY($1) AND current', own) USING ids;
    END LOOP;
END
$$;
