-- name: hold_realm(realm)!
SELECT pg_advisory_xact_lock(hashtextextended('kvarn realm ' || :realm, 0));

-- name: find(realm, key)^
SELECT id, key, name, true AS is_returning FROM people WHERE realm = :realm AND key = :key;

-- name: meet(realm, key, name)$
-- A person keeps the first spelling of their name, and a browser takes the latest name.
INSERT INTO people AS known (realm, key, name) VALUES (:realm, :key, :name)
ON CONFLICT (realm, key) DO UPDATE
SET seen_at = now(), name = CASE known.key WHEN '' THEN coalesce(excluded.name, known.name) ELSE known.name END
RETURNING id;

-- name: hand_over(stranger, person)!
WITH moved AS (UPDATE chats SET person = :person WHERE person = :stranger)
DELETE FROM interests WHERE person = :stranger;

-- name: erase(person)!
DELETE FROM people WHERE id = :person;

-- name: erase_realms(prefix)!
DELETE FROM people WHERE realm ^@ :prefix;

-- name: make_room(most)!
DELETE FROM people WHERE id IN (
    SELECT id FROM people WHERE id IN (SELECT id FROM people WHERE key = '' ORDER BY seen_at DESC OFFSET :most)
    FOR UPDATE SKIP LOCKED);

-- name: interests(person, faintest)
SELECT key, topic, now.weight, learnt_from, document_id FROM interests, faded(weight, learnt_from, learnt_at) AS now (weight)
WHERE person = :person AND abs(now.weight) >= :faintest ORDER BY now.weight DESC, key;

-- name: teach(person, key, topic, weight, learnt_from, document_id, strongest)*!
-- A statement replaces what was there. Hints add up, but never to a statement's weight, and never overturn one.
-- A search that is reloaded or narrowed counts once.
INSERT INTO interests AS known (person, key, topic, weight, learnt_from, document_id)
VALUES (:person, :key, :topic, :weight, :learnt_from, :document_id)
ON CONFLICT (person, key) DO UPDATE
SET learnt_at = now(),
    topic = CASE excluded.learnt_from WHEN 'said' THEN excluded.topic ELSE known.topic END,
    weight = CASE excluded.learnt_from WHEN 'said' THEN excluded.weight
             ELSE least(faded(known.weight, known.learnt_from, known.learnt_at) + excluded.weight, :strongest) END,
    learnt_from = CASE excluded.learnt_from WHEN 'read' THEN known.learnt_from ELSE excluded.learnt_from END,
    document_id = CASE WHEN known.document_id IS NOT NULL THEN excluded.document_id END
WHERE excluded.learnt_from = 'said' OR known.learnt_from <> 'said' AND NOT (
    excluded.learnt_from = 'searched' AND known.learnt_from = 'searched' AND known.learnt_at > now() - interval '10 minutes');

-- name: keep_strongest(person, most)!
DELETE FROM interests WHERE person = :person AND key IN (
    SELECT key FROM interests WHERE person = :person
    ORDER BY abs(faded(weight, learnt_from, learnt_at)) DESC, key OFFSET :most);

-- name: drop_interests(person, keys)!
DELETE FROM interests WHERE person = :person AND key = ANY(:keys::text[]);

-- name: drop_faded(faintest)!
DELETE FROM interests WHERE (person, key) IN (
    SELECT person, key FROM interests WHERE abs(faded(weight, learnt_from, learnt_at)) < :faintest FOR UPDATE SKIP LOCKED);

-- name: drop_absent(days)!
DELETE FROM people WHERE id IN (
    SELECT id FROM people
    WHERE key = '' AND seen_at < now() - make_interval(days => :days)
       OR key IS NULL AND NOT EXISTS (SELECT FROM chats WHERE person = people.id)
    FOR UPDATE SKIP LOCKED);

-- name: names(realm)
SELECT name FROM people WHERE realm = :realm AND name IS NOT NULL ORDER BY key;
