Feature: Saved sources
  A crawl saves what it was told, so that later crawls and workers keep to it.

  Background:
    Given a site to crawl:
      | /           | page /v1/a /v2/a /internal/x |
      | /v1/a       | page /v1/b                   |
      | /v1/b       | page                         |
      | /v2/a       | says First                   |
      | /internal/x | page                         |

  Scenario: What was excluded stays out, whichever URL of the host is crawled next
    When I crawl `{site} --exclude /internal`
    And I crawl `{site}`
    Then it remarks "its saved patterns apply, --exclude '/internal'"
    When I crawl `{site}/v2/a --all`
    And I crawl `{site} --exclude /v1/b --all`
    And I crawl `--all`
    Then the crawl asked for "/ /v1/a /v2/a"
    And the global index holds "/ /v1/a /v1/b /v2/a"
    When I crawl `{site} --reset-patterns`
    Then the global index holds "/ /v1/a /v1/b /v2/a /internal/x"

  Scenario: What was excluded stays out when a forgotten host is crawled again
    When I crawl `{site} --exclude /internal`
    And I run `wuzzy-cli sources forget {site}`
    And I crawl `{site} --all`
    Then it remarks "its saved patterns apply, --exclude '/internal'"
    And the global index holds "/ /v1/a /v1/b /v2/a"
    When I run `wuzzy-cli sources forget {site}`
    And I crawl `{site} --reset-patterns`
    Then the global index holds "/ /v1/a /v1/b /v2/a /internal/x"

  Scenario: A page that is indexed whole is not said to be too large
    When I crawl `{site}`
    And I run `wuzzy-cli embed`
    And I run `wuzzy-cli status {site}/v1/a`
    Then it prints "held by"
    And it does not print "too large"

  Scenario: A later --include narrows its own run, and adds to the source
    When I crawl `{site} --include /v1`
    And I crawl `{site} --include /v2 --all`
    Then the crawl asked for "/ /v2/a"
    When I crawl `{site} --all`
    Then the crawl asked for "/ /v1/a /v1/b /v2/a"

  Scenario: A bare crawl runs seeds.json, with its patterns, and the saved sources
    Given 1 sites of 2 pages
    And the file seeds.json holds `{"seeds": [{"url": "{site}", "include": ["/v1/"], "exclude": "/v1/b"}]}` with a byte order mark and CRLF
    When I crawl `{first} --into other`
    And I crawl `--all`
    Then the crawl counts created 1, unchanged 2, skipped 4
    And the global index holds "/v1/a"
    And the other index holds "{first}/ {first}/1"

  Scenario: Two indexes crawl one host with their own patterns, and share what is stored
    When I crawl `{site} --into one --exclude /v2 --exclude /internal`
    And I crawl `{site} --into Two --exclude /internal`
    Then the crawl counts created 1, skipped 1, fresh 3
    And the crawl asked for "/v2/a"
    And the one index holds "/ /v1/a /v1/b"
    And the two index holds "/ /v1/a /v1/b /v2/a"
    And the global index holds ""
    When I crawl `--into one --all`
    Then the crawl asked for "/ /v1/a /v1/b"

  Scenario: A shared page still obeys its nofollow header and robots.txt
    Given /v1/a links to /v1/b, with nofollow in its header
    When I crawl `{site} --into one`
    And its robots.txt has the rule "Disallow: /v2"
    And I crawl `{site} --into two`
    Then the two index holds "/ /v1/a /internal/x"

  Scenario: A nofollow header is not forgotten after a failure
    Given /v1/a links to /v1/b, with nofollow in its header
    When I crawl `{site}/v1/a --into one`
    And the crawled site changes:
      | /v1/a | 403, 304 |
    And I crawl `{site}/v1/a --into one --max-age 0`
    And I crawl `{site}/v1/a --into one --max-age 0`
    Then the crawl counts unchanged 1
    Given /v1/a links to /v1/b, with nofollow in its header
    When I crawl `{site}/v1/a --into two`
    Then the two index holds "/v1/a"

  Scenario: A buyer's index cannot be filled, and a bad name or interval is explained
    Given the setting WUZZY_ALLOW_PRIVATE is "true"
    When the theirs index orders "/v1/b"
    And I crawl `{site} --into theirs`
    Then it fails with one line that says "is a buyer's" and "another name"
    When I crawl `{site} --into 'a b'`
    Then it remarks "write a slug like"
    When I crawl `{site} --every 7`
    Then it remarks "like 30m, 12h, 1d or 2w"
    And the site has had 0 requests in all

  Scenario: A worker runs a source when it is due, within its patterns
    When I crawl `{site} --every 1d --exclude /internal`
    And the crawled site changes:
      | /v2/a | says Second |
    And the worker does what is due
    Then the crawl asked for ""
    When 25 hours have passed for every page
    And the worker does what is due
    Then the crawl counts changed 1, unchanged 3, skipped 1
    When the worker does what is due
    Then the crawl asked for ""
    When I crawl `{site} --every never`
    And 25 hours have passed for every page
    And the worker does what is due
    Then the crawl asked for ""

  Scenario: A waiting worker keeps to the schedule by itself
    Given the setting CRAWL_SWEEP_INTERVAL_MS is "3600000"
    And 1 worker is running
    When I crawl `{site} --every 2s`
    And the crawled site changes:
      | /v2/a | says Second |
    Then the stored text of /v2/a comes to have "Second"
    And each worker exits 0 on SIGTERM

  Scenario: Sources are listed, and can be forgotten
    Given the crawled site changes:
      | /v1/b | 404 |
    When I crawl `{site} --every 14days --exclude /internal`
    And I crawl `{site} --into two --include /v2`
    And I run `wuzzy-cli sources`
    Then it prints "{site}/  into global: 3 page(s), 1 failed"
    And it prints "every 2w, next 20"
    And it prints "1 failed: HTTP 404  ({site}/v1/b)"
    And it prints "{site}/  into two: 1 page(s)"
    When I run `wuzzy-cli sources forget {site}/v1/a`
    Then it fails with one line that says "global and two" and "--index"
    When I run `wuzzy-cli sources forget {site} --index global`
    And I run `wuzzy-cli sources forget {site}`
    And I crawl ``
    Then it fails with one line that says "nothing to crawl" and "give a URL"
    And the global index holds "/ /v1/a /v2/a"

  Scenario: The source of an upgraded store adds no page until it is crawled by name
    Given the backup of release 0.2.0 is restored
    And its pages are those of the crawled site
    And the crawled site changes:
      | /io.html     | page |
      | /europa.html | page |
    When I run `wuzzy-cli sources`
    Then it prints "{site}/  into global: 3 page(s)"
    And it prints "unscheduled"
    When I crawl ``
    Then it remarks "only its stored pages are checked"
    And the crawl counts changed 3
    When I crawl `{site}`
    Then it remarks "paths that were left out then are crawled too"
    And the crawl counts created 4, fresh 3

  Scenario: Every URL that was considered has an outcome, with or without a request
    Given the crawled site changes:
      | /      | page /v1/a /internal/x /secret /old /away /app /dead /a/a/a/a/ |
      | /old   | 301 /v2/a                                                      |
      | /away  | 302 http://elsewhere.test/                                     |
      | /app   | shell                                                          |
    And its robots.txt has the rule "Disallow: /secret"
    And its sitemap lists "/internal/listed"
    When I crawl `{site} --exclude /internal`
    Then `status URL` tells:
      | /v1/a#usage      | stored  | held by    global       |
      | /secret          | skipped | forbidden by robots.txt |
      | /internal/x      | skipped | --exclude               |
      | /internal/listed | skipped | --exclude               |
      | /old             | moved   | {site}/v2/a             |
      | /away            | moved   | http://elsewhere.test/  |
      | /app             | skipped | needs JavaScript        |
      | /dead            | failed  | HTTP 404                |
      | /a/a/a/a/        | skipped | repeated path segment   |
      | /never           | unknown | no crawl has come       |
    And the fetch log of /app reads "200 thin: the page needs JavaScript to show its text"

  Scenario: The pages of a host that is down say so, and stay in search
    When I crawl `{site} --max 1`
    Then `status URL` tells:
      | /v1/a | queued | queued for global |
    When the crawled site changes:
      | /robots.txt | 503 |
    And I crawl `{site} --all`
    Then `status URL` tells:
      | /     | failed | held by    global         |
      | /v1/a | failed | the site is not answering |
    When I run `wuzzy-cli sources`
    Then it prints "stopped: robots.txt could not be read"
