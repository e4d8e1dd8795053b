-- name: record(now, activities, most_days)!
WITH seen AS (
    SELECT given.*, live::int AS arrivals, CASE WHEN live THEN ARRAY[:now::date] ELSE '{}' END AS arrival_days,
           CASE WHEN live AND known.arrivals > 0 THEN greatest(:now - last_seen - unwatched, '0') END AS gap
    FROM jsonb_to_recordset(:activities::jsonb) AS given (
        name text, events bigint, duplicates bigint, rejected bigint, failed bigint, live boolean, kind text,
        sent_by_kvarn boolean, document_days date[])
    LEFT JOIN sources AS known USING (name)
), noted AS (
    INSERT INTO sources AS known (name, kind, sent_by_kvarn, last_seen, typical_gap, arrivals, arrival_days, document_days)
    SELECT name, kind, sent_by_kvarn, :now, gap, arrivals, arrival_days, document_days FROM seen
    ON CONFLICT (name) DO UPDATE
    SET kind = excluded.kind, sent_by_kvarn = excluded.sent_by_kvarn, last_seen = :now, unwatched = '0',
        typical_gap = coalesce(0.9 * known.typical_gap + 0.1 * excluded.typical_gap, excluded.typical_gap, known.typical_gap),
        arrivals = known.arrivals + excluded.arrivals,
        arrival_days = ARRAY(SELECT DISTINCT unnest(known.arrival_days || excluded.arrival_days) ORDER BY 1 DESC LIMIT :most_days),
        document_days = ARRAY(SELECT DISTINCT unnest(known.document_days || excluded.document_days) ORDER BY 1 DESC LIMIT :most_days)
    WHERE excluded.kind IS NOT NULL
)
INSERT INTO source_hours AS known
SELECT name, date_trunc('hour', :now, 'UTC'), events, arrivals, coalesce(gap, '0'), duplicates, rejected, failed FROM seen
ON CONFLICT (source, start) DO UPDATE
SET events = known.events + excluded.events, arrivals = known.arrivals + excluded.arrivals,
    longest_gap = greatest(known.longest_gap, excluded.longest_gap), duplicates = known.duplicates + excluded.duplicates,
    rejected = known.rejected + excluded.rejected, failed = known.failed + excluded.failed;

-- name: keep_best_known(most)!
DELETE FROM sources
WHERE (SELECT count(*) FROM sources) > :most
  AND name IN (SELECT name FROM sources ORDER BY arrivals DESC, last_seen DESC OFFSET :most);

-- name: forget_hours(before)!
DELETE FROM source_hours WHERE start < :before;

-- name: watch(now, slack)!
WITH missed AS (
    UPDATE sources SET unwatched = unwatched + (:now - greatest(watched_until, last_seen))
    FROM source_watch WHERE watched_until < :now - :slack
)
INSERT INTO source_watch (watched_until) SELECT :now WHERE EXISTS (SELECT FROM sources)
ON CONFLICT (one) DO UPDATE SET watched_until = excluded.watched_until;

-- name: sources()
SELECT name, kind, sent_by_kvarn, last_seen, unwatched, typical_gap FROM sources ORDER BY name;

-- name: days(name)^
SELECT arrival_days, document_days FROM sources WHERE name = :name;

-- name: hours(name)
SELECT start, events, arrivals, longest_gap, duplicates, rejected, failed FROM source_hours
WHERE source = :name ORDER BY start;

-- name: unseen_since_alert(check_name, resolved)
SELECT name FROM sources JOIN alerts ON subject = name
WHERE check_name = :check_name AND (resolved_at IS NOT NULL) = :resolved AND opened_at > last_seen;

-- name: last_rejection()$
SELECT coalesce(max(id), 0) FROM rejections;

-- name: rejections(after, count, bytes)
SELECT id, CASE WHEN record_time IS NOT NULL THEN split_part(origin, ',', 1) END, coalesce(substr(raw, 1, :bytes), '')
FROM rejections WHERE id > :after ORDER BY id LIMIT :count;

-- name: count_failures(priority)$
SELECT count(*) FROM work WHERE state = 'failed' AND priority <= :priority;

-- name: work_by_source(failed, priority)
SELECT source, documents.kind, priority, count(*) FROM work JOIN documents ON documents.id = document_id
WHERE (state = 'failed') = :failed AND priority <= :priority GROUP BY 1, 2, 3;

-- name: backlog(live, priority)^
SELECT count(*), count(*) FILTER (WHERE priority = :live), count(*) FILTER (WHERE lease_until > now()),
       (SELECT coalesce(sum(done), 0)::bigint FROM tallies)
FROM work WHERE state <> 'failed' AND priority <= :priority;

-- name: feeds()
SELECT identity, subscribed FROM feeds;

-- name: failing_feeds(failures)
SELECT id FROM feeds WHERE subscribed AND (failures >= :failures OR failures > 0 AND next_poll_at IS NULL);
