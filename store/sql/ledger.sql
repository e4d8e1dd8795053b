-- name: lease(step, worker, time, budget, count, priority, largest, suspect)
WITH first_in_line AS (
    SELECT id, priority, size FROM work
    WHERE state = 'waiting' AND step = :step AND suspect = :suspect AND priority <= :priority AND size <= :largest
      AND (not_before IS NULL OR not_before <= now())
    ORDER BY priority, id LIMIT :count FOR UPDATE SKIP LOCKED
), weighed AS (
    SELECT id, row_number() OVER line = 1
               OR sum(size) OVER line <= :budget AND priority = first_value(priority) OVER line AS fits
    FROM first_in_line WINDOW line AS (ORDER BY priority, id)
), leased AS (
    UPDATE work SET state = 'running', worker = :worker, lease = gen_random_uuid(), lease_until = now() + :time
    WHERE id = ANY(ARRAY(SELECT id FROM weighed WHERE fits))
    RETURNING id, lease, document_id, revision, size, runs[1], priority
)
SELECT * FROM leased ORDER BY id;

-- name: renew(leases, time)!
-- Skips rows that are being finished or superseded at this moment, so it never waits.
UPDATE work SET lease_until = now() + :time
WHERE id IN (SELECT id FROM work WHERE state = 'running' AND lease = ANY(:leases::uuid[]) FOR UPDATE SKIP LOCKED);

-- name: release(holders, delay)!
UPDATE work SET state = 'waiting', not_before = now() + :delay, worker = NULL, lease = NULL, lease_until = NULL
WHERE state = 'running' AND ARRAY[lease, worker] && :holders::uuid[];

-- name: take_back(holders, reason, crashed, silences, quick_steps, alone, in_company, delay)!
UPDATE work
SET attempts = attempts + counts::int, silences = (silences + (exposed AND NOT :crashed)::int) %% :silences,
    state = CASE WHEN attempts + counts::int >= CASE WHEN quick THEN :alone ELSE :in_company END
                 THEN 'failed' ELSE 'waiting' END,
    suspect = quick, not_before = CASE WHEN counts AND NOT quick THEN now() + random() * 3 ^ attempts * :delay END,
    reason = :reason, worker = NULL, lease = NULL, lease_until = NULL
FROM (SELECT id, quick, exposed, exposed AND (:crashed OR silences + 1 >= :silences) AS counts
      FROM work, LATERAL (SELECT step = ANY(:quick_steps::text[]) AS quick) AS sort,
           LATERAL (SELECT suspect OR NOT quick AS exposed) AS standing
      WHERE state = 'running' AND coalesce(ARRAY[lease, worker] && :holders::uuid[], lease_until < now())
      FOR UPDATE OF work SKIP LOCKED) AS broken
WHERE work.id = broken.id;

-- name: fail(id, lease, reason)!
UPDATE work SET state = 'failed', reason = :reason, worker = NULL, lease = NULL, lease_until = NULL
WHERE id = :id AND lease = :lease;

-- name: retry(ids, pack, run)
UPDATE work
SET state = 'waiting', suspect = false, attempts = 0, silences = 0, not_before = NULL, reason = NULL,
    runs = CASE WHEN :run::uuid IS NULL THEN runs ELSE :run::uuid || array_remove(runs, :run::uuid) END
WHERE id IN (
    SELECT id FROM work
    WHERE state = 'failed' AND runs[1] IS DISTINCT FROM :run::uuid AND (:ids::text[] IS NULL OR document_id = ANY(:ids))
      AND (:pack::text IS NULL OR document_id IN (SELECT id FROM documents WHERE pack = :pack))
    FOR UPDATE SKIP LOCKED)
RETURNING document_id, step;

-- name: lock_documents(ids)!
SELECT FROM documents WHERE id = ANY(:ids::text[]) ORDER BY id FOR NO KEY UPDATE;

-- name: finish(ids, leases)
-- Matches nothing once the lease has passed to another worker, or a newer revision has arrived.
DELETE FROM work WHERE id = ANY(:ids::bigint[]) AND lease = ANY(:leases::uuid[]) RETURNING id, runs, priority;

-- name: holds(id, lease)$
SELECT true FROM work WHERE id = :id AND lease = :lease FOR UPDATE;

-- name: originals(ids)
SELECT id, original FROM work JOIN revisions USING (document_id, revision) WHERE id = ANY(:ids::bigint[]);

-- name: has_suspects(step)$
SELECT EXISTS (SELECT FROM work WHERE state = 'waiting' AND step = :step AND suspect);

-- name: backlog(step, enough)$
SELECT count(*) FROM (
    SELECT FROM work WHERE state = 'running' AND step = :step
    UNION ALL SELECT FROM work WHERE state = 'waiting' AND step = :step LIMIT :enough
) AS outstanding;

-- name: announce(step)!
SELECT pg_notify('kvarn_work', :step);

-- name: listen()!
LISTEN kvarn_work;
