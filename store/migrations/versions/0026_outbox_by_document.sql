CREATE INDEX outbox_by_document ON outbox (document_id); -- for erasing
