-- name: announce(label, name, urls, api_key)!
INSERT INTO model_servers VALUES (:label, :name, :urls, :api_key, now())
ON CONFLICT (label) DO UPDATE
SET (name, urls, api_key, seen_at) = (excluded.name, excluded.urls, excluded.api_key, excluded.seen_at);

-- name: servers(label, name)^
-- Once the driver is silent, some other program may have the port.
SELECT urls, api_key FROM model_servers WHERE label = :label AND name = :name AND seen_at > now() - interval '30 seconds';
