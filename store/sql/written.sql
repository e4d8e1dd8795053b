-- name: documents(ids)
SELECT id, document_id, kind, title, text, language, speakers, parties
FROM work JOIN texts USING (document_id, revision) WHERE id = ANY(:ids::bigint[]);

-- name: document(id)^
SELECT document_id, kind, title, text, language, speakers, parties FROM texts WHERE document_id = :id;

-- name: summary(id, by_model)^
SELECT method, summary, ARRAY(SELECT coalesce(a ->> 'statement', a ->> 'text') FROM jsonb_array_elements(arguments) AS a), tags
FROM summaries WHERE document_id = :id AND (:by_model OR method = 'builtin') ORDER BY method = 'builtin' LIMIT 1;

-- name: tags_in_use(most)
SELECT kind = 'article', language, tag, count(*)
FROM api.summaries JOIN texts USING (document_id), unnest(tags) AS tag
GROUP BY 1, 2, 3 ORDER BY 4 DESC, 3 LIMIT :most;

-- name: make_way(ids)!
WITH replaced AS (DELETE FROM summaries WHERE document_id = ANY(:ids::text[]) AND method <> 'builtin')
INSERT INTO outbox (document_id, change) SELECT unnest(:ids::text[]), 'summarised';

-- name: note_refusals(ids, recipe)!
UPDATE summaries SET refused_recipe = :recipe WHERE document_id = ANY(:ids::text[]) AND method = 'builtin';
