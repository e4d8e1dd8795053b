-- Each state of an entry in the drop folder that Kafka has confirmed. Digests, so that an erased pack leaves no name.
CREATE TABLE drops (
    entry bytea PRIMARY KEY,
    state bytea NOT NULL
);
