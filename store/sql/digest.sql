-- name: stories(since, until, most)
-- Each story that has an article in the period, with the date of the first such, the most widely reported first.
SELECT count(*) OVER (), period.dated_at, id, title, summary, method, outlets, sources
FROM (SELECT story_id, min(dated_at) AS dated_at FROM story_articles WHERE dated_at >= :since AND dated_at < :until
      GROUP BY story_id) AS period,
     LATERAL (SELECT * FROM api.stories WHERE id = story_id LIMIT 1) AS story
ORDER BY outlets DESC, articles DESC, last_at DESC, id LIMIT :most;

-- name: story(id)^
SELECT first_at, id, title, summary, method, outlets, sources FROM api.stories WHERE id = :id;

-- name: latest_date(until)$
SELECT max(dated_at) FROM story_articles WHERE dated_at < :until;
