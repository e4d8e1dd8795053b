-- What the monitor has seen of each source. It holds no document's id or text, and all of it can be learnt again.

CREATE TABLE sources (
    name text PRIMARY KEY, -- an event's source, or the topic of one that names none
    kind text, -- of the latest event
    sent_by_kvarn boolean NOT NULL, -- as against another producer
    last_seen timestamptz NOT NULL,
    unwatched interval NOT NULL DEFAULT '0', -- how much of the time since then the monitor has missed
    typical_gap interval, -- a moving average of the time between arrivals
    arrivals bigint NOT NULL, -- looks, a few seconds apart, that found something new on a live topic
    arrival_days date[] NOT NULL,
    document_days date[] NOT NULL -- the documents' own dates
) WITH (fillfactor = 70);

CREATE TABLE source_hours (
    source text NOT NULL REFERENCES sources ON DELETE CASCADE,
    start timestamptz NOT NULL,
    events bigint NOT NULL,
    arrivals integer NOT NULL,
    longest_gap interval NOT NULL, -- before one of these arrivals
    duplicates bigint NOT NULL,
    rejected bigint NOT NULL,
    failed bigint NOT NULL,
    PRIMARY KEY (source, start)
);

-- One row, once there is a source.
CREATE TABLE source_watch (
    one boolean PRIMARY KEY DEFAULT true CHECK (one),
    watched_until timestamptz NOT NULL
);

CREATE INDEX work_failures ON work (priority) WHERE state = 'failed';
