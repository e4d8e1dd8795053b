-- name: failures(run, offset, limit)
(SELECT document_id, reason, NULL FROM work
 WHERE state = 'failed' AND (:run::uuid IS NULL OR :run = ANY(runs)) ORDER BY id)
UNION ALL
(SELECT concat('rejected', chr(58), id), reason, origin FROM rejections
 WHERE :run::uuid IS NULL OR run = :run AND record_time IS NOT NULL ORDER BY id)
OFFSET :offset LIMIT :limit;

-- name: rejected_events(numbers)
SELECT id FROM rejections
WHERE record_time IS NOT NULL AND (:numbers::bigint[] IS NULL OR id = ANY(:numbers)) ORDER BY id;

-- name: take_rejected_event(number)^
DELETE FROM rejections WHERE id = :number RETURNING origin, document_id, raw, run, record_time, record_offset;
