-- The nightly run: its reports, what it has tried again, and what retention needs to know.

CREATE TABLE nights (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    night date UNIQUE, -- the local date; NULL for a run that was started by hand
    started_at timestamptz NOT NULL,
    ended boolean NOT NULL DEFAULT false,
    report jsonb NOT NULL
);
ALTER TABLE custody ADD nights_since timestamptz NOT NULL DEFAULT now(); -- this database owes no earlier night

ALTER TABLE work
    ADD retries smallint NOT NULL DEFAULT 0, -- by nightly runs, under retried_with
    ADD retried_at timestamptz,
    ADD retried_with text; -- a fingerprint of the release and the settings that bear on work

ALTER TABLE tallies ADD begun_at timestamptz NOT NULL DEFAULT now();
CREATE INDEX model_calls_by_time ON model_calls (called_at);

-- No row until the first trim. A reader whose cursor lies before this has missed changes.
CREATE TABLE outbox_trimmed (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    id bigint NOT NULL,
    changed_at timestamptz NOT NULL
);
