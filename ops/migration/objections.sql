-- name: leave_mark(high, low)$
SELECT pg_advisory_xact_lock(:high::int, :low::int);

-- name: sees_mark(high, low)$
SELECT EXISTS (
    SELECT FROM pg_locks JOIN pg_database d ON d.oid = database
    WHERE locktype = 'advisory' AND (classid, objid) = (:high::int::oid, :low::int::oid)
        AND datname = current_database()
);

-- name: is_read_only()$
SELECT pg_is_in_recovery() OR current_setting('default_transaction_read_only')::bool;

-- name: syncs_to_disk()$
SELECT current_setting('fsync')::bool;

-- name: subscribes(oids)$
SELECT EXISTS (SELECT FROM pg_subscription_rel WHERE srrelid = ANY(:oids::oid[]));

-- name: publishes_deletes(oids)$
-- NULL where no publication has the table.
SELECT bool_or(pubdelete) FROM pg_publication JOIN pg_publication_tables USING (pubname)
JOIN pg_namespace n ON nspname = schemaname JOIN pg_class c ON (relnamespace, relname) = (n.oid, tablename)
WHERE c.oid = ANY(:oids::oid[]);

-- name: run_on_delete(oids)
WITH firing (state) AS (
    VALUES ('A'), (CASE current_setting('session_replication_role') WHEN 'replica' THEN 'R' ELSE 'O' END)
)
SELECT 'trigger', tgname, tgrelid::regclass::text FROM pg_trigger
WHERE tgrelid = ANY(:oids::oid[]) AND NOT tgisinternal AND tgtype & 8 > 0 AND tgenabled::text IN (TABLE firing)
UNION ALL
SELECT 'rule', rulename, ev_class::regclass::text FROM pg_rewrite
WHERE ev_class = ANY(:oids::oid[]) AND ev_type = '4' AND ev_enabled::text IN (TABLE firing);

-- name: row_security(oid)^
SELECT relrowsecurity, row_security_active(oid) FROM pg_class WHERE oid = :oid::oid;

-- name: has_right(oid, right)$
SELECT has_table_privilege(:oid::oid, :right);

-- name: has_large_objects()$
SELECT EXISTS (SELECT FROM pg_largeobject_metadata);
