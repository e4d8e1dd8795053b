-- name: packs_of_manifests(ids)
SELECT id, pack FROM documents WHERE id = ANY(:ids) AND pack IS NOT NULL AND file IS NULL;

-- name: files_of_pack(pack, prefix)
-- Also those that were stored for an event that was never sent, and the id that the team's own rows are announced under.
SELECT id FROM documents WHERE pack = :pack
UNION SELECT document_id FROM outbox WHERE document_id = :prefix AND change = 'decided'
UNION SELECT document_id FROM files
WHERE document_id ^@ :prefix AND NOT EXISTS (SELECT FROM documents WHERE id = document_id);

-- name: drop_own_rows(packs)!
DELETE FROM decisions WHERE pack = ANY(:packs::text[]);

-- name: lock_documents(ids)
SELECT id FROM documents WHERE id = ANY(:ids) ORDER BY id FOR UPDATE;

-- name: lock_texts(ids)!
-- Waits for those who announce a change under this lock alone, so that their rows are erased too.
SELECT FROM texts WHERE document_id = ANY(:ids) FOR UPDATE;

-- name: drop_work(ids)
DELETE FROM work WHERE document_id = ANY(:ids) RETURNING runs[1];

-- name: drop_rejections(ids, numbers)
DELETE FROM rejections WHERE document_id = ANY(:ids) OR id = ANY(:numbers::bigint[]) RETURNING id, document_id, run;

-- name: rows_to_drop(ids, packs)
-- In the tables that `kvarn check` keeps totals of.
          SELECT 'amendments', count(*) FROM amendments WHERE document_id = ANY(:ids)
UNION ALL SELECT 'decisions', count(*) FROM decisions WHERE document_id = ANY(:ids) OR pack = ANY(:packs::text[])
UNION ALL SELECT 'documents', count(*) FROM documents WHERE id = ANY(:ids)
UNION ALL SELECT 'issued', count(*) FROM issued WHERE document_id = ANY(:ids)
UNION ALL SELECT 'missteps', count(*) FROM missteps WHERE document_id = ANY(:ids)
UNION ALL SELECT 'model_calls', count(*) FROM model_calls WHERE document_id = ANY(:ids)
UNION ALL SELECT 'outbox', count(*) FROM outbox WHERE document_id = ANY(:ids);

-- name: drop_mentions(ids)!
-- A failed check names examples, each between these quotation marks.
WITH named AS (
    SELECT '“' || id || '”' AS mention, 'It named a document that has been erased. Run `kvarn check` again.' AS instead
    FROM unnest(:ids::text[]) AS id
), results AS (
    UPDATE check_results SET message = instead FROM named WHERE strpos(message, mention) > 0
), told AS (
    UPDATE alerts SET message = instead FROM named WHERE strpos(message, '“') > 0 AND strpos(message, mention) > 0
)
DELETE FROM accepted_findings WHERE subject = ANY(:ids);

-- name: drop_documents(ids)!
-- Every other table follows by cascade. The outbox keeps one row, the id alone, so that readers drop their copies too.
WITH dropped AS (DELETE FROM documents WHERE id = ANY(:ids)),
     originals AS (DELETE FROM files WHERE document_id = ANY(:ids)),
     history AS (DELETE FROM outbox WHERE document_id = ANY(:ids) RETURNING document_id)
INSERT INTO outbox (document_id, change)
SELECT document_id, 'deleted' FROM history UNION SELECT document_id, 'deleted' FROM texts WHERE document_id = ANY(:ids);

-- name: drop_from_chats(ids)!
-- A trigger does this as a text goes, but a document may have none just now.
SELECT drop_from_chats(:ids::text[]);

-- name: remember(ids)!
INSERT INTO erasures SELECT DISTINCT sha256(convert_to(id, 'UTF8')), now() FROM unnest(:ids::text[]) AS id
ON CONFLICT (id_sha256) DO UPDATE SET erased_at = excluded.erased_at;
