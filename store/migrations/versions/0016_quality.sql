-- What `kvarn check` compares the store with, and what it last found.

-- Every offset that intake has passed is one or the other. Skipped are transaction markers, aborted records, and
-- whatever came before the counting began.
ALTER TABLE positions ADD records bigint NOT NULL DEFAULT 0, ADD skipped bigint NOT NULL DEFAULT 0;
UPDATE positions SET skipped = next_offset;

-- A file can end in a page's footer, so its text does not show that the last clause is gone.
ALTER TABLE papers ADD clause_count integer;
UPDATE papers p SET clause_count = (SELECT count(*) FROM clauses WHERE document_id = p.document_id);

-- No trigger keeps these, since it would record a stray DELETE as well. See store/deletions.py.
CREATE TABLE row_totals (
    name text PRIMARY KEY,
    added bigint NOT NULL DEFAULT 0,
    deleted bigint NOT NULL DEFAULT 0,
    lost bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 50);
INSERT INTO row_totals SELECT 'documents', count(*) FROM documents HAVING count(*) > 0;

-- Findings that the operator has accepted. Each holds for as long as its measure stays the same.
CREATE TABLE accepted_findings (
    check_name text NOT NULL,
    subject text COLLATE "C" NOT NULL,
    measure numeric NOT NULL,
    PRIMARY KEY (check_name, subject)
);

CREATE TABLE check_results (
    check_name text PRIMARY KEY,
    suite text NOT NULL,
    expectation text NOT NULL,
    message text,
    checked_at timestamptz NOT NULL
);

CREATE VIEW api.checks AS
SELECT check_name, suite, expectation, message IS NULL AS success, message, checked_at FROM check_results;
COMMENT ON VIEW api.checks IS 'The latest result of each check of `kvarn check`.';
COMMENT ON COLUMN api.checks.check_name IS 'As in api.alerts.';
COMMENT ON COLUMN api.checks.suite IS 'The group that it belongs to, or the file of an expectation of your own.';
COMMENT ON COLUMN api.checks.expectation IS 'What it expects, in words.';
COMMENT ON COLUMN api.checks.success IS 'False also if it could not run.';
COMMENT ON COLUMN api.checks.message IS 'What is wrong, where, and what to do. NULL if it passed.';
COMMENT ON COLUMN api.checks.checked_at IS 'When it last ran.';

CREATE TYPE citation AS (start_offset integer, end_offset integer, text text);

-- Walks through the text once, where substr would start from the top for each citation. They come ordered by start.
CREATE FUNCTION misquoted(rest text, citations citation[]) RETURNS integer
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
    cited record;
    reached integer := 0;
    wrong integer := 0;
BEGIN
    FOREACH cited IN ARRAY citations LOOP
        IF cited.start_offset > reached THEN
            rest := right(rest, reached - cited.start_offset);
            reached := cited.start_offset;
        END IF;
        IF (cited.start_offset = reached AND cited.end_offset - cited.start_offset::bigint = length(cited.text)
            AND cited.text <> '' AND starts_with(rest, cited.text COLLATE "C")) IS NOT TRUE THEN
            wrong := wrong + 1;
        END IF;
    END LOOP;
    RETURN wrong;
END
$$;

-- Replacement characters, and UTF-8 that was read as Latin-1 or Windows-1252, as a share of the bytes. One such mark
-- does not count: a text that was cut inside a character has one.
CREATE FUNCTION garbling(words text) RETURNS numeric LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN greatest(regexp_count(words, '\uFFFD|ï¿½|â€|ã[\u0081-\u0083‚ƒ]|[ÂÃÐÑ][\u0080-\u00BF€‚ƒ„…†‡ˆ‰Š‹ŒŽ•–—˜™š›œžŸ]') - 1, 0)
       / greatest(octet_length(words), 1)::numeric;
