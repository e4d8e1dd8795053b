-- The change feed. See store/changes.py.

ALTER TABLE outbox DROP transaction_id, ADD number bigint, DROP CONSTRAINT outbox_change_check,
    ADD CHECK (change IN ('published', 'summarised', 'extracted', 'decided', 'regrouped', 'embedded', 'deleted'));
UPDATE outbox SET number = id;
CREATE INDEX outbox_unnumbered ON outbox (id) WHERE number IS NULL;
CREATE UNIQUE INDEX outbox_by_number ON outbox (number) WHERE number IS NOT NULL;
CREATE INDEX outbox_by_kind ON outbox (split_part(document_id, ':', 1), number) WHERE number IS NOT NULL;

-- One row for each batch that has been numbered. A cursor names a stamp, so it is refused wherever that never happened.
CREATE TABLE numberings (
    last_number bigint PRIMARY KEY,
    stamp uuid NOT NULL UNIQUE DEFAULT gen_random_uuid()
);
INSERT INTO numberings SELECT coalesce(max(number), 0) FROM outbox;

DROP TABLE outbox_trimmed;
CREATE TABLE change_feed (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    trimmed bigint NOT NULL DEFAULT 0, -- a cursor before this number has missed changes
    relayed bigint NOT NULL DEFAULT 0, -- Kafka has confirmed all up to this number
    no_topic_since timestamptz DEFAULT '2000-01-01Z', -- long ago, until the relay has first written to its topic
    embedded_after text COLLATE "C" -- after a switch of embedding models, the documents from here on are to be announced
) WITH (fillfactor = 50);
INSERT INTO change_feed DEFAULT VALUES;
