-- name: hold_pack(pack)!
SELECT FROM documents WHERE pack = :pack ORDER BY id FOR NO KEY UPDATE;

-- name: gone(pack)
SELECT id, context, text FROM (SELECT * FROM issued WHERE pack = :pack) was
FULL JOIN (SELECT id FROM clauses JOIN papers USING (document_id) WHERE pack = :pack) now USING (id)
WHERE now.id IS NULL ORDER BY removed, file, position;

-- name: new(pack)
SELECT document_id, position, section, text FROM api.requirements r
WHERE pack = :pack AND (SELECT i.id FROM issued i WHERE (i.pack, i.id) = (r.pack, r.id)) IS NULL ORDER BY file, position;

-- name: adopt(pack, ids, documents, positions)!
WITH moved AS (
    UPDATE clauses c SET id = known.id
    FROM unnest(:ids::text[], :documents::text[], :positions::int[]) AS known (id, document_id, position)
    WHERE (c.document_id, c.position) = (known.document_id, known.position) RETURNING c.document_id
), marked AS (
    UPDATE issued SET adopted = true WHERE pack = :pack AND id = ANY(:ids::text[])
), followed AS (
    UPDATE decisions SET document_id = (SELECT jsonb_object(:ids::text[], :documents::text[])) ->> id
    WHERE pack = :pack AND id = ANY(:ids::text[])
)
INSERT INTO outbox (document_id, change) SELECT DISTINCT document_id, 'extracted' FROM moved;

-- name: issue(pack)!
-- A pack's first matrix has no changes.
WITH compared AS (
    SELECT id, was.text AS before, now.text AS after, coalesce(now.document_id, was.document_id) AS document_id,
           coalesce(now.position, was.position) AS position, coalesce(now.file, was.file) AS file,
           coalesce(now.section, was.context) AS context
    FROM (SELECT * FROM issued WHERE pack = :pack AND NOT removed) was
    FULL JOIN (SELECT * FROM api.requirements WHERE pack = :pack) now USING (id)
    WHERE (was.document_id, was.position, was.file, was.context, was.text)
          IS DISTINCT FROM (now.document_id, now.position, now.file, now.section, now.text)
), recorded AS (
    INSERT INTO amendments (pack, document_id, id, change, file, before, after)
    SELECT :pack, document_id, id, CASE WHEN before IS NULL THEN 'added' WHEN after IS NULL THEN 'removed' ELSE 'changed' END,
           file, before, after
    FROM compared
    WHERE EXISTS (SELECT FROM issued WHERE pack = :pack)
      AND regexp_replace(before, '\s+', ' ', 'g') IS DISTINCT FROM regexp_replace(after, '\s+', ' ', 'g')
    ORDER BY file, position
)
INSERT INTO issued (pack, id, document_id, position, file, context, text, removed)
SELECT :pack, id, document_id, position, file, context, coalesce(after, before), after IS NULL FROM compared
ON CONFLICT (pack, id) DO UPDATE
SET (document_id, position, file, context, text, removed) = (
    excluded.document_id, excluded.position, excluded.file, excluded.context, excluded.text, excluded.removed);

-- name: changes(pack)
SELECT id, change, file, before, after, changed_at FROM amendments WHERE pack = :pack ORDER BY number;
