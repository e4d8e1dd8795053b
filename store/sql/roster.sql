-- name: names(realm)
SELECT name FROM people WHERE realm = :realm AND name IS NOT NULL ORDER BY key;
