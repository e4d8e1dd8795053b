-- Chats, and what is remembered of those who have them. Nothing here has a view in api.

CREATE TABLE people (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    realm text COLLATE "C" NOT NULL,
    key text COLLATE "C", -- the folded name. Empty for a browser, and NULL for one who has given none: they go with their chat
    name text,
    known_since timestamptz NOT NULL DEFAULT now(),
    seen_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (realm, key)
);
CREATE INDEX browsers_by_visit ON people (seen_at) WHERE key = '';

CREATE TABLE interests (
    person uuid REFERENCES people ON DELETE CASCADE,
    key text COLLATE "C",
    topic text NOT NULL,
    weight float8 NOT NULL, -- as it was at learnt_at
    learnt_from text NOT NULL CHECK (learnt_from IN ('said', 'asked', 'read', 'searched')),
    learnt_at timestamptz NOT NULL DEFAULT now(),
    document_id text COLLATE "C", -- whose keyword it is, while it has been learnt in no other way
    PRIMARY KEY (person, key)
);
CREATE INDEX ON interests (document_id) WHERE document_id IS NOT NULL;

-- What was said halves in a year, and what was inferred in three weeks.
CREATE FUNCTION faded(weight float8, learnt_from text, learnt_at timestamptz) RETURNS float8 LANGUAGE sql STABLE
RETURN weight * 0.5 ^ least(date_part('epoch', now() - learnt_at) / 86400 / CASE learnt_from WHEN 'said' THEN 365 ELSE 21 END, 99);

CREATE TABLE chats (
    id uuid PRIMARY KEY,
    person uuid NOT NULL REFERENCES people ON DELETE CASCADE,
    begun_at timestamptz NOT NULL DEFAULT now(),
    spoken_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON chats (person, spoken_at);

CREATE TABLE turns (
    chat uuid REFERENCES chats ON DELETE CASCADE,
    id bigint GENERATED ALWAYS AS IDENTITY,
    said_at timestamptz NOT NULL,
    message text NOT NULL,
    intent text NOT NULL, -- JSON, as the next is. jsonb would refuse an escaped NUL
    turn text NOT NULL,
    sources text[] NOT NULL, -- the documents whose words it may hold. The empty id stands for any
    PRIMARY KEY (chat, id)
);
CREATE INDEX ON turns (said_at);
CREATE INDEX ON turns USING gin (sources) WITH (fastupdate = off);

-- A detail may quote the reader, so `missteps`, which others can read and a backup keeps, gets only the kind.
CREATE TABLE chat_missteps (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    chat uuid NOT NULL REFERENCES chats ON DELETE CASCADE,
    role text NOT NULL,
    kind text NOT NULL,
    detail text NOT NULL,
    sources text[] NOT NULL,
    occurred_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON chat_missteps (chat);
CREATE INDEX ON chat_missteps USING gin (sources) WITH (fastupdate = off);

CREATE FUNCTION drop_from_chats(ids text[]) RETURNS void LANGUAGE plpgsql SET search_path = kvarn AS $$
BEGIN
    IF ids <> '{}' THEN
        DELETE FROM turns WHERE sources && (ids || ''::text) COLLATE "default";
        DELETE FROM chat_missteps WHERE sources && ids COLLATE "default";
        DELETE FROM interests WHERE document_id = ANY(ids COLLATE "C");
    END IF;
END
$$;

-- An edit leaves the turns, or a feed's small correction would take the list that "the third one" points into.
CREATE FUNCTION drop_deleted_from_chats() RETURNS trigger LANGUAGE plpgsql SET search_path = kvarn AS $$
BEGIN
    PERFORM drop_from_chats(ARRAY(
        SELECT document_id FROM gone WHERE (SELECT content FROM documents WHERE id = document_id) IS NULL));
    RETURN NULL;
END
$$;
CREATE TRIGGER drop_deleted_from_chats AFTER DELETE ON texts REFERENCING OLD TABLE AS gone
FOR EACH STATEMENT EXECUTE FUNCTION drop_deleted_from_chats();
