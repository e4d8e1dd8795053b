-- name: try_turn()$
SELECT pg_try_advisory_lock(hashtext('kvarn.riksdag'));

-- name: take_turn()!
SELECT pg_advisory_lock(hashtext('kvarn.riksdag'));

-- name: sent_archives(kind)
SELECT year, built_at FROM riksdag_archives WHERE kind = :kind;

-- name: finish_archive(kind, years, built_at)!
INSERT INTO riksdag_archives SELECT :kind, unnest(:years::int[]), coalesce(:built_at, now())
ON CONFLICT (kind, year) DO UPDATE SET built_at = excluded.built_at;

-- name: positions()
SELECT kind, since, reached, listed_on FROM riksdag_positions ORDER BY kind DESC;

-- name: rewind(kind, day)!
INSERT INTO riksdag_positions AS known VALUES (:kind, :day, :day)
ON CONFLICT (kind) DO UPDATE SET since = least(known.since, :day), reached = least(known.reached, :day);

-- name: advance(kind, reached, today)!
UPDATE riksdag_positions SET reached = :reached, listed_on = :today WHERE kind = :kind;

-- name: newest_day(kind, source, since)$
SELECT max(published_on) FROM texts JOIN documents ON id = document_id
WHERE texts.kind = :kind AND source = :source AND published_on >= :since;

-- name: note(document_id, path, day, changed_at, record_id, since)!
INSERT INTO riksdag_listings AS known (document_id, path, changed_at, record_id)
SELECT document_id, path, changed_at, record_id
FROM unnest(:document_id::text[], :path::text[], :day::date[], :changed_at::timestamptz[], :record_id::text[])
    AS listed (document_id, path, day, changed_at, record_id)
WHERE (day >= :since OR EXISTS (SELECT FROM documents WHERE id = document_id))
  AND NOT EXISTS (SELECT FROM erasures WHERE id_sha256 = sha256(convert_to(document_id, 'UTF8')))
ON CONFLICT (document_id) DO UPDATE
SET (changed_at, record_id, replaced, due_at, attempts, problem) = (
    excluded.changed_at, excluded.record_id, known.changed_at IS NOT DISTINCT FROM excluded.changed_at, now(), 0, NULL)
WHERE (known.changed_at, known.record_id) IS DISTINCT FROM (excluded.changed_at, excluded.record_id);

-- name: settle_stored()!
UPDATE riksdag_listings AS listed SET due_at = NULL
WHERE due_at IS NOT NULL AND NOT EXISTS (SELECT FROM riksdag_owed WHERE document_id = listed.document_id);

-- name: due(moment, count)
SELECT document_id, path, changed_at, attempts FROM riksdag_owed
WHERE due_at <= :moment ORDER BY attempts, due_at LIMIT :count;

-- name: count_due()^
SELECT count(*), now() FROM riksdag_owed WHERE due_at <= now();

-- name: settle(ids)!
UPDATE riksdag_listings SET due_at = NULL, problem = NULL WHERE document_id = ANY(:ids);

-- name: postpone(id, problem)!
UPDATE riksdag_listings
SET attempts = attempts + 1, problem = :problem, due_at = now() + interval '10 minutes' * 2 ^ least(attempts, 7)
WHERE document_id = :id;

-- name: hurry()!
UPDATE riksdag_listings SET due_at = now() WHERE due_at > now();

-- name: waiting()
SELECT document_id, coalesce(problem, 'not asked for yet') FROM riksdag_owed ORDER BY attempts DESC, document_id;

-- name: follow(url)!
UPDATE riksdag_following SET url = :url;

-- name: following()^
SELECT url, ran_at, accepted, rejected, problems FROM riksdag_following;

-- name: round_is_due(minutes)$
SELECT url IS NOT NULL AND coalesce(now() >= greatest(ran_at + interval '1 minute' * :minutes, held_until), true)
FROM riksdag_following;

-- name: finish_round(accepted, rejected, problems, held_seconds)!
UPDATE riksdag_following
SET (ran_at, held_until, accepted, rejected, problems) = (
    now(), now() + interval '1 second' * :held_seconds, :accepted, :rejected, :problems::text[]);
