-- Filters and facets read these instead of the wide rows of texts.
CREATE INDEX texts_for_filters ON texts (document_id) INCLUDE (kind, published_on);
CREATE INDEX terms_numbered ON terms (document_id) INCLUDE (number) WHERE part = 0;

-- An id begins with its kind, so this tells whether any document of a kind has a name.
DROP INDEX labels_by_value;
CREATE INDEX labels_by_value ON labels (field, value, split_part(document_id, ':', 1));
