-- name: pack_members(packs)
SELECT number FROM documents JOIN terms ON document_id = id WHERE pack = ANY(:packs) AND part = 0;

-- name: titles(numbers)
SELECT number, title FROM terms JOIN texts USING (document_id)
WHERE number = ANY(:numbers) AND part = 0 AND title IS NOT NULL;

-- name: numbers_of(ids)
SELECT number FROM terms WHERE document_id = ANY(:ids) AND part = 0;
