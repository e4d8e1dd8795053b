-- Keywords, the explanations that someone has asked for, and the way to a model from outside Ray.

-- A keyword exists only in its links, so workers share no row and nothing outlives an erased article.
CREATE TABLE keywords (
    id bigint GENERATED ALWAYS AS IDENTITY, -- new at each publication, so a key's count and sum show any change
    document_id text COLLATE "C" NOT NULL REFERENCES texts ON DELETE CASCADE,
    key text COLLATE "C" NOT NULL,
    keyword text NOT NULL
) WITH (autovacuum_vacuum_insert_scale_factor = 0.02);
CREATE INDEX keywords_by_document ON keywords (document_id);
CREATE INDEX keywords_by_key ON keywords (key, id);

-- Finds a part of a word with no extension. Pairs, since two characters make a Japanese word.
CREATE FUNCTION letter_pairs(key text) RETURNS text[] LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 1000
RETURN ARRAY(SELECT substr(key, start, 2) FROM generate_series(1, length(key) - 1) AS start);
CREATE INDEX keywords_by_pair ON keywords USING gin (letter_pairs(key)) WITH (gin_pending_list_limit = 512);

CREATE VIEW api.keywords AS SELECT keyword, document_id FROM keywords;
COMMENT ON VIEW api.keywords IS 'Each keyword of each article. `kvarn explain KEYWORD` says what one means.';
COMMENT ON COLUMN api.keywords.keyword IS 'A name as the article spells it, without its genitive, or a term in its base form.';
COMMENT ON COLUMN api.keywords.document_id IS 'The article''s id in api.documents.';

CREATE TABLE explanations (
    key text COLLATE "C" PRIMARY KEY,
    basis text NOT NULL, -- a fingerprint of the articles that were linked
    recipe text NOT NULL,
    sources text[] NOT NULL, -- the articles whose words it may hold
    explanation jsonb NOT NULL
);
CREATE INDEX ON explanations USING gin (sources) WITH (fastupdate = off);

-- A call about several articles belongs to none of them, and its reply is not kept in the log.
ALTER TABLE model_calls ALTER document_id DROP NOT NULL;
ALTER TABLE missteps ADD sources text[];
CREATE INDEX ON missteps USING gin (sources) WITH (fastupdate = off) WHERE sources IS NOT NULL;

-- An edit, a deletion and an erasure all remove the row in texts, and with it whatever may quote that text.
CREATE FUNCTION drop_quotations() RETURNS trigger LANGUAGE plpgsql SET search_path = kvarn AS $$
DECLARE
    ids text[] COLLATE "default" := ARRAY(SELECT document_id FROM gone WHERE kind = 'article');
BEGIN
    IF ids <> '{}' THEN
        DELETE FROM explanations WHERE key IN (SELECT key FROM explanations WHERE sources && ids ORDER BY key FOR UPDATE);
        DELETE FROM missteps WHERE id IN (SELECT id FROM missteps WHERE sources && ids ORDER BY id FOR UPDATE);
    END IF;
    RETURN NULL;
END
$$;
CREATE TRIGGER drop_quotations AFTER DELETE ON texts REFERENCING OLD TABLE AS gone
FOR EACH STATEMENT EXECUTE FUNCTION drop_quotations();

-- The vLLM servers that Kvarn has started, as the driver last saw them.
CREATE TABLE model_servers (
    label text PRIMARY KEY,
    name text NOT NULL,
    urls text[] NOT NULL,
    api_key text NOT NULL,
    seen_at timestamptz NOT NULL
);
