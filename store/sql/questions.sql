-- name: pack_members(packs)
SELECT number FROM documents JOIN terms ON document_id = id WHERE pack = ANY(:packs) AND part = 0;

-- name: titles(numbers)
SELECT number, title FROM terms JOIN texts USING (document_id)
WHERE number = ANY(:numbers) AND part = 0 AND title IS NOT NULL;

-- name: numbers_of(ids)
SELECT number FROM terms WHERE document_id = ANY(:ids) AND part = 0;

-- name: passages_within(ids, starts, ends)
SELECT p.document_id, p.text, halfvec_send(embedding)
FROM unnest(:ids::text[], :starts::int[], :ends::int[]) AS shown (id, first, last)
JOIN passages p ON p.document_id = shown.id AND start_offset < shown.last AND end_offset > shown.first
JOIN vectors v USING (document_id, digest)
ORDER BY position;
