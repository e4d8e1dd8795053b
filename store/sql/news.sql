-- name: period(since, until, language, recipe, most)^
-- Packed, since a row for each article would take longer to read than to rank. `meanings` are in the same order.
-- An article of no known outlet counts as one of its own.
SELECT string_agg(int8send(story_id) || int8send(coalesce(number, 0)) || float8send(date_part('epoch', dated_at))
                  || int4send(coalesce(outlet, hashtext(document_id))) || int4send(coalesce(octet_length(words) / 4, 0))
                  || boolsend(language IS NOT DISTINCT FROM :language) || boolsend(meaning IS NOT NULL), ''),
       string_agg(meaning, '')
FROM (SELECT * FROM story_articles WHERE dated_at >= :since AND dated_at < :until ORDER BY dated_at DESC LIMIT :most) AS a
LEFT JOIN LATERAL (SELECT number FROM terms WHERE document_id = a.document_id AND part = 0 LIMIT 1) AS indexed ON true
LEFT JOIN LATERAL (
    SELECT outlet, words, language, CASE recipe WHEN :recipe THEN halfvec_send(meaning) END AS meaning
    FROM sketches WHERE document_id = a.document_id LIMIT 1
) AS sketch ON true;

-- name: members(stories, since, until, most)
-- The latest articles of each story, those of the period first.
SELECT story, ARRAY(
    SELECT document_id FROM story_articles WHERE story_id = story
    ORDER BY dated_at >= :since AND dated_at < :until DESC, dated_at DESC, document_id LIMIT :most
)
FROM unnest(:stories::bigint[]) AS story;

-- name: stories_of(ids)
SELECT DISTINCT story_id FROM story_articles WHERE document_id = ANY(:ids::text[]);

-- name: reports(ids, kinds, characters)
SELECT document_id, revision, title, url, published_on, language, left(text, :characters),
       (SELECT dated_at FROM story_articles WHERE document_id = texts.document_id),
       coalesce(metadata ->> 'feed', substring(url, '//(?:[^/?#]*@)?(?:www\.)?([^/?#]+)'),
                (SELECT source FROM documents WHERE documents.id = document_id AND documents.kind = 'article')),
       metadata @> '{"teaser": true}', array_to_string(speakers, ', '), array_to_string(parties, ', ')
FROM texts WHERE document_id = ANY(:ids::text[]) AND kind = ANY(:kinds::text[]);
