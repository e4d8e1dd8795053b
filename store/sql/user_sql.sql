-- name: sees_too_much()$
SELECT has_schema_privilege('kvarn', 'USAGE') OR pg_has_role('pg_read_server_files', 'MEMBER');

-- name: settle()!
SELECT set_config('search_path', 'api, public', true), set_config('cursor_tuple_fraction', '1', true),
       set_config('jit', 'off', true), set_config('idle_in_transaction_session_timeout', '10s', true);

-- name: settle_session(milliseconds)!
SELECT set_config('search_path', 'api, public', false), set_config('default_transaction_read_only', 'on', false),
       set_config('jit', 'off', false), set_config('statement_timeout', :milliseconds, false);

-- name: limit_time(milliseconds)!
SELECT set_config('statement_timeout', :milliseconds, true);

-- name: fetch_rows(cursor, max_rows, max_bytes)
SELECT * FROM api.fetch_rows(CAST(:cursor AS refcursor), :max_rows, :max_bytes);
