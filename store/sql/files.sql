-- name: hold_file(id)!
SELECT pg_advisory_xact_lock(hashtextextended(:id, 0));

-- name: hold_document(id)$
SELECT true FROM documents WHERE id = :id FOR KEY SHARE;

-- name: count_parts(id, sha256)$
SELECT count(*) FROM files WHERE document_id = :id AND sha256 = :sha256;

-- name: part(id, sha256, part)
SELECT bytes FROM files WHERE document_id = :id AND sha256 = :sha256 AND part = :part;

-- name: drop_unclaimed()!
-- A sender that stopped between storing a file and sending its event has left it.
DELETE FROM files
WHERE stored_at < now() - interval '30 days' AND NOT EXISTS (SELECT FROM documents WHERE id = document_id);
