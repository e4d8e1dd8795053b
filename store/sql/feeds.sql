-- name: read(ids)
-- Those that fail come last, so that they are polled last.
SELECT id, identity, url, origin, login, full_text, subscribed, title, folder, entries, etag, modified, digest,
       next_poll_at, not_before, polled_at, succeeded_at, failures, error, message, outcome, sent, run, sent_in_run
FROM feeds WHERE id = ANY(:ids) ORDER BY failures > 0, id;

-- name: subscribed()
SELECT id FROM feeds WHERE subscribed;

-- name: due()
SELECT id FROM feeds WHERE subscribed AND next_poll_at <= now();

-- name: known_as(address)$
SELECT coalesce((SELECT id FROM feeds WHERE url = :address), (SELECT feed FROM feed_addresses WHERE address = :address));

-- name: hold_addresses()!
-- One transaction at a time decides which feed an address belongs to. It reaches the disk even in a poller.
SELECT pg_advisory_xact_lock(hashtextextended('feed addresses', 0)), set_config('synchronous_commit', 'on', true);

-- name: add(identity, url, origin, title, folder)$
INSERT INTO feeds (identity, url, origin, title, folder, full_text, subscribed)
VALUES (:identity, :url, :origin, :title, :folder, false, false) RETURNING id;

-- name: add_addresses(id, addresses)!
INSERT INTO feed_addresses SELECT unnest(:addresses::text[]), :id ON CONFLICT DO NOTHING;

-- name: subscribe(id, delay)!
UPDATE feeds SET subscribed = true, next_poll_at = now() + :delay, failures = 0, error = NULL, message = NULL
WHERE id = :id AND (NOT subscribed OR next_poll_at IS NULL);

-- name: grant_access(id, origin, login)!
-- An address that the feed has left, or one without its login, as an export has it, takes nothing away.
UPDATE feeds SET origin = :origin, login = :login
WHERE id = :id AND (:login::text IS NOT NULL OR login IS NULL AND url ^@ (:origin || '/'));

-- name: choose_full_text(id, full_text)!
-- Without its validators the feed is read again, and the teasers that are in it now get their articles.
UPDATE feeds SET full_text = :full_text, etag = NULL, modified = NULL, digest = NULL
WHERE id = :id AND full_text <> :full_text;

-- name: remove(ids)!
UPDATE feeds SET subscribed = false, login = NULL, message = NULL WHERE id = ANY(:ids);

-- name: move(id, url)!
UPDATE feeds SET url = :url WHERE id = :id;

-- name: merge(dropped, kept)!
WITH addresses AS (UPDATE feed_addresses SET feed = :kept WHERE feed = :dropped)
DELETE FROM feeds WHERE id = :dropped;

-- name: claim(id)$
SELECT pg_try_advisory_lock(hashtext('feeds'), :id::integer);

-- name: release(id)!
SELECT pg_advisory_unlock(hashtext('feeds'), :id::integer);

-- name: become_poller()!
-- A frozen poller loses its connection, and its claims with it. A position that a crash takes back only repeats events.
SELECT set_config('idle_session_timeout', '90s', false), set_config('synchronous_commit', 'off', false);

-- name: memory(id)$
SELECT memory FROM feeds WHERE id = :id;

-- name: stored_whole(ids)
SELECT id FROM api.documents WHERE id = ANY(:ids) AND metadata -> 'teaser' IS NULL;

-- name: advance(id, title, entries, etag, modified, digest, full_text, memory)!
-- No validator is kept if the user has changed full_text meanwhile, so that the feed is read again.
UPDATE feeds SET title = :title, entries = :entries, memory = coalesce(:memory, memory),
    etag = CASE full_text WHEN :full_text THEN :etag END,
    modified = CASE full_text WHEN :full_text THEN :modified END,
    digest = CASE full_text WHEN :full_text THEN :digest::bytea END
WHERE id = :id;

-- name: note_poll(id, next_poll_at, not_before, succeeded_at, failures, error, message, outcome, sent, run, sent_in_run)!
UPDATE feeds SET polled_at = now(), next_poll_at = :next_poll_at, not_before = :not_before,
    succeeded_at = :succeeded_at, failures = :failures, error = :error, message = :message,
    outcome = :outcome, sent = :sent, run = :run, sent_in_run = :sent_in_run
WHERE id = :id;

-- name: pause(host, address, not_before)!
WITH over AS (DELETE FROM pauses WHERE not_before < now() AND (host, address) <> (:host, md5(:address)))
INSERT INTO pauses VALUES (:host, md5(:address), :not_before)
ON CONFLICT (host, address) DO UPDATE SET not_before = greatest(pauses.not_before, excluded.not_before);

-- name: paused_until(host, address)$
-- One address speaks for itself, and two for their whole host.
SELECT max(not_before) FROM (
    SELECT *, row_number() OVER (ORDER BY not_before DESC) FROM pauses WHERE host = :host AND not_before > now()
) held WHERE address = md5(:address) OR row_number = 2;
