-- name: is_enrolled(id)$
SELECT EXISTS (SELECT FROM alert_receivers WHERE id = :id);

-- name: hold_alerts()!
-- An alert that opens meanwhile would see no new receiver, and the receiver no such alert.
LOCK alerts IN SHARE ROW EXCLUSIVE MODE;

-- name: enrol(id, name, service, replaced)!
WITH enrolled AS (
    INSERT INTO alert_receivers (id, name, service) VALUES (:id, :name, :service)
    ON CONFLICT (id) DO UPDATE SET name = excluded.name RETURNING id, xmax = 0 AS is_new
), owed AS (
    SELECT id AS alert, false AS is_resolution, NULL::bigint AS position FROM alerts WHERE resolved_at IS NULL
    UNION ALL
    SELECT alert, is_resolution, position FROM alert_deliveries JOIN alert_receivers r ON r.id = receiver
    WHERE r.id = ANY(:replaced) AND r.service = :service
)
INSERT INTO alert_deliveries (receiver, alert, is_resolution)
SELECT id, alert, is_resolution FROM enrolled, owed WHERE is_new GROUP BY 1, 2, 3 ORDER BY min(position), alert;

-- name: other_receivers(ids)
SELECT id FROM alert_receivers WHERE id <> ALL(:ids);

-- name: dismiss(ids)!
DELETE FROM alert_receivers WHERE id = ANY(:ids);

-- name: take_turn(id, paced, seconds)$
-- Ten messages may go at once, and then one a minute.
UPDATE alert_receivers SET next_turn_at = now() + make_interval(secs => :seconds)
WHERE id = :id AND next_turn_at <= now() AND (NOT :paced OR paced_until < now() + interval '9 minutes')
  AND EXISTS (SELECT FROM alert_deliveries WHERE receiver = :id AND (NOT :paced OR due_at <= now()))
RETURNING true;

-- name: owed(id, limit)
SELECT to_jsonb(a) - CASE WHEN is_resolution THEN '' ELSE 'resolved_at' END
FROM alert_deliveries JOIN alerts a ON a.id = alert
WHERE receiver = :id ORDER BY position LIMIT :limit;

-- name: strike(receivers, alerts, resolutions)!
DELETE FROM alert_deliveries
WHERE receiver = ANY(:receivers)
  AND (alert, is_resolution) IN (SELECT * FROM unnest(:alerts::bigint[], :resolutions::boolean[]));

-- name: delivered(id)!
UPDATE alert_receivers
SET next_turn_at = now(), paced_until = greatest(paced_until, now()) + interval '1 minute', failures = 0, problem = NULL
WHERE id = :id;

-- name: failed(id, problem)!
UPDATE alert_receivers
SET next_turn_at = now() + least(interval '1 second' * 1.5 ^ least(failures, 20), interval '5 minutes'),
    failures = failures + 1, problem = :problem
WHERE id = :id;

-- name: undelivered()
SELECT name, count(*), min(queued_at), problem FROM alert_receivers JOIN alert_deliveries ON receiver = id
GROUP BY id ORDER BY name;
