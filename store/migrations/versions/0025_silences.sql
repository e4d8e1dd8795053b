ALTER TABLE work ADD silences smallint NOT NULL DEFAULT 0; -- times that its worker was lost with no sign of a crash
