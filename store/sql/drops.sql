-- name: sent_states()
SELECT entry, state FROM drops;

-- name: note_sent(entry, state)!
INSERT INTO drops VALUES (:entry, :state) ON CONFLICT (entry) DO UPDATE SET state = excluded.state;
