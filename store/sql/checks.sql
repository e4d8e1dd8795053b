-- name: make_room()!
-- A survey waits for no lock for ever, and takes one core, since the surveys run side by side.
SELECT set_config('work_mem', '64MB', false), set_config('lock_timeout', '60s', false),
       set_config('max_parallel_workers_per_gather', '0', false);

-- name: accept(check_name, most)!
INSERT INTO accepted_findings SELECT DISTINCT ON (subject) :check_name, subject, {measure} FROM survey WHERE {measure} > :most
ON CONFLICT (check_name, subject) DO UPDATE SET measure = excluded.measure;

-- name: has_accepted(check_name)$
SELECT EXISTS (SELECT FROM accepted_findings WHERE check_name = :check_name);

-- name: excuse(check_name)!
-- An acceptance lapses when its finding changes or is gone, so that it covers no later damage.
WITH excused AS (
    UPDATE survey s SET {measure} = 0 FROM accepted_findings a
    WHERE check_name = :check_name AND a.subject = s.subject AND a.measure = s.{measure}::numeric RETURNING a.subject
)
DELETE FROM accepted_findings a
WHERE check_name = :check_name AND NOT EXISTS (SELECT FROM excused e WHERE e.subject = a.subject);

-- name: hold_results()!
LOCK check_results IN SHARE ROW EXCLUSIVE MODE;

-- name: clear_results(stopped)
DELETE FROM check_results WHERE suite <> ALL(:stopped::text[]) OR check_name = suite RETURNING check_name, suite;

-- name: add_result(check_name, suite, expectation, message, checked_at)*!
INSERT INTO check_results VALUES (:check_name, :suite, :expectation, :message, :checked_at);

-- name: results()
SELECT check_name, suite, expectation, message, checked_at FROM check_results ORDER BY message IS NULL, check_name;
