-- The upkeep of `chunk_vectors` and `next_chunk_vectors`, whose column takes the width of its model.
-- Every name is given its schema, so that the search path cannot lead to another store's table or index.

-- Builds a table's HNSW index, unless it has one or its vectors are wider than HNSW takes.
CREATE FUNCTION index_vectors(vectors text, width integer) RETURNS void LANGUAGE plpgsql
SET max_parallel_maintenance_workers = 0 AS $$
BEGIN
    -- The build is many times slower once its graph outgrows this, and Postgres's default holds 40,000 vectors.
    IF pg_size_bytes(current_setting('maintenance_work_mem')) < pg_size_bytes('256MB') THEN
        SET LOCAL maintenance_work_mem = '256MB';
    END IF;
    IF width <= 4000 AND to_regclass(format('%I.%I', current_schema(), vectors || '_by_nearness')) IS NULL THEN
        -- With pgvector's ef_construction of 64, one question in seven misses its nearest chunk among 100,000.
        EXECUTE format('CREATE INDEX %I ON %I.%I USING hnsw (embedding halfvec_ip_ops) WITH (ef_construction = 200)',
                       vectors || '_by_nearness', current_schema(), vectors);
    END IF;
END $$;

-- Empties a table, and makes it ready for vectors of this width, if one is given.
CREATE FUNCTION empty_vectors(vectors text, width integer) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('TRUNCATE %1$I.%2$I; DROP INDEX IF EXISTS %1$I.%3$I',
                   current_schema(), vectors, vectors || '_by_nearness');
    IF width IS NOT NULL THEN
        EXECUTE format('ALTER TABLE %I.%I ALTER embedding TYPE halfvec(%s)', current_schema(), vectors, width);
        PERFORM index_vectors(vectors, width);
    END IF;
END $$;

-- Puts the next model's vectors in the place of the current ones, which it drops. Returns whether it could.
CREATE FUNCTION swap_vector_tables() RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    suffix text;
BEGIN
    -- This lock holds up no search, and makes autovacuum give way.
    LOCK chunk_vectors, next_chunk_vectors IN SHARE UPDATE EXCLUSIVE MODE;
    -- Searches queue behind this one, so it does not wait for a long reader such as a backup.
    SET LOCAL lock_timeout = '200ms';
    LOCK chunk_vectors, next_chunk_vectors;

    PERFORM empty_vectors('chunk_vectors', NULL);
    FOREACH suffix IN ARRAY ARRAY['', '_pkey', '_by_digest', '_by_nearness'] LOOP
        EXECUTE format('ALTER TABLE IF EXISTS %1$I.%2$I RENAME TO swapping_vectors;
                        ALTER TABLE IF EXISTS %1$I.%3$I RENAME TO %2$I;
                        ALTER TABLE IF EXISTS %1$I.swapping_vectors RENAME TO %3$I',
                       current_schema(), 'chunk_vectors' || suffix, 'next_chunk_vectors' || suffix);
    END LOOP;
    RETURN true;
EXCEPTION WHEN lock_not_available THEN
    RETURN false;
END $$;
