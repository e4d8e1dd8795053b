-- name: kept(key, basis)^
SELECT recipe, explanation FROM explanations WHERE key = :key AND basis = :basis;

-- name: take_turn(key)$
SELECT pg_try_advisory_lock(hashtext('kvarn.explain'), hashtext(:key));

-- name: end_turn(key)!
SELECT pg_advisory_unlock(hashtext('kvarn.explain'), hashtext(:key));

-- name: hold_sources(ids, revisions)
-- A text that is locked is on its way out, and waiting for it could deadlock.
SELECT document_id FROM texts
WHERE (document_id, revision) IN (SELECT * FROM unnest(:ids::text[], :revisions::int[]))
FOR KEY SHARE SKIP LOCKED;

-- name: keep(key, basis, recipe, sources, explanation)!
INSERT INTO explanations VALUES (:key, :basis, :recipe, :sources, :explanation::jsonb)
ON CONFLICT (key) DO UPDATE
SET (basis, recipe, sources, explanation) = (excluded.basis, excluded.recipe, excluded.sources, excluded.explanation);
