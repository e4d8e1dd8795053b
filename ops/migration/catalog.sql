-- name: parts_of_name(typed)$
SELECT parse_ident(:typed)::name[]::text[];

-- name: find(name)^
SELECT nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE c.oid = to_regclass(:name) AND relkind IN ('r', 'p', 'v', 'm', 'f');

-- name: default_schema()$
-- Where none of the search path's schemas exists yet, it is the first that the path names.
SELECT coalesce(current_schema(), (
    SELECT (parse_ident(entry[1]))[1]
    FROM regexp_matches(current_setting('search_path'), '("(?:[^"]|"")+"|[^\s,"]+)', 'g') AS entry
    WHERE entry[1] NOT IN ('"$user"', '$user') LIMIT 1
));

-- name: members(names)
-- The tables themselves, then their partitions and inheritance children at any depth.
WITH RECURSIVE tree (oid, below) AS (
    SELECT to_regclass(name)::oid, false FROM unnest(:names::text[]) AS name
    UNION SELECT inhrelid, true FROM pg_inherits JOIN tree ON inhparent = tree.oid
)
SELECT nspname, relname, c.oid, relkind::text, relpersistence = 'p',
    CASE WHEN reltuples > 0 OR (reltuples = 0 AND relpages > 0) THEN reltuples::bigint END,
    ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped)
FROM tree JOIN pg_class c USING (oid) JOIN pg_namespace n ON n.oid = relnamespace ORDER BY below, c.oid;

-- name: ancestors(oid)$
WITH RECURSIVE tree (oid) AS (
    SELECT inhparent FROM pg_inherits WHERE inhrelid = :oid::oid
    UNION SELECT inhparent FROM pg_inherits JOIN tree ON inhrelid = tree.oid
)
SELECT ARRAY(SELECT oid FROM tree);

-- name: size(oids)$
SELECT coalesce(sum(pg_table_size(oid)), 0)::bigint FROM unnest(:oids::oid[]) AS oid;

-- name: attributes(oid)
-- A type that is not built in comes with its schema, so that its name means the same under any search path.
SELECT attname, concat(
        CASE WHEN pg_type_is_visible(atttypid) THEN nullif(typnamespace::regnamespace::text, 'pg_catalog') || '.' END,
        format_type(atttypid, atttypmod)
    ), (
        WITH RECURSIVE chain (type, modifier, depth) AS (
            SELECT atttypid, atttypmod, 0
            UNION ALL SELECT typbasetype, typtypmod, depth + 1
            FROM chain JOIN pg_type t ON t.oid = type AND typtype = 'd'
        )
        SELECT regexp_replace(format_type(type, modifier), '^.*\.', '') FROM chain ORDER BY depth DESC LIMIT 1
    ),
    attgenerated <> '',
    attnotnull AND NOT atthasdef AND attidentity = '' AND typdefault IS NULL
FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
WHERE attrelid = :oid::oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum;

-- name: unique_indexes(oid)
-- Those over whole columns and all rows, the primary key first, with whether their columns are NOT NULL.
SELECT array_agg(attname::text ORDER BY place), bool_and(attnotnull)
FROM pg_index, unnest(indkey::int2[]) WITH ORDINALITY AS k (number, place), pg_attribute
WHERE indrelid = :oid::oid AND indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL
    AND place <= indnkeyatts AND attrelid = indrelid AND attnum = number
GROUP BY indexrelid, indisprimary ORDER BY indisprimary DESC, count(*), indexrelid;

-- name: references(oids)
-- Foreign keys into these tables, without the copies that Postgres makes of them for partitions.
WITH keys AS (SELECT * FROM pg_constraint WHERE contype = 'f' AND confrelid = ANY(:oids::oid[]))
SELECT cn.nspname, c.relname, pn.nspname, p.relname, conname,
    ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = conrelid AND attnum = ANY(conkey)
        ORDER BY array_position(conkey, attnum)),
    ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = confrelid AND attnum = ANY(confkey)
        ORDER BY array_position(confkey, attnum)),
    CASE confdeltype WHEN 'c' THEN 'CASCADE' WHEN 'n' THEN 'SET NULL' WHEN 'd' THEN 'SET DEFAULT' END,
    pg_get_constraintdef(keys.oid), confrelid::regclass::text
FROM keys
JOIN pg_class c ON c.oid = conrelid JOIN pg_namespace cn ON cn.oid = c.relnamespace
JOIN pg_class p ON p.oid = confrelid JOIN pg_namespace pn ON pn.oid = p.relnamespace
WHERE conparentid NOT IN (SELECT oid FROM keys) ORDER BY keys.oid;

-- name: sequences(oid)
-- A sequence is the column's own if the column is an identity, or a serial that holds the plain numbers.
SELECT attname, nspname, relname, seqincrement,
    has_sequence_privilege(seqrelid, 'SELECT'), has_sequence_privilege(seqrelid, 'UPDATE'),
    atttypid IN ('int2'::regtype, 'int4'::regtype, 'int8'::regtype) AND coalesce(
        pg_get_expr(adbin, adrelid) = format('nextval(%%L::regclass)', seqrelid::regclass), true
    ),
    coalesce(owned = seqrelid, false), format_type(seqtypid, NULL),
    format('INCREMENT %%s MINVALUE %%s MAXVALUE %%s START %%s CACHE %%s %%s',
        seqincrement, seqmin, seqmax, seqstart, seqcache, CASE WHEN seqcycle THEN 'CYCLE' ELSE 'NO CYCLE' END)
FROM pg_attribute
LEFT JOIN pg_attrdef d ON (adrelid, adnum) = (attrelid, attnum)
LEFT JOIN LATERAL (
    SELECT objid AS owned FROM pg_depend JOIN pg_sequence ON seqrelid = objid
    WHERE (classid, refclassid, refobjid, refobjsubid) = ('pg_class'::regclass, 'pg_class'::regclass, attrelid, attnum)
    LIMIT 1
) AS ownership ON true
JOIN pg_sequence ON CASE WHEN attidentity <> '' THEN seqrelid = owned ELSE seqrelid IN (
    SELECT refobjid FROM pg_depend
    WHERE (classid, objid, refclassid) = ('pg_attrdef'::regclass, d.oid, 'pg_class'::regclass)
) END
JOIN pg_class c ON c.oid = seqrelid JOIN pg_namespace n ON n.oid = relnamespace
WHERE attrelid = :oid::oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum;

-- name: comment(name)$
SELECT obj_description(to_regclass(:name), 'pg_class');
