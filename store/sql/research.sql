-- name: requirements(pack, words, categories, strengths, phases, file, offset, limit)
SELECT count(*) OVER (), id, document_id, file, page, section, number, lead_in, start_offset, text, category, strength, phase
FROM api.requirements
WHERE pack = :pack AND strpos(lower(file), lower(normalize(:file))) > 0
  AND (category = ANY(:categories::text[]) OR :categories::text[] = '{}')
  AND (strength = ANY(:strengths::text[]) OR :strengths::text[] = '{}')
  AND (phase = ANY(:phases::text[]) OR :phases::text[] = '{}')
  AND NOT EXISTS (SELECT FROM unnest(:words::text[]) AS word
                  WHERE strpos(lower(concat_ws(' ', section, number, lead_in, text)), lower(normalize(word))) = 0)
ORDER BY file, document_id, position OFFSET :offset LIMIT :limit;

-- name: categories(pack)
SELECT DISTINCT category FROM api.requirements WHERE pack = :pack ORDER BY category;

-- name: page_at(id, offset)$
SELECT page FROM clauses WHERE document_id = :id AND end_offset > :offset ORDER BY start_offset LIMIT 1;

-- name: speeches_before(id)$
SELECT place FROM (
    SELECT document_id, row_number() OVER (ORDER BY position, document_id) - 1 AS place FROM speeches
    WHERE debate_id = (SELECT debate_id FROM speeches WHERE document_id = :id)
) AS debate WHERE document_id = :id;
