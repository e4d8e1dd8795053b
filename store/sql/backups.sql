-- name: outlast_limits()^
-- The snapshot's transaction idles while pg_dump works. A row that a policy hides is an error.
SELECT set_config('idle_in_transaction_session_timeout', '0', false), set_config('row_security', 'off', false);

-- name: export_snapshot()$
SELECT pg_export_snapshot();

-- name: tables(schemas, without)
-- With an expression for each column's bytes. No setting changes a binary form, but some of them hold an oid.
SELECT nspname, relname, ARRAY(
    SELECT CASE WHEN typtype = 'b' AND typname !~ '^_?reg' AND (typelem = 0 OR typnamespace = 'pg_catalog'::regnamespace)
                THEN format('%%s(%%I)', typsend, attname) ELSE format('textsend(%%I::text)', attname) END
    FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
    WHERE attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped ORDER BY attname)
FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
WHERE nspname = ANY(:schemas) AND relkind = 'r' AND NOT (nspname = 'kvarn' AND relname = ANY(:without))
ORDER BY nspname, relname;

-- name: schema_version()$
SELECT version_num FROM alembic_version;

-- name: embedding_recipes()
SELECT to_jsonb(recipe.*) FROM embedding_recipes AS recipe;

-- name: pgvector_schema()$
SELECT nspname FROM pg_extension JOIN pg_namespace ON pg_namespace.oid = extnamespace WHERE extname = 'vector';

-- name: finds_pgvector()$
SELECT to_regtype('halfvec') IS NOT NULL;

-- name: users_own(schemas, has_store)
-- What dropping the schemas would take along, and Kvarn has not made.
WITH spaces AS (SELECT oid FROM pg_namespace WHERE nspname = ANY(:schemas)),
     inside AS (SELECT oid, relnamespace, relkind FROM pg_class WHERE relnamespace IN (TABLE spaces))
SELECT pg_describe_object(classid, objid, 0) FROM pg_depend
WHERE NOT :has_store AND refclassid = 'pg_namespace'::regclass AND refobjid IN (TABLE spaces)
  AND classid <> 'pg_default_acl'::regclass
UNION
SELECT oid::regclass::text FROM inside WHERE relnamespace = to_regnamespace('api') AND relkind IN ('r', 'p', 'm')
UNION
SELECT ev_class::regclass::text FROM pg_depend JOIN pg_rewrite ON classid = 'pg_rewrite'::regclass AND objid = oid
WHERE refclassid = 'pg_class'::regclass AND refobjid IN (SELECT oid FROM inside) AND ev_class NOT IN (SELECT oid FROM inside)
ORDER BY 1 LIMIT 3;

-- name: end_leftovers(program)$
-- The pg_restore of a command that was killed may still be at work.
SELECT count(pg_terminate_backend(pid, 5000)) FROM pg_stat_activity
WHERE datname = current_database() AND usename = current_user AND application_name = :program;

-- name: begin_restore()#
DROP SCHEMA IF EXISTS kvarn, api CASCADE;
CREATE SCHEMA kvarn;
CREATE SCHEMA api;
CREATE TABLE kvarn.unfinished_restore ();

-- name: end_restore()#
-- The copy owes none of the nights that have passed since the backup.
DROP TABLE unfinished_restore;
UPDATE custody SET state = 'open', nights_since = now();

-- name: lease_holders()$
SELECT ARRAY(SELECT DISTINCT lease FROM work WHERE state = 'running');
