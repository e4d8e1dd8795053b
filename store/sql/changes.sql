-- name: is_behind()$
-- min keeps to the small index, where EXISTS could go through the table for a row that the statistics promise.
SELECT (SELECT min(id) FROM outbox WHERE number IS NULL) IS NOT NULL OR embedded_after IS NOT NULL FROM change_feed;

-- name: take_turn()$
SELECT embedded_after FROM change_feed FOR UPDATE;

-- name: note_switch()!
UPDATE change_feed SET embedded_after = '';

-- name: announce_decided(ids, pack_id)!
INSERT INTO outbox (document_id, change)
SELECT DISTINCT coalesce((SELECT document_id FROM texts WHERE document_id = id), :pack_id), 'decided'
FROM unnest(:ids::text[]) AS id;

-- name: announce_embedded(after, most)$
-- A text that is locked is on its way out, and its writer announces that.
WITH announced AS (
    INSERT INTO outbox (document_id, change)
    SELECT document_id, 'embedded' FROM texts WHERE document_id > :after
    ORDER BY document_id LIMIT :most FOR KEY SHARE SKIP LOCKED
    RETURNING document_id
)
UPDATE change_feed SET embedded_after = (SELECT max(document_id) FROM announced HAVING count(*) = :most)
RETURNING embedded_after IS NOT NULL;

-- name: number(most)$
-- A row that is locked is being erased. Numbers keep up with the clock, so none is used again after a restore.
WITH due AS (
    SELECT id FROM outbox WHERE number IS NULL ORDER BY id LIMIT :most FOR UPDATE SKIP LOCKED
), numbered AS (
    UPDATE outbox
    SET number = (SELECT greatest(max(last_number), (extract(epoch FROM now()) * 1000000)::bigint) FROM numberings)
                 + array_position(ARRAY(SELECT id FROM due ORDER BY id), id)
    WHERE id = ANY(ARRAY(TABLE due)) RETURNING number
), noted AS (
    INSERT INTO numberings (last_number) SELECT max(number) FROM numbered HAVING count(*) > 0
)
SELECT count(*) FROM numbered;

-- name: extent(stamp)^
SELECT trimmed, latest.last_number, latest.stamp, (SELECT last_number FROM numberings WHERE stamp = :stamp::uuid)
FROM change_feed, (SELECT * FROM numberings ORDER BY last_number DESC LIMIT 1) AS latest;

-- name: changes(after, kinds, most)
-- BETWEEN keeps the order of two columns, so each kind is read from its own stretch of the index and no further.
SELECT number, document_id, kind, change, changed_at
FROM unnest(:kinds::text[]) AS kind, LATERAL (
    SELECT * FROM outbox
    WHERE split_part(document_id, ':', 1) BETWEEN kind AND kind AND (split_part(document_id, ':', 1), number) > (kind, :after)
      AND number IS NOT NULL
    ORDER BY split_part(document_id, ':', 1), number LIMIT :most
) AS own
ORDER BY number LIMIT :most;

-- name: visible(after, kinds, most)
SELECT document_id
FROM unnest(:kinds::text[]) AS wanted, LATERAL (
    SELECT document_id FROM texts
    WHERE document_id > greatest(:after::text COLLATE "C", wanted || ':') AND document_id < wanted || ';'
    ORDER BY document_id LIMIT :most
) AS own
ORDER BY document_id LIMIT :most;

-- name: relayed()$
SELECT relayed FROM change_feed;

-- name: note_relayed(number)!
UPDATE change_feed SET relayed = greatest(relayed, :number), no_topic_since = NULL;

-- name: note_no_topic()!
UPDATE change_feed SET no_topic_since = now() WHERE no_topic_since IS NULL;
