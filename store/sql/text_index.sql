-- name: add_terms(document_id, words, entries, length)*!
-- Postgres moves values out of a row only if it is over 2 kB. The spaces see to that, and compress to nothing.
INSERT INTO terms (number, length, part, document_id, words, entries)
SELECT number, :length, part - 1, :document_id, CASE part WHEN 1 THEN :words || repeat(' ', 2048) END,
       array_to_tsvector(string_to_array(entries, ' '))
FROM nextval('document_numbers') AS number, unnest(CAST(:entries AS text[])) WITH ORDINALITY AS parts (entries, part);

-- name: add_labels(ids)!
-- A value too long for an index is no name.
INSERT INTO labels
SELECT document_id, field, value
FROM texts, LATERAL (SELECT 'speaker', unnest(speakers) UNION SELECT 'party', unnest(parties)) AS label (field, value)
WHERE document_id = ANY(:ids) AND octet_length(value) < 2000;

-- name: collection()^
-- Exact for a small store and estimated for a large one: a running total would be a row that every worker waits for.
-- Numbers commit out of order, so the version sums the newest thousand. Ten minutes bound the wait for any straggler.
SELECT CASE WHEN count(*) < 1000 THEN count(*)
            ELSE greatest(count(*), (SELECT reltuples FROM pg_class WHERE oid = 'terms'::regclass)) END::bigint,
       greatest(avg(length), 1)::float8,
       concat_ws(' ', current_database(), pg_postmaster_start_time(), floor(extract(epoch FROM now()) / 600), (
           SELECT sum(number) FROM (SELECT number FROM terms WHERE part = 0 ORDER BY number DESC LIMIT 1000) AS newest
       ))
FROM (SELECT length FROM terms WHERE part = 0 ORDER BY number LIMIT 1000) AS sample;

-- name: postings(lookups)
-- ANY makes a quick index scan for each tsquery. One tsquery with ORs would test all its branches on every match.
-- A number and a length share one integer, since aggregating is a third of the work.
SELECT found.*
FROM unnest(CAST(:lookups AS text[])) WITH ORDINALITY AS wanted (lookup, position), LATERAL (
    SELECT string_agg(int8send(number << 24 | least(length, 0xFFFFFF)), '') FROM terms
    WHERE entries @@ ANY (CAST(string_to_array(lookup, ' ') AS tsquery[]))
) AS found
ORDER BY position;
