-- What to crawl, how often, and for which index. An operator's and a buyer's are the same kind.
CREATE TABLE sources (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    index_number  integer NOT NULL REFERENCES indexes (number) ON DELETE CASCADE,
    url           text COLLATE "C" NOT NULL,     -- where crawling starts; a `file:` URL for a folder
    is_paid       boolean NOT NULL DEFAULT false, -- a buyer's: it keeps under its URL's path, and spends the balance
    include       text[] NOT NULL DEFAULT '{}',
    exclude       text[] NOT NULL DEFAULT '{}',
    max_pages     integer,                       -- the most pages that it may bring into the index
    render        boolean NOT NULL DEFAULT false, -- pages that need JavaScript are run in a browser
    login_setting text,                          -- the name of the setting that holds its login header, never the value
    refresh_every interval,                      -- null: it runs only when asked to
    due_at        timestamptz,                   -- when a worker runs it next, if ever
    last_run_at   timestamptz,
    stop_reason   text,                          -- why the last run ended with work left, if it did
    UNIQUE (index_number, url)
);
CREATE INDEX sources_due ON sources (due_at) WHERE due_at IS NOT NULL;

-- What last became of each URL that was considered, even with no request.
CREATE TABLE url_outcomes (
    url        text COLLATE "C" PRIMARY KEY,
    host       text COLLATE "C" NOT NULL GENERATED ALWAYS AS (split_part(url, '/', 3)) STORED,
    outcome    text NOT NULL CHECK (outcome IN ('stored', 'moved', 'skipped', 'failed')),
    reason     text,             -- in words, unless it was stored
    moved_to   text COLLATE "C",
    decided_at timestamptz NOT NULL
);
CREATE INDEX url_outcomes_by_host ON url_outcomes (host, outcome);
