-- name: summary_sentences(id, method)$
SELECT sentences FROM summaries WHERE document_id = :id AND method = :method;

-- name: pack(id)$
SELECT pack FROM documents WHERE id = :id;

-- name: speakers(debate, id, reach)
WITH turns AS (
    SELECT row_number() OVER (ORDER BY position, document_id) AS number, document_id, speaker, party, is_reply
    FROM speeches WHERE debate_id = :debate
)
SELECT * FROM turns WHERE abs(number - (SELECT number FROM turns WHERE document_id = :id)) <= :reach ORDER BY number;

-- name: story_of(id)$
SELECT (SELECT sources FROM api.stories WHERE id = story_id) FROM story_articles WHERE document_id = :id;

-- name: languages(ids)
SELECT document_id, language FROM texts WHERE document_id = ANY(:ids::text[]);
