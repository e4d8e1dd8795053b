-- What has been collected from the Riksdag, and what is still to fetch.

-- One row for each riksmöte whose documents Kafka has confirmed, out of the archive as it was at built_at.
CREATE TABLE riksdag_archives (
    kind text NOT NULL,
    year integer NOT NULL, -- in which the riksmöte opens
    built_at timestamptz NOT NULL,
    PRIMARY KEY (kind, year)
);

CREATE TABLE riksdag_positions (
    kind text PRIMARY KEY,
    since date NOT NULL, -- an older document is fetched only as a correction
    reached date NOT NULL, -- the day that the next round must list back to
    listed_on date -- of the last round that got there
);

-- What the lists last said of each document.
CREATE TABLE riksdag_listings (
    document_id text COLLATE "C" PRIMARY KEY,
    path text NOT NULL,
    changed_at timestamptz,
    record_id text NOT NULL,
    replaced boolean NOT NULL DEFAULT false, -- a new record under the same date, which the store cannot tell from its own
    due_at timestamptz DEFAULT now(), -- NULL when there is nothing to fetch
    attempts integer NOT NULL DEFAULT 0,
    problem text
);
CREATE INDEX riksdag_queue ON riksdag_listings (attempts, due_at) WHERE due_at IS NOT NULL;

-- A backfill can reach the store after a listing, so the store is asked again when the time comes to fetch.
CREATE VIEW riksdag_owed AS
SELECT * FROM riksdag_listings
WHERE due_at IS NOT NULL
  AND NOT EXISTS (SELECT FROM erasures WHERE id_sha256 = sha256(convert_to(document_id, 'UTF8')))
  AND (replaced OR NOT EXISTS (
      SELECT FROM documents WHERE id = document_id AND (updated_at >= changed_at OR changed_at IS NULL)));

-- A listing comes before its document, so no foreign key can make it follow an erasure.
CREATE FUNCTION forget_riksdag_listings() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    DELETE FROM riksdag_listings WHERE document_id IN (SELECT id FROM erased);
    RETURN NULL;
END $$;
CREATE TRIGGER forget_riksdag_listings AFTER DELETE ON documents REFERENCING OLD TABLE AS erased
FOR EACH STATEMENT EXECUTE FUNCTION forget_riksdag_listings();

-- One row: whether the collector follows, and how the last round went.
CREATE TABLE riksdag_following (
    url text, -- NULL while following is off
    ran_at timestamptz,
    held_until timestamptz, -- as the server's Retry-After asks
    accepted integer NOT NULL DEFAULT 0,
    rejected integer NOT NULL DEFAULT 0,
    problems text[] NOT NULL DEFAULT '{}'
);
INSERT INTO riksdag_following DEFAULT VALUES;
