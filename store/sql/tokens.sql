-- name: create(name, digest, scopes, kinds)^
INSERT INTO tokens (name, digest, scopes, kinds) VALUES (:name, :digest, :scopes, :kinds)
ON CONFLICT (name) DO NOTHING
RETURNING name, scopes, kinds, created_at;

-- name: tokens()
SELECT digest, name, scopes, kinds, created_at FROM tokens ORDER BY name;

-- name: revoke(name)!
DELETE FROM tokens WHERE name = :name;
