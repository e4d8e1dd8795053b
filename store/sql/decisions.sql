-- name: decisions(pack)
SELECT id, owner, answer, status, comment, answered_text, own_text, columns FROM api.decisions
WHERE pack = :pack ORDER BY decided_at, id;

-- name: hold_pack(pack)$
SELECT pg_advisory_xact_lock(hashtextextended('decisions of ' || :pack, 0));

-- name: histories(pack)
SELECT seen, id, owner, answer, status, comment, answered_text, own_text, columns FROM decisions WHERE pack = :pack;

-- name: wordings(pack, ids)
-- Every wording that each requirement has had, the newest first.
SELECT id, (array_agg(document_id ORDER BY number DESC, step))[1], array_agg(text ORDER BY number DESC, step)
FROM (SELECT id, document_id, text, NULL::bigint AS number, -1 AS step FROM api.requirements WHERE pack = :pack
      UNION ALL
      SELECT id, document_id, text, NULL, 0 FROM issued WHERE pack = :pack
      UNION ALL
      SELECT id, document_id, text, number, step
      FROM amendments, unnest(ARRAY[after, before]) WITH ORDINALITY AS sides (text, step)
      WHERE pack = :pack AND text IS NOT NULL) AS wordings
WHERE id IN (SELECT unnest(:ids::text[])) GROUP BY id;

-- name: write*!
INSERT INTO decisions (pack, id, document_id, owner, answer, status, comment, answered_text, own_text, columns, seen,
                       decided_at)
VALUES (:pack, :id, :document_id, :owner, :answer, :status, :comment, :answered_text, :own_text, :columns, :seen,
        clock_timestamp())
ON CONFLICT (pack, id) DO UPDATE
SET (document_id, owner, answer, status, comment, answered_text, own_text, columns, seen) =
    (excluded.document_id, excluded.owner, excluded.answer, excluded.status, excluded.comment, excluded.answered_text,
     excluded.own_text, excluded.columns, excluded.seen),
    decided_at = CASE WHEN :changed THEN excluded.decided_at ELSE decisions.decided_at END;
