-- name: count_in_order()!
-- The planner expects far too few keys, and its hash table would spill to disk.
SELECT set_config('enable_hashagg', 'off', true);

-- name: matching(pattern, pieces, limit)
WITH counted AS (
    SELECT key, count(*) AS articles FROM keywords
    WHERE key LIKE :pattern AND (:pieces::text[] = '{}' OR letter_pairs(key) @> ARRAY(
        SELECT unnest(letter_pairs(piece)) FROM unnest(:pieces::text[]) AS piece))
    GROUP BY key ORDER BY articles DESC, key LIMIT :limit
)
SELECT (SELECT mode() WITHIN GROUP (ORDER BY keyword)
        FROM (SELECT keyword FROM keywords WHERE key = counted.key ORDER BY id DESC LIMIT 20) AS latest), articles
FROM counted ORDER BY articles DESC, key;

-- name: of_document(id, most)
SELECT keyword FROM keywords WHERE document_id = :id ORDER BY id LIMIT :most;

-- name: keys_from(start, most)
-- Steps through the index from one key to the next.
WITH RECURSIVE found (key) AS (
    SELECT min(key) FROM keywords WHERE key >= :start
    UNION ALL
    SELECT (SELECT min(key) FROM keywords WHERE key > found.key) FROM found WHERE key ^@ :start
)
SELECT key FROM found WHERE key ^@ :start LIMIT :most;

-- name: links(key, most)^
SELECT mode() WITHIN GROUP (ORDER BY keyword), array_agg(document_id),
       (SELECT count(*) FROM keywords WHERE key = :key), (SELECT sum(id)::text FROM keywords WHERE key = :key)
FROM (SELECT keyword, document_id FROM keywords WHERE key = :key ORDER BY id DESC LIMIT :most) AS latest;

-- name: numbered(numbers)
SELECT document_id FROM terms WHERE number = ANY(:numbers::bigint[]) AND part = 0;

-- name: articles(ids, keyword, characters, most)
SELECT document_id, revision, title, url, published_on, language, left(text, :characters) FROM texts
WHERE document_id = ANY(:ids::text[])
ORDER BY strpos(lower(title), lower(:keyword)) > 0 DESC NULLS LAST, published_at DESC NULLS LAST, document_id
LIMIT :most;
