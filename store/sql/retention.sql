-- name: hold_total(table)!
-- An erasure takes the total before the rows, and so must this.
SELECT FROM row_totals WHERE name = :table FOR UPDATE;

-- name: outbox(days, after, most)
-- Only from the feed's old end, so that one number says which cursors have expired.
WITH oldest AS (
    SELECT number, changed_at FROM outbox WHERE number > :after ORDER BY number LIMIT :most FOR UPDATE SKIP LOCKED
), judged AS (
    SELECT number, bool_and(changed_at < now() - make_interval(days => :days)) OVER (ORDER BY number) AS is_old FROM oldest
), gone AS (
    DELETE FROM outbox WHERE number = ANY(ARRAY(
        SELECT number FROM judged, change_feed
        WHERE is_old AND (number <= relayed OR no_topic_since < now() - make_interval(days => :days))))
    RETURNING number
), forgotten AS (
    DELETE FROM numberings WHERE last_number >= :after AND last_number < (SELECT max(number) FROM gone)
), noted AS (
    UPDATE change_feed SET trimmed = (SELECT max(number) FROM gone) WHERE trimmed < (SELECT max(number) FROM gone)
)
SELECT number, true AS is_counted FROM gone;

-- name: model_calls(days, after, most)
-- A row with a key is an accepted reply: it has been paid for, and is the way back to an earlier prompt.
DELETE FROM model_calls WHERE id = ANY(ARRAY(
    SELECT id FROM model_calls WHERE id > :after AND key IS NULL AND called_at < now() - make_interval(days => :days)
    ORDER BY id LIMIT :most FOR UPDATE SKIP LOCKED))
RETURNING id, true AS is_counted;

-- name: missteps(days, after, most)
DELETE FROM missteps WHERE id = ANY(ARRAY(
    SELECT id FROM missteps WHERE id > :after AND occurred_at < now() - make_interval(days => :days)
    ORDER BY id LIMIT :most FOR UPDATE SKIP LOCKED))
RETURNING id, sources IS NULL AS is_counted;

-- name: alerts(days, after, most)
DELETE FROM alerts WHERE id = ANY(ARRAY(
    SELECT id FROM alerts WHERE id > :after AND resolved_at < now() - make_interval(days => :days)
      AND NOT EXISTS (SELECT FROM alert_deliveries WHERE alert = alerts.id)
    ORDER BY id LIMIT :most FOR UPDATE SKIP LOCKED))
RETURNING id, false AS is_counted;

-- name: nights(days)!
DELETE FROM nights WHERE started_at < now() - make_interval(days => :days);

-- name: reprocessings(days)!
DELETE FROM reprocessings WHERE ended_at < now() - make_interval(days => :days);

-- name: finished_runs(days, nil)
SELECT run FROM tallies WHERE begun_at < now() - make_interval(days => :days) AND run <> :nil
EXCEPT SELECT unnest(runs) FROM work
EXCEPT SELECT run FROM reprocessings;

-- name: take_tallies(runs)
DELETE FROM tallies WHERE run = ANY(ARRAY(SELECT run FROM tallies WHERE run = ANY(:runs::uuid[]) FOR UPDATE SKIP LOCKED))
RETURNING accepted, done, embedded_passages, llm_calls;

-- name: dead_work()$
SELECT pg_stat_get_dead_tuples('work'::regclass);

-- name: vacuum_work()!
-- To shorten the file it would lock out the workers.
VACUUM (SKIP_LOCKED, TRUNCATE off) work;
