-- name: counts(since)
-- Outcomes are counted by day, so those of all the first day are included.
SELECT model, 'calls', '', count(*) FROM model_calls WHERE called_at >= :since GROUP BY model
UNION ALL
SELECT model, 'answers', outcome, sum(answers) FROM answer_outcomes WHERE day >= :since::date GROUP BY model, outcome
UNION ALL
SELECT model, 'missteps', kind, count(*) FROM api.missteps WHERE occurred_at >= :since GROUP BY model, kind
ORDER BY 1, 4 DESC, 3;
