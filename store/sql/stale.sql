-- name: summaries(recipes, after, most)
SELECT document_id, revision, size FROM tried_recipes
WHERE NOT ARRAY[accepted, refused] && :recipes::text[] AND document_id > :after
ORDER BY document_id LIMIT :most;

-- name: sketches(recipe, after, most)
SELECT document_id, revision, octet_length(text) FROM story_articles a JOIN texts USING (document_id)
WHERE document_id > :after
  AND NOT EXISTS (SELECT FROM sketches WHERE document_id = a.document_id AND recipe = :recipe)
  AND NOT EXISTS (SELECT FROM work WHERE document_id = a.document_id AND (step, state) <> ('summarise', 'failed'))
ORDER BY document_id LIMIT :most;

-- name: surveys(recipe, pack, size, after, most)
SELECT document_id, revision, :size::int FROM idle_tenders
WHERE recipe IS DISTINCT FROM :recipe AND (:pack::text IS NULL OR pack = :pack) AND document_id > :after
ORDER BY document_id LIMIT :most;

-- name: findings(survey_recipe, recipe, pack, after, most)
SELECT document_id, revision, size FROM idle_tenders
WHERE recipe = :survey_recipe AND model_recipe IS DISTINCT FROM :recipe AND (:pack::text IS NULL OR pack = :pack)
  AND document_id > :after
ORDER BY document_id LIMIT :most;

-- name: drop_failed(ids)
DELETE FROM work WHERE document_id = ANY(:ids) AND state = 'failed' RETURNING runs[1];

-- name: cancel(steps)
WITH cancelled AS (DELETE FROM work WHERE step = ANY(:steps) RETURNING document_id, runs[1] AS run),
     unfinished AS (UPDATE papers SET model_recipe = NULL WHERE document_id IN (SELECT document_id FROM cancelled)),
     excused AS (UPDATE clauses SET missed_by = '{}'
                 WHERE document_id IN (SELECT document_id FROM cancelled) AND missed_by <> '{}')
SELECT run FROM cancelled;
