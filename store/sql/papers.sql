-- name: wordings(id)
SELECT id, array_to_string(section, ' > '), text FROM clauses WHERE document_id = :id ORDER BY position;

-- name: adopted_ids(pack)
SELECT id FROM issued WHERE pack = :pack AND adopted;

-- name: add_paper(id, pack, file, sha256, type, pages, scanned, gaps, readers, recipe)!
WITH named AS (UPDATE documents SET pack = :pack, file = :file WHERE id = :id AND pack IS NULL)
INSERT INTO papers VALUES (:id, :pack, :file, :sha256, :type, :pages, :scanned::int[], :gaps, :readers, :recipe);

-- name: to_read(id)^
SELECT file, type FROM work JOIN texts USING (document_id, revision) JOIN papers USING (document_id) WHERE id = :id;

-- name: clauses(id)
SELECT start_offset, end_offset, text, form, paragraph, page, section, number, lead_in, cell
FROM clauses WHERE document_id = :id ORDER BY position;

-- name: add_findings(id, verdicts, replicas)!
UPDATE clauses c
SET replicas = coalesce(v.found_by, '{}'), model_category = v.category, missed_by = coalesce(v.missed_by, '{}'),
    read_by = :replicas - coalesce(cardinality(v.missed_by), 0)
FROM clauses own
LEFT JOIN (
    SELECT key::int AS position, verdict.*
    FROM jsonb_each(:verdicts), jsonb_to_record(value) AS verdict (found_by text[], category text, missed_by text[])
) v USING (position)
WHERE own.document_id = :id AND c.document_id = :id AND c.position = own.position;

-- name: note_model(id, type, model, recipe)!
WITH noted AS (UPDATE papers SET type = :type, model = :model, model_recipe = :recipe WHERE document_id = :id)
INSERT INTO outbox (document_id, change) VALUES (:id, 'extracted');
