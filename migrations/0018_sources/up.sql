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

-- The patterns of a source that was forgotten, which apply again if its host is crawled again.
CREATE TABLE forgotten_patterns (
    index_number integer NOT NULL REFERENCES indexes (number) ON DELETE CASCADE,
    scope        text COLLATE "C" NOT NULL,
    include      text[] NOT NULL,
    exclude      text[] NOT NULL,
    PRIMARY KEY (index_number, scope)
);

-- What last became of each URL that was considered, even with no request.
CREATE TABLE url_outcomes (
    url        text COLLATE "C" PRIMARY KEY,
    host       text COLLATE "C" NOT NULL GENERATED ALWAYS AS (split_part(url, '/', 3)) STORED,
    outcome    text NOT NULL CHECK (outcome IN ('stored', 'moved', 'skipped', 'failed')),
    reason     text,             -- in words; of a stored page, only why its capture may not give its links
    moved_to   text COLLATE "C",
    decided_at timestamptz NOT NULL
);
CREATE INDEX url_outcomes_by_host ON url_outcomes (host, outcome);

-- The global index, and those that `crawl --into` made.
ALTER TABLE indexes ADD is_operators boolean NOT NULL DEFAULT false;
UPDATE indexes SET is_operators = true WHERE is_global;

-- Each index has a frontier of its own, since two may crawl one host with different patterns.
ALTER TABLE frontier ADD index_number integer REFERENCES indexes (number) ON DELETE CASCADE;
UPDATE frontier SET index_number = (SELECT number FROM indexes WHERE is_global);
ALTER TABLE frontier DROP CONSTRAINT frontier_pkey, ADD PRIMARY KEY (url, index_number);
DROP INDEX frontier_queue;
CREATE INDEX frontier_queue ON frontier (host, index_number, is_markdown, place);

-- A source for each host of the global index.
INSERT INTO sources (index_number, url, scope, is_inferred, last_run_at)
SELECT DISTINCT ON (d.host) i.number, substring(d.url FROM '^[a-z]+://[^/]+/'), d.host || '/', true,
       max(d.checked_at) OVER (PARTITION BY d.host)
FROM documents d JOIN memberships m ON m.document_id = d.id JOIN indexes i ON i.number = m.index_number AND i.is_global
ORDER BY d.host, length(d.url), d.url;

-- Outcomes from before this table are those of the last request for each URL.
INSERT INTO url_outcomes (url, outcome, reason, moved_to, decided_at)
SELECT DISTINCT ON (url) url,
       CASE WHEN error IS NOT NULL THEN 'failed' WHEN skipped_reason IS NOT NULL THEN 'skipped'
            WHEN final_url IS NOT NULL THEN 'moved' ELSE 'stored' END,
       coalesce(error, skipped_reason), final_url, fetched_at
FROM fetch_log ORDER BY url, id DESC;
