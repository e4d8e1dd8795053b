-- Each survey gives a subject and its measures, of which 0 is the best. ops/quality/suites.toml has their limits.
-- Each is one statement, so it sees the store at one moment, whatever is being written meanwhile.

-- name: kafka(subjects, expired, ahead, reason)
SELECT * FROM unnest(:subjects::text[], :expired::bigint[], :ahead::bigint[]) AS seen (subject, expired, ahead)
UNION ALL
SELECT origin, offsets[2]::bigint - offsets[1]::bigint + 1, 0
FROM rejections, regexp_match(origin, '(\d+) to (\d+)$') AS offsets WHERE reason = :reason;

-- name: ledger()
SELECT 'the ledger' AS subject, 0 AS offsets,
       greatest((SELECT sum(records) FROM positions) - coalesce(sum(accepted), 0), 0) AS records,
       abs(coalesce(sum(accepted - done), 0) - (SELECT count(*) FROM work) - (SELECT count(*) FROM rejections)) AS events
FROM tallies
UNION ALL
SELECT topic || ', partition ' || partition, abs(next_offset - records - skipped), 0, 0 FROM positions;

-- name: tables()
-- A table without a running total may grow back to its size, so its loss is remembered. The other tables hang on
-- documents, and are counted against those. Missteps with sources go whenever one of the sources is edited.
WITH counted (name, running, present) AS (
              SELECT 'documents', true, count(*) FROM documents
    UNION ALL SELECT 'positions', true, coalesce(sum(records), 0) FROM positions
    UNION ALL SELECT 'amendments', false, count(*) FROM amendments
    UNION ALL SELECT 'decisions', false, count(*) FROM decisions
    UNION ALL SELECT 'erasures', false, count(*) FROM erasures
    UNION ALL SELECT 'feed_addresses', false, count(*) FROM feed_addresses
    UNION ALL SELECT 'issued', false, count(*) FROM issued
    UNION ALL SELECT 'missteps', false, count(*) FROM missteps WHERE sources IS NULL
    UNION ALL SELECT 'model_calls', false, count(*) FROM model_calls
    UNION ALL SELECT 'outbox', false, count(*) FROM outbox
), compared AS (
    SELECT name, added, lost, present + coalesce(deleted, 0) AS known,
           greatest(added - deleted - present, CASE WHEN NOT running THEN lost END, 0) AS missing
    FROM counted LEFT JOIN row_totals USING (name)
), noted AS (
    INSERT INTO row_totals AS t (name, added, lost)
    SELECT name, known + missing, missing FROM compared
    WHERE (known + missing, missing) <> (coalesce(added, 0), coalesce(lost, 0)) ORDER BY name
    ON CONFLICT (name) DO UPDATE SET added = greatest(t.added, excluded.added), lost = excluded.lost
)
SELECT name AS subject, missing AS shrunk FROM compared ORDER BY name;

-- name: views()
SELECT subject, (to_regclass(subject) IS NULL)::int AS missing
FROM unnest(ARRAY['alerts', 'checks', 'decisions', 'documents', 'keywords', 'missteps', 'model_calls', 'passages',
                  'requirements', 'speeches', 'stories', 'story_articles', 'summaries']) AS name,
     concat('api.', name) AS subject;

-- name: originals()
SELECT id AS subject, abs(revision - coalesce(kept, 0)) AS revisions, coalesce(changed, 0) AS hashes,
       (wanted.sha256 IS DISTINCT FROM (
           SELECT sha256(coalesce(string_agg(bytes, '' ORDER BY part), '')) FROM files
           WHERE document_id = id AND sha256 = wanted.sha256 HAVING wanted.sha256 IS NOT NULL))::int AS files
FROM documents
LEFT JOIN (SELECT document_id, count(*) AS kept, count(*) FILTER (WHERE sha256(original) <> sha256) AS changed
           FROM revisions GROUP BY 1) AS r ON r.document_id = id
LEFT JOIN papers wanted ON wanted.document_id = id;

-- name: documents()
-- A manifest has no text. An article from before there were stories waits for its sketch, keywords and summary.
WITH preparing AS (
    SELECT DISTINCT document_id FROM work WHERE step = 'prepare'
), written AS (
    SELECT document_id FROM outbox WHERE change IN ('published', 'summarised', 'deleted')
    GROUP BY 1 HAVING max(id) = max(id) FILTER (WHERE change = 'summarised')
), summarised AS (
    SELECT document_id, bool_or(method = 'builtin') AS builtin, bool_or(method <> 'builtin') AS by_model
    FROM summaries GROUP BY 1
)
SELECT id AS subject,
       CASE WHEN content IS NULL OR pack IS NOT NULL AND file IS NULL THEN t.revision IS NOT NULL
            ELSE t.revision IS DISTINCT FROM d.revision AND preparing.document_id IS NULL END::int AS published,
       (t.kind <> 'tender' AND builtin IS NOT TRUE AND (t.kind <> 'article' OR preparing.document_id IS NULL)
        OR written.document_id IS NOT NULL AND by_model IS NOT TRUE)::int AS summaries,
       (t.kind IS NOT NULL AND (terms.document_id IS NULL OR coalesce(labelled, 0) <> (
           SELECT count(*) FROM (SELECT 1, unnest(speakers) UNION SELECT 2, unnest(parties)) AS label (field, value)
           WHERE octet_length(value) < 2000)))::int AS indexed,
       (t.kind = 'speech' AND s.document_id IS NULL)::int AS speeches,
       CASE WHEN t.kind = 'article' THEN
           NOT EXISTS (SELECT FROM story_articles WHERE document_id = d.id) OR coalesce((
               SELECT EXISTS (SELECT FROM unnest(k.clues) AS own WHERE NOT EXISTS (
                          SELECT FROM clues c WHERE (c.clue, c.dated_at, c.number) = (own, k.dated_at, k.number)))
                      OR EXISTS (SELECT unnest(tags) FROM summaries WHERE document_id = d.id AND method = 'builtin'
                                 EXCEPT SELECT keyword FROM keywords WHERE document_id = d.id)
               FROM sketches k WHERE document_id = d.id), preparing.document_id IS NULL) END::int AS stories,
       CASE WHEN t.kind IS NOT NULL THEN
           (published_at IS NULL) <> (published_on IS NULL)
           OR published_at NOT BETWEEN published_on - interval '2 days' AND published_on + interval '3 days'
           OR s.document_id IS NOT NULL AND spoken_on IS DISTINCT FROM published_on
           OR published_on NOT BETWEEN '1500-01-01' AND current_date + 31
           OR published_on IN ('1899-12-30', '1900-01-01', '1970-01-01') -- the zeros of computers' calendars
           OR published_on < '1970-01-01' AND (
               SELECT position(textsend(to_char(published_on, 'YYYY')) IN original) = 0 FROM revisions
               WHERE (document_id, revision) = (t.document_id, t.revision)) END::int AS dates
FROM documents d
LEFT JOIN texts t ON t.document_id = id
LEFT JOIN preparing ON preparing.document_id = id
LEFT JOIN written ON written.document_id = id
LEFT JOIN summarised ON summarised.document_id = id
LEFT JOIN speeches s ON s.document_id = id
LEFT JOIN terms ON terms.document_id = id AND part = 0
LEFT JOIN (SELECT document_id, count(*) AS labelled FROM labels GROUP BY 1) AS l ON l.document_id = id;

-- name: vectors()
-- The inner product gives the length, since it alone uses the processor's instructions for half precision.
SELECT id AS subject, CASE WHEN wanted = stored THEN 0 ELSE
           (SELECT count(*) FROM unnest(wanted) AS p FULL JOIN unnest(stored) AS v ON p = v WHERE p IS NULL OR v IS NULL)
       END AS missing, deviation AS length
FROM documents,
     LATERAL (SELECT array_agg(DISTINCT digest ORDER BY digest) AS wanted FROM passages WHERE document_id = id) AS p,
     LATERAL (SELECT array_agg(digest ORDER BY digest) AS stored, max(abs(1 + (embedding <#> embedding))) AS deviation
              FROM vectors WHERE document_id = id AND current) AS v;

-- name: texts()
-- OFFSET keeps the planner from decompressing the text anew for each measure. The last passage reaches its end.
SELECT t.document_id AS subject, (body !~ '\S' OR blank)::int AS empty,
       greatest(garbling(body), garbling(title), garbled) AS garbled,
       misquoted(body, cited) + astray + (right(body, -reach) ~ '\S')::int AS passages
FROM (SELECT document_id, title, text || '' AS body FROM texts OFFSET 0) AS t,
     LATERAL (
         SELECT coalesce(array_agg((start_offset, end_offset, text)::citation ORDER BY position), '{}') AS cited,
                coalesce(abs(max(position) + 1 - count(*)), 1)
                + count(*) FILTER (WHERE digest <> substr(sha256(textsend(text)), 1, 16)) AS astray,
                coalesce(max(end_offset), 0) AS reach
         FROM passages WHERE document_id = t.document_id
     ) AS p,
     LATERAL (
         SELECT coalesce(bool_or(summary !~ '\S'), false) AS blank, max(garbling(summary)) AS garbled
         FROM summaries WHERE document_id = t.document_id AND method <> 'builtin'
     ) AS s;

-- name: citations()
-- Apart from texts, so that the two heaviest surveys get a core each. An article's summary with no sentences is its title.
SELECT t.document_id AS subject, s.arguments, s.sentences,
       CASE WHEN kind = 'tender' THEN (
           SELECT coalesce(misquoted(body, array_agg((start_offset, end_offset, text)::citation ORDER BY start_offset))
                           + abs(count(*) - (SELECT clause_count FROM papers WHERE document_id = t.document_id)), 1)
           FROM clauses WHERE document_id = t.document_id) END AS requirements
FROM (SELECT document_id, kind, title, text || '' AS body FROM texts OFFSET 0) AS t,
     LATERAL (
         SELECT sum(misquoted(body, ARRAY(
                    SELECT a FROM jsonb_populate_recordset(NULL::citation, arguments) AS a ORDER BY start_offset
                ))) AS arguments,
                count(*) FILTER (WHERE method = 'builtin' AND summary <> coalesce((
                    SELECT string_agg(left(right(' ' || body, -1 - (span -> 0)::int), (span -> 1)::int - (span -> 0)::int), ' ')
                    FROM jsonb_array_elements(sentences) AS span), CASE WHEN kind = 'article' THEN title END, '')
                ) AS sentences
         FROM summaries WHERE document_id = t.document_id
     ) AS s;

-- name: rates()
-- An attempt is what a role did about one document within a minute. Each role's latest attempts are held against all
-- before them, with room for chance: three standard errors. A few show a sudden fault, and many a slight one.
WITH attempts AS (
    SELECT role, row_number() OVER (PARTITION BY role ORDER BY max(at) DESC) AS age, max(at) > now() - interval '1 day' AS new,
           least(sum(misstep)::float8 / greatest(sum(call), 1), 1) AS missteps, max(fallback) AS fallbacks
    FROM (SELECT role, coalesce(document_id, id::text), called_at, 1, (document_id IS NULL AND outcome <> 'accepted')::int, 0
          FROM model_calls
          UNION ALL
          SELECT role, coalesce(document_id, '#' || id), occurred_at, 0, (kind <> 'fallback')::int, (kind = 'fallback')::int
          FROM missteps WHERE sources IS NULL) AS logged (role, about, at, call, misstep, fallback)
    WHERE role NOT IN ('assistant', 'narrator', 'desk') -- they answer questions, and write nothing that is stored
    GROUP BY role, about, date_trunc('minute', at)
), windows AS (
    SELECT role, kind, highest, count(*) FILTER (WHERE latest) AS size, avg(faults) FILTER (WHERE latest) AS rate,
           CASE WHEN count(*) FILTER (WHERE NOT latest) >= 20 THEN avg(faults) FILTER (WHERE NOT latest) END AS usual
    FROM attempts, unnest(ARRAY[10, 100, 1000]) AS most, LATERAL (SELECT new AND age <= most AS latest) AS l,
         LATERAL (VALUES ('missteps', missteps, 0.8), ('fallbacks', fallbacks, 0.5)) AS measured (kind, faults, highest)
    GROUP BY role, kind, highest, most HAVING count(*) FILTER (WHERE latest) >= 5
), judged AS (
    SELECT DISTINCT ON (role, kind) *
    FROM windows, LATERAL (
        SELECT usual + greatest(usual, 0.05) + 3 * sqrt(greatest(usual * (1 - usual), 0.05) / size) AS allowed
    ) AS a, LATERAL (SELECT greatest(rate - least(allowed, highest), 0) AS excess) AS e
    ORDER BY role, kind, excess DESC
)
SELECT concat(role, ', ', round(100 * rate), ' in 100 over its latest ', size, ' documents',
              ', usually ' || round(100 * usual)) AS subject,
       CASE kind WHEN 'missteps' THEN excess END AS missteps, CASE kind WHEN 'fallbacks' THEN excess END AS fallbacks
FROM judged;
