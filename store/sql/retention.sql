-- name: hold_total(table)!
-- An erasure takes the total before the rows, and so must this.
SELECT FROM row_totals WHERE name = :table FOR UPDATE;

-- name: outbox(days, after, most)
WITH trimmed AS (
    DELETE FROM outbox WHERE id = ANY(ARRAY(
        SELECT id FROM outbox WHERE id > :after AND changed_at < now() - make_interval(days => :days)
        ORDER BY id LIMIT :most FOR UPDATE SKIP LOCKED))
    RETURNING id, changed_at
), noted AS (
    INSERT INTO outbox_trimmed AS t (id, changed_at) SELECT max(id), max(changed_at) FROM trimmed HAVING count(*) > 0
    ON CONFLICT (only_row) DO UPDATE
    SET id = greatest(t.id, excluded.id), changed_at = greatest(t.changed_at, excluded.changed_at)
)
SELECT id, true AS is_counted FROM trimmed;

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
