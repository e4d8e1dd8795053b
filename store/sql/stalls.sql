-- name: waiting_copies()
-- Those of `copy_rows`. A migration's may wait for a slow source.
SELECT pid, query_start, bytes_processed FROM pg_stat_progress_copy JOIN pg_stat_activity AS session USING (pid)
WHERE session.datname = current_database() AND usename = current_user AND wait_event = 'ClientRead'
  AND starts_with(query, '/* rows in hand */');

-- name: end_session(pid, started)$
SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid = :pid AND query_start = :started;
