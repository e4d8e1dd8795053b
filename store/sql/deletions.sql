-- name: record(name, added, deleted)!
INSERT INTO row_totals AS t VALUES (:name, :added, :deleted)
ON CONFLICT (name) DO UPDATE SET added = t.added + excluded.added, deleted = t.deleted + excluded.deleted;
