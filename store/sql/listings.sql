-- name: name_files(ids, packs, files)!
UPDATE documents SET pack = named.pack, file = named.file
FROM unnest(:ids::text[], :packs::text[], :files::text[]) AS named (id, pack, file) WHERE documents.id = named.id;

-- name: forget(ids)!
-- The files that a forgotten manifest had removed are back in their packs.
WITH forgotten AS (DELETE FROM listings WHERE manifest_id = ANY(:ids::text[]) RETURNING pack, file, removed)
INSERT INTO outbox (document_id, change)
SELECT id, 'extracted' FROM forgotten, LATERAL (
    SELECT id FROM documents d WHERE (d.pack, d.file) = (forgotten.pack, forgotten.file) AND content IS NOT NULL OFFSET 0
) AS returned WHERE removed;

-- name: list_files(id, pack, files, hashes, causes)!
WITH dropped AS (
    UPDATE listings SET removed = true, manifest_id = :id WHERE pack = :pack AND file NOT IN (SELECT unnest(:files::text[]))
), announced AS (
    -- Also a file that is not shown yet, since it may be before this commits.
    INSERT INTO outbox (document_id, change)
    SELECT id, 'extracted' FROM documents d
    WHERE pack = :pack AND content IS NOT NULL
      AND (SELECT removed FROM listings l WHERE (l.pack, l.file) = (d.pack, d.file)) = (file IN (SELECT unnest(:files::text[])))
)
INSERT INTO listings
SELECT :pack, file, :id, decode(hash, 'hex'), cause, false
FROM unnest(:files::text[], :hashes::text[], :causes::text[]) AS line (file, hash, cause)
ON CONFLICT (pack, file) DO UPDATE
SET (manifest_id, sha256, unread, removed) = (excluded.manifest_id, excluded.sha256, excluded.unread, false);

-- name: files_in(pack)
SELECT id, file FROM documents WHERE pack = :pack AND file IS NOT NULL AND content IS NOT NULL ORDER BY file;

-- name: listed(pack)
SELECT file, encode(sha256, 'hex'), unread FROM listings WHERE pack = :pack AND NOT removed ORDER BY file;
