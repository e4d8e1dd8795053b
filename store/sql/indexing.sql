-- name: take_turn()$
SELECT pg_try_advisory_lock(hashtextextended('kvarn switch', 0));

-- name: end_turn()$
SELECT pg_advisory_unlock(hashtextextended('kvarn switch', 0));

-- name: drop_index()!
DROP INDEX CONCURRENTLY IF EXISTS {index};

-- name: analyse()!
ANALYZE {passages}, {vectors};

-- name: table_size(table)$
SELECT coalesce(pg_relation_size(to_regclass(:table)), 0);

-- name: build_memory()$
-- Few set the first, and a server that can spare the second has room for half as much again.
SELECT greatest(pg_size_bytes(current_setting('maintenance_work_mem')), pg_size_bytes(current_setting('shared_buffers')) / 2);

-- name: memory_setting()$
SELECT current_setting('maintenance_work_mem');

-- name: use_memory(amount)$
SELECT set_config('maintenance_work_mem', :amount, false);

-- name: build_alone()$
SELECT set_config('max_parallel_maintenance_workers', '0', false);

-- name: inserting(table, step)$
-- A session that waits for its client is not held up by the index.
SELECT (SELECT count(*) FROM pg_stat_progress_copy JOIN pg_stat_activity USING (pid, datname)
        WHERE datname = current_database() AND relid = to_regclass(:table) AND command = 'COPY FROM'
          AND wait_event IS DISTINCT FROM 'ClientRead')
       / nullif(count(DISTINCT worker), 0)::float8
FROM work WHERE state = 'running' AND step = :step;

-- name: bytes_waiting(step, priority)$
SELECT coalesce(sum(size), 0) FROM work WHERE state = 'waiting' AND step = :step AND priority <= :priority;

-- name: progress(table)$
-- Each phase counts from nothing, and all but one are short.
SELECT CASE WHEN phase ^@ 'building' THEN least(blocks_done::float8 / greatest(blocks_total, 1), 0.99)
            WHEN phase IN ('initializing', 'waiting for writers before build') THEN 0 ELSE 0.99 END
FROM pg_stat_progress_create_index
WHERE datname = current_database() AND relid = to_regclass(:table);
