-- What to crawl, how often, and for which index. An operator's and a buyer's are the same kind.
CREATE TABLE sources (
    id              bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    index_number    integer NOT NULL REFERENCES indexes (number) ON DELETE CASCADE,
    url             text COLLATE "C" NOT NULL,      -- where crawling starts; a `file:` URL for a folder
    more_urls       text[] NOT NULL DEFAULT '{}',   -- further sitemaps that the operator named
    is_paid         boolean NOT NULL DEFAULT false, -- a buyer's: it keeps under its URL's path, and spends the balance
    is_inferred     boolean NOT NULL DEFAULT false, -- made by an upgrade, which cannot know the patterns: it adds no page
    landed_url      text COLLATE "C",               -- where a buyer's URL was found to lead
    scope           text COLLATE "C" NOT NULL,      -- how its pages' URLs go on after `//`, such as `example.com/docs/`
    include         text[] NOT NULL DEFAULT '{}',
    exclude         text[] NOT NULL DEFAULT '{}',
    max_pages       integer,                        -- the most pages that it may bring into the index
    pages_brought   integer NOT NULL DEFAULT 0,     -- counted for a buyer's alone
    unbilled_checks integer NOT NULL DEFAULT 0,     -- checks of held pages, carried on until they make a hundred
    render          boolean NOT NULL DEFAULT false, -- pages that need JavaScript are run in a browser
    login_setting   text,                           -- the name of the setting that holds its login header, never the value
    refresh_every   interval,                       -- null: it runs only when asked to
    due_at          timestamptz,                    -- when a worker runs it next, if ever
    round_began_at  timestamptz,                    -- a round asks for every page that was last checked before this
    is_midway       boolean NOT NULL DEFAULT false, -- the next run goes on with that round
    failed_runs     smallint NOT NULL DEFAULT 0,    -- in a row, for causes that may pass
    last_run_at     timestamptz,
    stop_reason     text                            -- why the last run ended with work left, if it did
);
CREATE UNIQUE INDEX one_source_for_each_host ON sources (index_number, scope) WHERE NOT is_paid;
CREATE UNIQUE INDEX one_source_for_each_order ON sources (index_number, url) WHERE is_paid;
CREATE INDEX sources_by_index ON sources (index_number);
CREATE INDEX sources_due ON sources (due_at) WHERE due_at IS NOT NULL;

-- What last became of each URL that was considered, even with no request.
CREATE TABLE url_outcomes (
    url        text COLLATE "C" PRIMARY KEY,
    host       text COLLATE "C" NOT NULL GENERATED ALWAYS AS (split_part(url, '/', 3)) STORED,
    outcome    text NOT NULL CHECK (outcome IN ('stored', 'moved', 'skipped', 'failed')),
    reason     text,             -- in words; of a stored page, only why its links are not followed
    moved_to   text COLLATE "C",
    decided_at timestamptz NOT NULL
);
CREATE INDEX url_outcomes_by_host ON url_outcomes (host, outcome);

-- The global index, and those that `crawl --into` made.
ALTER TABLE indexes ADD is_operators boolean NOT NULL DEFAULT false;
UPDATE indexes SET is_operators = true WHERE is_global;
