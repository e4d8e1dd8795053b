-- name: beat(service, problem)!
INSERT INTO heartbeats VALUES (:service, now(), :problem)
ON CONFLICT (service) DO UPDATE SET beat_at = excluded.beat_at, problem = excluded.problem;

-- name: heartbeats()
SELECT service, beat_at, beat_at > now() - interval '30 seconds', problem FROM heartbeats;

-- name: forget()!
DELETE FROM heartbeats;

-- name: limit_idling(limit)^
SELECT set_config('idle_session_timeout', :limit, false);

-- name: take_post(service)$
SELECT pg_try_advisory_lock(hashtextextended('kvarn post ' || :service, 0));
