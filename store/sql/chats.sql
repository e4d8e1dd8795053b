-- name: speaker(chat, realm, days)^
SELECT people.id, key, name, known_since < begun_at FROM chats JOIN people ON people.id = person
WHERE chats.id = :chat AND realm = :realm AND spoken_at > now() - make_interval(days => :days);

-- name: resume(chat, person)!
INSERT INTO chats (id, person) VALUES (:chat, :person) ON CONFLICT (id) DO UPDATE SET spoken_at = now();

-- name: history(chat, days, most)
SELECT message, intent, turn, said_at FROM (SELECT * FROM turns WHERE chat = :chat ORDER BY id DESC LIMIT :most) AS latest
WHERE said_at > now() - make_interval(days => :days) ORDER BY id;

-- name: said(person, days, most)
SELECT message FROM (SELECT id AS own FROM chats WHERE person = :person ORDER BY spoken_at DESC LIMIT :most) AS latest,
LATERAL (SELECT id, message, said_at FROM turns WHERE chat = own ORDER BY id DESC LIMIT :most) AS spoken
WHERE said_at > now() - make_interval(days => :days) ORDER BY id DESC LIMIT :most;

-- name: deleted_since(since)$
-- A change bears the time when its transaction began, some while before it could be seen.
SELECT EXISTS (SELECT FROM (SELECT change, changed_at FROM outbox ORDER BY id DESC LIMIT 100000) AS latest
               WHERE change = 'deleted' AND changed_at >= :since - interval '30 seconds');

-- name: add_turn(chat, said_at, message, intent, turn, sources)!
INSERT INTO turns (chat, said_at, message, intent, turn, sources) VALUES (:chat, :said_at, :message, :intent, :turn, :sources);

-- name: keep_latest_chats(person, most)!
DELETE FROM chats WHERE id IN (SELECT id FROM chats WHERE person = :person ORDER BY spoken_at DESC OFFSET :most);

-- name: keep_latest_turns(person, size)!
DELETE FROM turns WHERE (chat, id) IN (
    SELECT chat, id FROM (
        SELECT chat, turns.id, sum(octet_length(message) + octet_length(intent) + octet_length(turn))
                               OVER (ORDER BY turns.id DESC) AS total
        FROM chats JOIN turns ON chat = chats.id WHERE person = :person) AS measured
    WHERE total > :size);

-- name: add_missteps(chat, role, kinds, details, sources)!
-- Adds none to a chat that is gone. Those of a browser's own model would be the public's way to fill the disk.
INSERT INTO chat_missteps (chat, role, kind, detail, sources)
SELECT chats.id, :role, kind, detail, :sources::text[]
FROM chats JOIN people ON people.id = person, unnest(:kinds::text[], :details::text[]) AS made (kind, detail)
WHERE chats.id = :chat AND key IS DISTINCT FROM '' FOR KEY SHARE OF chats;

-- name: drop_old_turns(days)!
DELETE FROM turns WHERE said_at <= now() - make_interval(days => :days);

-- name: drop_old_missteps(days)!
DELETE FROM chat_missteps WHERE occurred_at <= now() - make_interval(days => :days);

-- name: drop_old_chats(days)!
DELETE FROM chats WHERE spoken_at <= now() - make_interval(days => :days);
