-- Every URL that the operator's crawls have come across. It is both the queue and the memory of links,
-- so a crawl resumes where it stopped and a fresh page need not be read again for its links.
CREATE TABLE frontier (
    url         text COLLATE "C" PRIMARY KEY,
    host        text COLLATE "C" NOT NULL GENERATED ALWAYS AS (split_part(url, '/', 3)) STORED,
    place       bigint,                       -- its place in the host's queue; null when it is not queued
    depth       integer NOT NULL,             -- links from a seed or a sitemap entry
    lastmod     timestamptz,                  -- the latest that a sitemap has given
    checked_at  timestamptz,                  -- its last definite answer
    misses      smallint NOT NULL DEFAULT 0,  -- runs in a row in which it gave no page
    document_id bigint REFERENCES documents,  -- where it last led
    is_markdown boolean NOT NULL,
    twin_key    bigint NOT NULL               -- shared by a page and its markdown twin
);
CREATE SEQUENCE frontier_places;
-- Markdown waits until the pages are in, since it may be the twin of one.
CREATE INDEX frontier_queue ON frontier (host, is_markdown, place);
CREATE INDEX frontier_twins ON frontier (twin_key) WHERE document_id IS NOT NULL;

ALTER TABLE paid_urls
    ADD host       text COLLATE "C" NOT NULL GENERATED ALWAYS AS (split_part(url, '/', 3)) STORED,
    ADD will_retry boolean NOT NULL DEFAULT false, -- reported as failed, for a cause that may yet pass
    ADD next_hop   text;                           -- where a redirect stopped to wait for a slow host
CREATE INDEX paid_urls_owed ON paid_urls (host, due_at) WHERE state = 'pending' OR will_retry;
CREATE INDEX paid_urls_owed_by_url ON paid_urls (url) WHERE state = 'pending' OR will_retry;

-- The rest changes with every request and is soon out of date, so it skips the write-ahead log.

-- Who is fetching a URL. The holder renews the lease while it lives.
CREATE UNLOGGED TABLE url_leases (
    url        text COLLATE "C" PRIMARY KEY,
    holder     uuid NOT NULL,
    expires_at timestamptz NOT NULL
);

-- When each host may be sent its next request, by any process.
CREATE UNLOGGED TABLE host_clocks (
    host         text COLLATE "C" PRIMARY KEY,
    answered_at  timestamptz, -- in the future while a request is under way
    paused_until timestamptz,
    crawl_delay  interval NOT NULL DEFAULT '0',
    busy_answers integer NOT NULL DEFAULT 0 -- 429s and 503s in a row
);

-- The robots.txt of sites whose Crawl-delay is too long to wait for within one run.
CREATE UNLOGGED TABLE kept_robots (
    url        text COLLATE "C" PRIMARY KEY,
    file       bytea NOT NULL,
    fetched_at timestamptz NOT NULL
);
