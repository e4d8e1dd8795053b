-- How questions have ended. A day's count holds no text, so it is never trimmed.

CREATE TABLE answer_outcomes (
    day date,
    model text,
    outcome text,
    answers integer NOT NULL,
    PRIMARY KEY (day, model, outcome)
);

CREATE VIEW api.answer_outcomes AS SELECT day, model, outcome, answers FROM answer_outcomes;
COMMENT ON VIEW api.answer_outcomes IS 'How the questions that were put to a language model have ended, by day.';
COMMENT ON COLUMN api.answer_outcomes.day IS 'When they were asked.';
COMMENT ON COLUMN api.answer_outcomes.model IS 'The model''s name.';
COMMENT ON COLUMN api.answer_outcomes.outcome IS 'passed, rewritten or server_built.';
COMMENT ON COLUMN api.answer_outcomes.answers IS 'How many ended so.';

-- The assistant's missteps may quote a document of any kind.
CREATE OR REPLACE FUNCTION drop_quotations() RETURNS trigger LANGUAGE plpgsql SET search_path = kvarn AS $$
DECLARE
    ids text[] COLLATE "default" := ARRAY(SELECT document_id FROM gone);
BEGIN
    IF ids <> '{}' THEN
        DELETE FROM explanations WHERE key IN (SELECT key FROM explanations WHERE sources && ids ORDER BY key FOR UPDATE);
        DELETE FROM missteps WHERE id IN (SELECT id FROM missteps WHERE sources && ids ORDER BY id FOR UPDATE);
    END IF;
    RETURN NULL;
END
$$;
