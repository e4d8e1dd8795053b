-- name: names()
SELECT DISTINCT pack FROM documents WHERE pack IS NOT NULL AND content IS NOT NULL ORDER BY pack;

-- name: under_way(pack)$
SELECT count(*) FROM documents JOIN work ON document_id = documents.id
WHERE pack = :pack AND state <> 'failed' AND priority < 2;

-- name: take_turn(pack)!
SELECT pg_advisory_lock(hashtextextended('turn at ' || :pack, 0));

-- name: clauses(pack)
SELECT id, pack, document_id, file, position, page, section, number, lead_in, start_offset, end_offset, text, category,
       strength, phase, amounts, dates, found_by, method, paragraph, is_heading, cell, NULL
FROM pack_clauses WHERE pack = :pack ORDER BY file, document_id, position;

-- name: printed(id)
SELECT * FROM pack_clauses WHERE document_id = :id AND found_by <> '{}' ORDER BY position;

-- name: pdf_originals(pack)
SELECT document_id, file, sha256 FROM pack_papers p
WHERE pack = :pack
  AND EXISTS (SELECT FROM clauses c WHERE document_id = p.document_id AND boxes <> '{}' AND replicas || c.readers <> '{}')
ORDER BY file;

-- name: papers(pack)
SELECT document_id, file, type, pages, scanned, readers FROM pack_papers WHERE pack = :pack ORDER BY file, document_id;

-- name: pages(pack)
SELECT document_id, page, count(*), count(*) FILTER (WHERE c.readers || replicas <> '{}'), min(read_by)
FROM clauses c JOIN pack_papers USING (document_id) WHERE pack = :pack GROUP BY 1, 2;

-- name: unread(pack)
WITH members AS (
    SELECT d.id, d.file, w.step, w.state, w.reason, p.sha256, p.document_id IS NOT NULL AS shown
    FROM documents d LEFT JOIN papers p ON p.document_id = d.id LEFT JOIN LATERAL (
        -- While a file waits to be reprocessed, the results that it has stand.
        SELECT * FROM work WHERE document_id = d.id AND step <> 'embed' AND (priority < 2 OR state = 'failed')
        ORDER BY step DESC LIMIT 1
    ) w ON true
    WHERE d.pack = :pack AND d.file IS NOT NULL AND d.content IS NOT NULL
), missed AS (
    SELECT document_id, file, page, count(DISTINCT position) AS clauses, string_agg(DISTINCT replica, ', ') AS replicas
    FROM clauses JOIN pack_papers USING (document_id), unnest(missed_by) AS replica
    WHERE pack = :pack GROUP BY 1, 2, 3
), whole_files AS (
    SELECT file, shown AND (step = 'prepare' OR unread IS NOT NULL OR m.sha256 <> l.sha256) AS is_behind,
           CASE WHEN unread IS NOT NULL THEN unread
                WHEN state = 'failed' THEN reason
                WHEN state IS NOT NULL OR NOT shown THEN 'it is still being read'
                WHEN id IS NULL OR m.sha256 <> l.sha256 THEN 'the manifest lists it, and it has not arrived' END AS reason
    FROM members m FULL JOIN (SELECT * FROM listings WHERE pack = :pack) l USING (file)
    WHERE removed IS NOT TRUE
      AND (step = 'extract' AND unread IS NULL AND id IN (SELECT document_id FROM missed)) IS NOT TRUE
)
SELECT file, NULL::int AS page, reason || CASE WHEN is_behind THEN ' (its earlier version is shown)' ELSE '' END
FROM whole_files WHERE reason IS NOT NULL
UNION ALL
SELECT file, page, 'no usable reply on ' || clauses || ' of its clauses from the replicas ' || replicas FROM missed
UNION ALL
SELECT file, (gap ->> 0)::int, gap ->> 1 FROM pack_papers, jsonb_array_elements(gaps) AS gap WHERE pack = :pack
ORDER BY 1, 2 NULLS FIRST, 3;

-- name: try_turn(pack)$
SELECT pg_try_advisory_xact_lock(hashtextextended('turn at ' || :pack, 0));

-- name: progress(pack)^
WITH members AS (
    SELECT file, p.sha256,
           (SELECT bool_or(state <> 'failed' AND priority < 2) FROM work WHERE document_id = d.id) AS is_under_way,
           EXISTS (SELECT FROM work WHERE document_id = d.id AND state = 'failed') AS has_failed
    FROM (SELECT id, file FROM documents WHERE pack = :pack AND file IS NOT NULL AND content IS NOT NULL) d
    LEFT JOIN (SELECT document_id, sha256 FROM papers) p ON p.document_id = d.id
)
SELECT count(*), count(*) FILTER (WHERE is_under_way),
       count(*) FILTER (WHERE unread IS NULL AND (is_under_way OR has_failed) IS NOT TRUE
                          AND (has_failed IS NULL OR m.sha256 <> l.sha256)),
       (SELECT count(*) FROM api.requirements WHERE pack = :pack)
FROM members m FULL JOIN (SELECT * FROM listings WHERE pack = :pack) l USING (file) WHERE removed IS NOT TRUE;

-- name: stamp(pack)$
-- Whatever writes a file's clauses also writes its row in papers, or the pack's rows in issued.
SELECT md5(string_agg(version, ',' ORDER BY version)) FROM (
    SELECT document_id || xmin::text AS version FROM papers WHERE pack = :pack
    UNION ALL SELECT file || xmin::text FROM listings WHERE pack = :pack
    UNION ALL SELECT count(*) || ' ' || sum(xmin::text::bigint) FROM issued WHERE pack = :pack
) AS versions;

-- name: original(pack, file)^
SELECT document_id, sha256, pages FROM pack_papers p
WHERE (pack, file) = (:pack, :file) AND EXISTS (SELECT FROM clauses WHERE document_id = p.document_id AND boxes <> '{}');

-- name: boxes(id, page)
SELECT position, boxes FROM clauses
WHERE document_id = :id AND readers || replicas <> '{}' AND :page BETWEEN boxes[1] AND boxes[cardinality(boxes) - 4];

-- name: around(id, position, reach)
SELECT * FROM pack_clauses
WHERE document_id = :id AND position BETWEEN :position - :reach AND :position + :reach ORDER BY position;
