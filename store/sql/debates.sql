-- name: debate(id)^
SELECT debate_id, title, spoken_on, count(*) OVER () FROM speeches JOIN texts USING (document_id)
WHERE debate_id = coalesce((SELECT debate_id FROM speeches WHERE document_id = :id), :id)
ORDER BY position, document_id LIMIT 1;

-- name: turns(id, offset, limit)
SELECT document_id, position, speaker, party, is_reply,
       (SELECT summary FROM api.summaries WHERE document_id = turn.document_id),
       (SELECT text FROM texts WHERE document_id = turn.document_id)
FROM (SELECT * FROM speeches WHERE debate_id = :id ORDER BY position, document_id OFFSET :offset LIMIT :limit) AS turn
ORDER BY position, document_id;
