-- name: stale(step, kinds, since, until, pack, ids, run, takes_over, file_size)
-- Leaves out documents that are on their way. What a reprocessing has queued, and a failed model step, can be taken over.
SELECT d.id, d.revision,
       CASE WHEN d.file IS NOT NULL AND :step = 'prepare' THEN :file_size ELSE coalesce(octet_length(t.text), :file_size) END
FROM documents d LEFT JOIN texts t ON t.document_id = d.id
WHERE ({condition}) AND d.content IS NOT NULL AND (d.pack IS NULL OR d.file IS NOT NULL) AND d.kind = ANY(:kinds::text[])
  AND (:since::date IS NULL OR t.published_on >= :since) AND (:until::date IS NULL OR t.published_on <= :until)
  AND (:pack::text IS NULL OR d.pack = :pack) AND (:ids::text[] IS NULL OR d.id = ANY(:ids))
  AND NOT EXISTS (
      SELECT FROM work w
      WHERE w.document_id = d.id AND NOT CASE
          WHEN w.state = 'failed' THEN (w.step <> 'prepare' OR w.priority >= 2) AND (:takes_over OR w.step <> :step)
          WHEN w.priority < 2 THEN false
          WHEN (:step, w.step) = ('prepare', 'extract') THEN :takes_over AND w.state = 'waiting'
          ELSE :takes_over OR w.runs[1] = :run END);

-- name: forced(step)$
t.document_id IS NOT NULL OR :step = 'prepare'

-- name: preparations(cleaning, passages, terms)$
t.revision IS DISTINCT FROM d.revision OR (t.recipe, t.passage_recipe, t.terms_recipe) <> (:cleaning, :passages, :terms)

-- name: unindexed()
NOT EXISTS (SELECT FROM terms WHERE document_id = d.id)

-- name: builtin_summaries(recipes)
NOT EXISTS (SELECT FROM summaries WHERE document_id = d.id AND method = 'builtin' AND recipe = ANY(:recipes::text[]))

-- name: lacking(recipe)
t.document_id IS NOT NULL AND NOT EXISTS (SELECT FROM {table} WHERE document_id = d.id AND recipe = :recipe)

-- name: passages()
t.document_id IS NOT NULL AND NOT EXISTS (SELECT FROM {table} WHERE document_id = d.id AND position = 0)

-- name: summaries(recipe)
t.document_id IS NOT NULL
AND NOT EXISTS (SELECT FROM summaries WHERE document_id = d.id AND :recipe IN (recipe, refused_recipe))

-- name: findings(recipe)
t.document_id IS NOT NULL AND NOT EXISTS (SELECT FROM papers WHERE document_id = d.id AND model_recipe = :recipe)

-- name: unknown_ids(ids)
SELECT unnest(:ids::text[]) EXCEPT SELECT id FROM documents WHERE id = ANY(:ids::text[]) AND content IS NOT NULL;

-- name: unchanged(ids, revisions)
SELECT id FROM documents
WHERE id = ANY(:ids::text[]) AND (id, revision) IN (SELECT * FROM unnest(:ids::text[], :revisions::int[]))
ORDER BY id FOR NO KEY UPDATE;

-- name: take_over(ids, step)
-- A file's findings hang on its clauses, so they are not read while those are made anew.
DELETE FROM work
WHERE document_id = ANY(:ids::text[]) AND (state = 'failed' OR state = 'waiting' AND priority >= 2)
  AND (step = :step OR :step = 'prepare' AND (step = 'extract' OR state = 'failed'))
RETURNING document_id, runs, state;

-- name: join_work(ids, step, run)
UPDATE work SET runs = CASE WHEN :run = ANY(runs) THEN runs ELSE runs || :run::uuid END
WHERE document_id = ANY(:ids::text[]) AND step = :step RETURNING document_id;

-- name: originals(ids, revisions)
SELECT document_id, original
FROM unnest(:ids::text[], :revisions::int[]) AS wanted (document_id, revision) JOIN revisions USING (document_id, revision);

-- name: drop_broken_vectors(ids)!
DELETE FROM vectors WHERE document_id = ANY(:ids::text[]) AND abs(l2_norm(embedding) - 1) > 0.01;

-- name: cancel(steps)
WITH cancelled AS (DELETE FROM work WHERE step = ANY(:steps) RETURNING document_id, runs[1] AS run),
     unfinished AS (UPDATE papers SET model_recipe = NULL WHERE document_id IN (SELECT document_id FROM cancelled)),
     excused AS (UPDATE clauses SET missed_by = '{}'
                 WHERE document_id IN (SELECT document_id FROM cancelled) AND missed_by <> '{}')
SELECT run FROM cancelled;
