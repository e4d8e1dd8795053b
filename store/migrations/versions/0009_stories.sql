-- A story is the articles that share a number. It has no row of its own, so nothing of it outlives an article.

CREATE SEQUENCE story_numbers;
CREATE TABLE story_turn (); -- only locked: any role, the reader too, could hold an advisory lock

CREATE TABLE story_articles (
    document_id text COLLATE "C" PRIMARY KEY REFERENCES texts ON DELETE CASCADE,
    story_id bigint NOT NULL,
    dated_at timestamptz NOT NULL -- when it was published, or else when it first arrived
);
CREATE INDEX story_articles_by_story ON story_articles (story_id, dated_at);
CREATE INDEX story_articles_by_date ON story_articles (dated_at);

-- Each article that is stored already stands alone until it has a sketch.
INSERT INTO story_articles
SELECT document_id, nextval('story_numbers'), coalesce(published_at, received_at)
FROM texts t, LATERAL (SELECT min(received_at) AS received_at FROM revisions WHERE document_id = t.document_id) AS first
WHERE kind = 'article';

-- What articles are compared by. A row is read whole, so it is kept whole.
CREATE TABLE sketches (
    number bigint PRIMARY KEY,
    document_id text COLLATE "C" NOT NULL UNIQUE REFERENCES texts ON DELETE CASCADE,
    dated_at timestamptz NOT NULL,
    recipe text NOT NULL,
    language text NOT NULL,
    outlet integer, -- a hash, as are the words
    clues integer[] NOT NULL,
    words bytea STORAGE PLAIN NOT NULL,
    prominence bytea STORAGE PLAIN NOT NULL,
    roles bytea STORAGE PLAIN NOT NULL,
    meaning halfvec NOT NULL
) WITH (toast_tuple_target = 8160);
CREATE INDEX sketches_by_language ON sketches (language, number);
CREATE INDEX sketches_by_outlet ON sketches (outlet, number);

-- The index of sketches.clues. Unlike GIN, it can stop after the few articles that are nearest in time.
CREATE TABLE clues (
    clue integer,
    dated_at timestamptz,
    number bigint,
    PRIMARY KEY (clue, dated_at, number)
) WITH (autovacuum_vacuum_insert_scale_factor = 0.02);

-- A foreign key would need a second index, and a check of each row.
CREATE FUNCTION drop_clues() RETURNS trigger LANGUAGE plpgsql SET search_path = kvarn SET enable_seqscan = off AS $$
BEGIN
    DELETE FROM clues WHERE clue = ANY(old.clues) AND dated_at = old.dated_at AND number = old.number;
    RETURN NULL;
END
$$;
CREATE TRIGGER drop_clues AFTER DELETE ON sketches FOR EACH ROW EXECUTE FUNCTION drop_clues();

CREATE VIEW api.story_articles AS SELECT story_id, document_id, dated_at FROM story_articles;
COMMENT ON VIEW api.story_articles IS 'The story of each article. Every article is in exactly one.';
COMMENT ON COLUMN api.story_articles.story_id IS 'The id in api.stories.';
COMMENT ON COLUMN api.story_articles.document_id IS 'The article''s id in api.documents.';
COMMENT ON COLUMN api.story_articles.dated_at IS 'When the article was published. If it has no date, when it first arrived.';

-- The article that speaks for a story has a title and a full text if any has, and is nearest to the others in meaning.
CREATE VIEW api.stories AS
SELECT id, speaker.title, s.summary, s.method, speaker.document_id, first_at, last_at, articles, outlets, sources
FROM (SELECT DISTINCT story_id AS id FROM story_articles) AS story
CROSS JOIN LATERAL (
    SELECT min(dated_at) AS first_at, max(dated_at) AS last_at, count(*) AS articles, count(DISTINCT outlet) AS outlets,
           jsonb_agg(jsonb_build_object('document_id', document_id, 'outlet', outlet, 'title', title, 'url', url,
                                        'language', language, 'dated_at', dated_at)
                     ORDER BY dated_at, document_id) AS sources
    FROM story_articles JOIN texts USING (document_id), LATERAL (
        SELECT coalesce(metadata ->> 'feed', substring(url, '//(?:[^/?#]*@)?(?:www\.)?([^/?#]+)'),
                        (SELECT source FROM documents WHERE documents.id = document_id)) AS outlet
    ) AS named
    WHERE story_id = story.id
) AS whole
CROSS JOIN LATERAL (
    SELECT document_id, title
    FROM story_articles a JOIN texts USING (document_id) LEFT JOIN sketches k USING (document_id)
    WHERE story_id = story.id
    ORDER BY title IS NULL, metadata @> '{"teaser": true}',
             round((meaning <=> avg(meaning) OVER (PARTITION BY k.recipe))::numeric, 2),
             octet_length(text) DESC, document_id
    LIMIT 1
) AS speaker
LEFT JOIN LATERAL (SELECT summary, method FROM api.summaries WHERE document_id = speaker.document_id LIMIT 1) AS s ON true;
COMMENT ON VIEW api.stories IS 'Each event that articles report: one title and summary, and all its sources.';
COMMENT ON COLUMN api.stories.id IS 'It stays as articles come and go. When two stories merge, the older id stays.';
COMMENT ON COLUMN api.stories.title IS 'The title of the article that represents the story best.';
COMMENT ON COLUMN api.stories.summary IS 'That article''s summary: a model''s once accepted, otherwise the built-in.';
COMMENT ON COLUMN api.stories.method IS 'What wrote the summary: builtin, or the name of the model.';
COMMENT ON COLUMN api.stories.document_id IS 'That article''s id in api.documents.';
COMMENT ON COLUMN api.stories.first_at IS 'The date of its first article.';
COMMENT ON COLUMN api.stories.last_at IS 'The date of its last article.';
COMMENT ON COLUMN api.stories.articles IS 'How many articles it has.';
COMMENT ON COLUMN api.stories.outlets IS 'How many outlets report it. An outlet is a feed, or else a site or a source.';
COMMENT ON COLUMN api.stories.sources IS
    'A jsonb list of its articles, oldest first: document_id, outlet, title, url, language and dated_at.';
