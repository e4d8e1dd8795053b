-- name: prefer_indexes()!
-- The planner cannot know that scanning `terms` would unpack every document. A lossy bitmap would, too.
SELECT set_config('enable_seqscan', 'off', true), set_config('work_mem', '32MB', true),
       set_config('max_parallel_workers_per_gather', '0', true), set_config('hnsw.ef_search', '400', true),
       set_config('hnsw.iterative_scan', 'relaxed_order', true);

-- name: labels(field, kinds)
-- Steps through the index from one value to the next.
WITH RECURSIVE found (value) AS (
    SELECT min(value) FROM labels WHERE field = :field
    UNION ALL
    SELECT (SELECT min(value) FROM labels WHERE field = :field AND value > found.value) FROM found WHERE value IS NOT NULL
)
SELECT value FROM found WHERE value IS NOT NULL AND (cardinality(CAST(:kinds AS text[])) = 0 OR (
    SELECT true FROM labels WHERE field = :field AND value = found.value AND split_part(document_id, ':', 1) = ANY(:kinds)
    LIMIT 1
));

-- name: names_of_persons(names, person_ids)
WITH known AS MATERIALIZED (SELECT * FROM all_names WHERE speaker IS NOT NULL)
SELECT speaker FROM known
WHERE person_id = ANY(:person_ids) OR person_id IN (SELECT person_id FROM known WHERE speaker = ANY(:names));

-- name: by_kinds(kinds)
EXISTS (SELECT FROM texts WHERE document_id = terms.document_id AND kind = ANY(:kinds))

-- name: by_days(since, until)
EXISTS (SELECT FROM texts WHERE document_id = terms.document_id AND published_on BETWEEN :since AND :until)

-- name: by_parties(parties)
EXISTS (SELECT FROM labels WHERE document_id = terms.document_id AND field = 'party' AND value = ANY(:parties))

-- name: by_speakers(speakers)
EXISTS (SELECT FROM labels WHERE document_id = terms.document_id AND field = 'speaker' AND value = ANY(:speakers))

-- name: by_required(required)
EXISTS (SELECT WHERE terms.words ~ ALL (:required))

-- name: by_excluded(excluded)
NOT EXISTS (SELECT WHERE terms.words ~ :excluded)

-- name: members(limit)
SELECT number FROM terms WHERE part = 0 AND {scope} LIMIT :limit;

-- name: first_members(numbers, limit)
-- The lateral join keeps the given order, so the work stops at the limit.
SELECT member.number
FROM unnest(CAST(:numbers AS bigint[])) AS given (number),
     LATERAL (SELECT number FROM terms WHERE number = given.number AND part = 0 AND {scope} LIMIT 1) AS member
LIMIT :limit;

-- name: allow_scans()!
SELECT set_config('enable_seqscan', 'on', true);

-- name: counts(numbers)
WITH found AS MATERIALIZED (SELECT document_id FROM terms WHERE number = ANY(:numbers) AND part = 0 AND {scope}),
days AS (SELECT kind, published_on, count(*) FROM found JOIN texts USING (document_id) GROUP BY 1, 2)
SELECT 'kind', kind, CAST(sum(count) AS bigint) FROM days GROUP BY 2
UNION ALL
SELECT 'year', to_char(published_on, 'YYYY'), CAST(sum(count) AS bigint) FROM days WHERE published_on IS NOT NULL GROUP BY 2
UNION ALL
SELECT field, value, count(*) FROM found JOIN labels USING (document_id) GROUP BY 1, 2;

-- name: nearest_passages(found, unscoped, vector, limit)
-- The scope is a filter on the HNSW scan, which goes on until enough passages have passed it.
SELECT (SELECT number FROM terms WHERE document_id = near.document_id AND part = 0), document_id,
       1 - min(distance), count(*)
FROM (
    SELECT document_id, embedding <=> CAST(:vector AS halfvec) AS distance FROM vectors
    WHERE current AND document_id <> ALL(:found)
      AND (:unscoped OR (SELECT true FROM terms WHERE document_id = vectors.document_id AND part = 0 AND {scope}))
    ORDER BY distance
    LIMIT :limit
) AS near
GROUP BY document_id;

-- name: scan_in_parallel(allowed)!
SELECT set_config('enable_seqscan', :allowed::text, true),
       set_config('max_parallel_workers_per_gather', CASE WHEN :allowed THEN '8' ELSE '0' END, true);

-- name: nearest_by_scan(vector, passages, limit)
-- The scope costs far more than a distance, so only the nearest are asked about, and the work stops at the limit.
SELECT member.number, near.cosine
FROM (
    SELECT document_id, 1 - min(distance) AS cosine
    FROM (SELECT document_id, embedding <=> CAST(:vector AS halfvec) AS distance FROM vectors WHERE current
          ORDER BY distance LIMIT :passages) AS scanned
    GROUP BY document_id ORDER BY cosine DESC
) AS near, LATERAL (SELECT number FROM terms WHERE document_id = near.document_id AND part = 0 AND {scope} LIMIT 1) AS member
LIMIT :limit;

-- name: similarities(numbers, vector)
SELECT number, (
    SELECT coalesce(1 - min(embedding <=> CAST(:vector AS halfvec)), 0) FROM vectors
    WHERE document_id = terms.document_id AND current
)
FROM terms WHERE number = ANY(:numbers) AND part = 0;

-- name: found_documents(numbers, vector)
SELECT number, t.document_id, t.kind, t.title, t.text, t.language, t.published_on, t.speakers, t.parties, t.url, (
    SELECT json_agg(json_build_array(start_offset, end_offset, coalesce(cosine, 0)) ORDER BY position)
    FROM passages p LEFT JOIN (
        SELECT digest, 1 - (embedding <=> CAST(:vector AS halfvec)) AS cosine FROM vectors v
        WHERE CAST(:vector AS halfvec) IS NOT NULL AND v.document_id = t.document_id OFFSET 0
    ) AS near USING (digest)
    WHERE p.document_id = t.document_id
)
FROM terms JOIN texts t USING (document_id)
WHERE number = ANY(:numbers) AND part = 0;
