-- name: now()$
SELECT now();

-- name: is_owed(night, due, now)$
-- A later night makes up for this one, unless a clock that ran ahead has dated it.
SELECT NOT EXISTS (SELECT FROM nights WHERE night = :night AND ended OR night > :night AND started_at <= :now)
   AND NOT EXISTS (SELECT FROM custody WHERE nights_since BETWEEN :due AND :now);

-- name: take_turn()$
SELECT pg_try_advisory_lock(hashtext('kvarn nightly'), 0);

-- name: is_running()$
SELECT EXISTS (SELECT FROM pg_locks JOIN pg_database d ON d.oid = database
               WHERE datname = current_database() AND locktype = 'advisory' AND granted
                 AND (classid, objid, objsubid) = (hashtext('kvarn nightly')::oid, 0, 2));

-- name: begin(night, started_at, report)^
-- A night that has been begun keeps its report.
INSERT INTO nights (night, started_at, report) VALUES (:night, :started_at, :report)
ON CONFLICT (night) DO UPDATE SET night = excluded.night RETURNING id, report;

-- name: save(id, ended, report)!
UPDATE nights SET ended = :ended, report = :report WHERE id = :id;

-- name: reports(most)
SELECT report FROM nights ORDER BY id DESC LIMIT :most;

-- name: tokens_since(start)$
-- Not those for documents that have arrived since, which are live work.
SELECT coalesce(sum(coalesce(prompt_tokens, 0) + coalesce(completion_tokens, 0)), 0) FROM model_calls c
WHERE called_at >= :start AND document_id IS NOT NULL
  AND NOT EXISTS (SELECT FROM revisions WHERE document_id = c.document_id AND received_at >= :start);

-- name: count_reprocessings(since)$
SELECT count(*) FROM reprocessings WHERE started_at >= :since AND ended_at IS NULL;

-- name: reprocessed(since)^
-- What one has taken back is still out of date, and the next one counts it.
SELECT sum(accepted - taken_back), sum(failed), sum(embedded_passages), sum(llm_calls), sum(tokens), sum(refused)
FROM reprocessings r JOIN tallies USING (run),
     LATERAL (SELECT sum(tokens) AS tokens, sum(refused) AS refused FROM trials WHERE run = r.run) AS replies,
     LATERAL (SELECT count(*) AS failed FROM work WHERE state = 'failed' AND r.run = ANY(runs)) AS failures
WHERE started_at >= :since;

-- name: retry(setup, model_steps, retries, priority, most)
-- Work that was refused has used no attempts, and work that broke its process has. The hours allow for a run that
-- starts earlier in its night than the last one did.
UPDATE work
SET state = 'waiting', suspect = false, attempts = 0, not_before = NULL, reason = NULL,
    priority = greatest(priority, :priority),
    retries = CASE WHEN retried_with = :setup THEN retries + 1 ELSE 1 END, retried_at = now(), retried_with = :setup
WHERE id = ANY(ARRAY(
    SELECT id FROM work
    WHERE state = 'failed' AND (
        retried_with IS DISTINCT FROM :setup
        OR attempts > 0 AND step <> ALL(:model_steps) AND retries < :retries
           AND retried_at < now() - 2 ^ retries * interval '1 day' + interval '12 hours')
    ORDER BY retried_at NULLS FIRST, id LIMIT :most FOR UPDATE SKIP LOCKED))
RETURNING id, step;

-- name: count_outstanding(ids)$
SELECT count(*) FROM work WHERE id = ANY(:ids::bigint[]) AND state <> 'failed';

-- name: count_finished(ids)$
SELECT cardinality(:ids::bigint[]) - count(*) FROM work WHERE id = ANY(:ids::bigint[]);

-- name: count_failed()$
SELECT count(*) FROM work WHERE state = 'failed';
