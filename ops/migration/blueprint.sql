-- name: columns(oid)
SELECT attname, concat_ws(' ', quote_ident(attname), format_type(atttypid, atttypmod),
        CASE WHEN attcollation <> typcollation THEN 'COLLATE ' || attcollation::regcollation END,
        CASE WHEN attnotnull THEN 'NOT NULL' END),
    CASE attidentity WHEN 'a' THEN 'ALWAYS' WHEN 'd' THEN 'BY DEFAULT' END,
    attgenerated::text, pg_get_expr(adbin, adrelid)
FROM pg_attribute JOIN pg_type t ON t.oid = atttypid LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
WHERE attrelid = :oid::oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum;

-- name: constraints(oid)
-- With whether each can wait for the rows. A check that binds a parent alone would turn away its children's rows.
SELECT conname, pg_get_constraintdef(oid), contype = 'x' OR NOT convalidated FROM pg_constraint
WHERE conrelid = :oid::oid AND contype IN ('p', 'u', 'c', 'x')
    AND NOT (contype = 'c' AND connoinherit AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = conrelid))
ORDER BY oid;

-- name: indexes(oid)
-- Those that no constraint makes, each with its definition from USING on.
SELECT i.relname, indisunique, substr(definition, strpos(definition, lead) + length(lead))
FROM pg_index JOIN pg_class i ON i.oid = indexrelid JOIN pg_class t ON t.oid = indrelid,
    pg_get_indexdef(indexrelid) AS definition, concat('.', quote_ident(t.relname), ' USING ') AS lead
WHERE indrelid = :oid::oid AND indisvalid
    AND NOT EXISTS (SELECT FROM pg_constraint WHERE (conrelid, conindid) = (indrelid, indexrelid) AND contype <> 'f')
ORDER BY indexrelid;

-- name: needs(oid)
-- What the table's definition rests on, each after what it rests on itself. An extension stands for its members.
WITH RECURSIVE walk (catalog, id, depth) AS (
    SELECT 'pg_class'::regclass::oid, :oid::oid, 0
    UNION SELECT 'pg_class'::regclass, indexrelid, 0 FROM pg_index WHERE indrelid = :oid::oid
    UNION SELECT 'pg_attrdef'::regclass, oid, 0 FROM pg_attrdef WHERE adrelid = :oid::oid
    UNION SELECT 'pg_constraint'::regclass, oid, 0 FROM pg_constraint WHERE conrelid = :oid::oid AND contype <> 'f'
    UNION
    SELECT refclassid, refobjid, depth + 1 FROM walk, LATERAL (
        SELECT catalog, id
        UNION ALL SELECT 'pg_constraint'::regclass, oid FROM pg_constraint
            WHERE catalog = 'pg_type'::regclass AND contypid = id
        UNION ALL SELECT 'pg_class'::regclass, typrelid FROM pg_type WHERE catalog = 'pg_type'::regclass AND oid = id
    ) AS part (part_catalog, part_id) JOIN pg_depend ON (classid, objid) = (part_catalog, part_id)
    WHERE depth < 20 AND refobjid >= 16384 AND refobjid <> id AND refclassid <> 'pg_namespace'::regclass
        AND (refclassid <> 'pg_class'::regclass OR refobjid IN (SELECT seqrelid FROM pg_sequence))
), needed AS (
    SELECT catalog, id, max(depth) AS depth FROM walk WHERE depth > 0 AND NOT EXISTS (
        SELECT FROM pg_depend WHERE (classid, objid) = (catalog, id) AND deptype IN ('e', 'i')
    ) GROUP BY catalog, id
)
SELECT o.type, coalesce(e.extname, o.identity), n.nspname, CASE o.type
    WHEN 'extension' THEN format('CREATE EXTENSION IF NOT EXISTS %%I SCHEMA %%I CASCADE', extname, nspname)
    WHEN 'function' THEN pg_get_functiondef(id)
    WHEN 'sequence' THEN (
        SELECT format('CREATE SEQUENCE %%s AS %%s INCREMENT %%s MINVALUE %%s MAXVALUE %%s START %%s %%s', o.identity,
            seqtypid::regtype, seqincrement, seqmin, seqmax, seqstart, CASE WHEN seqcycle THEN 'CYCLE' END)
        FROM pg_sequence WHERE seqrelid = id)
    WHEN 'collation' THEN (  -- the locale's column has had three names
        SELECT format('CREATE COLLATION %%s (provider = %%s, locale = %%L, deterministic = %%L%%s)', o.identity,
            CASE collprovider WHEN 'i' THEN 'icu' WHEN 'b' THEN 'builtin' ELSE 'libc' END,
            coalesce(j ->> 'colllocale', j ->> 'colliculocale', j ->> 'collcollate'), collisdeterministic::text,
            ', rules = ' || quote_literal(j ->> 'collicurules'))
        FROM pg_collation c, to_jsonb(c) AS j WHERE c.oid = id)
    WHEN 'type' THEN (
        SELECT CASE typtype
            WHEN 'e' THEN format('CREATE TYPE %%s AS ENUM (%%s)', o.identity, (
                SELECT string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder)
                FROM pg_enum WHERE enumtypid = id))
            WHEN 'c' THEN format('CREATE TYPE %%s AS (%%s)', o.identity, (
                SELECT string_agg(format('%%I %%s', attname, format_type(atttypid, atttypmod)), ', ' ORDER BY attnum)
                FROM pg_attribute WHERE attrelid = typrelid AND attnum > 0 AND NOT attisdropped))
            WHEN 'd' THEN concat_ws(' ', 'CREATE DOMAIN', o.identity, format_type(typbasetype, typtypmod),
                'COLLATE ' || nullif(typcollation, 0)::regcollation, 'DEFAULT ' || pg_get_expr(typdefaultbin, 0),
                CASE WHEN typnotnull THEN 'NOT NULL' END, (
                    SELECT string_agg(pg_get_constraintdef(oid), ' ') FROM pg_constraint
                    WHERE contypid = id AND contype = 'c' AND convalidated))
        END FROM pg_type WHERE oid = id)
    END
FROM needed CROSS JOIN pg_identify_object(catalog, id, 0) AS o
LEFT JOIN pg_extension e ON o.type = 'extension' AND e.oid = id
JOIN pg_namespace n ON n.oid = coalesce(extnamespace, to_regnamespace(o.schema))
WHERE o.type IN ('extension', 'function', 'sequence', 'collation', 'type') ORDER BY depth DESC, id;

-- name: is_there(kind, identity, schema)$
SELECT CASE :kind::text
    WHEN 'extension' THEN EXISTS (SELECT FROM pg_extension WHERE extname = :identity::text)
    ELSE :identity::text IN (
        SELECT (pg_identify_object(classid, objid, 0)).identity FROM pg_depend
        WHERE refclassid = 'pg_namespace'::regclass AND refobjid = to_regnamespace(quote_ident(:schema))
    )
END;

-- name: may_install(name)$
SELECT EXISTS (
    SELECT FROM pg_available_extension_versions WHERE name = :name AND (current_setting('is_superuser')::bool
        OR ((trusted OR NOT superuser) AND has_database_privilege(current_database(), 'CREATE')))
);

-- name: schema(name)^
-- Whether it exists, and whether this role may create in it, or create it.
SELECT count(*) > 0,
    coalesce(bool_or(has_schema_privilege(oid, 'CREATE')), has_database_privilege(current_database(), 'CREATE'))
FROM pg_namespace WHERE nspname = :name;

-- name: names_in(schema, besides)$
SELECT ARRAY(
    SELECT relname::text FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE nspname = :schema AND c.oid IS DISTINCT FROM to_regclass(:besides)
);

-- name: search_path()$
SELECT current_schemas(false)::text[];

-- name: extension_schemas()$
SELECT ARRAY(SELECT DISTINCT nspname::text FROM pg_extension JOIN pg_namespace n ON n.oid = extnamespace
    WHERE nspname <> 'pg_catalog');
