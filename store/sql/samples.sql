-- name: take(now, backlog, unread, oldest)!
-- The first sample gets one before it, so that the runs that have just begun count and a store's past does not.
-- A minute's calls are counted once more in the next, since a call can be committed after its minute has ended.
WITH baseline AS (
    INSERT INTO ledger_samples
    SELECT date_trunc('minute', :now) - interval '1 minute', coalesce(sum(done), 0), coalesce(sum(embedded_passages), 0), 0
    FROM tallies WHERE begun_at < :now - interval '2 minutes'
    HAVING NOT EXISTS (SELECT FROM ledger_samples)
), called AS (
    INSERT INTO model_samples
    SELECT date_trunc('minute', called_at), count(*), coalesce(sum(prompt_tokens), 0), coalesce(sum(completion_tokens), 0)
    FROM model_calls
    WHERE called_at BETWEEN (SELECT greatest(max(minute) - interval '1 minute', :oldest) FROM model_samples) AND :now
    GROUP BY 1
    ON CONFLICT (minute) DO UPDATE
    SET calls = excluded.calls, prompt_tokens = excluded.prompt_tokens, completion_tokens = excluded.completion_tokens
)
INSERT INTO ledger_samples AS known
SELECT date_trunc('minute', :now), coalesce(sum(done), 0), coalesce(sum(embedded_passages), 0), :backlog, :unread
FROM tallies
ON CONFLICT (minute) DO UPDATE
SET done = excluded.done, embedded_passages = excluded.embedded_passages,
    backlog = greatest(known.backlog, excluded.backlog), unread = excluded.unread;

-- name: forget(before)!
WITH calls AS (DELETE FROM model_samples WHERE minute < :before)
DELETE FROM ledger_samples WHERE minute < :before;

-- name: periods(starts)
WITH changes AS (
    SELECT width_bucket(minute, :starts::timestamptz[]) AS period, backlog,
           greatest(done - lag(done) OVER in_order, 0) AS done,
           greatest(embedded_passages - lag(embedded_passages) OVER in_order, 0) AS embedded
    FROM ledger_samples WINDOW in_order AS (ORDER BY minute)
), ledger AS (
    SELECT period, sum(done)::bigint AS done, sum(embedded)::bigint AS embedded, max(backlog) AS backlog
    FROM changes GROUP BY period
), models AS (
    SELECT width_bucket(minute, :starts::timestamptz[]) AS period, sum(calls)::bigint AS calls,
           sum(prompt_tokens)::bigint AS prompt, sum(completion_tokens)::bigint AS completion
    FROM model_samples GROUP BY 1
)
SELECT start, coalesce(done, 0), coalesce(embedded, 0), coalesce(backlog, 0),
       coalesce(calls, 0), coalesce(prompt, 0), coalesce(completion, 0)
FROM unnest(:starts::timestamptz[]) WITH ORDINALITY AS wanted (start, period)
LEFT JOIN ledger USING (period) LEFT JOIN models USING (period)
ORDER BY start;

-- name: unread()$
SELECT unread FROM ledger_samples WHERE minute > now() - interval '2 minutes' ORDER BY minute DESC LIMIT 1;
