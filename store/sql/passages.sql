-- name: stored_vectors(digests)
SELECT wanted, halfvec_send(embedding)
FROM unnest(:digests::bytea[]) AS wanted, LATERAL (SELECT embedding FROM {vectors} WHERE digest = wanted LIMIT 1) AS stored;

-- name: keep_current(documents, ids, digests)
-- Returns the rows that these documents have, current or not.
WITH stored AS (
    SELECT document_id, digest, current,
           (document_id, digest) IN (SELECT * FROM unnest(:ids::text[], :digests::bytea[])) AS wanted
    FROM {vectors} WHERE document_id = ANY(:documents::text[])
), turned AS (
    UPDATE {vectors} v SET current = wanted FROM stored s
    WHERE v.document_id = ANY(:documents::text[]) AND (v.document_id, v.digest) = (s.document_id, s.digest)
      AND s.current <> wanted
)
SELECT document_id, digest FROM stored;

-- name: keep_titles(ids, digests, titles)!
INSERT INTO {vectors} SELECT id, digest, false, vector::halfvec
FROM unnest(:ids::text[], :digests::bytea[], :titles::text[]) AS title (id, digest, vector) ON CONFLICT DO NOTHING;

-- name: embeddables(ids)
SELECT document_id, text, CASE WHEN kind = 'article' THEN title END,
       ARRAY(SELECT ARRAY[start_offset, end_offset] FROM clauses WHERE document_id = t.document_id ORDER BY position)
FROM texts t WHERE document_id = ANY(:ids::text[]);

-- name: holders(ids)
SELECT document_id FROM {passages} WHERE document_id = ANY(:ids::text[]) AND position = 0;

-- name: lasting(ids, revisions, cleaning, splitting)
-- A tender's passages follow its clauses, which another reading of the file may move.
SELECT p.* FROM texts t JOIN {passages} p USING (document_id)
WHERE document_id = ANY(:ids::text[]) AND (document_id, revision) IN (SELECT * FROM unnest(:ids::text[], :revisions::int[]))
  AND recipe = :cleaning AND passage_recipe = :splitting AND kind <> 'tender';
