CREATE OR REPLACE VIEW passages AS SELECT * FROM {passages};
CREATE OR REPLACE VIEW vectors AS SELECT * FROM {vectors};

CREATE OR REPLACE VIEW api.passages AS
SELECT p.document_id, p.position, p.start_offset, p.end_offset, p.text, v.embedding
FROM passages p
JOIN vectors v ON v.document_id = p.document_id AND v.digest = p.digest AND v.current;
COMMENT ON VIEW api.passages IS 'The pieces that each document is embedded in, in reading order.';
COMMENT ON COLUMN api.passages.document_id IS 'The id in api.documents.';
COMMENT ON COLUMN api.passages.position IS 'The passage''s place in its document, from 0.';
COMMENT ON COLUMN api.passages.start_offset IS 'Where it starts in the document''s text, in code points from 0.';
COMMENT ON COLUMN api.passages.end_offset IS 'Where it ends, not included.';
COMMENT ON COLUMN api.passages.text IS 'The document''s own words between the two offsets.';
COMMENT ON COLUMN api.passages.embedding IS 'A unit vector (halfvec). Order by <=> to use the HNSW index.';
