-- name: has_table(name)$
SELECT to_regclass(:name) IS NOT NULL;

-- name: custody()^
SELECT store, state, move, other FROM custody;

-- name: set_custody(store, state, move, other)!
UPDATE custody SET store = :store, state = :state, move = :move, other = :other;

-- name: take_turn()$
SELECT pg_try_advisory_lock(hashtextextended('kvarn move', 0));

-- name: end_turn()$
SELECT pg_advisory_unlock_all();

-- name: be_patient()^
SELECT count(set_config(name, '0', false)) FROM pg_settings
WHERE name IN ('statement_timeout', 'lock_timeout', 'transaction_timeout', 'idle_session_timeout');

-- name: stop_index_builds()!
-- A build outlives the service that began it, and would deadlock with the closing of its table.
SELECT pg_cancel_backend(pid) FROM pg_stat_progress_create_index JOIN pg_class ON oid = relid
WHERE datname = current_database() AND relnamespace = to_regnamespace('kvarn');

-- name: tables(without)
SELECT relname, pg_table_size(oid) FROM pg_class
WHERE relnamespace = to_regnamespace('kvarn') AND relkind IN ('r', 'p') AND NOT relispartition AND relname <> ALL(:without)
ORDER BY relname;

-- name: sequences()
SELECT format('%%I.%%I', schemaname, sequencename), last_value FROM pg_sequences
WHERE schemaname = 'kvarn' AND last_value IS NOT NULL;

-- name: set_sequence(name, value)$
SELECT setval(to_regclass(:name), :value);

-- name: defer_indexes()
-- Unique indexes stay, as rows are found by them.
WITH plain AS (
    SELECT indexrelid::regclass::text AS name, pg_get_indexdef(indexrelid) AS definition
    FROM pg_index JOIN pg_class ON oid = indexrelid
    WHERE relnamespace = 'kvarn'::regnamespace AND relkind = 'i' AND NOT (relispartition OR indisunique OR indisexclusion)
), noted AS (
    UPDATE custody SET indexes = ARRAY(SELECT unnest(indexes) UNION SELECT definition FROM plain)
)
SELECT name FROM plain;

-- name: deferred_indexes()$
SELECT indexes FROM custody;

-- name: index_built(definition)!
UPDATE custody SET indexes = array_remove(indexes, :definition);

-- name: can_host()^
SELECT has_database_privilege(current_database(), 'CREATE'),
       EXISTS (SELECT FROM pg_available_extension_versions
               WHERE name = 'vector' AND (installed OR trusted OR current_setting('is_superuser')::boolean));
