-- name: standings(ids)
SELECT id, nextval('story_numbers'), (SELECT story_id FROM story_articles WHERE document_id = id),
       (SELECT min(received_at) FROM revisions WHERE document_id = id)
FROM unnest(:ids::text[]) AS id;

-- name: keep_to_indexes()!
SELECT set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true);

-- name: in_language(language, own, most)^
-- BETWEEN, here and below, keeps the order of two columns, which only the index that stops early can give.
SELECT count(*), coalesce(string_agg(words, ''), '') FROM (
    SELECT words FROM sketches WHERE language BETWEEN :language AND :language AND number <> ALL(:own::bigint[])
    ORDER BY language DESC, number DESC LIMIT :most
) AS latest;

-- name: in_outlet(outlet, own, most)^
SELECT count(*), coalesce(string_agg(words, ''), '') FROM (
    SELECT words FROM sketches WHERE outlet BETWEEN :outlet AND :outlet AND number <> ALL(:own::bigint[])
    ORDER BY outlet DESC, number DESC LIMIT :most
) AS latest;

-- name: index_clues(numbers)!
INSERT INTO clues
SELECT unnest(clues), dated_at, number FROM sketches WHERE number = ANY(:numbers::bigint[]);

-- name: take_turn()!
LOCK story_turn IN EXCLUSIVE MODE;

-- name: leads(numbers, reach, per_clue, most)
-- For each new article, those that share the most clues with it, leaving out the ones that are placed after it.
SELECT own.number, lead.number,
       (SELECT story_id FROM story_articles WHERE document_id = (SELECT document_id FROM sketches WHERE number = lead.number))
FROM sketches own, LATERAL (
    SELECT number
    FROM unnest(own.clues) AS wanted, LATERAL (
        SELECT ARRAY(
            (SELECT number FROM clues
             WHERE clue = wanted AND (dated_at, number) < (own.dated_at, own.number) AND dated_at >= own.dated_at - :reach
             ORDER BY dated_at DESC, number DESC LIMIT :per_clue)
            UNION ALL
            (SELECT number FROM clues
             WHERE clue = wanted AND (dated_at, number) > (own.dated_at, own.number) AND dated_at <= own.dated_at + :reach
             ORDER BY dated_at, number LIMIT :per_clue)
        ) AS sharers OFFSET 0
    ) AS nearest, unnest(sharers) AS number
    WHERE number < own.number OR number <> ALL(:numbers::bigint[])
    GROUP BY number ORDER BY sum(1 + 1 / cardinality(sharers)::float8) DESC, number DESC LIMIT :most
) AS lead
WHERE own.number = ANY(:numbers::bigint[]);

-- name: latest_articles(stories, recipe, most)
SELECT a.document_id, number, story_id, a.dated_at, (SELECT title FROM texts WHERE document_id = a.document_id),
       language, outlet, words, prominence, roles, halfvec_send(meaning)
FROM unnest(:stories::bigint[]) AS story, LATERAL (
    SELECT * FROM story_articles WHERE story_id BETWEEN story AND story ORDER BY story_id DESC, dated_at DESC LIMIT :most
) AS a, LATERAL (SELECT * FROM sketches WHERE document_id = a.document_id AND recipe = :recipe LIMIT 1) AS sketch
ORDER BY a.dated_at, number;

-- name: merge(gone, kept)!
-- A locked article is being edited or deleted. Its writer may be waiting for the turn, so this must not wait for it.
WITH moved AS (
    UPDATE story_articles SET story_id = :kept
    WHERE document_id = ANY(ARRAY(
        SELECT document_id FROM texts
        WHERE document_id = ANY(ARRAY(SELECT document_id FROM story_articles WHERE story_id = :gone FOR UPDATE SKIP LOCKED))
        FOR KEY SHARE SKIP LOCKED))
    RETURNING document_id
)
INSERT INTO outbox (document_id, change) SELECT document_id, 'regrouped' FROM moved;
