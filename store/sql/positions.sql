-- name: positions()
SELECT topic, partition, next_offset FROM positions;

-- name: move(topic, number, start, end, records, skipped)!
INSERT INTO positions AS p VALUES (:topic, :number, :end, :records, :skipped)
ON CONFLICT (topic, partition) DO UPDATE
SET next_offset = excluded.next_offset, records = p.records + excluded.records, skipped = p.skipped + excluded.skipped
WHERE p.next_offset = :start;
