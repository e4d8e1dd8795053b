-- name: document(id)$
SELECT to_jsonb(d) || jsonb_build_object(
    'speaker', nullif(array_to_string(d.speakers, ', '), ''), 'party', nullif(array_to_string(d.parties, ', '), ''),
    'summary', s.summary, 'arguments', coalesce(s.arguments, '[]'), 'tags', coalesce(s.tags, '{}'), 'method', s.method,
    'debate_id', (SELECT debate_id FROM speeches WHERE document_id = :id)
)
FROM api.documents d LEFT JOIN api.summaries s ON s.document_id = d.id
WHERE d.id = :id;

-- name: standing(id)^
-- A reprocessing (priority 2 and up) brings no newer revision.
SELECT d.content IS NULL, d.pack IS NOT NULL AND d.file IS NULL, w.state, w.reason
FROM documents d LEFT JOIN work w ON w.document_id = d.id AND w.revision = d.revision AND w.priority < 2
WHERE d.id = :id
ORDER BY w.state = 'failed' DESC LIMIT 1;

-- name: is_empty()$
SELECT NOT EXISTS (SELECT FROM texts);

-- name: hold_texts(ids)
-- A text that is locked is on its way out, and waiting for it could deadlock.
SELECT document_id FROM texts WHERE document_id = ANY(:ids::text[]) FOR KEY SHARE SKIP LOCKED;
