-- name: hold_intake()!
LOCK positions IN SHARE ROW EXCLUSIVE MODE;

-- name: lock_heads(ids)
SELECT id, kind, source, revision, content, updated_at, dated, record_time, record_offset
FROM documents WHERE id = ANY(:ids) ORDER BY id FOR NO KEY UPDATE;

-- name: erased_at(ids)
SELECT id, (extract(epoch FROM erased_at) * 1000)::bigint
FROM unnest(:ids::text[]) AS id JOIN erasures ON id_sha256 = sha256(convert_to(id, 'UTF8'));

-- name: move_heads(id, kind, source, revision, content, updated_at, dated, record_time, record_offset)!
INSERT INTO documents (id, kind, source, revision, content, updated_at, dated, record_time, record_offset)
SELECT * FROM unnest(:id::text[], :kind::text[], :source::text[], :revision::int[], :content::bytea[],
                     :updated_at::timestamptz[], :dated::bool[], :record_time::bigint[], :record_offset::bigint[])
ON CONFLICT (id) DO UPDATE
SET (source, revision, content, updated_at, dated, record_time, record_offset) = (
    excluded.source, excluded.revision, excluded.content, excluded.updated_at, excluded.dated,
    excluded.record_time, excluded.record_offset);

-- name: announce_sources(ids)!
-- A repeat makes no revision, but it can be the first to name the source.
INSERT INTO outbox (document_id, change) SELECT document_id, 'published' FROM texts WHERE document_id = ANY(:ids);

-- name: hide(ids)!
WITH hidden AS (DELETE FROM texts WHERE document_id = ANY(:ids) RETURNING document_id),
     announced AS (INSERT INTO outbox (document_id, change) SELECT document_id, 'deleted' FROM hidden)
SELECT retire_vectors(:ids);

-- name: supersede(ids)
-- A worker that holds one of these finds its lease gone, and publishes nothing.
DELETE FROM work WHERE document_id = ANY(:ids) RETURNING document_id, runs, state;

-- name: await_existing_work(ids, runs, priorities)!
-- Repeated content makes no work, but its sender waits for the work there is, and a live sender hurries it.
-- A reprocessing (priority 2 and up) keeps its own pace.
UPDATE work
SET runs = work.runs || ARRAY(SELECT unnest(repeat.runs) EXCEPT SELECT unnest(work.runs)),
    priority = least(work.priority, repeat.priority)
FROM (SELECT id, array_agg(run) AS runs, min(priority) AS priority
      FROM unnest(:ids::text[], :runs::uuid[], :priorities::int[]) AS sent (id, run, priority) GROUP BY id) AS repeat
WHERE work.document_id = repeat.id AND work.priority < 2;
