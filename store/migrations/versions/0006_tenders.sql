-- Tender packs: their files, clauses and findings, and what the team has seen and decided.

ALTER TABLE documents ADD pack text, ADD file text; -- as the newest revision names them
CREATE INDEX ON documents (pack, file) WHERE pack IS NOT NULL;

-- Originals, in parts. A file is stored before its event is sent, so no document need exist yet.
CREATE TABLE files (
    document_id text COLLATE "C" NOT NULL,
    sha256 bytea NOT NULL,
    part integer NOT NULL,
    stored_at timestamptz NOT NULL DEFAULT now(),
    bytes bytea STORAGE EXTERNAL NOT NULL,
    PRIMARY KEY (document_id, sha256, part)
);

-- Every file that a manifest of the pack has listed. `removed` says that the newest does not.
CREATE TABLE listings (
    pack text NOT NULL,
    file text NOT NULL,
    manifest_id text COLLATE "C" NOT NULL REFERENCES documents ON DELETE CASCADE,
    sha256 bytea,
    unread text, -- why the sender could not send it
    removed boolean NOT NULL,
    PRIMARY KEY (pack, file)
);
CREATE INDEX ON listings (manifest_id);

CREATE TABLE papers (
    document_id text COLLATE "C" PRIMARY KEY REFERENCES texts ON DELETE CASCADE,
    pack text NOT NULL,
    file text NOT NULL,
    sha256 bytea, -- of the file; NULL where the event held the text
    type text NOT NULL,
    pages integer,
    scanned integer[] NOT NULL,
    gaps jsonb NOT NULL,
    readers integer NOT NULL,
    recipe text NOT NULL,
    model text, -- this and the next once a model's replicas have been through it
    model_recipe text
);
CREATE INDEX ON papers (pack);

CREATE TABLE clauses (
    document_id text COLLATE "C" NOT NULL REFERENCES papers ON DELETE CASCADE,
    position integer NOT NULL,
    id text COLLATE "C" NOT NULL,
    page integer,
    section text[] NOT NULL,
    number text,
    lead_in text,
    start_offset integer NOT NULL,
    end_offset integer NOT NULL,
    text text NOT NULL,
    form text NOT NULL,
    paragraph integer NOT NULL,
    cell jsonb,
    boxes real[] NOT NULL, -- page, left, bottom, right and top of each line
    category text NOT NULL,
    strength text NOT NULL,
    phase text NOT NULL,
    amounts jsonb NOT NULL,
    dates jsonb NOT NULL,
    readers text[] NOT NULL, -- the built-in readers that found it
    replicas text[] NOT NULL DEFAULT '{}', -- the replicas that found it
    model_category text,
    read_by smallint NOT NULL DEFAULT 0, -- how many replicas read it
    missed_by text[] NOT NULL DEFAULT '{}', -- the replicas that could not
    PRIMARY KEY (document_id, position)
);

-- The requirements as the pack's last matrix had them, and each difference between one matrix and the next.
CREATE TABLE issued (
    pack text NOT NULL,
    id text COLLATE "C" NOT NULL,
    document_id text COLLATE "C" NOT NULL REFERENCES documents ON DELETE CASCADE,
    position integer NOT NULL,
    file text NOT NULL,
    context text NOT NULL,
    text text NOT NULL,
    removed boolean NOT NULL DEFAULT false, -- kept, so that it is known if it comes back
    adopted boolean NOT NULL DEFAULT false, -- the id was made for a clause of another file
    PRIMARY KEY (pack, id)
);
CREATE INDEX ON issued (pack) WHERE adopted;
CREATE INDEX ON issued (document_id);

CREATE TABLE amendments (
    number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    pack text NOT NULL,
    document_id text COLLATE "C" NOT NULL REFERENCES documents ON DELETE CASCADE,
    id text COLLATE "C" NOT NULL,
    change text NOT NULL,
    file text NOT NULL,
    before text,
    after text,
    changed_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON amendments (pack);
CREATE INDEX ON amendments (document_id);

CREATE TABLE decisions (
    pack text NOT NULL,
    id text COLLATE "C" NOT NULL,
    document_id text COLLATE "C" REFERENCES documents ON DELETE CASCADE, -- NULL for a row of the team's own
    owner text,
    answer text,
    status text,
    comment text,
    answered_text text,
    own_text text,
    columns jsonb NOT NULL DEFAULT '{}',
    seen text[] NOT NULL DEFAULT '{}', -- fingerprints of the edits taken in, which outlast the cells
    decided_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (pack, id)
);
CREATE INDEX ON decisions (document_id);

ALTER TABLE outbox DROP CONSTRAINT outbox_change_check,
                   ADD CHECK (change IN ('published', 'summarised', 'extracted', 'deleted'));

-- The planner takes a new pack for one row, and would join two of its tables by going through one for each row of the
-- other. So a pack's rows meet by a subquery on a whole key, as here, or by a full join, which is never a loop.
CREATE VIEW pack_papers AS
SELECT * FROM papers p WHERE (SELECT removed FROM listings l WHERE (l.pack, l.file) = (p.pack, p.file)) IS NOT TRUE;

-- Tender documents that could be read again now, and the recipes that made what they have.
CREATE VIEW idle_tenders AS
SELECT t.document_id, t.revision, octet_length(t.text) AS size, d.pack, p.recipe, p.model_recipe
FROM texts t JOIN documents d ON d.id = t.document_id LEFT JOIN papers p USING (document_id)
WHERE t.document_id >= 'tender:' AND t.document_id < 'tender;'
  AND NOT EXISTS (SELECT FROM work WHERE work.document_id = t.document_id AND (step, state) <> ('extract', 'failed'));

CREATE VIEW pack_clauses AS
SELECT c.id, p.pack, c.document_id, p.file, c.position, c.page, array_to_string(c.section, ' > ') AS section, c.number,
       c.lead_in, c.start_offset, c.end_offset, c.text, coalesce(c.model_category, c.category) AS category, c.strength,
       c.phase, c.amounts, c.dates, c.replicas || c.readers AS found_by,
       CASE WHEN c.replicas <> '{}' THEN p.model ELSE 'builtin' END AS method,
       c.paragraph, c.form = 'heading' AS is_heading, c.cell, c.boxes
FROM clauses c JOIN pack_papers p USING (document_id);

CREATE VIEW api.requirements AS
SELECT id, pack, document_id, file, page, section, start_offset, end_offset, text, category, strength, found_by, method,
       position, number, lead_in, phase, amounts, dates
FROM pack_clauses WHERE found_by <> '{}';
COMMENT ON VIEW api.requirements IS 'Each clause of a tender pack that at least one reader found to be a requirement.';
COMMENT ON COLUMN api.requirements.id IS 'Stays with the requirement when its file is amended.';
COMMENT ON COLUMN api.requirements.pack IS 'The tender pack''s name.';
COMMENT ON COLUMN api.requirements.document_id IS 'The file''s id in api.documents.';
COMMENT ON COLUMN api.requirements.file IS 'The file''s path within the pack.';
COMMENT ON COLUMN api.requirements.page IS 'Where it starts, from 1. NULL in a format without pages.';
COMMENT ON COLUMN api.requirements.section IS 'The headings above it, joined by " > ".';
COMMENT ON COLUMN api.requirements.start_offset IS 'Where it starts in the document''s text, in code points from 0.';
COMMENT ON COLUMN api.requirements.end_offset IS 'Where it ends, not included.';
COMMENT ON COLUMN api.requirements.text IS 'The document''s own words between the two offsets.';
COMMENT ON COLUMN api.requirements.category IS 'What it is about, such as insurance.';
COMMENT ON COLUMN api.requirements.strength IS 'mandatory, scored or optional.';
COMMENT ON COLUMN api.requirements.found_by IS 'The replicas and built-in readers that found it.';
COMMENT ON COLUMN api.requirements.method IS 'The model''s name where a replica found it, and otherwise builtin.';
COMMENT ON COLUMN api.requirements.position IS 'The clause''s place in its file, from 0.';
COMMENT ON COLUMN api.requirements.number IS 'What its paragraph or row is called in the file, such as 7.3.';
COMMENT ON COLUMN api.requirements.lead_in IS 'The words that a list item or a table cell continues.';
COMMENT ON COLUMN api.requirements.phase IS 'Whether it binds at bid time (bid) or in the contract (contract).';
COMMENT ON COLUMN api.requirements.amounts IS 'A jsonb list of text, value and unit.';
COMMENT ON COLUMN api.requirements.dates IS 'A jsonb list of text and value (ISO 8601, or null where ambiguous).';

CREATE VIEW api.decisions AS
SELECT pack, id, owner, answer, status, comment, answered_text, own_text, columns, decided_at FROM decisions
WHERE num_nonnulls(owner, answer, status, comment, nullif(own_text, ''), nullif(columns, '{}')) > 0;
COMMENT ON VIEW api.decisions IS 'What a bid team has written in its workbook.';
COMMENT ON COLUMN api.decisions.pack IS 'The tender pack''s name.';
COMMENT ON COLUMN api.decisions.id IS 'The id in api.requirements, unless the team added the row.';
COMMENT ON COLUMN api.decisions.owner IS 'Who is to answer it.';
COMMENT ON COLUMN api.decisions.answer IS 'The answer.';
COMMENT ON COLUMN api.decisions.status IS 'Such as done or dismissed.';
COMMENT ON COLUMN api.decisions.comment IS 'The team''s comment.';
COMMENT ON COLUMN api.decisions.answered_text IS 'The requirement as it read when the team answered it.';
COMMENT ON COLUMN api.decisions.own_text IS 'The requirement in a row that the team added.';
COMMENT ON COLUMN api.decisions.columns IS 'The columns that the team added, as a jsonb object.';
COMMENT ON COLUMN api.decisions.decided_at IS 'When it was last changed.';
