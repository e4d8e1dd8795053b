-- name: open(check_name, subject, message, opened_at)!
-- Only a row that is new has no xmax.
WITH opened AS (
    INSERT INTO alerts (check_name, subject, message, opened_at) VALUES (:check_name, :subject, :message, :opened_at)
    ON CONFLICT (check_name, md5(subject)) WHERE resolved_at IS NULL
    DO UPDATE SET message = excluded.message WHERE alerts.message <> excluded.message
    RETURNING id, xmax = 0 AS is_new
)
INSERT INTO alert_deliveries (receiver, alert, is_resolution, due_at)
SELECT r.id, opened.id, false, now() + alert_delay(:check_name, :subject)
FROM opened, alert_receivers r WHERE is_new;

-- name: resolve(check_name, subjects, resolved_at)!
WITH resolved AS (
    UPDATE alerts SET resolved_at = greatest(opened_at, coalesce(:resolved_at, clock_timestamp()))
    WHERE check_name = :check_name AND subject = ANY(:subjects) AND resolved_at IS NULL
    RETURNING id, alert_delay(check_name, subject) AS delay
)
INSERT INTO alert_deliveries (receiver, alert, is_resolution, due_at)
SELECT r.id, resolved.id, true, now() + delay FROM resolved, alert_receivers r;

-- name: open_subjects(check_name)
SELECT subject FROM alerts WHERE check_name = :check_name AND resolved_at IS NULL;

-- name: alerts(resolved_too, limit)
SELECT to_jsonb(alerts) FROM alerts WHERE resolved_at IS NULL OR :resolved_too
ORDER BY resolved_at IS NOT NULL, opened_at DESC, id DESC LIMIT :limit;

-- name: count_open()$
SELECT count(*) FROM alerts WHERE resolved_at IS NULL;

-- name: long_silent(services, seconds)
-- Nobody could beat while Postgres was down.
SELECT service, beat_at FROM heartbeats
WHERE service = ANY(:services) AND greatest(beat_at, pg_postmaster_start_time()) < now() - make_interval(secs => :seconds);

-- name: mentioning(ids)
WITH dropped AS (DELETE FROM alerts WHERE subject = ANY(:ids))
SELECT alerts.id, message, array_agg(erased) FROM alerts JOIN unnest(:ids::text[]) AS erased ON strpos(message, erased) > 0
GROUP BY alerts.id;

-- name: reword(id, message)!
UPDATE alerts SET message = :message WHERE id = :id;
