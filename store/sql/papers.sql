-- name: wordings(id)
SELECT id, array_to_string(section, ' > '), text FROM clauses WHERE document_id = :id ORDER BY position;

-- name: adopted_among(pack, ids)
SELECT id FROM unnest(:ids::text[]) AS wanted (id)
WHERE (SELECT adopted FROM issued WHERE (pack, issued.id) = (:pack, wanted.id));

-- name: add_paper(id, pack, file, sha256, type, pages, scanned, gaps, readers, recipe, clauses)!
INSERT INTO papers (document_id, pack, file, sha256, type, pages, scanned, gaps, readers, recipe, clause_count)
VALUES (:id, :pack, :file, :sha256, :type, :pages, :scanned::int[], :gaps, :readers, :recipe, :clauses);

-- name: to_read(id)^
SELECT file, type FROM work JOIN texts USING (document_id, revision) JOIN papers USING (document_id) WHERE id = :id;

-- name: paper(id)^
SELECT file, type FROM papers WHERE document_id = :id;

-- name: requirements(id, by_model)^
SELECT coalesce(asked, 'builtin'), ARRAY(
    SELECT text FROM clauses
    WHERE document_id = :id AND CASE WHEN asked IS NULL THEN readers ELSE replicas END <> '{}' ORDER BY position)
FROM (SELECT CASE WHEN :by_model THEN model END AS asked FROM papers WHERE document_id = :id) AS paper;

-- name: clauses(id)
SELECT start_offset, end_offset, text, form, paragraph, page, section, number, lead_in, cell
FROM clauses WHERE document_id = :id ORDER BY position;

-- name: add_findings(id, verdicts, replicas)!
-- Where a replica gave no usable reply, what was found before stands.
-- No join, since the planner takes a new file for one row, and would go through every verdict for each clause.
UPDATE clauses
SET (replicas, model_category, missed_by, read_by) = (
    SELECT coalesce(v.found_by, '{}')
               || ARRAY(SELECT r FROM unnest(clauses.replicas) AS r WHERE v.missed_by <> '{}' AND r <> ALL(v.found_by)),
           coalesce(v.category, CASE WHEN v.missed_by <> '{}' THEN clauses.model_category END), coalesce(v.missed_by, '{}'),
           :replicas - coalesce(cardinality(v.missed_by), 0)
    FROM jsonb_to_record(coalesce(:verdicts -> position::text, '{}')) AS v (found_by text[], category text, missed_by text[]))
WHERE document_id = :id;

-- name: note_model(id, type, model, recipe)!
WITH noted AS (
    UPDATE papers SET type = :type, model_recipe = :recipe, model = CASE
        WHEN model IS NULL OR EXISTS (SELECT FROM clauses WHERE document_id = :id AND read_by > 0) THEN :model ELSE model END
    WHERE document_id = :id)
INSERT INTO outbox (document_id, change) VALUES (:id, 'extracted');
