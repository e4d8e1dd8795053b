-- name: files_of_packs(ids)
SELECT id FROM documents WHERE pack IN (SELECT pack FROM documents WHERE id = ANY(:ids) AND file IS NULL);

-- name: drop_own_rows(ids)!
DELETE FROM decisions WHERE pack IN (SELECT pack FROM documents WHERE id = ANY(:ids) AND file IS NULL);

-- name: lock_documents(ids)
SELECT id FROM documents WHERE id = ANY(:ids) ORDER BY id FOR UPDATE;

-- name: drop_work(ids)
DELETE FROM work WHERE document_id = ANY(:ids) RETURNING runs[1];

-- name: drop_rejections(ids, numbers)
DELETE FROM rejections WHERE document_id = ANY(:ids) OR id = ANY(:numbers::bigint[]) RETURNING id, document_id, run;

-- name: drop_documents(ids)!
-- Every other table follows by cascade. The outbox keeps one row, the id alone, so that readers drop their copies too.
WITH dropped AS (DELETE FROM documents WHERE id = ANY(:ids)),
     originals AS (DELETE FROM files WHERE document_id = ANY(:ids)),
     history AS (DELETE FROM outbox WHERE document_id = ANY(:ids) RETURNING document_id)
INSERT INTO outbox (document_id, change)
SELECT document_id, 'deleted' FROM history UNION SELECT document_id, 'deleted' FROM texts WHERE document_id = ANY(:ids);

-- name: remember(ids)!
INSERT INTO erasures SELECT DISTINCT sha256(convert_to(id, 'UTF8')), now() FROM unnest(:ids::text[]) AS id
ON CONFLICT (id_sha256) DO UPDATE SET erased_at = excluded.erased_at;
