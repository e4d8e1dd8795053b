-- name: open(check_name, subject, message, opened_at)!
INSERT INTO alerts (check_name, subject, message, opened_at) VALUES (:check_name, :subject, :message, :opened_at)
ON CONFLICT (check_name, md5(subject)) WHERE resolved_at IS NULL DO UPDATE SET message = excluded.message;

-- name: resolve(check_name, subjects)!
UPDATE alerts SET resolved_at = now() WHERE check_name = :check_name AND subject = ANY(:subjects) AND resolved_at IS NULL;

-- name: open_subjects(check_name)
SELECT subject FROM alerts WHERE check_name = :check_name AND resolved_at IS NULL;
