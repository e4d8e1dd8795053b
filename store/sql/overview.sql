-- name: failed_items(limit, offset)
WITH chosen AS (
    (SELECT false AS is_rejection, id FROM work WHERE state = 'failed' ORDER BY id DESC LIMIT :limit::bigint + :offset)
    UNION ALL
    (SELECT true, id FROM rejections ORDER BY id DESC LIMIT :limit::bigint + :offset)
    ORDER BY is_rejection, id DESC LIMIT :limit OFFSET :offset
)
SELECT coalesce(w.document_id, concat('rejected', chr(58), r.id)), coalesce(w.step, r.origin),
       left(coalesce(w.reason, r.reason, ''), 2000), NOT is_rejection OR r.record_time IS NOT NULL
FROM chosen
LEFT JOIN work w ON w.id = chosen.id AND NOT is_rejection
LEFT JOIN rejections r ON r.id = chosen.id AND is_rejection
ORDER BY is_rejection, chosen.id DESC;

-- name: missteps(limit, offset)
SELECT kind, model, 1, occurred_at, left(detail, 2000), document_id FROM missteps
ORDER BY id DESC LIMIT :limit OFFSET :offset;

-- name: missteps_by_kind(among)
SELECT kind, model, times, occurred_at, left(detail, 2000), document_id
FROM (SELECT max(id) AS id, count(*) AS times
      FROM (SELECT id, kind, model FROM missteps ORDER BY id DESC LIMIT :among) AS latest GROUP BY kind, model) AS kinds
JOIN missteps USING (id) ORDER BY times DESC, id DESC;

-- name: sources(limit, offset)
WITH objections AS (
    SELECT subject AS name, array_agg(check_name ORDER BY check_name) AS checks FROM alerts
    WHERE resolved_at IS NULL GROUP BY subject
), chosen AS (
    SELECT name, last_seen, checks FROM sources LEFT JOIN objections USING (name)
    ORDER BY checks IS NULL, last_seen DESC, name LIMIT :limit OFFSET :offset
)
SELECT name, last_seen, coalesce(checks, '{}'), day.* FROM chosen, LATERAL (
    SELECT coalesce(sum(events), 0)::bigint, coalesce(sum(duplicates), 0)::bigint,
           coalesce(sum(rejected), 0)::bigint, coalesce(sum(failed), 0)::bigint
    FROM source_hours WHERE source = name AND start > now() - interval '24 hours') AS day
ORDER BY checks IS NULL, last_seen DESC, name;

-- name: feeds(limit, offset)
SELECT coalesce(title, origin), succeeded_at, next_poll_at, failures, error FROM feeds WHERE subscribed
ORDER BY failures DESC, 1, id LIMIT :limit OFFSET :offset;
