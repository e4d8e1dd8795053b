-- name: backlog()
SELECT step, state, count(*) FROM work GROUP BY step, state;

-- name: documents()
SELECT kind, count(*) FROM texts GROUP BY kind;

-- name: totals()^
SELECT coalesce(sum(embedded_passages), 0)::bigint, coalesce(sum(llm_calls), 0)::bigint FROM tallies;

-- name: model_use()
-- The whole table is too large to sum at each scrape, and retention makes its sums fall.
SELECT role, outcome, count(*), coalesce(sum(prompt_tokens), 0), coalesce(sum(completion_tokens), 0)
FROM model_calls WHERE called_at > now() - interval '1 hour' GROUP BY role, outcome;

-- name: last_check()^
SELECT max(checked_at), count(message) FROM check_results;

-- name: last_night()$
SELECT report FROM nights WHERE ended ORDER BY id DESC LIMIT 1;
