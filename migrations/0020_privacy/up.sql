-- A page from a folder is stored under its `file:` URL, and one from behind a login under `private:` and its URL.
-- No order, link or redirect can spell either, so the public page at the same address is another document.
ALTER TABLE documents
    ADD is_private boolean NOT NULL
        GENERATED ALWAYS AS (starts_with(url, 'file:') OR starts_with(url, 'private:')) STORED,
    ADD shown_url  text COLLATE "C" NOT NULL -- as results and receipts have it
        GENERATED ALWAYS AS (CASE WHEN starts_with(url, 'private:') THEN substr(url, 9) ELSE url END) STORED,
    ADD removed_at timestamptz; -- a removal covers it. It equals `withdrawn_at` if the page was in search until then
CREATE INDEX documents_removed ON documents (id) WHERE removed_at IS NOT NULL;

-- `private:SLUG` holds the private pages that the operator has crawled into SLUG. No buyer's slug has a colon.
ALTER TABLE indexes ADD is_private boolean NOT NULL GENERATED ALWAYS AS (starts_with(slug, 'private:')) STORED;

-- What the spellings of one URL have in common: no scheme, no needless escapes, no doubled or final slash.
CREATE FUNCTION place_of(url text) RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    place text := regexp_replace(url, '^(?:private:)?[a-z]+://([^/]*?)\.?(:\d+)?/', '\1\2/');
BEGIN
    IF strpos(place, '%') > 0 THEN
        SELECT string_agg(CASE WHEN part[1] IS NULL THEN part[2]
                               WHEN code BETWEEN 33 AND 126 AND code NOT IN (ascii('%'), ascii('?')) THEN chr(code)
                               ELSE '%' || upper(part[1]) END, '' ORDER BY n)
        INTO place
        FROM regexp_matches(place, '%([0-9A-Fa-f]{2})|(%|[^%]+)', 'g') WITH ORDINALITY parts (part, n),
             get_byte(decode(part[1], 'hex'), 0) code;
    END IF;
    RETURN rtrim(regexp_replace(place, '//+', '/', 'g'), '/');
END $$;

-- /docs covers /docs?page=2 and, unless it is exact, /docs/a. It never covers /docs-old.
CREATE FUNCTION covers(root text, is_exact boolean, place text) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT place = root OR starts_with(place, root || '?') OR starts_with(place, root || '/?')
        OR NOT is_exact AND starts_with(place, root || '/')
$$;

-- What the operator has taken out of every index. Nothing that a row covers is fetched, sold or attested.
CREATE TABLE removals (
    place      text COLLATE "C" NOT NULL,
    is_exact   boolean NOT NULL,
    host       text COLLATE "C" NOT NULL GENERATED ALWAYS AS (split_part(place, '/', 1)) STORED,
    url        text NOT NULL, -- as it was given
    removed_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (place, is_exact)
);
CREATE INDEX removals_by_host ON removals (host);

CREATE FUNCTION is_removed(url text) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
DECLARE
    wanted text := place_of(url);
BEGIN
    RETURN EXISTS (SELECT FROM removals WHERE host = split_part(wanted, '/', 1) AND covers(place, is_exact, wanted));
END $$;

-- The one change that a snapshot allows is to lose its text for good. Its hashes stay, so receipts still hold.
ALTER TABLE snapshots ADD erased_at timestamptz;
CREATE FUNCTION refuse_all_but_erasure() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    OLD.markdown := '';
    OLD.title := NULL;
    OLD.anchor_offsets := '{}';
    OLD.anchor_names := '{}';
    OLD.erased_at := coalesce(OLD.erased_at, now());
    IF TG_OP = 'DELETE' OR NEW IS DISTINCT FROM OLD THEN
        RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;
    END IF;
    RETURN NEW;
END $$;
DROP TRIGGER append_only ON snapshots;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE ON snapshots FOR EACH ROW EXECUTE FUNCTION refuse_all_but_erasure();

-- The pages of a private index that lie under a place are in another index too.
CREATE TABLE publications (
    private_index integer NOT NULL REFERENCES indexes (number) ON DELETE CASCADE,
    place         text COLLATE "C" NOT NULL,
    url           text NOT NULL, -- as it was given
    index_number  integer NOT NULL REFERENCES indexes (number) ON DELETE CASCADE,
    PRIMARY KEY (private_index, place)
);

-- The memberships that publications call for.
CREATE VIEW published_pages AS
SELECT p.index_number, m.document_id
FROM publications p JOIN memberships m ON m.index_number = p.private_index JOIN documents d ON d.id = m.document_id
WHERE covers(p.place, false, place_of(d.url));

-- Searches and reads see only what an index holds, so this is the one door that a private page could leave by.
CREATE FUNCTION refuse_private_pages() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM joined j
               WHERE (SELECT is_private FROM documents WHERE id = j.document_id)
                 AND NOT (SELECT is_private FROM indexes WHERE number = j.index_number)
                 AND NOT EXISTS (SELECT FROM published_pages p
                                 WHERE (p.index_number, p.document_id) = (j.index_number, j.document_id) OFFSET 0)) THEN
        RAISE EXCEPTION 'a private page cannot join this index unless it is published';
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER keep_private AFTER INSERT ON memberships REFERENCING NEW TABLE AS joined
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_private_pages();

-- Even a published page keeps its URL off the chain and its text off Arweave, since those cannot be taken back.
CREATE OR REPLACE VIEW public_documents AS
SELECT d.id, d.snapshot_id
FROM documents d
WHERE d.withdrawn_at IS NULL AND NOT d.is_private
  AND EXISTS (SELECT FROM memberships m JOIN indexes i ON i.number = m.index_number
              WHERE m.document_id = d.id AND i.visibility = 'listed' AND i.read_policy = 'open');
