-- name: shown(ids, revisions)
SELECT document_id, revision, sha256(convert_to(text, 'UTF8')),
       EXISTS (SELECT FROM work WHERE document_id = t.document_id AND step IN ('summarise', 'extract')),
       (SELECT coalesce(jsonb_agg(s), '[]') FROM summaries s
        WHERE document_id = t.document_id AND (method <> 'builtin' OR refused_recipe IS NOT NULL))
FROM texts t
WHERE document_id = ANY(:ids::text[]) AND (document_id, revision) IN (SELECT * FROM unnest(:ids::text[], :revisions::int[]));

-- name: restore(written)!
-- The built-in summary is new, and takes over only the note of what a model has failed at.
INSERT INTO summaries
SELECT s.* FROM jsonb_each(:written), jsonb_populate_recordset(NULL::summaries, value) AS s
ON CONFLICT (document_id, method) DO UPDATE SET refused_recipe = excluded.refused_recipe;
