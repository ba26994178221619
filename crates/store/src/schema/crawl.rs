//! What is waiting to be fetched, and when each host may be asked.

diesel::table! {
    paid_urls (index_number, url) {
        index_number -> Int4,
        url -> Text,
        state -> Text,
        document_id -> Nullable<Int8>,
        reason -> Nullable<Text>,
        refresh -> Bool,
        attempts -> Int2,
        due_at -> Timestamptz,
        requested_at -> Timestamptz,
        host -> Text,
        will_retry -> Bool,
        next_hop -> Nullable<Text>,
    }
}

diesel::table! {
    frontier (url, index_number) {
        url -> Text,
        host -> Text,
        place -> Nullable<Int8>,
        depth -> Int4,
        lastmod -> Nullable<Timestamptz>,
        checked_at -> Nullable<Timestamptz>,
        misses -> Int2,
        document_id -> Nullable<Int8>,
        is_markdown -> Bool,
        stem_key -> Int8,
        index_number -> Int4,
    }
}

diesel::table! {
    url_leases (url) {
        url -> Text,
        holder -> Uuid,
        expires_at -> Timestamptz,
    }
}

diesel::table! {
    host_clocks (host) {
        host -> Text,
        answered_at -> Nullable<Timestamptz>,
        paused_until -> Nullable<Timestamptz>,
        crawl_delay -> Interval,
        busy_answers -> Int4,
    }
}

diesel::table! {
    kept_robots (url) {
        url -> Text,
        file -> Bytea,
        fetched_at -> Timestamptz,
    }
}

diesel::table! {
    robots_checks (host) {
        host -> Text,
        checked_at -> Nullable<Timestamptz>,
        due_at -> Timestamptz,
    }
}

diesel::table! {
    sources (id) {
        id -> Int8,
        index_number -> Int4,
        url -> Text,
        more_urls -> Array<Text>,
        is_paid -> Bool,
        is_inferred -> Bool,
        landed_url -> Nullable<Text>,
        scope -> Text,
        include -> Array<Text>,
        exclude -> Array<Text>,
        max_pages -> Nullable<Int4>,
        pages_brought -> Int4,
        unbilled_checks -> Int4,
        render -> Bool,
        login_setting -> Nullable<Text>,
        refresh_every -> Nullable<Interval>,
        due_at -> Nullable<Timestamptz>,
        round_began_at -> Nullable<Timestamptz>,
        is_midway -> Bool,
        failed_runs -> Int2,
        last_run_at -> Nullable<Timestamptz>,
        stop_reason -> Nullable<Text>,
    }
}

diesel::table! {
    url_outcomes (url) {
        url -> Text,
        host -> Text,
        outcome -> Text,
        reason -> Nullable<Text>,
        moved_to -> Nullable<Text>,
        decided_at -> Timestamptz,
    }
}

diesel::table! {
    forgotten_patterns (index_number, scope) {
        index_number -> Int4,
        scope -> Text,
        include -> Array<Text>,
        exclude -> Array<Text>,
    }
}
