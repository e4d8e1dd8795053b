-- A week's figures for the console's charts, written by the monitor. They hold no document's id or text.

CREATE TABLE ledger_samples (
    minute timestamptz PRIMARY KEY,
    done bigint NOT NULL, -- ever, at the minute's last sample
    embedded_passages bigint NOT NULL, -- likewise
    backlog bigint NOT NULL, -- the minute's largest
    unread bigint -- in Kafka at the last sample, or NULL if it did not answer
) WITH (fillfactor = 70);

CREATE TABLE model_samples (
    minute timestamptz PRIMARY KEY,
    calls bigint NOT NULL,
    prompt_tokens bigint NOT NULL,
    completion_tokens bigint NOT NULL
) WITH (fillfactor = 70);

CREATE INDEX work_failures_in_order ON work (id) WHERE state = 'failed';
