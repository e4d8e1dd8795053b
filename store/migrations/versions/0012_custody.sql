-- One row: which store this database holds, and whether Kvarn may work in it. See store/custody.py.
CREATE TABLE custody (
    store uuid NOT NULL DEFAULT gen_random_uuid(), -- follows the store from server to server
    state text NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'leaving', 'left', 'arriving')),
    move uuid, -- the same at both ends, for as long as the source has stayed closed
    other text, -- the address of the other end, with no password
    indexes text[] NOT NULL DEFAULT '{}' -- the definitions of those that are built after the rows have arrived
);
INSERT INTO custody DEFAULT VALUES;

-- Kvarn takes this code for an outage, so work waits and uses up no attempts.
CREATE FUNCTION refuse_writes() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = kvarn, pg_temp AS $$
BEGIN
    RAISE read_only_sql_transaction
    USING MESSAGE = format('kvarn migrate has closed this store for a move to %s', (SELECT other FROM custody));
END
$$;
