-- name: sets()
SELECT recipe, model, dimensions, choice, active, wanted, closing, misses FROM embedding_recipes
ORDER BY active DESC, wanted DESC, model, recipe;

-- name: hold_sets()!
LOCK embedding_recipes IN ROW SHARE MODE;

-- name: lock_sets()!
LOCK embedding_recipes IN EXCLUSIVE MODE;

-- name: add(recipe, model, dimensions)!
INSERT INTO embedding_recipes (recipe, model, dimensions, active) VALUES (:recipe, :model, :dimensions, false);

-- name: remember(recipe, model, choice)!
UPDATE embedding_recipes SET model = :model, choice = :choice WHERE recipe = :recipe;

-- name: want_none()!
UPDATE embedding_recipes SET wanted = false, closing = false WHERE wanted;

-- name: want(recipe)!
UPDATE embedding_recipes SET wanted = true WHERE recipe = :recipe;

-- name: deactivate()!
UPDATE embedding_recipes SET active = false WHERE active;

-- name: activate(recipe)!
UPDATE embedding_recipes SET active = true, wanted = false, closing = false WHERE recipe = :recipe;

-- name: rows()$
SELECT jsonb_agg(stored) FROM embedding_recipes stored;

-- name: replace_rows(rows)!
WITH replaced AS (DELETE FROM embedding_recipes RETURNING 1)
INSERT INTO embedding_recipes
SELECT stored.* FROM (SELECT count(*) FROM replaced) AS first, jsonb_populate_recordset(NULL::embedding_recipes, :rows) stored;

-- name: note_miss()!
UPDATE embedding_recipes SET misses = misses + 1 WHERE closing;

-- name: cancel_work(step)
DELETE FROM work WHERE step = :step RETURNING runs[1];

-- name: has_texts()$
SELECT EXISTS (SELECT FROM texts);

-- name: has_vectors()$
SELECT EXISTS (SELECT FROM {vectors});

-- name: create_index()!
CREATE INDEX {concurrently} IF NOT EXISTS {index} ON {vectors} USING hnsw (embedding halfvec_cosine_ops) WHERE current;

-- name: index_is_valid(index)$
SELECT EXISTS (SELECT FROM pg_index WHERE indexrelid = to_regclass(:index) AND indisvalid);

-- name: drop_tables()!
DROP TABLE {passages}, {vectors};

-- name: forget(recipe)!
-- An interrupted move of the store may have noted the set's indexes, to be built later.
WITH forgotten AS (DELETE FROM embedding_recipes WHERE recipe = :recipe)
UPDATE custody SET indexes = ARRAY(SELECT noted FROM unnest(indexes) AS noted WHERE strpos(noted, '_' || :recipe) = 0);

-- name: grants()
SELECT format('GRANT %%s %%s ON %%s TO %%s %%s', privilege_type, columns, relation::regclass,
              CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
              CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END)
FROM (SELECT oid, '', relacl FROM pg_class
      UNION ALL SELECT attrelid, format('(%%I)', attname), attacl FROM pg_attribute) AS rights (relation, columns, acl),
     aclexplode(acl)
WHERE relation IN ('api.passages'::regclass, 'vectors'::regclass);

-- name: drop_views()!
DROP VIEW api.passages, vectors;
