-- Tokens for the HTTP service.

CREATE TABLE tokens (
    name text PRIMARY KEY,
    digest bytea NOT NULL UNIQUE, -- SHA-256: a token is 256 random bits, so a slow hash would add nothing
    scopes text[] NOT NULL,
    kinds text[] NOT NULL, -- empty for every kind
    created_at timestamptz NOT NULL DEFAULT now()
);
