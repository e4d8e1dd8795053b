-- name: limit_lock_waits(wait)!
SELECT set_config('lock_timeout', :wait, false);

-- name: claim_table(table)!
-- Held until the connection ends, and so for as long as a killed run could still commit a piece.
SELECT pg_advisory_lock(hashtextextended('kvarn migrate into ' || :table, 0));

-- name: export_snapshot()$
SELECT pg_export_snapshot();

-- name: refers_to_itself(table)$
SELECT EXISTS (SELECT FROM pg_constraint WHERE conrelid = CAST(:table AS regclass) AND confrelid = conrelid);

-- name: flush_log()!
-- A commit that wrote to the log waits until all of the log before it is on disk, whoever wrote that and however.
SELECT pg_logical_emit_message(true, 'kvarn', '');
