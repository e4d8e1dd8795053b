-- name: first_date(since, until)$
SELECT min(dated_at) FROM story_articles WHERE dated_at >= :since AND dated_at < :until;

-- name: keywords_between(since, until, most)
SELECT mode() WITHIN GROUP (ORDER BY keyword) FROM story_articles JOIN keywords USING (document_id)
WHERE dated_at >= :since AND dated_at < :until
GROUP BY key ORDER BY count(DISTINCT story_id) DESC, count(*) DESC, min(id) LIMIT :most;

-- name: keywords_of_stories(stories, most)
SELECT story, ARRAY(
    SELECT mode() WITHIN GROUP (ORDER BY keyword) FROM story_articles JOIN keywords USING (document_id)
    WHERE story_id = story GROUP BY key ORDER BY count(*) DESC, min(id) LIMIT :most
)
FROM unnest(:stories::bigint[]) AS story;

-- name: headlines(ids)
SELECT document_id, metadata ->> 'feed', title, url, language, dated_at
FROM story_articles JOIN texts USING (document_id) WHERE document_id = ANY(:ids::text[])
ORDER BY dated_at DESC, document_id;
