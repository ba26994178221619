-- Which snapshot of each page an index has shown, and from when. Triggers write it, so no writer can forget to.
CREATE TABLE index_history (
    index_number integer NOT NULL REFERENCES indexes (number) ON DELETE CASCADE,
    document_id  bigint NOT NULL,
    id           bigint GENERATED ALWAYS AS IDENTITY,
    snapshot_id  bigint, -- null: the page left the index, or was withdrawn
    changed_at   timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (index_number, document_id, id)
);
CREATE INDEX index_history_by_time ON index_history (index_number, changed_at);

-- What came before is known only by when pages were fetched and withdrawn.
INSERT INTO index_history (index_number, document_id, snapshot_id, changed_at)
SELECT m.index_number, d.id, past.snapshot_id, greatest(past.changed_at, i.created_at)
FROM memberships m
JOIN indexes i ON i.number = m.index_number
JOIN documents d ON d.id = m.document_id,
LATERAL (SELECT id, fetched_at, number FROM snapshots WHERE document_id = d.id
         UNION ALL SELECT NULL, d.withdrawn_at, NULL WHERE d.withdrawn_at IS NOT NULL) past (snapshot_id, changed_at, number)
ORDER BY m.index_number, d.id, past.number;

CREATE FUNCTION record_joins() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO index_history (index_number, document_id, snapshot_id)
    SELECT index_number, document_id, (SELECT snapshot_id FROM documents WHERE id = document_id AND withdrawn_at IS NULL)
    FROM joined;
    RETURN NULL;
END $$;
CREATE TRIGGER history_of_joins AFTER INSERT ON memberships REFERENCING NEW TABLE AS joined
    FOR EACH STATEMENT EXECUTE FUNCTION record_joins();

-- An index that is being deleted takes its history with it.
CREATE FUNCTION record_departures() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO index_history (index_number, document_id)
    SELECT index_number, document_id FROM departed WHERE index_number IN (SELECT number FROM indexes);
    RETURN NULL;
END $$;
CREATE TRIGGER history_of_departures AFTER DELETE ON memberships REFERENCING OLD TABLE AS departed
    FOR EACH STATEMENT EXECUTE FUNCTION record_departures();

CREATE FUNCTION record_page_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO index_history (index_number, document_id, snapshot_id)
    SELECT index_number, NEW.id, CASE WHEN NEW.withdrawn_at IS NULL THEN NEW.snapshot_id END
    FROM memberships WHERE document_id = NEW.id;
    RETURN NULL;
END $$;
CREATE TRIGGER history_of_changes AFTER UPDATE OF snapshot_id, withdrawn_at ON documents FOR EACH ROW
    WHEN (OLD.snapshot_id <> NEW.snapshot_id OR (OLD.withdrawn_at IS NULL) <> (NEW.withdrawn_at IS NULL))
    EXECUTE FUNCTION record_page_change();
