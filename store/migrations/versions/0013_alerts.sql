-- What has gone wrong, since when, and who has yet to be told.

CREATE TABLE alerts (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    check_name text NOT NULL,
    subject text NOT NULL,
    message text NOT NULL,
    opened_at timestamptz NOT NULL,
    resolved_at timestamptz
);
CREATE UNIQUE INDEX one_open_alert ON alerts (check_name, md5(subject)) WHERE resolved_at IS NULL;
CREATE INDEX ON alerts (check_name, md5(subject), resolved_at);

-- No URL is kept. Each message puts `paced_until` further ahead, and one that is too far ahead holds the next back.
CREATE TABLE alert_receivers (
    id text PRIMARY KEY,
    name text NOT NULL,
    service text NOT NULL,
    next_turn_at timestamptz NOT NULL DEFAULT now(),
    paced_until timestamptz NOT NULL DEFAULT now(),
    failures integer NOT NULL DEFAULT 0,
    problem text
);

-- An opening or a resolution that a receiver has not confirmed. Once one is due, the others go along.
CREATE TABLE alert_deliveries (
    receiver text REFERENCES alert_receivers ON DELETE CASCADE,
    alert bigint REFERENCES alerts ON DELETE CASCADE,
    is_resolution boolean,
    position bigint GENERATED ALWAYS AS IDENTITY,
    queued_at timestamptz NOT NULL DEFAULT now(),
    due_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (receiver, alert, is_resolution)
);
CREATE INDEX ON alert_deliveries (alert);

-- News of a cause that has come and gone three times within the hour is in no hurry.
CREATE FUNCTION alert_delay(of_check text, of_subject text) RETURNS interval STABLE
RETURN (
    SELECT CASE WHEN count(*) >= 3 THEN interval '30 minutes' ELSE interval '0' END FROM alerts
    WHERE check_name = of_check AND md5(subject) = md5(of_subject) AND resolved_at > now() - interval '1 hour'
);

CREATE TABLE migration_receipts (
    id text PRIMARY KEY,
    started_at timestamptz NOT NULL,
    summary jsonb NOT NULL
);

CREATE VIEW api.alerts AS SELECT id, check_name, subject, message, opened_at, resolved_at FROM alerts;
COMMENT ON VIEW api.alerts IS 'What has gone wrong. At most one alert is open for each check and subject.';
COMMENT ON COLUMN api.alerts.id IS 'The number that `kvarn alerts resolve` takes.';
COMMENT ON COLUMN api.alerts.check_name IS 'What has objected, such as migration or service.';
COMMENT ON COLUMN api.alerts.subject IS 'What it objects to, such as a source, a table or a service.';
COMMENT ON COLUMN api.alerts.message IS 'What is wrong and what to do, as last seen.';
COMMENT ON COLUMN api.alerts.opened_at IS 'Since when.';
COMMENT ON COLUMN api.alerts.resolved_at IS 'When the cause was found to be gone. Null while the alert is open.';
