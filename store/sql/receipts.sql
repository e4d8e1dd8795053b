-- name: record(summaries)!
INSERT INTO migration_receipts
SELECT DISTINCT ON (1) summary ->> 'id', (summary ->> 'started_at')::timestamptz, summary
FROM jsonb_array_elements(:summaries) AS summary
ON CONFLICT (id) DO UPDATE SET summary = excluded.summary WHERE migration_receipts.summary ->> 'state' = 'unfinished';

-- name: recent(limit)
SELECT summary FROM migration_receipts ORDER BY started_at DESC LIMIT :limit;
