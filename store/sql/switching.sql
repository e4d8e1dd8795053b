-- name: be_brief()!
-- Searches and writes queue behind a lock that is waited for. This is also less than the time to find a deadlock.
SELECT set_config('lock_timeout', '300ms', true);

-- name: set_closing(recipe, closing)!
UPDATE embedding_recipes SET closing = :closing WHERE recipe = :recipe AND wanted;

-- name: missing(most)
SELECT document_id FROM texts t
WHERE NOT EXISTS (SELECT FROM {passages} p WHERE p.document_id = t.document_id)
ORDER BY document_id LIMIT :most;

-- name: unqueued(ids, step)
SELECT document_id, revision, octet_length(text) FROM texts t
WHERE document_id = ANY(:ids::text[]) AND NOT EXISTS (SELECT FROM work WHERE document_id = t.document_id AND step = :step);

-- name: failed(ids, step)
SELECT DISTINCT document_id FROM work WHERE document_id = ANY(:ids::text[]) AND step = :step AND state = 'failed';

-- name: damaged()
-- The column's type sees to it that a vector is whole and finite. One that has no passage tells of a lost one.
SELECT document_id
FROM {passages} p FULL JOIN (SELECT document_id, digest, l2_norm(embedding) AS length FROM {vectors} WHERE current) v
     USING (document_id, digest)
GROUP BY document_id
HAVING bool_or(position IS NULL OR length IS NULL OR abs(length - 1) > 0.05) OR count(*) <> max(position) + 1;

-- name: discard(ids)!
WITH emptied AS (DELETE FROM {passages} WHERE document_id = ANY(:ids::text[]))
DELETE FROM {vectors} WHERE document_id = ANY(:ids::text[]) OR abs(l2_norm(embedding) - 1) > 0.05;

-- name: avoid_sorting()!
SELECT set_config('enable_sort', 'off', true);

-- name: self_found(most)^
-- Digests are random, so the first are a fair sample. Another passage with the same vector is as good a find.
SELECT count(*) FILTER (WHERE distance < 0.001), count(*)
FROM (SELECT embedding FROM {vectors} WHERE current ORDER BY digest LIMIT :most) AS sample
LEFT JOIN LATERAL (
    SELECT embedding <=> sample.embedding AS distance FROM {vectors} WHERE current ORDER BY 1 LIMIT 1
) AS nearest ON true;

-- name: extent(tables)^
SELECT coalesce((SELECT count(*) FROM {passages} WHERE position = 0) / nullif((SELECT count(*) FROM texts), 0)::float8, 1),
       (SELECT sum(pg_total_relation_size(to_regclass(name)))::bigint FROM unnest(:tables::text[]) AS name);
