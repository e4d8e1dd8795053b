-- Subscriptions to feeds. A removed feed keeps its row, so that adding it again doubles no article.

CREATE TABLE feeds (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    identity text NOT NULL, -- the address first subscribed under, from which its articles' ids are made
    url text NOT NULL UNIQUE, -- where it is now; no address in this table holds a login
    origin text NOT NULL, -- of the address that the user gave: it alone may be private, and it alone gets the login
    login text, -- an Authorization header
    full_text boolean NOT NULL,
    subscribed boolean NOT NULL DEFAULT true,
    title text,
    folder text, -- in the OPML file that it came from
    entries integer,

    -- The position, which moves only after Kafka has confirmed the events.
    etag text,
    modified text,
    digest bytea,
    memory bytea NOT NULL DEFAULT '', -- a digest of each recent entry

    next_poll_at timestamptz, -- NULL once the server has said that the feed is gone
    not_before timestamptz, -- Retry-After
    polled_at timestamptz,
    succeeded_at timestamptz,
    failures integer NOT NULL DEFAULT 0, -- in a row
    error text,
    message text,

    -- The last poll, for a command that waited while another process made it.
    outcome text,
    sent integer NOT NULL DEFAULT 0,
    run uuid,
    sent_in_run bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 70);
CREATE INDEX feeds_due ON feeds (next_poll_at) WHERE subscribed;

-- Every address that the user has given for a feed, and its identity.
CREATE TABLE feed_addresses (
    address text PRIMARY KEY,
    feed integer NOT NULL REFERENCES feeds ON DELETE CASCADE
);
CREATE INDEX feed_addresses_feed ON feed_addresses (feed);

-- Addresses that have answered 429 with a Retry-After.
CREATE TABLE pauses (
    host text NOT NULL,
    address text NOT NULL, -- a digest
    not_before timestamptz NOT NULL,
    PRIMARY KEY (host, address)
);
