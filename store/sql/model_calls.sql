-- name: accepted_replies(keys)
SELECT DISTINCT ON (key) key, reply FROM model_calls WHERE key = ANY(:keys::bytea[]);

-- name: hold_documents(ids)!
SELECT FROM documents WHERE id = ANY(:ids::text[]) ORDER BY id FOR KEY SHARE;

-- name: remaining_work(ids)
SELECT id FROM work WHERE id = ANY(:ids::bigint[]);

-- name: past_calls(role, model, recipe)
-- Another recipe whose replies were mostly refused says nothing about this one.
SELECT recipe = :recipe, model = :model, extract(epoch FROM called_at)::float8, seconds, characters, prompt_tokens,
       completion_tokens, rewrite
FROM (SELECT *, avg((outcome <> 'accepted')::int) OVER (PARTITION BY recipe) AS refused
      FROM (SELECT * FROM model_calls WHERE role NOT IN ('assistant', 'narrator', 'desk') ORDER BY id DESC LIMIT 20000) AS latest
      WHERE role = :role AND characters IS NOT NULL) AS measured
WHERE recipe = :recipe OR refused <= 0.5;

-- name: count_answer(model, outcome)!
INSERT INTO answer_outcomes AS known VALUES (current_date, :model, :outcome, 1)
ON CONFLICT (day, model, outcome) DO UPDATE SET answers = known.answers + 1;
