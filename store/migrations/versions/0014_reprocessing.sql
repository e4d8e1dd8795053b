-- Runs of `kvarn reprocess`. Their work is in the ledger, and these rows say how much of it may go ahead.

DROP VIEW tried_recipes, idle_tenders;
ALTER TABLE model_calls ADD characters integer, ADD rewrite boolean; -- of the prompt; whether it was a second try

CREATE TABLE reprocessings (
    run uuid PRIMARY KEY,
    started_at timestamptz NOT NULL DEFAULT now(),
    deadline timestamptz,
    token_budget bigint,
    keep_going boolean NOT NULL,
    switches boolean NOT NULL, -- whether search changes to a new embedding model at its end
    stopped text, -- why some of its work was taken back
    over_budget boolean NOT NULL DEFAULT false,
    taken_back integer NOT NULL DEFAULT 0,
    ended_at timestamptz
);

-- How a model's recipe has fared in a run.
CREATE TABLE trials (
    run uuid REFERENCES reprocessings ON DELETE CASCADE,
    recipe text,
    title text NOT NULL,
    step text NOT NULL,
    kinds text[] NOT NULL,
    released integer NOT NULL DEFAULT 0, -- documents
    replies bigint NOT NULL DEFAULT 0,
    refused bigint NOT NULL DEFAULT 0,
    tokens bigint NOT NULL DEFAULT 0,
    stopped boolean NOT NULL DEFAULT false,
    PRIMARY KEY (run, recipe)
);
