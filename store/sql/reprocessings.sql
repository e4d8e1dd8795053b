-- name: take(run)$
SELECT pg_try_advisory_lock(hashtextextended(:run::uuid::text, 0));

-- name: let_go(run)$
SELECT pg_advisory_unlock(hashtextextended(:run::uuid::text, 0));

-- name: begin(run, time, tokens, keep_going, switches)!
INSERT INTO reprocessings (run, deadline, token_budget, keep_going, switches)
VALUES (:run, now() + :time::interval, :tokens, :keep_going, :switches);

-- name: add_trial(run, recipe, title, step, kinds, stopped)!
INSERT INTO trials (run, recipe, title, step, kinds, stopped) VALUES (:run, :recipe, :title, :step, :kinds, :stopped);

-- name: open_runs()
SELECT run FROM reprocessings WHERE ended_at IS NULL ORDER BY started_at;

-- name: standing(run)^
SELECT coalesce(deadline < now(), false), token_budget, keep_going, switches, stopped, over_budget, taken_back,
       ended_at IS NOT NULL
FROM reprocessings WHERE run = :run;

-- name: trials(run)
SELECT title, step, kinds, recipe, released, replies, refused, tokens, stopped FROM trials WHERE run = :run ORDER BY title;

-- name: own_work(run)
SELECT step, split_part(document_id, chr(58), 1), count(*) FILTER (WHERE state <> 'failed' AND priority = 3),
       count(*) FILTER (WHERE state <> 'failed' AND priority < 3), count(*) FILTER (WHERE state = 'failed')
FROM work WHERE runs[1] = :run GROUP BY 1, 2;

-- name: count_replies(run, recipe, replies, refused, tokens)!
UPDATE trials SET replies = replies + :replies, refused = refused + :refused, tokens = tokens + :tokens
WHERE run = :run AND recipe = :recipe;

-- name: release(run, recipe, step, kinds, most)!
-- An array is made once. With IN, the planner may run the subquery for each row, and get `most` new ones each time.
WITH released AS (
    UPDATE work SET priority = 2 WHERE id = ANY(ARRAY(
        SELECT id FROM work held
        WHERE state = 'waiting' AND step = :step AND NOT suspect AND priority = 3 AND runs[1] = :run
          AND split_part(document_id, chr(58), 1) = ANY(:kinds::text[])
          AND NOT EXISTS (SELECT FROM work WHERE document_id = held.document_id AND step = 'prepare' AND state <> 'failed')
        ORDER BY id LIMIT :most FOR UPDATE SKIP LOCKED))
    RETURNING 1
)
UPDATE trials SET released = released + (SELECT count(*) FROM released) WHERE run = :run AND recipe = :recipe;

-- name: release_strays()!
-- Work that was retried after its run had ended leaves what follows it with no one to let it go.
UPDATE work SET priority = 2 WHERE id = ANY(ARRAY(
    SELECT id FROM work
    WHERE state = 'waiting' AND step IN ('summarise', 'extract') AND NOT suspect AND priority = 3
      AND NOT EXISTS (SELECT FROM reprocessings WHERE ended_at IS NULL)
    FOR UPDATE SKIP LOCKED));

-- name: take_back(run, step, kinds)$
WITH taken AS (
    DELETE FROM work WHERE id = ANY(ARRAY(
        SELECT id FROM work
        WHERE runs[1] = :run AND state = 'waiting' AND priority >= 2
          AND (:step::text IS NULL OR step = :step AND split_part(document_id, chr(58), 1) = ANY(:kinds::text[]))
        FOR UPDATE SKIP LOCKED))
    RETURNING 1
)
UPDATE reprocessings SET taken_back = taken_back + (SELECT count(*) FROM taken) WHERE run = :run
RETURNING (SELECT count(*) FROM taken);

-- name: stop(run, recipe, reason, over_budget)!
-- The first fault is the one that is told, and a used-up budget only where there was none.
WITH trial AS (UPDATE trials SET stopped = true WHERE run = :run AND recipe = :recipe)
UPDATE reprocessings SET stopped = :reason, over_budget = :over_budget
WHERE run = :run AND (stopped IS NULL OR over_budget);

-- name: end_run(run)!
UPDATE reprocessings SET ended_at = now() WHERE run = :run;
